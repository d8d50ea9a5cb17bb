# Found by `lab fuzz` with seed 0, and shrunk from trace 276996. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-victim-forgotten
about: >-
  Under volcano-capacity, node-allowed is broken at 10 s: job-1 starts on node node-0, where a host port that it needs
  is taken. It takes a grace, a limit on pods, pods that keep apart and priorities. It has no ties, and happens also
  when pods take 30 s to exit. It is a bug: a later action of the cycle binds a pod beside an evicted one, against a
  host port or anti-affinity.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, submit: 10, priority: 1, replicas: 2, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [node-allowed, gang-atomic]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {victims_still_count: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [node-allowed]
    violates: [gang-atomic]
