# Found by `lab fuzz` with seed 5, and shrunk from trace 987339. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-filled-back
about: >-
  Under kueue-fair, no-livelock is broken at 10 s: the scheduler never settles: job-3 is evicted for job-1 again and
  again. It takes a tree of queues, preemption within a queue and priorities. It happens in all 12 orders of ties tried,
  and also when pods take 30 s to exit. It is a bug: a workload preempts by the share that its queue would have without
  a victim that is then spared, for ever.
source: 'https://github.com/kubernetes-sigs/kueue/issues/14543'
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
      preemption: {withinClusterQueue: LowerPriority, reclaimWithinCohort: LowerPriority}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 2}]}]
jobs:
  - {name: job-0, queue: b, duration: 10}
  - {name: job-1, queue: c, priority: 1, requests: {gpu: 2}}
  - {name: job-2, queue: c, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: b, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 1, job-3: 1}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}
      switches: {rechecks_shares: true}
      name: kueue-fair-patched
    holds: [no-livelock]
