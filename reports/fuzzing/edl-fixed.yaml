# Found by `lab fuzz` with seed 0, and shrunk from trace 46. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under edl-fixed, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of 0.
  It takes a capability.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, capability: {gpu: 0}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [no-queue-overuse]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 748. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: 'Under edl-fixed, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2.'
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 461998. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks, a lost node and an elastic job.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {memory: 1Gi}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, replicas: 2, min_replicas: 1}]}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8920. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under edl-fixed, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is
  2. It takes a lost node.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6102. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under edl-fixed, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12269. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl-fixed, share-reclaimable is broken at 10 s: job-1 waits within the share of queue a, for room on node-0 that
  job-0 holds; queue b uses 1 gpu and deserves 0.
policy: edl-fixed
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2017. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under edl-fixed, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even
  on the empty cluster.
policy: edl-fixed
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
