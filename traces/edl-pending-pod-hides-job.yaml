# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-pending-pod-hides-job
about: >-
  The 2017 planner gives the first job an 11th trainer that fits no node. A job with a pending pod is left out of
  every later plan, so it is never scaled down, although requests exceed the cluster.
source: https://github.com/PaddlePaddle/PaddleCloud/issues/450
policy: edl
nodes:
  - {name: node, count: 10, resources: {cpu: 11, memory: 96Gi}}
jobs:
  - {name: mnist0, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
  - {name: mnist9, submit: 60, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
expect:
  - {at: 60, running: {mnist0: 8, mnist9: 2}}
  - holds: [no-negative-scale, replica-bounds, accounting-agrees, elastic-floor-first, no-livelock]
  - {policy: edl-2017-10, at: 60, running: {mnist0: 10, mnist9: 0}}
  - {policy: edl-2017-10, violates: [elastic-floor-first], holds: [no-negative-scale, accounting-agrees]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
