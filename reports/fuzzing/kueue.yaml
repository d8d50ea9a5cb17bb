# Found by `lab fuzz` with seed 0, and shrunk from trace 7819. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: 'Under kueue, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2.'
policy: kueue
nodes:
  - {name: node-0, resources: {gpu: 1}}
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
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5069. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under kueue, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes a limit
  on pods.
policy: kueue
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 6895. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under kueue, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes two
  flavors.
policy: kueue
nodes:
  - {name: node-0, resources: {gpu: 1}}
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
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}
jobs:
  - {name: job-0, queue: a, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 9901. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under kueue, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2.
  It takes a lost node.
policy: kueue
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 13736. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under kueue, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes strict FIFO.
policy: kueue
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 4604. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under kueue, work-conserving is broken at 1800 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes priorities.
policy: kueue
nodes:
  - {name: node-0, resources: {gpu: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 3}]}]
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, priority: 1, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 1800, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1362. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under kueue, work-conserving is broken at 10 s: job-1 waits, though queue a has quota for 1 pod. It takes strict FIFO.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec: {namespaceSelector: {}, queueingStrategy: StrictFIFO}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12487. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under kueue, work-conserving is broken at 0 s: job-0 waits, though queue c has quota for 2 pods. It takes a job of two
  tasks, a tree of queues and two flavors.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: b}
    spec:
      parentName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
      cohortName: b
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
jobs:
  - {name: job-0, queue: c, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10954. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-5
about: >-
  Under kueue, work-conserving is broken at 10 s: job-2 waits, though queue a has quota for 1 pod. It takes a job of two
  tasks, priorities and two flavors.
policy: kueue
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
  - {name: job-0, queue: a, duration: 10, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
  - {name: job-2, queue: a, submit: 10}
  - name: job-3
    queue: a
    submit: 10
    priority: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]
expect:
  - {at: 10, running: {job-0: 0, job-1: 1, job-2: 0, job-3: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5732. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under kueue, elastic-floor-first is broken at 0 s: job-1 would have quota if job-0 were not admitted above its
  minimum. It takes an elastic job.
policy: kueue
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 6189. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under kueue, share-reclaimable is broken at 1800 s: job-0 waits within queue b's nominal quota, for gpu that others
  borrow. It takes a tree of queues.
policy: kueue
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
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 2}}
expect:
  - {at: 1800, running: {job-0: 0, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 536872. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-1
about: >-
  Under kueue, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which is within all quotas without
  that. It takes a tree of queues and an elastic job.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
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
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 5}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 3}}
  - {name: job-1, queue: b, replicas: 3, min_replicas: 1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 490785. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-2
about: >-
  Under kueue, no-useless-eviction is broken at 10 s: job-0 is evicted for job-2, which is within all quotas without
  that. It takes a job of two tasks, a tree of queues and two flavors.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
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
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 2}}
  - {name: job-1, queue: c, duration: 10, requests: {gpu: 1}}
  - {name: job-2, queue: c, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 2}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 260063. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-3
about: >-
  Under kueue, no-useless-eviction is broken at 10 s: job-0 is evicted for job-2, which is within all quotas without
  that. It takes a tree of queues, preemption within a queue and priorities.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 2}}
  - {name: job-2, queue: b, submit: 10, priority: 1, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 710939. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-4
about: >-
  Under kueue, no-useless-eviction is broken at 10 s: job-0 is evicted for job-1, which does not start. It takes a tree
  of queues and an elastic job.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: b}
    spec:
      parentName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: b
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 3}}
  - {name: job-1, queue: d, submit: 10, replicas: 2, min_replicas: 1, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 406493. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-5
about: >-
  Under kueue, no-useless-eviction is broken at 0 s: job-0 is evicted for job-1, which does not start. It takes a job of
  two tasks, a tree of queues and two flavors.
policy: kueue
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
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
jobs:
  - {name: job-0, queue: d, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 411703. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-6
about: >-
  Under kueue, no-useless-eviction is broken at 0 s: job-1 is evicted for job-0, which does not start. It takes a tree
  of queues, preemption while borrowing and priorities.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: b}, spec: {parentName: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}
      cohortName: b
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      cohortName: b
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, priority: 1, requests: {gpu: 3}}
  - {name: job-1, queue: d, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-useless-eviction, no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 93390. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-useless-eviction-7
about: >-
  Under kueue, no-useless-eviction is broken at 0 s: job-4 is evicted for job-3, which does not start. It takes a tree
  of queues, preemption within a queue and priorities.
policy: kueue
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
      preemption: {withinClusterQueue: LowerOrNewerEqualPriority, reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 1}}
  - {name: job-2, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-3, queue: c, requests: {gpu: 2}}
  - {name: job-4, queue: c, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1, job-2: 0, job-3: 0, job-4: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 314601. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-1
about: >-
  Under kueue, victim-was-borrowing is broken at 10 s: job-1 is evicted for job-2 of queue b, though queue c uses 1 cpu
  and deserves 1. It takes a tree of queues, preemption while borrowing, priorities and two flavors.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 2}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - {name: second, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 2}}
  - {name: job-1, queue: c, requests: {cpu: 1}}
  - {name: job-2, queue: b, submit: 10, priority: 1, requests: {cpu: 2, gpu: 3}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1, job-2: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 72743. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: victim-was-borrowing-2
about: >-
  Under kueue, victim-was-borrowing is broken at 0 s: job-3 is evicted for job-4 of queue c, though queue b uses 1 gpu
  and deserves 1. It takes a job of two tasks, a tree of queues and two flavors.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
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
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: b, requests: {gpu: 2}}
  - {name: job-2, queue: d, requests: {gpu: 2}}
  - {name: job-3, queue: b, requests: {gpu: 1}}
  - {name: job-4, queue: c, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 1, job-3: 1, job-4: 2}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6306. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under kueue, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even on
  the empty cluster.
policy: kueue
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
