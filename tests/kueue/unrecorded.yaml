# Rules that no recording reaches. Each expectation is worked out from the rule.
name: a-half-placed-gang-times-out-and-backs-off
policy: kueue
nodes: [{name: n, count: 2, resources: {gpu: 3}}]
jobs: [{name: gang, duration: 10, replicas: 3, requests: {gpu: 2}}]
expect:
  - {at: 1799, admitted: {gang: true}, running: {gang: 2}}
  - {at: 1800, admitted: {gang: false}, running: {gang: 0}, evictions: {gang: 2}}
  - {at: 1859, admitted: {gang: false}}
  - {at: 1860, admitted: {gang: true}}
  - {at: 3779, admitted: {gang: false}}
  - {at: 3780, admitted: {gang: true}}
  - {violates: [gang-atomic, admitted-is-placeable]}
---
name: the-clock-runs-only-with-all-admitted-pods
about: Three pods are admitted and two placed, which is above the job's minimum.
policy: kueue
nodes: [{name: n, count: 2, resources: {gpu: 3}}]
jobs: [{name: j, duration: 10, replicas: 3, min_replicas: 1, requests: {gpu: 2}}]
changes: [{at: 100, add_node: {name: spare, resources: {gpu: 2}}}]
expect: [{at: 99, running: {j: 2}}, {at: 109, running: {j: 3}}, {at: 110, running: {j: 0}}]
---
name: a-lost-node-leaves-the-quota
policy: kueue
nodes: [{name: n, count: 2, resources: {gpu: 1}}]
jobs: [{name: a, count: 2, requests: {gpu: 1}}, {name: b, submit: 5, requests: {gpu: 1}}]
changes: [{at: 10, remove_node: n-1}]
expect:
  - {at: 10, admitted: {a-1: true, b: false}, running: {a-1: 0}}
  - {at: 1810, admitted: {a-1: false, b: true}}
---
name: pods-go-to-their-flavors-nodes
policy: kueue
nodes:
  - {name: old, resources: {gpu: 4}, labels: {card: t4}}
  - {name: new, resources: {gpu: 1}, labels: {card: a100}}
manifests:
  - {apiVersion: &v kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: a100}, spec: {nodeLabels: {card: a100}}}
  - apiVersion: *v
    kind: ClusterQueue
    metadata: {name: q}
    spec:
      namespaceSelector: {}
      resourceGroups:
        - {coveredResources: [gpu], flavors: [{name: a100, resources: [{name: gpu, nominalQuota: 2}]}]}
jobs: [{name: j, queue: q, count: 2, requests: {gpu: 1}}]
expect: [{at: 0, admitted: {j-1: true}, running: {j-0: 1, j-1: 0}, flavor: {j-1: {gpu: a100}}}]
---
name: hold-lets-jobs-run-and-drain-evicts-them
policy: kueue
manifests:
  - {apiVersion: &v kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: f}}
  - apiVersion: *v
    kind: ClusterQueue
    metadata: {name: q}
    spec:
      namespaceSelector: {}
      resourceGroups: [{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: 9}]}]}]
  - &open {apiVersion: *v, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: q}}
jobs:
  - {name: early, queue: team, requests: {cpu: 1}}
  - {name: late, queue: team, submit: 15, requests: {cpu: 1}}
  - {name: direct, queue: q, submit: 15, requests: {cpu: 1}}
changes:
  - {at: 10, apply: [{<<: *open, spec: {clusterQueue: q, stopPolicy: Hold}}]}
  - {at: 20, apply: [{<<: *open, spec: {clusterQueue: q, stopPolicy: HoldAndDrain}}]}
  - {at: 30, apply: [*open]}
expect:
  - {at: 15, running: {early: 1, late: 0, direct: 1}}
  - {at: 20, running: {early: 0, late: 0, direct: 1}, evictions: {early: 1}}
  - {at: 30, running: {early: 1, late: 1}}
---
name: a-lowered-quota-evicts-nothing-and-a-raised-one-wakes
policy: kueue
queues: [{name: q, capability: {gpu: 2}}]
jobs: [{name: j, queue: q, count: 3, requests: {gpu: 1}}]
changes:
  - {at: 10, queue: q, set: {capability: {gpu: 1}}}
  - {at: 20, queue: q, set: {capability: {gpu: 3}}}
expect: [{at: 10, queue_running: {q: 2}}, {at: 20, queue_running: {q: 3}}]
---
name: a-shared-gpu-takes-a-whole-one-of-the-quota
policy: kueue
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: j, count: 2, requests: {gpu: 0.5}}]
expect: [{at: 0, admitted: {j-0: true, j-1: false}}]
---
name: the-largest-task-takes-the-slack
policy: kueue
queues: [{name: q, capability: {cpu: 4}}]
jobs:
  - name: j
    queue: q
    min_replicas: 3
    tasks: [{name: ps, requests: {cpu: 1}}, {name: worker, replicas: 6, requests: {cpu: 1}}]
expect: [{at: 0, running: {j: 4}}]
---
name: a-livelock-is-reported-and-the-run-goes-on
about: A job reclaims quota for 4 pods, then asks for 6 and loses to its older victim.
policy: {extends: kueue, queue_defaults: {preemption: {withinClusterQueue: Never}}}
queues: [{name: a, deserved: {gpu: 4}}, {name: b, deserved: {gpu: 4}}]
jobs:
  - {name: old, queue: a, replicas: 6, requests: {gpu: 1}}
  - {name: new, queue: b, submit: 10, replicas: 6, min_replicas: 3, requests: {gpu: 1}}
changes: [{at: 20, cancel: old}]
expect: [{violates: [no-livelock]}, {at: 20, running: {new: 6}}]
