# Rules that set a version apart and that no recording reaches. Each expectation is worked out from that release's source.
name: backfill-after-a-pod-that-finds-no-node
about: 1.8 gives up the job of that pod, and 1.9 to 1.11 the whole action.
nodes: [{name: n, resources: {cpu: 1}}]
jobs:
  - name: first
    min_replicas: 1
    tasks: [{name: nowhere, node_selector: {zone: none}, requests: {}}, {name: anywhere, requests: {}}]
  - {name: second, requests: {}}
expect:
  - {policy: volcano-1.7, at: 0, running: {first: 1, second: 1}}
  - {policy: volcano-1.8, at: 0, running: {first: 0, second: 1}}
  - {policy: volcano-1.9, at: 0, running: {first: 0, second: 0}}
  - {policy: volcano-1.11, at: 0, running: {first: 0, second: 0}}
  - {policy: volcano-1.12, at: 0, running: {first: 1, second: 1}}
---
name: a-capability-that-leaves-out-gpus
about: It allows none until 1.7, and any number from 1.8.
nodes: [{name: n, resources: {gpu: 1, example.com/fpga: 1}}]
queues: [{name: q, capability: {example.com/fpga: 1}}]
jobs: [{name: a, queue: q, requests: {gpu: 1}}]
expect:
  - {policy: volcano-1.7, at: 0, running: {a: 0}}
  - {policy: volcano-1.8, at: 0, running: {a: 1}}
---
name: guarantees-above-the-cluster
nodes: [{name: n, resources: {cpu: 1, gpu: 2}}]
queues: [{name: a}, {name: b, guarantee: {gpu: 3}}]
jobs: [{name: work, queue: a, requests: {cpu: 1}}]
expect:
  - {policy: volcano-1.8, violates: [no-negative-resource]}
  - {policy: volcano-1.10, at: 0, running: {work: 1}}
  - {policy: volcano-1.11, at: 0, running: {work: 1}}
---
name: guarantees-above-the-cluster-in-a-tree-of-1.11
policy:
  scheduler: volcano
  version: "1.11"
  tiers: [{plugins: [{name: gang}, {name: capacity, enableHierarchy: true}]}]
nodes: [{name: n, resources: {cpu: 1, gpu: 2}}]
queues: [{name: a}, {name: b, guarantee: {gpu: 3}}]
jobs: [{name: work, queue: a, requests: {cpu: 1}}]
expect: [{violates: [no-negative-resource]}]
---
name: root-keeps-its-deserved-in-1.13
about: The scheduler has written the 4 GPUs to root, so the tree is still valid when the cluster has only 2.
policy:
  scheduler: volcano
  version: "1.13"
  tiers: [{plugins: [{name: gang}, {name: capacity, enableHierarchy: true}]}]
nodes: [{name: n, resources: {gpu: 2}}, {name: m, resources: {gpu: 2}}]
queues: [{name: a, deserved: {gpu: 4}}]
jobs: [{name: early, queue: a, requests: {gpu: 1}}, {name: late, queue: a, submit: 20, requests: {gpu: 1}}]
changes: [{at: 10, remove_node: m}]
expect: [{at: 20, running: {early: 1, late: 1}}]
---
name: a-child-that-states-none-of-what-its-parent-leaves-out
about: The check of the tree takes a stated 0 for more than nothing.
policy:
  scheduler: volcano
  version: "1.12"
  tiers: [{plugins: [{name: gang}, {name: capacity, enableHierarchy: true}]}]
nodes: [{name: n, resources: {cpu: 1, gpu: 2}}]
queues: [{name: org}, {name: a, parent: org, deserved: {gpu: 0}}]
jobs: [{name: work, queue: a, requests: {cpu: 1}}]
expect: [{at: 0, admitted: {work: false}}]
