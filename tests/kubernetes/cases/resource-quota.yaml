name: resource-quota-under-kueue
about: Kueue admits by its own quota. The API server then creates only the pods that the ResourceQuota allows.
policy: kueue
nodes: [{name: n, resources: {cpu: 64, gpu: 8}}]
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: a}, spec: {hard: {requests.nvidia.com/gpu: 3}}}
jobs:
  - {name: first, namespace: a, replicas: 2, duration: 100, requests: {gpu: 1}}
  - {name: second, namespace: a, submit: 1, replicas: 2, requests: {gpu: 1}}
  - {name: elsewhere, namespace: b, submit: 2, replicas: 4, requests: {gpu: 1}}
  - {name: late, namespace: b, submit: 3, requests: {gpu: 1}}
expect:
  - {at: 3, running: {first: 2, second: 1, elsewhere: 4, late: 0}, admitted: {second: true, late: false}}
  - {at: 100, running: {second: 2, late: 1}}
---
name: resource-quota-counts-pending-pods
about: A pod that finds no node still takes its part of the ResourceQuota.
policy: kueue
nodes: [{name: n, count: 2, resources: {gpu: 4}}]
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 1}}}
jobs:
  - {name: unplaceable, requests: {gpu: 5}}
  - {name: small, submit: 1, requests: {gpu: 1}}
changes: [{at: 50, cancel: unplaceable}]
expect: [{at: 1, running: {small: 0}, admitted: {small: true}}, {at: 50, running: {small: 1}}]
---
name: resource-quota-under-volcano
about: Pods are created after enqueue. A gang that lacks some is not valid, and its other pods keep the quota.
policy: volcano
nodes: [{name: n, resources: {cpu: 64, gpu: 8}}]
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 3}}}
jobs:
  - {name: first, replicas: 2, duration: 100, requests: {gpu: 1}}
  - {name: second, submit: 1, replicas: 2, requests: {gpu: 1}}
  - {name: third, submit: 2, requests: {gpu: 1}}
expect:
  - {at: 2, running: {first: 2, second: 0, third: 0}, admitted: {second: true, third: true}}
  - {at: 100, running: {second: 2, third: 1}}
---
name: resource-quota-plugin
about: With the plugin resourcequota, Volcano does not enqueue a job whose minimum the quota has no room for.
policy:
  extends: volcano
  actions: enqueue, allocate
  tiers: [{plugins: [{name: gang}, {name: predicates}, {name: resourcequota}]}]
nodes: [{name: n, resources: {cpu: 64, gpu: 8}}]
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 3}}}
jobs:
  - {name: first, replicas: 2, duration: 100, requests: {gpu: 1}}
  - {name: second, replicas: 2, requests: {gpu: 1}}
  - {name: third, submit: 2, requests: {gpu: 1}}
expect:
  - {at: 2, running: {first: 2, second: 0, third: 1}, admitted: {second: false}}
  - {at: 100, running: {second: 2}}
---
name: resource-quota-as-a-ceiling
about: The lab's own policies keep a gang whole. A lower quota evicts nothing, and a higher one starts jobs at once.
policy: greedy
nodes: [{name: n, resources: {cpu: 64, gpu: 8}}]
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 3}}}
jobs:
  - {name: first, replicas: 2, requests: {gpu: 1}}
  - {name: second, submit: 1, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, apply: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 1}}}]}
  - {at: 20, apply: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.nvidia.com/gpu: 4}}}]}
expect: [{at: 10, running: {first: 2, second: 0}}, {at: 20, running: {first: 2, second: 2}}]
---
name: resource-quota-scopes-and-limits
about: A scope chooses the pods that count. A pod must state the CPU limit that its quota counts.
policy: volcano
nodes: [{name: n, resources: {cpu: 64, memory: 64Gi}}]
manifests:
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}
  - apiVersion: v1
    kind: ResourceQuota
    metadata: {name: high}
    spec:
      hard: {limits.cpu: 8}
      scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: idle}, spec: {hard: {count/pods: 1}, scopes: [BestEffort]}}
  - apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: {name: limited}
    spec:
      minAvailable: 1
      tasks:
        - name: w
          replicas: 3
          template:
            spec: {priorityClassName: high, containers: [{name: c, resources: {requests: {cpu: 1}, limits: {cpu: 3}}}]}
  - apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: {name: unlimited}
    spec:
      tasks:
        - {name: w, replicas: 1, template: {spec: {priorityClassName: high, containers: [{name: c, resources: {requests: {cpu: 1}}}]}}}
jobs:
  - {name: ordinary, replicas: 3, requests: {cpu: 9}}
  - {name: best-effort, replicas: 3, min_replicas: 1}
expect: [{at: 0, running: {limited: 2, unlimited: 0, ordinary: 3, best-effort: 1}}]
