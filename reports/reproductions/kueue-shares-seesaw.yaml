policy: kueue-fair
nodes:
  - {name: node, resources: {gpu: 8}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: main}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: org}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 8}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      cohortName: org
      fairSharing: {weight: 2}
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: large, queue: a, requests: {gpu: 8}}
  - {name: small, queue: b, submit: 10, requests: {gpu: 2}}
  - {name: filler, queue: b, submit: 10, requests: {gpu: 6}}
