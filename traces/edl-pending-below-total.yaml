# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-pending-below-total
about: >-
  The thread's first report, never mended. Pods are pending while requests (220 cores) are well below the total (320),
  because a 16-core node holds one 10-core trainer. The sum is right; scale-down looks at nothing else.
source: https://github.com/PaddlePaddle/PaddleCloud/issues/450
policy: edl
nodes:
  - {name: node, count: 20, resources: {cpu: 16, memory: 96Gi}}
jobs:
  - {name: mnist0, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
  - {name: mnist9, submit: 60, replicas: 20, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
expect:
  - {at: 60, running: {mnist0: 20, mnist9: 0}}
  - {violates: [elastic-floor-first], holds: [no-negative-scale, replica-bounds, accounting-agrees, no-livelock]}
  - {policy: edl-2017-10, at: 60, running: {mnist0: 20, mnist9: 0}}
  - {policy: edl-2017-10, violates: [elastic-floor-first], holds: [no-negative-scale, accounting-agrees]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
