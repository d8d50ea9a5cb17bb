# Found by `lab fuzz` with seed 0, and shrunk from trace 61389. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-quota-without-nodes
about: >-
  Under kueue-fair, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a guarantee and a tree of queues. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is the effect of your own setting: quotas add up to more than the nodes have, so other queues
  can fill the nodes behind quota that is not lent. The cause was seen on the real v0.19.2.
policy: kueue-fair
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
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1, lendingLimit: 0}]}]
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
