policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}]
nodes:
  - {name: node, resources: {gpu: 8}}
queues:
  - {name: prod, priority: 1, guarantee: {gpu: 4}, deserved: {gpu: 4}}
  - {name: dev, deserved: {gpu: 4}}
jobs:
  - {name: first, queue: prod, duration: 300, grace: 30, requests: {gpu: 4}}
  - {name: second, queue: prod, duration: 300, grace: 30, requests: {gpu: 4}}
  - {name: third, queue: prod, duration: 300, requests: {gpu: 4}}
  - {name: claimant, queue: dev, submit: 10, duration: 300, requests: {gpu: 4}}
