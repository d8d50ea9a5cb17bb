policy: kueue
nodes:
  - {name: node, resources: {gpu: 8}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: main}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption:
        withinClusterQueue: LowerPriority
        reclaimWithinCohort: Any
        borrowWithinCohort: {policy: LowerPriority}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption:
        withinClusterQueue: LowerPriority
        reclaimWithinCohort: Any
        borrowWithinCohort: {policy: LowerPriority}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]
jobs:
  - {name: high, queue: a, priority: 2, requests: {gpu: 8}}
  - {name: middle, queue: b, submit: 5, priority: 1, requests: {gpu: 8}}
  - {name: low, queue: b, submit: 10, requests: {gpu: 4}}
