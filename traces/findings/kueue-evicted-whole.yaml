# Found by `lab fuzz` with seed 0, and shrunk from trace 18339. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-evicted-whole
about: >-
  Under kueue-fair, guarantee-kept is broken at 10 s: evicting job-0 takes queue b to 0 gpu, below its guarantee of 1.
  It takes a guarantee, a tree of queues and two flavors. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is a documented design: a workload that borrows any resource is evicted whole, with what it
  holds of quota that is not lent. The cause was seen on the real v0.19.2.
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
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1, lendingLimit: 0}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
