# Found by `lab fuzz` with seed 0, and shrunk from trace 3780. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under kueue-fair, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes a
  ResourceQuota. It happens in all 6 orders of ties tried, and also when pods take 30 s to exit. It is a documented
  design: the policy waives gang-atomic: Kueue admits a job by quota, and Kubernetes then places its pods one at a time.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 1}}}
jobs:
  - {name: job-0, queue: a, namespace: team, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3779. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under kueue-fair, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes a
  limit on pods. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a documented
  design: the policy waives gang-atomic: Kueue admits a job by quota, and Kubernetes then places its pods one at a time.
policy: kueue-fair
nodes:
  - {name: node-0, resources: {pods: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - {name: job-0, queue: a, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 15986. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under kueue-fair, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a lost node. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is a
  documented design: the policy waives gang-atomic: Kueue admits a job by quota, and Kubernetes then places its pods one
  at a time.
policy: kueue-fair
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
jobs:
  - {name: job-0, queue: a, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 60029. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under kueue-fair, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a taint or a cordon. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is
  a documented design: the policy waives gang-atomic: Kueue admits a job by quota, and Kubernetes then places its pods
  one at a time.
policy: kueue-fair
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - {name: job-0, queue: a, replicas: 2}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoSchedule}]}}
  - {at: 10, node: node-1, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 11150. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under kueue-fair, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes strict FIFO. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit.
  It is a documented design: the policy waives work-conserving: Kueue does not look at nodes, and holds quota for a job
  whether or not its pods run.
policy: kueue-fair
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec: {namespaceSelector: {}, queueingStrategy: StrictFIFO}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3079. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under kueue-fair, work-conserving is broken at 1800 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes an elastic job and pods that keep apart. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is a documented design: the policy waives work-conserving: Kueue does not look at
  nodes, and holds quota for a job whether or not its pods run.
policy: kueue-fair
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - name: job-0
    queue: a
    replicas: 2
    min_replicas: 1
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 1800, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14285. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under kueue-fair, work-conserving is broken at 1800 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s
  to exit. It is a documented design: the policy waives work-conserving: Kueue does not look at nodes, and holds quota
  for a job whether or not its pods run.
policy: kueue-fair
nodes:
  - {name: node-0, resources: {pods: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - {name: job-0, queue: a, replicas: 2}
  - {name: job-1, queue: a}
expect:
  - {at: 1800, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4318. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under kueue-fair, work-conserving is broken at 1800 s: job-0 waits, though queue a has quota for 1 pod. It takes a
  ResourceQuota. It happens in all 6 orders of ties tried, and also when pods take 30 s to exit. It is a documented
  design: the policy waives work-conserving: Kueue does not look at nodes, and holds quota for a job whether or not its
  pods run.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 0}}}
jobs:
  - {name: job-0, queue: a, namespace: team}
expect:
  - {at: 1800, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5297. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-5
about: >-
  Under kueue-fair, work-conserving is broken at 0 s: job-1 waits, though queue a has quota for 1 pod. It takes strict
  FIFO. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It is a documented design: the
  policy waives work-conserving: Kueue does not look at nodes, and holds quota for a job whether or not its pods run.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec: {namespaceSelector: {}, queueingStrategy: StrictFIFO}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6507. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-6
about: >-
  Under kueue-fair, work-conserving is broken at 10 s: job-3 waits, though queue a has quota for 1 pod. It takes a job
  of two tasks, priorities and two flavors. It happens in 7 of 12 orders of ties tried, and also when pods take 30 s to
  exit. It is a documented design: the policy waives work-conserving: Kueue does not look at nodes, and holds quota for
  a job whether or not its pods run.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: a, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, queue: a, duration: 10, priority: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a, requests: {gpu: 1}}
  - {name: job-3, queue: a, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 1, job-3: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12384. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under kueue-fair, elastic-floor-first is broken at 0 s: job-1 would have quota if job-0 were not admitted above its
  minimum. It takes an elastic job. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives elastic-floor-first: Kueue admits a job as large as it can, and never
  resizes it.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 46624. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under kueue-fair, share-reclaimable is broken at 10 s: job-1 waits within queue b's nominal quota, for gpu that others
  borrow. It takes a tree of queues. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: b, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 85211. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under kueue-fair, no-useless-eviction is broken at 0 s: job-1 is evicted for job-0, which is within all quotas without
  that. It takes a tree of queues and an elastic job. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 2}, {name: nvidia.com/gpu, nominalQuota: 0}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 3}]}]
jobs:
  - {name: job-0, queue: c, replicas: 3, min_replicas: 2, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 1}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 44207. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under kueue-fair, no-useless-eviction is broken at 0 s: job-0 is evicted for job-2, which is within all quotas without
  that. It takes a job of two tasks, a tree of queues and two flavors. It happens in all 12 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 2}}
  - {name: job-1, queue: c, requests: {gpu: 2}}
  - {name: job-2, queue: b, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1, job-2: 2}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 50692. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-3
about: >-
  Under kueue-fair, no-useless-eviction is broken at 1860 s: job-3 is evicted for job-0, which is within all quotas
  without that. It takes a tree of queues, preemption within a queue and priorities. It happens in all 12 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kueue-fair
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, priority: 1, requests: {gpu: 1}}
  - {name: job-1, queue: b, priority: 1, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: c, requests: {gpu: 1}}
expect:
  - {at: 1860, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 53945. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-4
about: >-
  Under kueue-fair, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It takes a
  tree of queues. It happens in 6 of 12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups: [{coveredResources: [cpu], flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}]}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2072. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under kueue-fair, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It happens in all 2 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: kueue-fair
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - {name: job-0, queue: a, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3809. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under kueue-fair, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It happens in all 2 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: kueue-fair
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {namespaceSelector: {}}}
jobs:
  - {name: job-0, queue: a}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
