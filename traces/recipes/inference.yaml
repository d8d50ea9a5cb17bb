about: Shared-GPU inference. Most pods take a part of one device; large models need an A100.
jobs: 20000
load: 0.7
daily_swing: 0.5
nodes:
  - {name: t4, count: 12, resources: {cpu: 48, memory: 192Gi, gpu: 4}, gpu_model: T4}
  - {name: a100, count: 4, resources: {cpu: 96, memory: 768Gi, gpu: 8}, gpu_model: A100}
queues:
  - {name: online, weight: 3, deserved: {gpu: 60}}
  - {name: batch, weight: 1, deserved: {gpu: 20}}
kinds:
  - name: small models
    share: 55
    queues: {online: 1}
    priority: 10
    preemptible: false
    duration: {median: 2h, spread: 1, longest: 2d}
    sizes:
      - {share: 3, requests: {cpu: 1, memory: 4Gi, gpu: 0.1}}
      - {share: 4, requests: {cpu: 2, memory: 8Gi, gpu: 0.25}}
      - {share: 2, replicas: 2, requests: {cpu: 4, memory: 16Gi, gpu: 0.5}}
      - {share: 1, requests: {cpu: 6, memory: 24Gi, gpu: 0.7}}
  - name: large models
    share: 5
    queues: {online: 1}
    priority: 10
    gpu_models: [A100]
    duration: {median: 2h, spread: 0.8, longest: 1d}
    sizes:
      - {share: 3, requests: {cpu: 8, memory: 64Gi, gpu: 1}}
      - {share: 1, requests: {cpu: 16, memory: 128Gi, gpu: 2}}
  - name: batch scoring
    share: 40
    queues: {batch: 1}
    duration: {median: 20m, spread: 1, longest: 8h}
    sizes:
      - {share: 2, requests: {cpu: 3, memory: 12Gi, gpu: 0.3}}
      - {share: 1, requests: {cpu: 8, memory: 32Gi, gpu: 1}}
