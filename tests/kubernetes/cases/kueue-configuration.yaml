name: transformations
about: The quota counts credits in place of GPUs, and the nodes count the GPUs.
nodes: [{name: n, resources: {cpu: 64, gpu: 8, example.com/memory: 100}}]
manifests:
  - apiVersion: config.kueue.x-k8s.io/v1beta2
    kind: Configuration
    resources:
      transformations:
        - {input: nvidia.com/gpu, strategy: Replace, outputs: {example.com/credits: 2}}
        - {input: example.com/memory, strategy: Replace, multiplyBy: nvidia.com/gpu, outputs: {example.com/credits: 250m}}
        - {input: cpu, outputs: {example.com/credits: -1}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [cpu, example.com/credits]
          flavors: [{name: f, resources: [{name: cpu, nominalQuota: 4}, {name: example.com/credits, nominalQuota: 22}]}]
jobs:
  - {name: multiplied, queue: cq, requests: {gpu: 2, example.com/memory: 5}} # 4 + 2.5, rounded up
  - {name: discounted, queue: cq, submit: 1, requests: {gpu: 4, cpu: 3}} # 8 - 3
  - {name: over-quota, queue: cq, submit: 2, requests: {gpu: 6, cpu: 1}} # 12 - 1, and 10 are left
  - {name: no-node, queue: cq, submit: 3, requests: {gpu: 5}}
  - {name: retained, queue: cq, submit: 4, requests: {cpu: 2}}
expect:
  - at: 4
    running: {multiplied: 1, discounted: 1, no-node: 0}
    admitted: {over-quota: false, no-node: true, retained: false}
---
name: v1beta1-does-not-wait
about: Without waitForPodsReady, a v1beta1 Configuration never evicts a job whose pods do not start.
nodes: [{name: n, count: 2, resources: {gpu: 4}}]
manifests: [{apiVersion: config.kueue.x-k8s.io/v1beta1, kind: Configuration}]
jobs: [{name: j, requests: {gpu: 5}}]
expect: [{at: 1830, admitted: {j: true}}]
---
name: admission-checks
about: A queue admits nothing while its check is missing or not active.
nodes: [{name: n, resources: {gpu: 4}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      admissionChecksStrategy: {admissionChecks: [{name: budget}]}
      resourceGroups:
        - {coveredResources: [nvidia.com/gpu], flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]}
jobs: [{name: j, queue: cq, requests: {gpu: 1}}]
changes:
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: AdmissionCheck
        metadata: {name: budget}
        spec: {controllerName: example.com/budget}
        status: {conditions: [{type: Active, status: "False"}]}
  - at: 20
    apply:
      - {apiVersion: kueue.x-k8s.io/v1beta2, kind: AdmissionCheck, metadata: {name: budget}, spec: {controllerName: example.com/budget}}
expect: [{at: 0, admitted: {j: false}}, {at: 10, admitted: {j: false}}, {at: 20, running: {j: 1}}]
