# Found by `lab fuzz` with seed 0, and shrunk from trace 46. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under edl, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of 0. It
  takes a capability.
policy: edl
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
about: 'Under edl, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2.'
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 171168. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under edl, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a lost node and an elastic job.
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 2, memory: 1Gi}}
  - {name: node-1}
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
  Under edl, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum is 2. It
  takes a lost node.
policy: edl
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
  Under edl, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee.
policy: edl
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 4304. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under edl, no-livelock is broken at 0 s: the autoscaler's plan never ends: it adds and removes trainers of job-0 for
  ever. It takes an elastic job. From edl-fixed on it holds, by the switch `stays_within` going from `off` to `on` (no
  step up leaves the cluster over `max_load`).
policy: edl
nodes:
  - {name: node-0, resources: {gpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [no-livelock]}
  - {policy: edl-fixed, holds: [no-livelock]}
  - policy:
      scheduler: edl
      switches:
        floor: true
        one_way_sweeps: true
        node_check: true
        pending_unlocks: true
        stays_within: true
        makes_way: false
    holds: [no-livelock]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 74643. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under edl, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job. From edl-fixed on it holds, by the switch `makes_way` going from `off`
  to `on` (while a job is short of its minimum, none grows, and surplus trainers go one by one).
policy: edl
nodes:
  - {name: node-0, resources: {memory: 3Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {memory: 1Gi}}
  - {name: job-1, submit: 10, requests: {memory: 2Gi}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: edl-fixed, holds: [elastic-floor-first]}
  - policy:
      scheduler: edl
      switches:
        floor: true
        one_way_sweeps: true
        node_check: true
        pending_unlocks: true
        stays_within: false
        makes_way: true
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12269. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl, share-reclaimable is broken at 10 s: job-1 waits within the share of queue a, for room on node-0 that job-0
  holds; queue b uses 1 gpu and deserves 0.
policy: edl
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
  Under edl, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod even on
  the empty cluster.
policy: edl
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
