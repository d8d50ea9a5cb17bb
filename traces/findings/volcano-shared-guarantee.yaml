# Found by `lab fuzz` with seed 0, and shrunk from trace 110970. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-shared-guarantee
about: >-
  Under volcano, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit.
  It is a bug: each queue is held to the total less the others' guarantees, so two queues together can take a guarantee.
  The cause was seen on the real v1.15.1.
source: 'https://github.com/volcano-sh/volcano/issues/4996'
policy: volcano
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: c}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
  - {policy: {name: volcano-patched, extends: volcano, switches: {unused_guarantees: 'yes'}}, holds: [guarantee-kept]}
