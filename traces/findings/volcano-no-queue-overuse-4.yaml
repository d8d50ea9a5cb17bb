# Found by `lab fuzz` with seed 0, and shrunk from trace 603259. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-4
about: >-
  Under volcano, no-queue-overuse is broken at 20 s: starting job-1 takes queue a to 2 gpu, above its capability of 0.
  It takes a capability, a change to a queue, a guarantee and an elastic job.
policy: volcano
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, queue: b, set: {guarantee: {gpu: 2}}}
  - {at: 20, cancel: job-0}
  - {at: 20, queue: a, set: {capability: {gpu: 0}}}
expect:
  - {at: 20, running: {job-0: 0, job-1: 2}}
  - {violates: [no-queue-overuse, guarantee-kept]}
