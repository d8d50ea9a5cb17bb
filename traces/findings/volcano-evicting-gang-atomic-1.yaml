# Found by `lab fuzz` with seed 0, and shrunk from trace 134709. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-evicting, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It
  takes a limit on pods.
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
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
