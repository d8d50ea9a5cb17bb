policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity}, {name: nodeorder}]
nodes:
  - {name: node, resources: {gpu: 8}}
queues:
  - {name: research, deserved: {gpu: 6}}
  - {name: urgent, deserved: {gpu: 2}, priority: 1}
jobs:
  - {name: borrower, queue: urgent, grace: 30, requests: {gpu: 8}}
  - {name: owner, queue: research, submit: 10, requests: {gpu: 6}}
