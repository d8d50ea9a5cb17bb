# Found by `lab fuzz` with seed 0, and shrunk from trace 85211. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-victim-returns
about: >-
  Under kueue-fair, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again and
  again. It takes a tree of queues. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It
  is a bug: a preemptor that has to borrow is ordered behind its victim, which takes the freed quota back for ever. The
  cause was seen on the real v0.19.2.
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
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 0}]}]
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
  - {name: job-0, queue: c, requests: {cpu: 2, gpu: 3}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}
      featureGates: {PrioritizePreemptorWorkloads: true}
      name: kueue-fair-patched
    holds: [no-livelock]
