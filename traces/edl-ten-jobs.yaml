# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-ten-jobs
about: >-
  The thread's experiment at full size: 133 nodes, 2,348 cores, ten jobs of 10 parameter servers and 2 to 20 trainers.
  The node sizes are assumed. The first jobs keep 20 trainers and the last wait, with requests below the total, in both versions.
source: https://github.com/PaddlePaddle/PaddleCloud/issues/450
policy: edl
nodes:
  - {name: small, count: 86, resources: {cpu: 12, memory: 96Gi}}
  - {name: large, count: 47, resources: {cpu: 28, memory: 96Gi}}
jobs:
  - name: mnist0
    min_replicas: 12
    tasks: &tasks
      - {name: pserver, replicas: 10, requests: {cpu: 6, memory: 5Gi}}
      - {name: trainer, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
  - {name: mnist1, submit: 10, min_replicas: 12, tasks: *tasks}
  - {name: mnist2, submit: 20, min_replicas: 12, tasks: *tasks}
  - {name: mnist3, submit: 30, min_replicas: 12, tasks: *tasks}
  - {name: mnist4, submit: 40, min_replicas: 12, tasks: *tasks}
  - {name: mnist5, submit: 50, min_replicas: 12, tasks: *tasks}
  - {name: mnist6, submit: 60, min_replicas: 12, tasks: *tasks}
  - {name: mnist7, submit: 70, min_replicas: 12, tasks: *tasks}
  - {name: mnist8, submit: 80, min_replicas: 12, tasks: *tasks}
  - {name: mnist9, submit: 90, min_replicas: 12, tasks: *tasks}
expect:
  - {at: 90, running: {mnist0: 30, mnist4: 30}}
  - {violates: [elastic-floor-first], holds: [no-negative-scale, replica-bounds, accounting-agrees, no-livelock]}
  - {policy: edl-2017-10, at: 90, running: {mnist0: 30, mnist4: 30}}
  - {policy: edl-2017-10, violates: [elastic-floor-first]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
