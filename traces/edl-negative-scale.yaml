# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-negative-scale
about: >-
  32 trainers too many are asked for, and mnist4 is the only job that may be planned. The 2017 planner takes all 32 from
  its 26, is refused at -6, remembers -6 and asks for -38 next. Nothing shrinks. The final version stops at the minimum.
source: https://github.com/PaddlePaddle/PaddleCloud/issues/450
policy: edl
nodes:
  - {name: node, count: 26, resources: {cpu: 10, memory: 96Gi}}
jobs:
  - {name: mnist4, replicas: 30, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
  - {name: late, count: 16, submit: 60, replicas: 30, min_replicas: 2, requests: {cpu: 10, memory: 8Gi}}
changes:
  - {at: 65, add_node: {name: tiny, resources: {cpu: 100m, memory: 1Gi}}}   # holds nothing; wakes the autoscaler again
expect:
  - {at: 0, running: {mnist4: 25}}
  - {at: 65, running: {mnist4: 2, late-0: 2, late-11: 2, late-12: 0}}
  - holds: [no-negative-scale, replica-bounds, accounting-agrees, elastic-floor-first, no-livelock]
  - {policy: edl-2017-10, at: 0, running: {mnist4: 26}}
  - {policy: edl-2017-10, at: 60, planned: {mnist4: -6}}
  - {policy: edl-2017-10, at: 65, planned: {mnist4: -38}, running: {mnist4: 26, late-0: 0}}
  - policy: edl-2017-10
    violates: [no-negative-scale, replica-bounds, accounting-agrees, elastic-floor-first]
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
