policy: kueue-fair
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: main}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: gpus}
    spec:
      namespaceSelector: {}
      cohortName: org
      preemption: {reclaimWithinCohort: Any}
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 8}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cpus}
    spec:
      namespaceSelector: {}
      cohortName: org
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors: [{name: main, resources: [{name: cpu, nominalQuota: 64}, {name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: borrower, queue: cpus, requests: {gpu: 4}}
  - {name: owner, queue: gpus, submit: 10, requests: {cpu: 48, gpu: 8}}
