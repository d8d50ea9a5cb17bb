# Found by `lab fuzz` with seed 0, and shrunk from trace 407335. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-3
about: >-
  Under volcano-evicting, no-queue-overuse is broken at 10 s: starting job-0 takes queue a to 2 gpu, above its
  capability of 1. It takes a capability, a guarantee, a lost node and an elastic job.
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
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
  - {name: b, guarantee: {gpu: 2}, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 2}}
  - {violates: [no-queue-overuse, guarantee-kept]}
