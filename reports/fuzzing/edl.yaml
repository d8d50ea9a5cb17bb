# Found by `lab fuzz` with seed 0, and shrunk from trace 1557. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under edl, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of 0. It
  takes a capability. It has no ties, and happens also when pods take 30 s to exit. It is a documented design: the
  policy waives no-queue-overuse: it ignores queues, and so their capabilities.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, capability: {gpu: 0}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [no-queue-overuse]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 748. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under edl, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It has no ties,
  and happens also when pods take 30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes
  places its pods one by one.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 28376. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a taint or a cordon and an elastic job. It has no ties, and happens also when pods take 30 s to
  exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl
nodes:
  - {name: node-0, resources: {cpu: 3, memory: 1Gi}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - name: job-0
    tasks:
      - {name: head}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 1}, tolerations: [{key: reserved}]}
  - {name: job-1, submit: 10, requests: {cpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12685. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks and a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit. It is
  a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, tasks: [{name: head, tolerations: [{key: reserved}]}, {name: worker}]}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 17353. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks, a lost node and a selector. It happens in all 2 orders of ties tried, and also when pods
  take 30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl
nodes:
  - {name: node-0}
  - {name: node-1, labels: {zone: a}}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, node_selector: {zone: a}}]}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13505. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2. It
  takes a lost node and pods that keep apart. It happens in all 2 orders of ties tried, and also when pods take 30 s to
  exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl
nodes:
  - {name: node-0}
  - {name: node-1}
jobs:
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13170. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2. It
  takes a limit on pods and a lost node. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit.
  It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1}
jobs:
  - {name: job-0, replicas: 2}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5817. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under edl, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: it ignores queues, and so their guarantees.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2149. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under edl, no-livelock is broken at 0 s: the autoscaler's plan never ends: it adds and removes trainers of job-0 for
  ever. It takes an elastic job. From edl-fixed on it holds, by the switch `stays_within` going from `off` to `on` (no
  step up leaves the cluster over `max_load`). It has no ties, and happens also when pods take 30 s to exit. It is a
  bug.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [no-livelock]}
  - {policy: edl-fixed, holds: [no-livelock]}
  - {policy: {name: edl-patched, extends: edl, switches: {stays_within: 'on'}}, holds: [no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 50719. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under edl, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a ResourceQuota and a taint or a cordon. It has no ties, and happens also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: edl
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 1}}}
jobs:
  - {name: job-0, namespace: team}
  - {name: job-1, namespace: team, submit: 10, tolerations: [{key: reserved}]}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 33905. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under edl, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a ResourceQuota, a change to a ResourceQuota and pods that keep apart. It has no ties, and
  happens also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: edl
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 0}}}
jobs:
  - name: job-0
    namespace: team
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
  - {name: job-1, namespace: team, submit: 10}
changes:
  - at: 10
    apply: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 2}}}]
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 74643. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under edl, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job. From edl-fixed on it holds, by the switch `makes_way` going from `off`
  to `on` (while a job is short of its minimum, none grows, and surplus trainers go one by one). It has no ties, and
  happens also when pods take 30 s to exit. It is a bug.
source: 'https://github.com/PaddlePaddle/PaddleCloud/issues/450'
policy: edl
nodes:
  - {name: node-0, resources: {memory: 3Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {memory: 1Gi}}
  - {name: job-1, submit: 10, requests: {memory: 2Gi}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: edl-fixed, holds: [elastic-floor-first]}
  - {policy: {name: edl-patched, extends: edl, switches: {makes_way: 'on'}}, holds: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 29438. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0 that job-0
  holds; queue a uses 1 gpu and deserves 0. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 469. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under edl, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even on
  the empty cluster. It has no ties, and happens also when pods take 30 s to exit. It is NEW, since it matches no known
  cause.
policy: edl
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
