# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a job of two tasks and an elastic job.
policy: volcano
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
  Under volcano, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a limit on pods.
policy: volcano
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
  Under volcano, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a guarantee.
policy: volcano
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
  Under volcano, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-1, within its
  queue's limits. It takes a change to a queue and a lost node.
policy: volcano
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
  Under volcano, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if job-0
  did not run above its own. It takes an elastic job.
policy: volcano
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
  Under volcano, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0 that
  job-0 holds; queue a uses 2 gpu and deserves 1.
policy: volcano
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
  Under volcano, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods even
  on the empty cluster. It takes a limit on pods.
policy: volcano
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
