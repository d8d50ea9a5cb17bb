# The counts, admissions and shares under `expect` were recorded from the real scheduler of each version.
name: capability-replicas-above-minimum
about: >-
  One job of three 1-cpu replicas, with a minimum of one, in a queue limited to 2 cpu. Admission sees only the minimum,
  and in 0.4 nothing after it looks at the capability, so 0.4.2 still runs all three.
source: https://github.com/volcano-sh/volcano/issues/834
policy: volcano-0.4.2
nodes:
  - {name: node, resources: {cpu: 8, memory: 16Gi}}
queues:
  - {name: queue1, capability: {cpu: 2, memory: 4Gi}}
jobs:
  - {name: job1, queue: queue1, replicas: 3, min_replicas: 1, requests: {cpu: 1, memory: 1Gi}}
expect:
  - {policy: volcano-0.4.0, at: 0, running: {job1: 3}, deserved: {queue1: {cpu: 3, memory: 3Gi}}}
  - {policy: volcano-0.4.0, violates: [no-queue-overuse]}
  - {policy: volcano-0.4.2, at: 0, running: {job1: 3}, deserved: {queue1: {cpu: 3, memory: 3Gi}}}
  - {policy: volcano-0.4.2, violates: [no-queue-overuse]}
  - {policy: volcano-1.5, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano-1.5, holds: [no-queue-overuse]}
  - {policy: volcano-1.6, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano-1.6, holds: [no-queue-overuse]}
  - {policy: volcano-1.7, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano-1.7, holds: [no-queue-overuse]}
  - {policy: volcano-1.9, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano-1.9, holds: [no-queue-overuse]}
  - {policy: volcano-1.12, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano-1.12, holds: [no-queue-overuse]}
  - {policy: volcano, at: 0, running: {job1: 2}, deserved: {queue1: {cpu: 2, memory: 3Gi}}}
  - {policy: volcano, holds: [no-queue-overuse]}
