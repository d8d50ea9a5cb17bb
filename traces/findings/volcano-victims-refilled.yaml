# Found by `lab fuzz` with seed 0, and shrunk from trace 295055. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-victims-refilled
about: >-
  Under volcano-gang-asked, gang-atomic is broken at 10 s: job-1 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks, a limit on pods, an elastic job and priorities. It happens in all 2 orders of ties
  tried, and also when pods take 30 s to exit. It is a bug: when two plugins of a tier agree on no victim, the next one
  chooses alone, even pods that they refused.
source: 'https://github.com/volcano-sh/volcano/issues/5963'
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {pods: 4}}
jobs:
  - {name: job-0, priority: 1, min_replicas: 1, tasks: [{name: head}, {name: worker}]}
  - {name: job-1, replicas: 2}
  - {name: job-2, submit: 10, priority: 1}
expect:
  - {at: 10, running: {job-0: 2, job-1: 1, job-2: 1}}
  - {violates: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {empty_ends_tier: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
      name: volcano-gang-asked-patched
    holds: [gang-atomic]
