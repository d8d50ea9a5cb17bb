policy:
  scheduler: volcano
  actions: enqueue, allocate, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins:
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: capacity, enableHierarchy: true}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
queues:
  - {name: dev}
  - {name: prod, guarantee: {gpu: 4}, deserved: {gpu: 4}}
jobs:
  - {name: sweep, queue: dev, replicas: 8, min_replicas: 1, requests: {gpu: 1}}
  - {name: train, queue: prod, submit: 10, replicas: 4, requests: {gpu: 1}}
