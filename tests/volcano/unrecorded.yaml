# Rules that no recording reaches. Each expectation is worked out from the rule.
name: an-overdue-gang-holds-what-it-can-get
about: Before 30 s small jobs pass the gang. From then on sla lets it keep the free GPU in each cycle.
policy:
  scheduler: volcano
  actions: allocate
  tiers:
    - plugins: [{name: sla, arguments: {sla-waiting-time: 30s}}]
    - plugins: [{name: gang}, {name: predicates}]
nodes: [{name: n, resources: {gpu: 2}}]
jobs:
  - {name: long, duration: 100, requests: {gpu: 1}}
  - {name: gang, submit: 1, duration: 10, replicas: 2, requests: {gpu: 1}}
  - {name: early, submit: 10, duration: 10, requests: {gpu: 1}}
  - {name: late, submit: 40, duration: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {early: 1}}
  - {at: 40, running: {late: 0, gang: 0}}
  - {at: 100, running: {gang: 2, late: 0}}
---
name: an-overdue-job-is-admitted-on-the-second
policy:
  scheduler: volcano
  tiers:
    - plugins: [{name: sla, arguments: {sla-waiting-time: 1m}}]
    - plugins: [{name: gang}, {name: overcommit}]
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: a, requests: {gpu: 1}}, {name: b, submit: 5, requests: {gpu: 1}}]
expect: [{at: 64, admitted: {b: false}}, {at: 65, admitted: {b: true}, running: {b: 0}}]
---
name: most-requested-leaves-a-node-whole
policy:
  scheduler: volcano
  tiers: [{plugins: [{name: predicates}, {name: nodeorder, arguments: {leastrequested.weight: 0, mostrequested.weight: 5}}]}]
nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 4Gi}}]
jobs:
  - {name: small, count: 2, requests: {cpu: 1, memory: 1Gi}}
  - {name: whole, submit: 5, requests: {cpu: 4, memory: 4Gi}}
expect:
  - {at: 5, running: {whole: 1}}
  - {policy: {scheduler: volcano, tiers: [{plugins: [{name: predicates}, {name: nodeorder}]}]}, at: 5, running: {whole: 0}}
---
name: a-shared-gpu-must-fit-one-device
policy: volcano
nodes: [{name: n, resources: {gpu: 2}}]
jobs: [{name: part, count: 3, requests: {gpu: 0.6}}, {name: rest, submit: 5, requests: {gpu: 0.4}}]
expect: [{at: 0, queue_running: {default: 2}, admitted: {part-2: true}}, {holds: [no-node-overcommit]}]
---
name: preempt-frees-a-device-and-not-just-the-amount
policy:
  scheduler: volcano
  actions: allocate, preempt
  tiers: [{plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: predicates}]}]
nodes: [{name: n, resources: {gpu: 2}}]
jobs:
  - {name: low, count: 2, requests: {gpu: 0.6}}
  - {name: high, submit: 5, priority: 1, requests: {gpu: 0.7}}
expect: [{at: 5, running: {high: 1, low-0: 1, low-1: 0}}, {holds: [no-node-overcommit, no-livelock]}]
---
name: a-node-takes-110-pods
policy: volcano
nodes: [{name: n, resources: {cpu: 200}}]
jobs: [{name: many, replicas: 120, min_replicas: 1, requests: {cpu: 1}}]
expect: [{at: 0, running: {many: 110}}, {policy: volcano-1.7, at: 0, running: {many: 110}}]
---
name: models-bind-only-with-predicates
policy: volcano
nodes: [{name: n, resources: {gpu: 1}, gpu_model: T4}]
jobs: [{name: picky, gpu_models: [A100], requests: {gpu: 1}}]
expect:
  - {at: 0, running: {picky: 0}}
  - {policy: &blind {scheduler: volcano, tiers: [{plugins: [{name: gang}]}]}, at: 0, running: {picky: 1}}
  - {policy: *blind, violates: [node-allowed]}
  - {violates: [admitted-is-placeable]}
---
name: an-ancestor-within-its-share-shields-its-children
about: Queue a1 is above its own deserved, but its parent is not.
policy: &flat
  scheduler: volcano
  actions: allocate, reclaim
  tiers: [{plugins: [{name: gang, enableReclaimable: false}, {name: capacity, enableHierarchy: true}]}]
nodes: [{name: n, resources: {cpu: 4}}]
queues:
  - {name: a, deserved: {cpu: 4}}
  - {name: a1, parent: a, deserved: {cpu: 1}}
  - {name: b, deserved: {cpu: 2}}
  - {name: b1, parent: b, deserved: {cpu: 2}}
jobs:
  - {name: holder, queue: a1, replicas: 4, min_replicas: 1, requests: {cpu: 1}}
  - {name: claimant, queue: b1, submit: 5, requests: {cpu: 1}}
expect:
  - {at: 5, running: {holder: 3, claimant: 1}}
  - policy:
      <<: *flat
      tiers:
        - plugins:
            - {name: gang, enableReclaimable: false}
            - {name: capacity, enableHierarchy: true, arguments: {ancestorReclaimLevel: 1}}
    at: 5
    running: {holder: 4, claimant: 0}
---
name: the-lagged-choice-gives-a-queue-two-turns
policy: {scheduler: volcano, version: "1.9", actions: allocate, tiers: [{plugins: [{name: capacity}]}]}
nodes: [{name: n, resources: {cpu: 2}}]
queues: [{name: a, deserved: {cpu: 2}}, {name: b, deserved: {cpu: 2}}]
jobs: [{name: a, count: 2, queue: a, requests: {cpu: 1}}, {name: b, count: 2, queue: b, requests: {cpu: 1}}]
expect:
  - {at: 0, queue_running: {a: 2, b: 0}}
  - policy: {scheduler: volcano, version: "1.12", actions: allocate, tiers: [{plugins: [{name: capacity}]}]}
    at: 0
    queue_running: {a: 1, b: 1}
---
name: the-run-goes-on-after-a-crash
policy: volcano-1.7
nodes: [{name: n, resources: {cpu: 8}}]
queues: [{name: a, guarantee: {cpu: 10}}]
jobs: [{name: j, queue: a, requests: {cpu: 1}}]
changes: [{at: 50, queue: a, set: {guarantee: {cpu: 2}}}]
expect: [{at: 49, admitted: {j: false}}, {at: 50, running: {j: 1}}, {violates: [no-negative-resource]}]
---
name: a-gang-whose-role-has-failed-holds-nothing
about: Its turn ends at the big pod, so sla has no small pod to keep.
policy:
  scheduler: volcano
  tiers: [{plugins: [{name: sla, arguments: {sla-waiting-time: 5s}}]}, {plugins: [{name: gang}]}]
nodes: [{name: n, resources: {cpu: 4}}]
jobs:
  - name: gang
    tasks: [{name: big, requests: {cpu: 8}}, {name: small, replicas: 2, min_replicas: 1, requests: {cpu: 3}}]
  - {name: late, submit: 10, requests: {cpu: 3}}
expect: [{at: 10, running: {late: 1}}]
---
name: a-guarantee-of-0-states-the-resource
about: So queue a is over its deserved in GPUs, and can be reclaimed from.
policy: {scheduler: volcano, actions: "enqueue, allocate, reclaim", tiers: [{plugins: [{name: gang}, {name: capacity}]}]}
nodes: [{name: n, resources: {cpu: 8, gpu: 2}}]
queues: [{name: a, deserved: {cpu: 4}, guarantee: {gpu: 0}}, {name: b, deserved: {gpu: 2}}]
jobs:
  - {name: x, queue: a, replicas: 2, min_replicas: 1, requests: {cpu: 1, gpu: 1}}
  - {name: y, queue: b, submit: 10, requests: {gpu: 1}}
expect: [{at: 10, running: {x: 1, y: 1}}]
---
name: a-crash-after-evictions-takes-them-back
about: Preempt has taken the pods behind the queue's elastic account when enqueue subtracts it.
policy:
  scheduler: volcano
  version: "1.7"
  actions: preempt, enqueue, allocate
  tiers: [{plugins: [{name: gang}]}, {plugins: [{name: proportion}]}]
nodes: [{name: n, resources: {cpu: 4, memory: 16Gi}}]
jobs:
  - {name: small, count: 2, requests: {cpu: 500m}}
  - {name: elastic, replicas: 4, min_replicas: 1, requests: {cpu: 500m, memory: 1Gi}}
  - {name: gang, replicas: 3, requests: {cpu: 1}}
  - {name: late, submit: 20, replicas: 2, requests: {cpu: 1}}
expect: [{violates: [no-negative-resource], holds: [accounting-agrees]}]
