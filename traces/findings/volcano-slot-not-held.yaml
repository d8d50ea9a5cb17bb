# Found by `lab fuzz` with seed 1, and shrunk from trace 202237. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-slot-not-held
about: >-
  Under volcano-evicting, no-livelock is broken at 255 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a grace, a limit on pods, a new node and priorities. It happens in all 6 orders of ties tried, and
  not when pods take 30 s to exit. It is a bug: a gang cannot be promised the pod slot of a terminating victim, so
  quicker victims keep taking theirs back.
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
jobs:
  - {name: job-0, priority: 1, replicas: 2, requests: {gpu: 1}}
  - {name: job-1}
  - {name: job-2, grace: 5, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2, pods: 1}}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {awaits_victims: 'yes'}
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
