# Found by `lab fuzz` with seed 0, and shrunk from trace 18526. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-shares-seesaw
about: >-
  Under kueue-fair, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-0 again and
  again. It takes a job of two tasks and a tree of queues. It happens in 6 of 12 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug: a small workload preempts a large one, others fill the rest, and the large one
  preempts them all, for ever.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      fairSharing: {weight: 2.0}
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
      fairSharing: {weight: 3.0}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]}
  - {name: job-1, queue: b, submit: 10, requests: {gpu: 1}}
  - {name: job-2, queue: b, submit: 10, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1, job-2: 1}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: kueue
      fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}
      name: kueue-fair-patched
    holds: [no-livelock]
