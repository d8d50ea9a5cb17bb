policy: kueue-fair
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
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
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 56}, {name: nvidia.com/gpu, nominalQuota: 4}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 8}, {name: nvidia.com/gpu, nominalQuota: 4}]}]
jobs:
  - {name: large, queue: a, requests: {cpu: 8, gpu: 8}}
  - {name: cpu-heavy, queue: b, submit: 10, requests: {cpu: 48, gpu: 4}}
  - {name: small, queue: b, submit: 10, requests: {cpu: 1, gpu: 1}}
