# Found by `lab fuzz` with seed 1, and shrunk from trace 214805. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-false-nomination
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is a bug: a discarded statement leaves a pod nominated, so preempt plans without
  it and allocate with it, for ever.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 2}}
  - name: job-1
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {discard_forgets: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [no-livelock]
