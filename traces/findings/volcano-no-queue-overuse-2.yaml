# Found by `lab fuzz` with seed 0, and shrunk from trace 860811. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-2
about: >-
  Under volcano, no-queue-overuse is broken at 20 s: starting job-0 takes queue b to 1 gpu, above its capability of 0.
  It takes a capability, a change to a queue, a guarantee, a lost node and a new node.
policy: volcano
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1, gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {cpu: 1, gpu: 1}}}
  - {at: 20, remove_node: node-1}
  - {at: 20, queue: b, set: {capability: {gpu: 0}}}
expect:
  - {at: 20, running: {job-0: 1}}
  - {violates: [no-queue-overuse, guarantee-kept]}
