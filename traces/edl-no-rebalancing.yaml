# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-no-rebalancing
about: >-
  "job-0 has 20 trainers and job-9 has only 2" is by design in every version. A newcomer gets its minimum, and no
  trainer moves from a full job to a starved one while the cluster is within its limit.
source: https://github.com/PaddlePaddle/PaddleCloud/issues/450
policy: {scheduler: edl, max_load: 1.0}
nodes:
  - {name: node, count: 22, resources: {cpu: 10, memory: 96Gi}}
jobs:
  - {name: mnist0, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
  - {name: mnist9, submit: 60, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
expect:
  - {at: 60, running: {mnist0: 20, mnist9: 2}}
  - holds: [no-negative-scale, replica-bounds, accounting-agrees, elastic-floor-first, no-livelock]
  - {policy: edl-2017-10, at: 60, running: {mnist0: 20, mnist9: 2}}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
