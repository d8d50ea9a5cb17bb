# Found by `lab fuzz` with seed 0, and shrunk from trace 77295. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-victim-returns
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug: the room that
  an eviction frees is not held for the pod that evicted, and goes back to the victim for ever. The cause was seen on
  the real v1.15.1.
source: 'https://github.com/volcano-sh/volcano/issues/4947'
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
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {nominated_first: 'yes', nomination: bind}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [no-livelock]
