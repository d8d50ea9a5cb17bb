# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: capability-jobs-together
about: Three 1-cpu jobs arrive together in a queue limited to 2 cpu. Volcano 0.4.0 runs all three. Fixed in 0.4.2.
source: https://github.com/volcano-sh/volcano/issues/834
policy: volcano-0.4.0
nodes:
  - {name: node, resources: {cpu: 8, memory: 16Gi}}
queues:
  - {name: queue1, capability: {cpu: 2, memory: 4Gi}}
jobs:
  - {name: job, count: 3, queue: queue1, requests: {cpu: 1, memory: 1Gi}}
expect:
  - {policy: volcano-0.4.0, at: 0, running: {job-0: 1, job-1: 1, job-2: 1}, admitted: {job-0: true, job-1: true, job-2: true}}
  - {policy: volcano-0.4.0, violates: [no-queue-overuse]}
  - {policy: volcano-0.4.2, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-0.4.2, holds: [no-queue-overuse]}
  - {policy: volcano-1.5, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-1.5, holds: [no-queue-overuse]}
  - {policy: volcano-1.6, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-1.6, holds: [no-queue-overuse]}
  - {policy: volcano-1.7, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-1.7, holds: [no-queue-overuse]}
  - {policy: volcano-1.9, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-1.9, holds: [no-queue-overuse]}
  - {policy: volcano-1.12, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano-1.12, holds: [no-queue-overuse]}
  - {policy: volcano, at: 0, running: {job-0: 1, job-1: 1, job-2: 0}, admitted: {job-0: true, job-1: true, job-2: false}}
  - {policy: volcano, holds: [no-queue-overuse]}
