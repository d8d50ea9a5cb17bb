policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity}]
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
queues:
  - {name: a, deserved: {cpu: 32, gpu: 4}}
  - {name: b, deserved: {cpu: 32, gpu: 4}}
jobs:
  - {name: gpu-heavy, queue: a, requests: {cpu: 16, gpu: 6}}
  - {name: cpu-heavy, queue: b, submit: 10, requests: {cpu: 48, gpu: 3}}
