# Found by `lab fuzz` with seed 0, and shrunk from trace 502395. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-2
about: >-
  Under kueue, guarantee-kept is broken at 10 s: evicting job-0 takes queue c to 0 gpu, below its guarantee of 1. It
  takes a guarantee and a tree of queues.
policy: kueue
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
      resourceGroups: [{coveredResources: [cpu], flavors: [{name: first, resources: [{name: cpu, nominalQuota: 1}]}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - name: first
              resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 1, lendingLimit: 0}]
jobs:
  - {name: job-0, queue: c, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: b, submit: 10, requests: {cpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
