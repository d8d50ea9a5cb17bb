policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]
nodes:
  - {name: node, resources: {gpu: 8}}
queues:
  - {name: research, deserved: {gpu: 8}}
  - {name: urgent, priority: 1}
jobs:
  - {name: borrower, queue: urgent, grace: 30, requests: {gpu: 8}}
  - {name: owner, queue: research, submit: 10, requests: {gpu: 8}}
