policy: volcano
nodes:
  - {name: node, resources: {cpu: 64, gpu: 8}}
queues:
  - {name: vision}
  - {name: speech}
  - {name: prod, guarantee: {gpu: 4}, deserved: {gpu: 4}}
jobs:
  - {name: detect, queue: vision, replicas: 4, requests: {gpu: 1}}
  - {name: transcribe, queue: speech, replicas: 4, requests: {gpu: 1}}
  - {name: train, queue: prod, submit: 10, replicas: 4, requests: {gpu: 1}}
