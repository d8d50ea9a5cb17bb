# Found by `lab fuzz` with seed 0, and shrunk from trace 38095. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a limit on pods.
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
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}
