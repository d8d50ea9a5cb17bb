name: demo
about: A day on 64 GPUs that three teams share, with a node lost at noon.
nodes:
  - {name: gpu, count: 8, resources: {cpu: 96, memory: 1Ti, gpu: 8}, gpu_model: A100}
queues:
  - {name: language, weight: 2}
  - {name: vision, capability: {gpu: 24}}
  - {name: serving, capability: {gpu: 8}}
jobs:
  - {name: endpoint, count: 12, queue: serving, duration: 24h, preemptible: false, requests: {cpu: 2, gpu: 0.5}}
  - {name: finetune, count: 6, queue: language, duration: 5h, estimate: 6h, requests: {cpu: 32, gpu: 4}}
  - {name: sweep, count: 60, queue: vision, submit: 30m, duration: 90m, estimate: 2h, requests: {cpu: 8, gpu: 1}}
  - {name: pretrain, queue: language, submit: 1h, duration: 10h, estimate: 12h, replicas: 5, requests: {cpu: 64, gpu: 8}}
  - {name: evaluate, count: 30, queue: language, submit: 2h, duration: 3h, estimate: 4h, requests: {cpu: 8, gpu: 2}}
  - {name: detector, count: 4, queue: vision, submit: 8h, duration: 4h, replicas: 4, min_replicas: 1, requests: {cpu: 16, gpu: 2}}
  - {name: prepare, count: 10, queue: vision, submit: 9h, duration: 40m, requests: {cpu: 24, memory: 64Gi}}
changes:
  - {at: 12h, remove_node: gpu-7}
  - {at: 14h, add_node: {name: gpu-7, resources: {cpu: 96, memory: 1Ti, gpu: 8}, gpu_model: A100}}
