policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}]
nodes:
  - {name: node, resources: {cpu: 8, pods: 2}}
jobs:
  - {name: quick, grace: 5, requests: {cpu: 1}}
  - {name: slow, grace: 30, requests: {cpu: 1}}
  - {name: train, submit: 10, priority: 1, replicas: 2, requests: {cpu: 1}}
