# Found by `lab fuzz` with seed 0, and shrunk from trace 15018. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-2
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes an elastic job.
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
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {cpu: 2, gpu: 2, memory: 1Gi}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
  - {name: job-2, queue: b, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 1}}
  - {violates: [no-livelock]}
