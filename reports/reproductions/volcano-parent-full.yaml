policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}]
nodes:
  - {name: node, resources: {gpu: 8}}
queues:
  - {name: org, deserved: {gpu: 6}, capability: {gpu: 6}}
  - {name: prod, parent: org, deserved: {gpu: 4}}
  - {name: dev, parent: org, deserved: {gpu: 2}}
jobs:
  - {name: batch, queue: dev, replicas: 6, min_replicas: 1, requests: {gpu: 1}}
  - {name: train, queue: prod, submit: 10, requests: {gpu: 4}}
