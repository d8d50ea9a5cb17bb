# Found by `lab fuzz` with seed 2, and shrunk from trace 931829. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-equal-shares
about: >-
  Under kueue-fair, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-3 again and
  again. It takes a tree of queues, strict FIFO and two flavors. It happens in all 12 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug: two queues have equal shares by another resource, so their workloads preempt
  each other for ever.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: c}
    spec:
      parentName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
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
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      queueingStrategy: StrictFIFO
      preemption: {reclaimWithinCohort: Any}
      cohortName: c
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: d, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1, job-2: 1, job-3: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}
      switches: {spares_equal_shares: true}
      name: kueue-fair-patched
    holds: [no-livelock]
