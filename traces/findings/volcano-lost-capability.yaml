# Found by `lab fuzz` with seed 0, and shrunk from trace 178830. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-lost-capability
about: >-
  Under volcano, no-queue-overuse is broken at 10 s: starting job-0 takes queue b to 1 gpu, above its capability of 0.
  It takes a capability, a change to a queue, a guarantee and a lost node. It happens in 2 of 4 orders of ties tried,
  and also when pods take 30 s to exit. It is a bug: once guarantees add up to all the GPUs, proportion no longer limits
  the GPUs of a queue that has none. The cause was seen on the real v1.15.1.
policy: volcano
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
  - {at: 10, queue: b, set: {capability: {gpu: 0}}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [no-queue-overuse, guarantee-kept]}
  - {policy: {name: volcano-patched, extends: volcano, switches: {zero_ceiling: 'yes'}}, holds: [no-queue-overuse]}
