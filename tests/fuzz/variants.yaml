# Rarer forms of known causes, which `about` names. Each was shrunk by `lab fuzz`.
name: a-claimant-that-requests-nothing
about: volcano-victim-returns
policy: {extends: volcano, actions: 'enqueue, allocate, preempt, reclaim, backfill', name: volcano-evicting}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 1, pods: 2}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a}
  - {name: job-1, queue: b, preemptible: false, requests: {gpu: 1}}
  - {name: job-2, queue: b, grace: 5, requests: {cpu: 1}}
changes:
  - {at: 10, queue: a, set: {guarantee: {gpu: 1}}}
expect:
  - {violates: [no-livelock]}
---
name: another-pod-of-the-claimant-takes-the-room
about: volcano-victim-returns
policy:
  extends: volcano
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  name: volcano-capacity
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - name: job-0
    queue: b
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}}]
  - name: job-1
    queue: a
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {cpu: 1, gpu: 1}}]
expect:
  - {violates: [no-livelock]}
---
name: a-victim-that-requests-nothing
about: volcano-gang-placed-anew
policy: {extends: volcano, actions: 'enqueue, allocate, preempt, reclaim, backfill', name: volcano-evicting}
nodes:
  - {name: node-0, resources: {cpu: 2, pods: 1}}
  - {name: node-1, resources: {cpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - name: job-0
    priority: 1
    tasks: [{name: head, requests: {cpu: 1}, tolerations: [{key: reserved}]}, {name: worker, requests: {cpu: 1}}]
  - {name: job-1}
expect:
  - {violates: [no-livelock]}
---
name: the-scan-passes-the-chosen-flavor
about: kueue-assignment-forgotten
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: cpu, nominalQuota: 2}, {name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: b
    submit: 10
    priority: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {cpu: 2, gpu: 1}}]
expect:
  - {violates: [no-livelock]}
---
name: a-circle-of-two
about: kueue-priority-circle
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: LowerPriority, borrowWithinCohort: {policy: LowerPriority}}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 2}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: d}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 1}}
  - name: job-2
    queue: b
    priority: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 3}}]
  - {name: job-3, queue: d, requests: {gpu: 1}}
expect:
  - {violates: [no-livelock]}
---
name: two-causes-that-are-told-by-signs
about: kueue-edit-evicts-nothing
policy: kueue
nodes:
  - {name: node-0, resources: {gpu: 1}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1, lendingLimit: 0}]}
jobs:
  - {name: job-0, queue: b, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 1}}}
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: Cohort
        metadata: {name: a}
        spec:
          resourceGroups:
            - coveredResources: [nvidia.com/gpu]
              flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}]
expect:
  - {violates: [guarantee-kept]}
---
name: a-host-port-is-not-held
about: volcano-slot-not-held
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, grace: 5, host_ports: [80]}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {violates: [no-livelock]}
---
name: a-gang-counts-a-pod-that-is-not-bound
about: volcano-promises-counted
policy:
  scheduler: volcano
  actions: 'enqueue, allocate, reclaim, backfill'
  tiers:
    - plugins: [{name: conformance}, {name: priority}, {name: gang}, {name: predicates}, {name: capacity}, {name: nodeorder}]
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 7}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, grace: 5, replicas: 2, min_replicas: 1, requests: {gpu: 2}}
  - name: job-1
    queue: a
    tasks:
      - {name: head, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 2, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 2}}
expect:
  - {violates: [gang-atomic]}
