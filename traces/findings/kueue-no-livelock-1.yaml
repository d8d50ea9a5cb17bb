# Found by `lab fuzz` with seed 0, and shrunk from trace 710939. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under kueue, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-1 again and again.
  It takes a tree of queues and an elastic job.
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
  - {violates: [no-livelock]}
