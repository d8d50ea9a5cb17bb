about: A mixed research cluster. CPU and GPU jobs arrive in bursts, mostly by day.
jobs: 20000
load: 0.8
daily_swing: 0.7  # at noon 1.7 times the mean rate, at midnight 0.3 times
burst: 4  # jobs that arrive together, on average
nodes:
  - {name: cpu, count: 4, resources: {cpu: 128, memory: 512Gi}}
  - {name: gpu, count: 16, resources: {cpu: 96, memory: 768Gi, gpu: 8}, gpu_model: A100}
queues:
  - {name: vision, weight: 3, deserved: {gpu: 48}}
  - {name: language, weight: 3, deserved: {gpu: 48}}
  - {name: robotics, weight: 1, deserved: {gpu: 16}}
  - {name: students, weight: 1, deserved: {gpu: 16}, capability: {gpu: 48}}
kinds:
  - name: data preparation
    share: 25
    queues: {vision: 3, language: 3, robotics: 2, students: 1}
    duration: {median: 15m, spread: 1.2, longest: 12h}  # lognormal; `spread` is the deviation of the logarithm
    sizes:
      - {share: 3, requests: {cpu: 4, memory: 16Gi}}
      - {share: 1, requests: {cpu: 32, memory: 128Gi}}
  - name: debugging
    share: 35
    queues: {vision: 2, language: 2, robotics: 1, students: 3}
    duration: {median: 4m, spread: 1.2, longest: 4h}
    sizes:
      - {requests: {cpu: 4, memory: 32Gi, gpu: 1}}
  - name: experiments
    share: 37
    queues: {vision: 3, language: 3, robotics: 1, students: 1}
    duration: {median: 1h, spread: 1.3, longest: 2d}
    sizes:
      - {share: 10, requests: {cpu: 8, memory: 64Gi, gpu: 1}}
      - {share: 4, requests: {cpu: 16, memory: 128Gi, gpu: 2}}
      - {share: 2, requests: {cpu: 32, memory: 256Gi, gpu: 4}}
  - name: large training
    share: 3
    queues: {vision: 2, language: 3}
    duration: {median: 3h, spread: 1, longest: 3d}
    sizes:
      - {share: 6, requests: &node {cpu: 64, memory: 512Gi, gpu: 8}}
      - {share: 2, replicas: 2, requests: *node}
      - {share: 1, replicas: 4, requests: *node}
