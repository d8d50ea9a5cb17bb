# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-evicting, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a job of two tasks and an elastic job.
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
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2980. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-evicting, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a limit on pods.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2398. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-evicting, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a guarantee.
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
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b, guarantee: {cpu: 1}, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3864. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-evicting, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-1,
  within its queue's limits. It takes a change to a queue and a lost node.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2991. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-evicting, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0
  if job-0 did not run above its own. It takes an elastic job.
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
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-evicting, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on
  node-0 that job-0 holds; queue a uses 2 gpu and deserves 1.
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
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 38095. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It
  takes a limit on pods.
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
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14273. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-0 is evicted for job-1, which does not start. It
  takes a lost node.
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
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3561. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-3
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-1 is evicted for job-0, which does not start. It
  takes a job of two tasks, a selector and priorities.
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
  - {name: node-0, resources: {cpu: 2, memory: 1Gi}}
  - {name: node-1, resources: {cpu: 1}, labels: {zone: a}}
jobs:
  - name: job-0
    priority: 1
    tasks: [{name: head, requests: {cpu: 1}}, {name: worker, requests: {cpu: 1}, node_selector: {zone: a}}]
  - {name: job-1, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 34094. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-4
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It
  takes an elastic job.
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
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
  - {name: node-1, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a}
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: b, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 351779. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-5
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-0 is evicted for job-1, which would fit on node-0
  without that. It takes a job of two tasks, an elastic job and priorities.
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
  - {name: node-0, resources: {gpu: 4}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - name: job-1
    submit: 10
    priority: 1
    min_replicas: 3
    tasks: [{name: head, replicas: 3, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]
expect:
  - {at: 10, running: {job-0: 0, job-1: 3}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 261605. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-6
about: >-
  Under volcano-evicting, no-useless-eviction is broken at 10 s: job-0 is evicted for job-1, which would fit on node-0
  and node-2 without that. It takes a job of two tasks, a new node and an elastic job.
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
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
  - {name: node-1, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: b, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 3}}]}
changes:
  - {at: 10, add_node: {name: node-2, resources: {cpu: 1, gpu: 3}}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 2}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 16753. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-1
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 0 s: job-1 is evicted for job-0 of queue b, though queue a
  uses 0 memory and deserves 0. It takes a limit on pods.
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
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [victim-was-borrowing, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 26685. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-2
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 10 s: job-0 is evicted for job-1 of queue b, though queue a
  uses 2 cpu and deserves 3. It takes an elastic job.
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
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
  - {name: node-1, resources: {cpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - {name: job-1, queue: b, submit: 10, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 16789. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-3
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 10 s: job-2 is evicted for job-0 of queue b, though queue a
  uses 0 memory and deserves 0. It takes a guarantee, a lost node and priorities.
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
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, priority: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5923. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-4
about: >-
  Under volcano-evicting, victim-was-borrowing is broken at 10 s: job-0 is evicted for job-1 of queue b, though queue a
  uses 0 cpu and deserves 1. It takes a new node.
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
  - {name: node-0, resources: {gpu: 4}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 4}}
  - {name: job-1, queue: b, requests: {gpu: 2}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 1}}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 404. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under volcano-evicting, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2
  pods even on the empty cluster. It takes a limit on pods.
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
