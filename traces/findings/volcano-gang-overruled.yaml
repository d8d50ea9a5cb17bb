# Found by `lab fuzz` with seed 0, and shrunk from trace 66761. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-gang-overruled
about: >-
  Under volcano-evicting, gang-atomic is broken at 0 s: job-1 was cut by an eviction: it runs 1 pods, and its minimum is
  2. It takes a limit on pods. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is a
  documented design: when gang refuses every victim, the choice passes to the next tier, which cuts the gang. The cause
  was seen on the real v1.15.1.
source: 'https://github.com/volcano-sh/volcano/issues/390'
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
  - {name: node-0, resources: {pods: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: '1.15'
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - plugins:
            - {name: priority}
            - {name: gang, enablePreemptable: false}
            - {name: conformance}
            - {name: overcommit}
            - {name: drf, enablePreemptable: false}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-evicting-patched
    holds: [gang-atomic]
