# Found by `lab fuzz` with seed 1, and shrunk from trace 382605. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-lost-capability
about: >-
  Under volcano, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of 0. It
  takes a capability, a guarantee, a job of two tasks and an elastic job. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is a bug: once guarantees add up to all the GPUs, proportion no longer limits the
  GPUs of a queue that has none. The cause was seen on the real v1.15.1.
policy: volcano
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, capability: {gpu: 0}}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 2}}
  - {violates: [no-queue-overuse, guarantee-kept]}
  - {policy: {name: volcano-patched, extends: volcano, switches: {zero_ceiling: 'yes'}}, holds: [no-queue-overuse]}
