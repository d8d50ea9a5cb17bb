policy: kueue-fair
nodes:
  - {name: node, count: 3, resources: {cpu: 64, gpu: 4}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: main}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any, withinClusterQueue: LowerPriority}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 8}, {name: nvidia.com/gpu, nominalQuota: 8}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 56}, {name: nvidia.com/gpu, nominalQuota: 4}]}]
jobs:
  - {name: cpu-heavy, queue: a, requests: {cpu: 48, gpu: 4}}
  - {name: borrower, queue: b, replicas: 2, requests: {gpu: 4}}
  - {name: train, queue: a, submit: 10, priority: 1, replicas: 2, requests: {gpu: 4}}
