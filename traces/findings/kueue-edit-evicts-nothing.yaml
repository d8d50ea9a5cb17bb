# Found by `lab fuzz` with seed 0, and shrunk from trace 185139. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: kueue-edit-evicts-nothing
about: >-
  Under kueue-fair, guarantee-kept is broken at 10 s: starting job-0 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a change to a queue, a guarantee, a taint or a cordon and a tree of queues. It happens in all
  12 orders of ties tried, and also when pods take 30 s to exit. It is a documented design: an edit of the quotas evicts
  no workload, so those admitted before it can fill quota that is no longer lent.
policy: kueue-fair
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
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
changes:
  - {at: 10, node: node-0, set: {taints: []}}
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: ClusterQueue
        metadata: {name: b}
        spec:
          namespaceSelector: {}
          resourceGroups:
            - coveredResources: [nvidia.com/gpu]
              flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
