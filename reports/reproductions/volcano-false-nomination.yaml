policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}]
nodes:
  - {name: node, resources: {gpu: 8}}
jobs:
  - {name: batch, requests: {gpu: 8}}
  - name: train
    submit: 10
    priority: 1
    min_replicas: 2
    tasks: [{name: large, requests: {gpu: 8}}, {name: small, replicas: 3, requests: {gpu: 4}}]
