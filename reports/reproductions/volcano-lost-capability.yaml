policy: volcano
nodes:
  - {name: node, resources: {cpu: 64, memory: 256Gi, gpu: 8}}
queues:
  - {name: dev, capability: {gpu: 2}}
  - {name: prod, guarantee: {gpu: 8}, deserved: {gpu: 8}}
jobs:
  - name: ray
    queue: dev
    tasks:
      - {name: head, requests: {cpu: 1}}
      - {name: worker, replicas: 8, min_replicas: 0, requests: {cpu: 1, gpu: 1}}
  - {name: train, queue: prod, submit: 10, replicas: 4, requests: {cpu: 1, gpu: 1}}
