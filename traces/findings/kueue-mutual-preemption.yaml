# Found by `lab fuzz` with seed 0, and shrunk from trace 34499. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-mutual-preemption
about: >-
  Under kueue-fair, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again and
  again. It takes a job of two tasks and a tree of queues. It happens in 7 of 12 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug: under fair sharing, one workload preempts by its nominal quota and the other back
  by its share, for ever.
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
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 2}, {name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 2}]}]
jobs:
  - {name: job-0, queue: d, tasks: [{name: head, requests: {cpu: 3}}, {name: worker, requests: {gpu: 2}}]}
  - {name: job-1, queue: c, requests: {gpu: 3}}
  - {name: job-2, queue: d, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}
      featureGates: {FairSharingPreemptWithinNominal: false}
      name: kueue-fair-patched
    holds: [no-livelock]
