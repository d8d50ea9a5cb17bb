# Found by `lab fuzz` with seed 0, and shrunk from trace 656223. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-capacity, gang-atomic is broken at 0 s: job-1 was cut by an eviction: it runs 1 pods, and its minimum is
  2.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, priority: 1}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
