# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: capability-after-a-job-ends
about: >-
  A queue limited to 2 GPUs runs two 1-GPU jobs, and two wait. One running job is stopped. Volcano 0.4.0 tests each
  waiting job alone against what runs, admits both, and runs three. From 0.4.2 admitted jobs count too.
  Volcano 1.6 leaves GPUs out of admission and admits all four, but allocation keeps the limit.
source: https://github.com/volcano-sh/volcano/issues/921
policy: volcano-0.4.0
nodes:
  - {name: node, resources: {cpu: 96, memory: 512Gi, nvidia.com/gpu: 8}}
queues:
  - {name: team, capability: {cpu: 80, memory: 390Gi, nvidia.com/gpu: 2}}
jobs:
  - {name: a, queue: team, submit: 0, requests: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}
  - {name: b, queue: team, submit: 10, requests: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}
  - {name: c, queue: team, submit: 20, requests: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}
  - {name: d, queue: team, submit: 30, requests: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}}
changes:
  - {at: 100, cancel: a}
expect:
  - {policy: volcano-0.4.0, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-0.4.0, at: 100, running: {a: 0, b: 1, c: 1, d: 1}, admitted: {b: true, c: true, d: true}}
  - {policy: volcano-0.4.0, violates: [no-queue-overuse]}
  - {policy: volcano-0.4.2, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-0.4.2, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano-0.4.2, holds: [no-queue-overuse]}
  - {policy: volcano-1.5, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-1.5, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano-1.5, holds: [no-queue-overuse]}
  - {policy: volcano-1.6, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: true, d: true}}
  - {policy: volcano-1.6, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: true}}
  - {policy: volcano-1.6, holds: [no-queue-overuse]}
  - {policy: volcano-1.7, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-1.7, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano-1.7, holds: [no-queue-overuse]}
  - {policy: volcano-1.9, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-1.9, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano-1.9, holds: [no-queue-overuse]}
  - {policy: volcano-1.12, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano-1.12, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano-1.12, holds: [no-queue-overuse]}
  - {policy: volcano, at: 30, running: {a: 1, b: 1, c: 0, d: 0}, admitted: {a: true, b: true, c: false, d: false}}
  - {policy: volcano, at: 100, running: {a: 0, b: 1, c: 1, d: 0}, admitted: {b: true, c: true, d: false}}
  - {policy: volcano, holds: [no-queue-overuse]}
