about: Language-model training. A few huge gangs take most of the GPU time, among many small jobs.
jobs: 20000
load: 0.8
daily_swing: 0.3
burst: 2
nodes:
  - {name: gpu, count: 64, resources: {cpu: 128, memory: 2Ti, gpu: 8}, gpu_model: H100}
queues:
  - {name: pretraining, weight: 5, deserved: {gpu: 320}}
  - {name: alignment, weight: 2, deserved: {gpu: 128}}
  - {name: evaluation, weight: 1, deserved: {gpu: 64}}
kinds:
  - name: pretraining
    share: 4
    queues: {pretraining: 1}
    priority: 10
    duration: {median: 4h, spread: 1.3, longest: 5d}
    sizes:  # twice the nodes are about half as common
      - {share: 16, replicas: 2, requests: &node {cpu: 96, memory: 1Ti, gpu: 8}}
      - {share: 8, replicas: 4, requests: *node}
      - {share: 4, replicas: 8, requests: *node}
      - {share: 2, replicas: 16, requests: *node}
      - {share: 1, replicas: 32, requests: *node}
  - name: fine-tuning
    share: 21
    queues: {alignment: 3, pretraining: 1}
    duration: {median: 45m, spread: 1.2, longest: 2d}
    sizes:
      - {share: 3, requests: {cpu: 48, memory: 512Gi, gpu: 4}}
      - {share: 6, requests: *node}
      - {share: 1, replicas: 2, requests: *node}
  - name: evaluation
    share: 75
    queues: {evaluation: 4, alignment: 1}
    duration: {median: 8m, spread: 1.1, longest: 12h}
    sizes:
      - {share: 4, requests: {cpu: 12, memory: 128Gi, gpu: 1}}
      - {share: 1, requests: {cpu: 24, memory: 256Gi, gpu: 2}}
