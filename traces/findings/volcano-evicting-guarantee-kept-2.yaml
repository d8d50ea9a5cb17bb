# Found by `lab fuzz` with seed 0, and shrunk from trace 16753. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-2
about: >-
  Under volcano-evicting, guarantee-kept is broken at 0 s: evicting job-1 takes queue a to 0 gpu, below its guarantee of
  1. It takes a guarantee and a limit on pods.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept, no-livelock]}
