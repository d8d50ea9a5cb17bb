# Found by `lab fuzz` with seed 0, and shrunk from trace 56615. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-assignment-forgotten
about: >-
  Under kueue-fair, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again and
  again. It takes a tree of queues and an elastic job. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is a bug: a workload preempts for one size or choice of flavors and is then tried with another,
  so it loops for ever.
policy: kueue-fair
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
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      fairSharing: {weight: 2.0}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}
      switches: {keeps_assignment: true}
      name: kueue-fair-patched
    holds: [no-livelock]
