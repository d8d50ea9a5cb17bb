# Found by `lab fuzz` with seed 0, and shrunk from trace 340424. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under volcano-capacity, gang-atomic is broken at 20 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum
  is 5. It takes a limit on pods.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 5, pods: 3}}
  - {name: node-1, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 6}}
jobs:
  - {name: job-0, queue: a, replicas: 5, requests: {gpu: 1}}
  - {name: job-1, queue: b, submit: 10, duration: 10, requests: {gpu: 1}}
  - {name: job-2, queue: b, submit: 10, replicas: 3, requests: {gpu: 2}}
expect:
  - {at: 20, running: {job-0: 1, job-1: 0, job-2: 3}}
  - {violates: [gang-atomic]}
