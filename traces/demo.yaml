name: demo
about: Four teams share 64 GPUs for a day. One of them has a cap that it has outgrown.
nodes:
  - {name: gpu, count: 8, resources: {cpu: 96, memory: 1Ti, gpu: 8}, gpu_model: A100}
queues:
  - {name: language, deserved: {gpu: 32}}
  - {name: vision, deserved: {gpu: 12}, capability: {gpu: 12}}  # from when the cluster was smaller
  - {name: speech, deserved: {gpu: 12}}
  - {name: serving, deserved: {gpu: 8}, capability: {gpu: 8}}
jobs:
  # Midnight. Serving runs all day, vision leaves a sweep, and speech grows into language's idle nodes.
  - {name: endpoint, count: 12, queue: serving, duration: 24h, preemptible: false, requests: {cpu: 2, gpu: 0.5}}
  - {name: sweep, count: 72, queue: vision, duration: 2h, estimate: 3h, requests: {cpu: 8, gpu: 1}}
  - {name: acoustic, queue: speech, duration: 14h, replicas: 6, min_replicas: 2, requests: {cpu: 32, gpu: 4}}
  # Morning. Language wants its share back.
  - {name: pretrain, queue: language, submit: 9h, duration: 12h, estimate: 14h, replicas: 4, requests: {cpu: 64, gpu: 8}}
  - {name: prepare, count: 6, queue: speech, submit: 10h, duration: 40m, requests: {cpu: 12, memory: 64Gi}}
  - {name: detector, count: 3, queue: vision, submit: 13h, duration: 8h, requests: {cpu: 32, gpu: 4}}
  # Evening.
  - {name: evaluate, count: 16, queue: language, submit: 21h, duration: 3h, estimate: 4h, requests: {cpu: 8, gpu: 2}}
