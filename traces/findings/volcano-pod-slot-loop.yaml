# Found by `lab fuzz` with seed 0, and shrunk from trace 38095. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-pod-slot-loop
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a limit on pods. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit.
  It is a bug: proportion counts pod slots against a victim and not against a claimant, so two queues evict each other.
  The cause was seen on the real v1.15.1.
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
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {victims_ignore_pods: 'yes'}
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
    holds: [no-livelock]
