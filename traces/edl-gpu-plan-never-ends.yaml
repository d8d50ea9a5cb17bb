# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-gpu-plan-never-ends
about: >-
  New in the final version. GPUs are filled to 100 % but emptied to 97 %, so the planner adds and removes the eighth
  trainer for ever. One elastic GPU job on an idle cluster is enough.
policy: edl
nodes:
  - {name: gpu, resources: {cpu: 64, memory: 256Gi, gpu: 8}}
jobs:
  - {name: train, replicas: 8, min_replicas: 1, requests: {cpu: 1, memory: 8Gi, gpu: 1}}
expect:
  - violates: [no-livelock]
  - {policy: {scheduler: edl, max_load: 1.0}, at: 0, running: {train: 8}}
  - {policy: {scheduler: edl, max_load: 1.0}, holds: [no-livelock]}
  - {policy: edl-2017-10, at: 0, running: {train: 8}}
  - {policy: edl-2017-10, holds: [no-livelock]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
