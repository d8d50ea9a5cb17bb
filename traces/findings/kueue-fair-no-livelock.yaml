# Found by `lab fuzz` with seed 0, and shrunk from trace 145602. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under kueue-fair, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again and
  again. It takes a tree of queues.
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
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}
