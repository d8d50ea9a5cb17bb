# Termination where no recording reaches. Each expectation is worked out from that release's source.
name: a-pod-that-needs-idle-and-releasing-room
about: kube-batch does not add the two, so it pipelines nothing, and a later job takes the idle room.
nodes: [{name: n, labels: {zone: a}, resources: {cpu: 4}}, {name: other, resources: {cpu: 40}}]
jobs:
  - {name: old, grace: 30, node_selector: {zone: a}, requests: {cpu: 2}}
  - {name: large, submit: 10, node_selector: {zone: a}, requests: {cpu: 4}}
  - {name: small, submit: 20, node_selector: {zone: a}, requests: {cpu: 1}}
changes: [{at: 10, cancel: old}]
expect:
  - {policy: kube-batch-0.5, at: 20, running: {large: 0, small: 1}}
  - {policy: volcano-0.4.2, at: 20, running: {large: 0, small: 0}}
  - {policy: volcano-0.4.2, at: 40, running: {large: 1, small: 0}}
---
name: a-gang-that-falls-short-of-future-room
about: In 0.4 its pipelined pod is not taken back, and blocks the idle room.
nodes: [{name: n, labels: {zone: a}, resources: {cpu: 4}}, {name: other, resources: {cpu: 40}}]
jobs:
  - {name: old, grace: 30, node_selector: {zone: a}, requests: {cpu: 2}}
  - {name: gang, submit: 10, replicas: 2, node_selector: {zone: a}, requests: {cpu: 4}}
  - {name: small, submit: 20, node_selector: {zone: a}, requests: {cpu: 1}}
changes: [{at: 10, cancel: old}]
expect:
  - {policy: volcano-0.4.2, at: 20, running: {small: 0}}
  - {policy: volcano-0.4.2, at: 40, running: {small: 1}}
  - {policy: volcano-1.5, at: 20, running: {small: 1}}
---
name: a-restart-comes-when-the-evicted-pod-is-gone
about: The job's other pod runs through the first grace, and holds its node through a second.
policy: {scheduler: volcano, actions: "allocate, preempt"}
nodes: [{name: n, resources: {cpu: 2}}]
jobs:
  - {name: low, grace: 30, replicas: 2, min_replicas: 1, max_retry: 2, requests: {cpu: 1}}
  - {name: high, submit: 10, priority: 1, requests: {cpu: 1}}
expect:
  - {at: 39, running: {low: 1, high: 0}}
  - {at: 40, running: {low: 0, high: 1}}
  - {at: 69, running: {low: 0, high: 1}}
  - {at: 70, running: {low: 1, high: 1}}
---
name: a-taint-evicts-with-a-grace
about: The replacement has the old pod's name, so it waits although another node is idle.
policy: volcano
nodes: [{name: a, resources: {cpu: 1}}, {name: b, resources: {cpu: 1}}]
jobs: [{name: work, grace: 30, requests: {cpu: 1}}]
changes: [{at: 10, node: a, set: {taints: [{key: broken, effect: NoExecute}]}}]
expect:
  - {at: 39, running: {work: 0}}
  - {at: 40, running: {work: 1}}
---
name: a-removed-node-ends-the-grace
policy: volcano
nodes: [{name: a, resources: {cpu: 1}}, {name: b, resources: {cpu: 1}}]
jobs: [{name: work, grace: 30, requests: {cpu: 1}}]
changes:
  - {at: 10, node: a, set: {taints: [{key: broken, effect: NoExecute}]}}
  - {at: 20, remove_node: a}
expect:
  - {at: 19, running: {work: 0}}
  - {at: 20, running: {work: 1}}
---
name: a-terminating-pod-counts-in-the-predicates
about: The node has room for both jobs, and a limit of one pod.
nodes: [{name: n, resources: {cpu: 8, pods: 1}}]
jobs: [{name: old, grace: 30, requests: {cpu: 1}}, {name: new, submit: 10, requests: {cpu: 1}}]
changes: [{at: 10, cancel: old}]
expect:
  - {policy: volcano-1.7, at: 39, running: {new: 0}}
  - {policy: volcano-1.7, at: 40, running: {new: 1}}
---
name: a-job-that-is-pending-again-has-no-pods
about: With a replacement at once, this would loop for ever. On the real Volcano it settles.
policy: {scheduler: volcano, actions: "enqueue, allocate, preempt, reclaim, backfill"}
nodes: [{name: small, resources: {gpu: 2}}, {name: large, resources: {cpu: 2, gpu: 2, memory: 1Gi}}]
queues: [{name: a}, {name: b}]
jobs:
  - {name: cpu, queue: a, requests: {cpu: 1}}
  - {name: pair, queue: a, requests: {gpu: 2}}
  - {name: elastic, queue: b, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {cpu: 1, pair: 1, elastic: 2}}
  - {holds: [no-livelock, accounting-agrees]}
---
name: a-grace-brings-that-loop-back
about: The victim is admitted again while it terminates. The real Volcano loops too.
policy: {scheduler: volcano, actions: "enqueue, allocate, preempt, reclaim, backfill", grace: 3}
nodes: [{name: small, resources: {gpu: 2}}, {name: large, resources: {cpu: 2, gpu: 2, memory: 1Gi}}]
queues: [{name: a}, {name: b}]
jobs:
  - {name: cpu, queue: a, requests: {cpu: 1}}
  - {name: pair, queue: a, requests: {gpu: 2}}
  - {name: elastic, queue: b, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 100, running: {pair: 0}}
  - {violates: [no-livelock]}
---
name: a-guarantee-is-kept-since-allocate-binds-first
about: Reclaim evicts the gang's first pod in the cycle in which allocate has placed its second.
policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]
nodes: [{name: n, resources: {gpu: 2}}]
queues: [{name: a, deserved: {gpu: 1}}, {name: b, priority: 1, guarantee: {gpu: 1}, deserved: {gpu: 1}}]
jobs: [{name: gang, queue: b, replicas: 2, requests: {gpu: 1}}, {name: owed, queue: a, requests: {gpu: 1}}]
expect:
  - {holds: [guarantee-kept, no-livelock]}
