# Found by `lab fuzz` with seed 0, and shrunk from trace 3597. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a change to a queue and priorities. It happens in all 2 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a change to a queue and a taint or a cordon. It has no ties, and happens also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a limit on pods. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0
  did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0 that
  job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: volcano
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2072. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even
  on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is NEW,
  since it matches no known cause.
policy: volcano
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
  Under volcano, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods even
  on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even
  on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano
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
  Under volcano, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods even
  on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: volcano
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
