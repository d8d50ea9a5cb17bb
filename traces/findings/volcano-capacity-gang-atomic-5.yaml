# Found by `lab fuzz` with seed 0, and shrunk from trace 37309. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under volcano-capacity, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes a limit on pods and priorities.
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
  - {name: job-0, replicas: 2}
  - {name: job-1, submit: 10, priority: 1}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
