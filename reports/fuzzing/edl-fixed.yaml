# Found by `lab fuzz` with seed 0, and shrunk from trace 1557. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under edl-fixed, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of 0.
  It takes a capability. It has no ties, and happens also when pods take 30 s to exit. It is a documented design: the
  policy waives no-queue-overuse: it ignores queues, and so their capabilities.
policy: edl-fixed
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
  Under edl-fixed, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It has no
  ties, and happens also when pods take 30 s to exit. It is a documented design: the policy waives gang-atomic:
  Kubernetes places its pods one by one.
policy: edl-fixed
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
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks, a limit on pods, a taint or a cordon and an elastic job. It has no ties, and happens also
  when pods take 30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one
  by one.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {memory: 1Gi, pods: 2}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, replicas: 2, min_replicas: 1, tolerations: [{key: reserved}]}]}
  - {name: job-1, submit: 10, tolerations: [{key: reserved}]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 91920. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks, a lost node, a selector and an elastic job. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods
  one by one.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1, memory: 1Gi}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - name: job-0
    tasks: [{name: head, node_selector: {zone: a}}, {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}}]
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12685. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a job of two tasks and a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-fixed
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
name: gang-atomic-5
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a job of two tasks, a lost node and a selector. It happens in all 2 orders of ties tried, and also when
  pods take 30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by
  one.
policy: edl-fixed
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
name: gang-atomic-6
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a lost node and pods that keep apart. It happens in all 2 orders of ties tried, and also when pods take 30
  s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-fixed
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
name: gang-atomic-7
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a limit on pods and a lost node. It happens in all 2 orders of ties tried, and also when pods take 30 s to
  exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-fixed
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
  Under edl-fixed, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: it ignores queues, and so their guarantees.
policy: edl-fixed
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 6013. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving
about: >-
  Under edl-fixed, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a ResourceQuota. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {cpu: 1}}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 1}}}
jobs:
  - {name: job-0, namespace: team, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, namespace: team, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 29124. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl-fixed, share-reclaimable is broken at 0 s: job-1 waits within the share of queue a, for room on node-0 that
  job-0 holds; queue b uses 1 gpu and deserves 0. It happens in 2 of 4 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 469. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under edl-fixed, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even
  on the empty cluster. It has no ties, and happens also when pods take 30 s to exit. It is NEW, since it matches no
  known cause.
policy: edl-fixed
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
