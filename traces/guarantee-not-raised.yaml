# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: guarantee-not-raised
about: The control for guarantee-raised. Without the change, the same CPU-only job starts at once.
source: https://github.com/volcano-sh/volcano/issues/2246
policy: volcano-1.5
nodes:
  - {name: node, count: 2, resources: {cpu: 16, memory: 32Gi, nvidia.com/gpu: 4}}
queues:
  - name: a
    capability: {cpu: 16, memory: 32Gi, nvidia.com/gpu: 8}
    guarantee: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 2}
    reclaimable: false
  - name: b
    capability: {cpu: 16, memory: 32Gi, nvidia.com/gpu: 8}
    guarantee: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 2}
    reclaimable: false
jobs:
  - {name: train, count: 6, queue: a, requests: {cpu: 1, memory: 1Gi, nvidia.com/gpu: 1}}
  - {name: cpu-only, queue: a, submit: 200, requests: {cpu: 1, memory: 1Gi}}
expect:
  - {policy: volcano-1.5, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano-1.5, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-1.6, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano-1.6, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-1.7, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano-1.7, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-1.9, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano-1.9, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-1.12, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano-1.12, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}}
  - {policy: volcano, holds: [no-false-rejection, no-queue-overuse]}
