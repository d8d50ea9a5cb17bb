# Found by `lab fuzz` with seed 0, and shrunk from trace 3597. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-evicting, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a change to a queue and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, duration: 10, priority: 1, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1783. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-evicting, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a change to a queue and a taint or a cordon. It has no ties, and happens also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-0, set: {taints: []}}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2771. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-evicting, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a limit on pods. It happens in 1 of 2 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 2, pods: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7199. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-evicting, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0
  if job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-evicting, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on
  node-0 that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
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
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 38095. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It
  takes a limit on pods. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW,
  since it matches no known cause.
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
  - {name: node-0, resources: {pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23320. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It
  takes an elastic job and pods that keep apart. It happens in all 8 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {cpu: 2, gpu: 3}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - name: job-1
    queue: b
    replicas: 2
    requests: {cpu: 1, gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10312. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-3
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-1 is evicted for job-0, which does not start. It
  takes a lost node. It happens in 4 of 8 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since
  it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2978. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-4
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which would fit on node-1
  without that. It takes a job of two tasks, a taint or a cordon and an elastic job. It happens in 4 of 8 orders of ties
  tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {cpu: 1, gpu: 2}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - name: job-0
    queue: a
    tasks:
      - {name: head, requests: {cpu: 1}}
      - {name: worker, replicas: 3, min_replicas: 1, requests: {gpu: 1}, tolerations: [{key: reserved}]}
  - {name: job-1, queue: b, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 85043. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-5
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which would fit on node-1
  without that. It takes a job of two tasks, a limit on pods and an elastic job. It happens in all 8 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1, pods: 1}}
  - {name: node-1, resources: {pods: 1}}
queues:
  - {name: a, priority: 1}
  - {name: b}
jobs:
  - {name: job-0, queue: a, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 31010. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-6
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-1 is evicted for job-0, which would fit on node-1
  without that. It takes a change to a queue, a new node, an elastic job and priorities. It happens in 6 of 10 orders of
  ties tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, priority: 1, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2}}}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0, job-2: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 38433. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-7
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-1 is evicted for job-0, which would fit on node-1
  without that. It takes a lost node. It happens in all 12 orders of ties tried, and not when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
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
  - {name: node-1, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: b}
  - {name: job-2, queue: b, replicas: 3, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1, job-2: 1}}
  - {violates: [no-useless-eviction, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 16753. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-1
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 0 s: job-1 is evicted for job-0 of queue b, though queue a
  uses 0 memory and deserves 0. It takes a limit on pods. It happens in all 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [victim-was-borrowing, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23320. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-2
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 0 s: job-0 is evicted for job-1 of queue b, though queue a
  uses 2 gpu and deserves 2. It takes an elastic job and pods that keep apart. It happens in all 8 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {cpu: 2, gpu: 3}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - name: job-1
    queue: b
    replicas: 2
    requests: {cpu: 1, gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [victim-was-borrowing, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 11500. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-3
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 10 s: job-0 is evicted for job-1 of queue b, though queue a
  uses 2 gpu and deserves 2. It takes a lost node. It happens in 6 of 8 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 2}}
queues:
  - {name: a, deserved: {gpu: 2}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2072. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-evicting, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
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
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2010. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-evicting, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2
  pods even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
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
  - {name: node-0}
jobs:
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1932. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under volcano-evicting, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 274. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-4
about: >-
  Under volcano-evicting, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2
  pods even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
