name: usage-comes-before-priority
policy:
  scheduler: kueue
  admissionFairSharing: {usageHalfLifeTime: 100s, usageSamplingInterval: 10s}
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: a}, spec: {clusterQueue: cq}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: b}, spec: {clusterQueue: cq}}
jobs:
  - {name: first, queue: a, requests: {gpu: 1}, duration: 100}
  - {name: of-a, queue: a, submit: 1, priority: 5, requests: {gpu: 1}}
  - {name: of-b, queue: b, submit: 2, requests: {gpu: 1}}
expect:
  - {at: 100, running: {of-a: 0, of-b: 1}, holds: [no-priority-inversion, work-conserving]}
  - {policy: kueue, at: 100, running: {of-a: 1, of-b: 0}}
---
name: the-entry-penalty-and-weights
about: At one instant, each admission raises its LocalQueue's usage. With three times the weight, a gets three times as many.
policy:
  scheduler: kueue
  admissionFairSharing: {usageHalfLifeTime: 100s, usageSamplingInterval: 10s}
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 4}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: a}, spec: {clusterQueue: cq, fairSharing: {weight: 3}}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: b}, spec: {clusterQueue: cq}}
jobs:
  - {name: b, count: 4, queue: b, requests: {gpu: 1}}
  - {name: a, count: 4, queue: a, requests: {gpu: 1}}
expect: [{at: 0, running: {a-0: 1, a-1: 1, a-2: 1, a-3: 0, b-0: 1, b-1: 0}}]
---
name: the-busiest-local-queue-loses-a-job
about: Without usage, the victim would be the later job.
policy:
  scheduler: kueue
  admissionFairSharing: {usageHalfLifeTime: 100s, usageSamplingInterval: 10s}
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}
      preemption: {withinClusterQueue: LowerPriority}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: a}, spec: {clusterQueue: cq}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: b}, spec: {clusterQueue: cq}}
jobs:
  - {name: old, queue: a, requests: {gpu: 1}}
  - {name: new, queue: b, submit: 100, requests: {gpu: 1}}
  - {name: urgent, queue: b, submit: 110, priority: 2, requests: {gpu: 1}}
expect: [{at: 110, running: {old: 0, new: 1, urgent: 1}}]
---
name: a-sample-changes-a-strict-head
about: >-
  At 100 s a has used 0.534 and b 0.067. Then a's usage halves every 100 s while b's rises to 1, and a's is the lower
  from the sample at 160 s on. Until then, b's large job blocks the queue.
policy:
  scheduler: kueue
  admissionFairSharing: {usageHalfLifeTime: 100s, usageSamplingInterval: 10s}
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}
      queueingStrategy: StrictFIFO
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: a}, spec: {clusterQueue: cq}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: b}, spec: {clusterQueue: cq}}
jobs:
  - {name: past, queue: a, requests: {gpu: 1}, duration: 100}
  - {name: running, queue: b, submit: 100, requests: {gpu: 1}}
  - {name: large, queue: b, submit: 101, requests: {gpu: 2}}
  - {name: small, queue: a, submit: 102, requests: {gpu: 1}}
expect: [{at: 159, running: {small: 0}}, {at: 160, running: {small: 1, large: 0}}]
