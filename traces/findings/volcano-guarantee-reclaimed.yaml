# Found by `lab fuzz` with seed 0, and shrunk from trace 158422. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-guarantee-reclaimed
about: >-
  Under volcano-evicting, guarantee-kept is broken at 10 s: evicting job-0 takes queue a to 0 cpu, below its guarantee
  of 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a
  documented design: proportion gives up any pod of a queue that is above its share, even if that leaves it below its
  guarantee.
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
  - {name: node-0, resources: {cpu: 1, gpu: 5}}
queues:
  - {name: a, guarantee: {cpu: 1}, deserved: {cpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1, gpu: 4}}
  - {name: job-1, queue: b, submit: 10, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {victims_keep_guarantee: 'yes'}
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
      name: volcano-evicting-patched
    holds: [guarantee-kept]
