# What is expected of edl and edl-2017-10 comes from the upstream controller, run over a model of Kubernetes.
name: edl-gpu-queue-hangs-cpu-job
about: >-
  One pending GPU pod puts the cluster over its GPU limit. The planner answers by shrinking a job that has no GPUs,
  which cannot help, and never ends. Every load limit and both versions are affected.
policy: edl
nodes:
  - {name: gpu, resources: {cpu: 64, memory: 256Gi, gpu: 4}}
jobs:
  - {name: cpu-only, replicas: 8, min_replicas: 2, requests: {cpu: 1, memory: 1Gi}}
  - {name: rigid, submit: 60, replicas: 5, requests: {cpu: 1, memory: 1Gi, gpu: 1}}
expect:
  - {at: 0, running: {cpu-only: 8}}
  - violates: [no-livelock]
  - {policy: {scheduler: edl, max_load: 1.0}, violates: [no-livelock]}
  - {policy: edl-2017-10, violates: [no-livelock]}
  - {policy: edl-fixed, holds: [no-negative-scale, elastic-floor-first, no-livelock]}
