# Found by `lab fuzz` with seed 0, and shrunk from trace 18297. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-mutual-claims
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug: under
  capacity, two queues that are each above their deserved in another resource evict each other for ever.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
queues:
  - {name: a, deserved: {cpu: 1, gpu: 1}}
  - {name: b, deserved: {cpu: 1, gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1, gpu: 2}}
  - {name: job-1, queue: a, requests: {cpu: 2, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {claims_within_deserved: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [no-livelock]
