# Found by `lab fuzz` with seed 0, and shrunk from trace 30676. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-0 again
  and again. It takes a job of two tasks and an elastic job. It happens in all 12 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: a, priority: 1}
  - {name: b, deserved: {gpu: 2}}
  - {name: c, deserved: {cpu: 1}}
jobs:
  - name: job-0
    queue: c
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {cpu: 1, gpu: 1}}]
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 9216. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-2
about: >-
  Under volcano-capacity, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace and a limit on pods. It happens in 5 of 12 orders of ties tried, and not when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, grace: 5, requests: {gpu: 1}}
  - {name: job-1, queue: b, duration: 10, requests: {gpu: 1}}
  - {name: job-2, queue: b, replicas: 2, requests: {gpu: 1}}
  - {name: job-3, queue: a, requests: {gpu: 1}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 1}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6373. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-capacity, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a capability. It happens in 1 of 2 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7130. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-capacity, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a ResourceQuota. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1}}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 1}}}
jobs:
  - {name: job-0, namespace: team, replicas: 2, requests: {cpu: 1}}
  - {name: job-1, namespace: team, submit: 10, requests: {cpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3864. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-capacity, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-1,
  within its queue's limits. It takes a change to a queue and a lost node. It happens in 1 of 2 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 644. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-capacity, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a job of two tasks and an elastic job. It has no ties, and happens also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 14084. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-capacity, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0
  if job-0 did not run above its own. It takes an elastic job. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 45844. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-1
about: >-
  Under volcano-capacity, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on
  node-0 that job-1 holds; queue a uses 1 gpu and deserves 0. It takes a guarantee. It happens in 2 of 4 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: a, guarantee: {cpu: 1}, deserved: {cpu: 1, gpu: 0}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4218. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-2
about: >-
  Under volcano-capacity, share-reclaimable is broken at 10 s: job-0 waits within the share of queue b, for room on
  node-0 that job-1 holds; queue a uses 2 gpu and deserves 1. It takes a change to a queue. It happens in 2 of 4 orders
  of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
changes:
  - {at: 10, queue: b, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 56147. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-3
about: >-
  Under volcano-capacity, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on
  node-0 that job-0 holds; queue a uses 1 cpu and deserves 0. It takes a ResourceQuota. It happens in 2 of 4 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {cpu: 1}}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 1}}}
jobs:
  - {name: job-0, queue: a, namespace: team, requests: {cpu: 1}}
  - {name: job-1, queue: b, namespace: team, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3891. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under volcano-capacity, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It
  happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known
  cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {memory: 1Gi}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1}}
  - {name: job-1, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 18012. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under volcano-capacity, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which would fit on node-1
  without that. It takes an elastic job. It happens in all 8 orders of ties tried, and also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, priority: 1}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3891. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing
about: >-
  Under volcano-capacity, victim-was-borrowing is broken at 0 s: job-0 is evicted for job-1 of queue b, though queue a
  uses 0 memory and deserves 1Gi. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {memory: 1Gi}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1}}
  - {name: job-1, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [victim-was-borrowing, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 469. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-capacity, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1104. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-capacity, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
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
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1158. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under volcano-capacity, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2
  pods even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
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
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
