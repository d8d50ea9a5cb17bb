# Found by `lab fuzz` with seed 0, and shrunk from trace 125002. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-quota-not-asked
about: >-
  Under volcano-capacity, guarantee-kept is broken at 0 s: evicting job-0 takes queue a to 1 gpu, below its guarantee of
  2. It takes a guarantee and an elastic job. It happens in all 4 orders of ties tried, and also when pods take 30 s to
  exit. It is a documented design: when the first tier offers a victim, proportion or capacity in a later tier cannot
  protect its queue.
source: 'https://github.com/volcano-sh/volcano/issues/5896'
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
  - {name: a, priority: 1, guarantee: {gpu: 2}, deserved: {gpu: 2}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
  - policy:
      scheduler: volcano
      version: '1.15'
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - plugins:
            - {name: priority}
            - {name: gang, enablePreemptable: false, enableReclaimable: false}
            - {name: conformance, enableReclaimable: false}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [guarantee-kept]
