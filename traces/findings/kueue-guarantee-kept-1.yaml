# Found by `lab fuzz` with seed 0, and shrunk from trace 49532. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-1
about: >-
  Under kueue, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee and a tree of queues.
policy: kueue
nodes:
  - {name: node-0, resources: {gpu: 1}}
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
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1, lendingLimit: 0}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
