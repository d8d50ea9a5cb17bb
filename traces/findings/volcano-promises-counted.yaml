# Found by `lab fuzz` with seed 0, and shrunk from trace 92553. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-promises-counted
about: >-
  Under volcano-capacity, guarantee-kept is broken at 0 s: evicting job-0 takes queue b to 0 gpu, below its guarantee of
  1. It takes a grace, a guarantee and an elastic job. It happens in all 4 orders of ties tried, and also when pods take
  30 s to exit. It is a bug: pods that are only promised room count as held, so reclaim takes the running ones below the
  guarantee.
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
  - {name: a, deserved: {gpu: 1}}
  - {name: b, priority: 1, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, grace: 5, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [guarantee-kept, no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {promises_not_held: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [guarantee-kept]
    violates: [gang-atomic, no-livelock]
