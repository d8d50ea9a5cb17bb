policy: kueue-fair
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: main}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: org}
    spec:
      resourceGroups:
        - coveredResources: [cpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 64}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: a}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 4}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 4}]}]
jobs:
  - {name: etl-a, queue: a, requests: {cpu: 32}}
  - {name: etl-b, queue: b, requests: {cpu: 32}}
  - {name: train-a, queue: a, submit: 5, requests: {gpu: 6}}
  - {name: train-b, queue: b, submit: 10, requests: {gpu: 6}}
