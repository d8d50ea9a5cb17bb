# Found by `lab fuzz` with seed 0, and shrunk from trace 15023. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-gang-asked, gang-atomic is broken at 30 s: job-1 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes a grace, a job of two tasks, a taint or a cordon and an elastic job. It happens in 4 of 12 orders of
  ties tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 3}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-1, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: a
    grace: 10
    tasks:
      - {name: head, replicas: 3, min_replicas: 1, requests: {gpu: 1}, tolerations: [{key: reserved}]}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a, grace: 5, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-0, set: {taints: []}}
  - {at: 20, node: node-1, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 30, running: {job-0: 0, job-1: 1, job-2: 1}}
  - {violates: [gang-atomic, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 95088. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-gang-asked, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a limit on pods and an elastic job. It happens in 4 of 8 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1, resources: {pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6104. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-gang-asked, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a ResourceQuota. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 1}}}
jobs:
  - {name: job-0, namespace: team, replicas: 2}
  - {name: job-1, namespace: team, submit: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 930. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-gang-asked, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes a limit on pods. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6259. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-gang-asked, work-conserving is broken at 0 s: job-0 waits, though there is room for 3 pods on node-0 and
  node-1, within its queue's limits. It takes a job of two tasks. It happens in 1 of 2 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head, replicas: 2, requests: {cpu: 1, gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 15749. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-gang-asked, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0,
  within its queue's limits. It takes pods that keep apart. It happens in all 2 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-1, host_ports: [80]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 16947. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-gang-asked, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on
  node-0 if job-0 did not run above its own. It takes an elastic job. It has no ties, and happens also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 27272. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under volcano-gang-asked, no-useless-eviction is broken at 0 s: job-1 is evicted for job-0, which does not start. It
  takes a limit on pods and an elastic job. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {pods: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, replicas: 2, min_replicas: 1}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12791. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under volcano-gang-asked, no-useless-eviction is broken at 0 s: job-1 is evicted for job-0, which would fit on node-0
  without that. It takes a job of two tasks and an elastic job. It happens in 2 of 4 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 3}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: a
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 88142. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-priority-inversion
about: >-
  Under volcano-gang-asked, no-priority-inversion is broken at 0 s: job-0, of priority 2, is evicted for job-1, of
  priority 1. It takes an elastic job and priorities. It happens in all 6 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, priority: 2, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, priority: 1, requests: {gpu: 1}}
  - {name: job-2}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0, job-2: 1}}
  - {violates: [no-priority-inversion]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1184. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under volcano-gang-asked, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1
  pod even on the empty cluster. It has no ties, and happens also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers: [{plugins: [{name: priority}, {name: gang}, {name: conformance}]}, {plugins: [{name: predicates}]}]
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
