# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-below-minimum
about: The same missing floor with a smaller excess. Kubernetes accepts the count, so a running job drops below its minimum.
source: https://github.com/PaddlePaddle/PaddleCloud/pull/451
policy: edl
nodes:
  - {name: node, count: 10, resources: {cpu: 10, memory: 96Gi}}
jobs:
  - {name: first, replicas: 20, min_replicas: 4, requests: {cpu: 10, memory: 8Gi}}
  - {name: rigid, submit: 60, replicas: 8, requests: {cpu: 10, memory: 8Gi}}
expect:
  - {at: 60, running: {first: 4, rigid: 6}}
  - holds: [no-negative-scale, replica-bounds, accounting-agrees, elastic-floor-first, no-livelock]
  - {policy: edl-2017-10, at: 60, running: {first: 2, rigid: 8}}
  - {policy: edl-2017-10, violates: [replica-bounds], holds: [no-negative-scale]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
