policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang}, {name: conformance}]
    - plugins: [{name: predicates}, {name: capacity}, {name: nodeorder}]
nodes:
  - {name: small, resources: {cpu: 32, gpu: 4}}
  - {name: large, resources: {cpu: 64, gpu: 8}}
queues:
  - {name: prod, priority: 1, deserved: {gpu: 10}}
  - {name: dev, deserved: {gpu: 2}}
jobs:
  - {name: batch, queue: dev, requests: {cpu: 32, gpu: 6}}
  - {name: notebook, queue: dev, submit: 5, requests: {cpu: 4, gpu: 1}}
  - name: train
    queue: prod
    submit: 10
    tasks: [{name: head, requests: {cpu: 8, gpu: 1}}, {name: worker, requests: {cpu: 8, gpu: 8}}]
