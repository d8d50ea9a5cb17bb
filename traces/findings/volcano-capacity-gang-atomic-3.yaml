# Found by `lab fuzz` with seed 0, and shrunk from trace 520696. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-capacity, gang-atomic is broken at 20 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks, a lost node and priorities.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 3}}
  - {name: node-1, resources: {cpu: 3}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {cpu: 2}}, {name: worker, requests: {cpu: 1}}]}
  - {name: job-1, submit: 10, priority: 1, requests: {cpu: 2}}
changes:
  - {at: 20, remove_node: node-1}
expect:
  - {at: 20, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
