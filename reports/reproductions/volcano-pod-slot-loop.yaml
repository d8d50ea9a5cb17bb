policy:
  scheduler: volcano
  actions: enqueue, allocate, reclaim, backfill
nodes:
  - {name: node, resources: {cpu: 8, pods: 3}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: a-1, queue: a, requests: {cpu: 1}}
  - {name: a-2, queue: a, requests: {cpu: 1}}
  - {name: b-1, queue: b, requests: {cpu: 1}}
  - {name: b-2, queue: b, submit: 10, requests: {cpu: 1}}
