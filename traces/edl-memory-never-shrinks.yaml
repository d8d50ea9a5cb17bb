# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-memory-never-shrinks
about: Memory stops scale-up but never causes scale-down, so a newcomer that lacks only memory waits for ever.
policy: edl
nodes:
  - {name: node, resources: {cpu: 64, memory: 68Gi}}
jobs:
  - {name: first, replicas: 20, min_replicas: 2, requests: {cpu: 1, memory: 8Gi}}
  - {name: second, submit: 60, replicas: 20, min_replicas: 2, requests: {cpu: 1, memory: 8Gi}}
expect:
  - {at: 60, running: {first: 8, second: 0}}
  - {violates: [elastic-floor-first], holds: [no-negative-scale, replica-bounds, accounting-agrees, no-livelock]}
  - {policy: edl-2017-10, violates: [elastic-floor-first]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
