# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: guarantee-raised
about: >-
  Queue a runs 6 of the 8 GPUs. Queue b's GPU guarantee then goes from 2 to 4, so a's ceiling falls to 4 GPUs.
  From 1.5 to 1.9 admission tests every resource, and refuses a's next job although it asks for no GPU. From 1.10 on
  it tests only what the job asks for. Volcano 0.4 has no guarantees.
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
changes:
  - {at: 100, queue: b, set: {guarantee: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
expect:
  - {policy: volcano-1.5, at: 0, queue_running: {a: 6}}
  - {policy: volcano-1.5, at: 200, queue_running: {a: 6}, admitted: {cpu-only: false}, running: {cpu-only: 0}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano-1.5, violates: [no-false-rejection], holds: [no-queue-overuse]}
  - {policy: volcano-1.6, at: 0, queue_running: {a: 6}}
  - {policy: volcano-1.6, at: 200, queue_running: {a: 6}, admitted: {cpu-only: false}, running: {cpu-only: 0}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano-1.6, violates: [no-false-rejection], holds: [no-queue-overuse]}
  - {policy: volcano-1.7, at: 0, queue_running: {a: 6}}
  - {policy: volcano-1.7, at: 200, queue_running: {a: 6}, admitted: {cpu-only: false}, running: {cpu-only: 0}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano-1.7, violates: [no-false-rejection], holds: [no-queue-overuse]}
  - {policy: volcano-1.9, at: 0, queue_running: {a: 6}}
  - {policy: volcano-1.9, at: 200, queue_running: {a: 6}, admitted: {cpu-only: false}, running: {cpu-only: 0}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano-1.9, violates: [no-false-rejection], holds: [no-queue-overuse]}
  - {policy: volcano-1.12, at: 0, queue_running: {a: 6}}
  - {policy: volcano-1.12, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano-1.12, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano, at: 0, queue_running: {a: 6}}
  - {policy: volcano, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}, deserved: {a: {cpu: 8, memory: 16Gi, nvidia.com/gpu: 4}}}
  - {policy: volcano, holds: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-0.4.2, at: 0, queue_running: {a: 6}}
  - {policy: volcano-0.4.2, at: 200, queue_running: {a: 7}, admitted: {cpu-only: true}, running: {cpu-only: 1}, deserved: {a: {cpu: 7, memory: 7Gi, nvidia.com/gpu: 6}}}
  - {policy: volcano-0.4.2, holds: [no-false-rejection, no-queue-overuse]}
