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
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]
jobs:
  - {name: first, queue: a, replicas: 8, min_replicas: 4, requests: {gpu: 1}}
  - {name: second, queue: b, submit: 10, replicas: 8, min_replicas: 4, requests: {gpu: 1}}
