# Found by `lab fuzz` with seed 0, and shrunk from trace 46. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under edl-2017-10, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of
  0. It takes a capability.
policy: edl-2017-10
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2873. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-scale
about: >-
  Under edl-2017-10, no-negative-scale is broken at 0 s: the autoscaler remembers 1 trainers for job-0, takes a step of
  -2, and plans -1, which Kubernetes refuses. It takes a job of two tasks and an elastic job. From edl on it holds, by
  the switch `floor` going from `off` to `on` (overload never takes a job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - name: job-0
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [no-negative-scale, replica-bounds, accounting-agrees]}
  - {policy: edl, holds: [no-negative-scale]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [no-negative-scale]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2873. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: replica-bounds
about: >-
  Under edl-2017-10, replica-bounds is broken at 0 s: the autoscaler remembers 1 trainers for job-0, takes a step of -1,
  and plans 0, below the minimum of 1. It takes an elastic job. From edl on it holds, by the switch `floor` going from
  `off` to `on` (overload never takes a job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [replica-bounds]}
  - {policy: edl, holds: [replica-bounds]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [replica-bounds]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2873. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: accounting-agrees
about: >-
  Under edl-2017-10, accounting-agrees is broken at 0 s: the autoscaler counts -1 trainers for job-0, which has 1. It
  takes a job of two tasks and an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on`
  (overload never takes a job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - name: job-0
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [accounting-agrees, no-negative-scale, replica-bounds]}
  - {policy: edl, holds: [accounting-agrees]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [accounting-agrees]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 748. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: 'Under edl-2017-10, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2.'
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23808. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under edl-2017-10, gang-atomic is broken at 0 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2.
  It takes an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on` (overload never takes a
  job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic, replica-bounds]}
  - {policy: edl, holds: [gang-atomic]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8920. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under edl-2017-10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node.
policy: edl-2017-10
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 320. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under edl-2017-10, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 25159. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under edl-2017-10, no-livelock is broken at 0 s: the autoscaler's plan never ends: pods ask for 1 gpu, above the limit
  of 0, and it shrinks job-0, which asks for none, for ever. It takes an elastic job. From edl on it holds, by the
  switch `floor` going from `off` to `on` (overload never takes a job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}
  - {policy: edl, holds: [no-livelock]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [no-livelock]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 15050. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving
about: >-
  Under edl-2017-10, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on`
  (overload never takes a job below its minimum).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1, memory: 1Gi}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving, replica-bounds]}
  - {policy: edl, holds: [work-conserving]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: true
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4556. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under edl-2017-10, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-1 if
  job-0 did not run above its own. It takes an elastic job. From edl on it holds, by the switch `max_load` going from
  `1.0` to `0.97` (the autoscaler stays within 0.97 of the cluster).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 2}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: edl, holds: [elastic-floor-first], violates: [no-livelock]}
  - policy:
      scheduler: edl
      switches:
        floor: false
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: false
    holds: [elastic-floor-first]
    violates: [no-livelock]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 35610. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under edl-2017-10, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. From edl-fixed on it holds, by the
  switch `makes_way` going from `off` to `on` (while a job is short of its minimum, none grows, and surplus trainers go
  one by one).
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {memory: 1Gi, pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: edl-fixed, holds: [elastic-floor-first]}
  - policy:
      scheduler: edl
      max_load: 1.0
      switches:
        floor: false
        one_way_sweeps: false
        node_check: false
        pending_unlocks: false
        stays_within: false
        makes_way: true
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 11734. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl-2017-10, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 1 gpu and deserves 0.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2017. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under edl-2017-10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster.
policy: edl-2017-10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
