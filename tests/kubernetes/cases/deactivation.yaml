name: an-inactive-workload
about: It blocks nobody, even under StrictFIFO, and keeps its age. Applying it again switches it either way.
policy: kueue
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      queueingStrategy: StrictFIFO
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lq}, spec: {clusterQueue: cq}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata: {name: w}
    spec:
      queueName: lq
      active: false
      podSets: &sets
        - {name: main, count: 2, template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
jobs:
  - {name: early, queue: cq, submit: 1, requests: {gpu: 1}, duration: 19}
  - {name: late, queue: cq, submit: 15, requests: {gpu: 1}}
changes:
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: Workload
        metadata: {name: w}
        spec:
          queueName: lq
          active: true
          podSets: *sets
  - at: 30
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: Workload
        metadata: {name: w}
        spec:
          queueName: lq
          active: false
          podSets: *sets
expect:
  - {at: 1, running: {w: 0, early: 1}}
  - {at: 15, running: {w: 0, late: 0}}
  - {at: 20, running: {w: 2, late: 0}}
  - {at: 30, running: {w: 0, late: 1}, admitted: {w: false}}
  - {holds: [jobs-conserved]}
---
name: reclaimable-pods-of-a-workload
policy: kueue
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lq}, spec: {clusterQueue: cq}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata: {name: w}
    spec:
      queueName: lq
      podSets: &sets
        - {name: main, count: 2, template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
    status: {reclaimablePods: [{name: main, count: 1}]}
jobs:
  - {name: small, queue: cq, submit: 1, requests: {gpu: 1}}
  - {name: later, queue: cq, submit: 2, requests: {gpu: 1}}
changes:
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: Workload
        metadata: {name: w}
        spec:
          queueName: lq
          podSets: *sets
        status: {reclaimablePods: [{name: main, count: 2}]}
expect:
  - {at: 2, running: {w: 1, small: 1, later: 0}}
  - {at: 10, running: {w: 0, later: 1}}
---
name: time-adds-up-over-admissions
about: The job runs 40 s, is preempted for 10 s, and has 60 s left.
policy: kueue
nodes: [{name: n, resources: {gpu: 16}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lq}, spec: {clusterQueue: cq}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: j, labels: {kueue.x-k8s.io/queue-name: lq, kueue.x-k8s.io/max-exec-time-seconds: "100"}}
    spec: {template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
jobs: [{name: urgent, queue: cq, submit: 40, priority: 1, requests: {gpu: 2}, duration: 10}]
expect:
  - {at: 109, running: {j: 1}}
  - {at: 110, running: {j: 0}, admitted: {j: false}}
  - {holds: [jobs-conserved]}
---
name: time-passes-without-pods
about: The Workload's pods find no node, and it loses its quota all the same.
policy: kueue
nodes: [{name: n, resources: {gpu: 1}}]
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: cq}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: f, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lq}, spec: {clusterQueue: cq}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Workload
    metadata: {name: w}
    spec:
      queueName: lq
      maximumExecutionTimeSeconds: 60
      podSets: &sets
        - {name: main, count: 2, template: {spec: {containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}
expect: [{at: 59, admitted: {w: true}}, {at: 60, admitted: {w: false}}, {holds: [jobs-conserved]}]
---
name: just-in-time
policy: kueue
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: j, requests: {gpu: 1}, duration: 60, max_execution_time: 60}]
expect: [{at: 60, admitted: {j: true}, running: {j: 0}}, {holds: [jobs-conserved]}]
