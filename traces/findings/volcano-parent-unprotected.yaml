# Found by `lab fuzz` with seed 0, and shrunk from trace 140972. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-parent-unprotected
about: >-
  Under volcano-capacity, guarantee-kept is broken at 10 s: evicting job-0 takes queue b to 0 gpu, below its guarantee
  of 1. It takes a guarantee and a tree of queues. It happens in all 6 orders of ties tried, and also when pods take 30
  s to exit. It is a documented design: capacity tests the guarantee of a victim's own queue, and not those of the
  queues above it.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: c, parent: b}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
