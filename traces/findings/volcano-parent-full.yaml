# Found by `lab fuzz` with seed 5, and shrunk from trace 4776. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-parent-full
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a capability, a tree of queues, an elastic job and priorities. It happens in all 12 orders of ties
  tried, and also when pods take 30 s to exit. It is a bug: reclaim frees a node but not enough of a parent queue's
  capability, so the victim returns for ever.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 3, gpu: 2}}
queues:
  - {name: a, capability: {cpu: 2}, deserved: {gpu: 1}}
  - {name: b, parent: a, deserved: {gpu: 1}}
  - {name: c, parent: a}
jobs:
  - {name: job-0, queue: c, priority: 1, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - {name: job-1, queue: c, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-2, queue: b, submit: 10, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {reclaims_until_allocatable: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [no-livelock]
