# Found by `lab fuzz` with seed 2, and shrunk from trace 317931. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-priority-circle
about: >-
  Under kueue, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again and again. It
  takes a tree of queues, preemption while borrowing, preemption within a queue and priorities. It happens in all 12
  orders of ties tried, and also when pods take 30 s to exit. It is a bug: a borrower preempts by priority what another
  queue owns, and that queue reclaims it, for ever.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption:
        withinClusterQueue: LowerPriority
        reclaimWithinCohort: Any
        borrowWithinCohort: {policy: LowerPriority}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, priority: 2, requests: {gpu: 2}}
  - {name: job-1, queue: c, requests: {gpu: 1}}
  - {name: job-2, queue: c, priority: 1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
  - {policy: {scheduler: kueue, switches: {spares_nominal: true}, name: kueue-patched}, holds: [no-livelock]}
