about: Elastic training. Most jobs start on a few GPUs and grow as others leave.
jobs: 20000
load: 0.85
daily_swing: 0.4
burst: 2
nodes:
  - {name: gpu, count: 32, resources: {cpu: 96, memory: 768Gi, gpu: 8}, gpu_model: A100}
queues:
  - {name: ranking, weight: 1, deserved: {gpu: 128}}
  - {name: speech, weight: 1, deserved: {gpu: 128}}
kinds:
  - name: elastic training
    share: 80
    queues: {ranking: 1, speech: 1}
    duration: {median: 40m, spread: 1, longest: 1d}  # with all replicas
    sizes:
      - {share: 4, replicas: 4, min_replicas: 1, requests: &worker {cpu: 8, memory: 64Gi, gpu: 1}}
      - {share: 3, replicas: 8, min_replicas: 2, requests: *worker}
      - {share: 2, replicas: 16, min_replicas: 2, requests: *worker}
      - {share: 1, replicas: 32, min_replicas: 4, requests: *worker}
  - name: fixed gangs
    share: 20
    queues: {ranking: 1, speech: 1}
    duration: {median: 30m, spread: 1, longest: 12h}
    sizes:
      - {share: 3, requests: *worker}
      - {share: 1, replicas: 4, requests: *worker}
