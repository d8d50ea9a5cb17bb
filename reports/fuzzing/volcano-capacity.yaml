# Found by `lab fuzz` with seed 0, and shrunk from trace 9563. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-capacity, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a capability.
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
  - {name: a, capability: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: a, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5984. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-capacity, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a job of two tasks and an elastic job.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14626. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-capacity, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a change to a queue.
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
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, cancel: job-0}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13035. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-capacity, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0
  if job-0 did not run above its own. It takes an elastic job.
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
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2896. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-1
about: >-
  Under volcano-capacity, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on
  node-0 that job-1 holds; queue a uses 2 gpu and deserves 1.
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
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 2}}
  - {name: job-1, queue: a, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 2}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6192. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-2
about: >-
  Under volcano-capacity, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on
  node-0 that job-0 holds; queue a uses 1 cpu and deserves 0. It takes a guarantee.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {cpu: 0, gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1}}
  - {name: job-1, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 65063. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-3
about: >-
  Under volcano-capacity, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on
  node-0 that job-1 holds; queue a uses 2 gpu and deserves 0. It takes an elastic job.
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
  - {name: a, deserved: {gpu: 0, memory: 1Gi}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 2, gpu: 1}}
  - {name: job-1, queue: a, replicas: 2, min_replicas: 1, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 2}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1930. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: 'Under volcano-capacity, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start.'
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
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 430944. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under volcano-capacity, no-useless-eviction is broken at 10 s: job-0 is evicted for job-1, which would fit on node-0
  without that. It takes a job of two tasks, an elastic job and priorities.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, submit: 10, priority: 1, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4862. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing
about: >-
  Under volcano-capacity, victim-was-borrowing is broken at 0 s: job-0 is evicted for job-1 of queue a, though queue b
  uses 1 gpu and deserves 1.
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
  - {name: b, priority: 1, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [victim-was-borrowing, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2736. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under volcano-capacity, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
