policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}]
nodes:
  - {name: node, resources: {gpu: 8}}
jobs:
  - {name: gang, replicas: 4, requests: {gpu: 1}}
  - {name: elastic, priority: 1, replicas: 4, min_replicas: 2, requests: {gpu: 1}}
  - {name: late, priority: 1, submit: 10, requests: {gpu: 1}}
