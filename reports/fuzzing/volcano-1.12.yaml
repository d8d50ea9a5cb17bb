# Found by `lab fuzz` with seed 0, and shrunk from trace 174788. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-1
about: >-
  Under volcano-1.12, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of
  0. It takes a capability, a guarantee, a job of two tasks and an elastic job.
policy: volcano-1.12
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
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 860811. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-2
about: >-
  Under volcano-1.12, no-queue-overuse is broken at 20 s: starting job-0 takes queue b to 1 gpu, above its capability of
  0. It takes a capability, a change to a queue, a guarantee, a lost node and a new node.
policy: volcano-1.12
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
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 407335. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-3
about: >-
  Under volcano-1.12, no-queue-overuse is broken at 10 s: starting job-0 takes queue a to 2 gpu, above its capability of
  1. It takes a capability, a guarantee, a lost node and an elastic job.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
  - {name: b, guarantee: {gpu: 2}, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 2}}
  - {violates: [no-queue-overuse, guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 603259. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-4
about: >-
  Under volcano-1.12, no-queue-overuse is broken at 20 s: starting job-1 takes queue a to 2 gpu, above its capability of
  0. It takes a capability, a change to a queue, a guarantee and an elastic job.
policy: volcano-1.12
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
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 17861. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-1.12, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node.
policy: volcano-1.12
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1600. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under volcano-1.12, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a guarantee.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
  - {name: c, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.12, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a job of two tasks and an elastic job.
policy: volcano-1.12
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2980. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.12, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2398. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.12, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a guarantee.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b, guarantee: {cpu: 1}, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3864. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-1.12, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-1, within
  its queue's limits. It takes a change to a queue and a lost node.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2991. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-1.12, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes an elastic job.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.12, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 2 gpu and deserves 1.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 404. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under volcano-1.12, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
