policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity}]
nodes:
  - {name: node, resources: {gpu: 8}}
queues:
  - {name: prod, priority: 1, deserved: {gpu: 4}}
  - {name: dev, deserved: {gpu: 4}}
jobs:
  - {name: holder, queue: prod, requests: {gpu: 1}, host_ports: [8080]}
  - {name: batch, queue: dev, requests: {gpu: 7}}
  - {name: server, queue: prod, submit: 10, requests: {gpu: 2}, host_ports: [8080]}
