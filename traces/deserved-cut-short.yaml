# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: deserved-cut-short
about: >-
  Queue busy asks for three quarters of the cpu and memory, and for no GPU. Its first portion, half of everything, holds
  GPUs that it does not ask for. Before the fix that counts as satisfied: busy stops at half, and the rest stays idle.
source: https://github.com/kubernetes-sigs/kube-batch/pull/730
policy: kube-batch-0.4
nodes:
  - {name: node, count: 2, resources: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 4}}
queues:
  - {name: busy}
  - {name: quiet}
jobs:
  - {name: small, queue: quiet, requests: {cpu: 2, memory: 8Gi}}
  - {name: batch, count: 12, queue: busy, submit: 10, requests: {cpu: 2, memory: 8Gi}}
expect:
  - {policy: kube-batch-0.4, at: 10, queue_running: {quiet: 1, busy: 8}, deserved: {busy: {cpu: 16, memory: 64Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: kube-batch-0.4, violates: [fair-share-complete]}
  - {policy: kube-batch-0.5, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: kube-batch-0.5, holds: [fair-share-complete]}
  - {policy: volcano-0.4.0, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-0.4.0, holds: [fair-share-complete]}
  - {policy: volcano-0.4.2, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-0.4.2, holds: [fair-share-complete]}
  - {policy: volcano-1.5, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-1.5, holds: [fair-share-complete]}
  - {policy: volcano-1.6, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-1.6, holds: [fair-share-complete]}
  - {policy: volcano-1.7, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-1.7, holds: [fair-share-complete]}
  - {policy: volcano-1.9, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-1.9, holds: [fair-share-complete]}
  - {policy: volcano-1.12, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano-1.12, holds: [fair-share-complete]}
  - {policy: volcano, at: 10, queue_running: {quiet: 1, busy: 12}, deserved: {busy: {cpu: 24, memory: 96Gi}, quiet: {cpu: 2, memory: 8Gi}}}
  - {policy: volcano, holds: [fair-share-complete]}
