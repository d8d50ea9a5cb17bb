# Found by `lab fuzz` with seed 0, and shrunk from trace 23787. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-1.12, gang-atomic is broken at 10 s: job-1 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a limit on pods, a lost node and an elastic job. From volcano-1.13 on it holds, by the switch
  `running_phase` going from `at-once` to `next-cycle` (a job stays Inqueue through the cycle that places it). It
  happens in 3 of 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {pods: 3}}
jobs:
  - {name: job-0, tasks: [{name: head, replicas: 2, min_replicas: 1}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, replicas: 2}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.13, holds: [gang-atomic]}
  - policy: {name: volcano-1.12-patched, extends: volcano-1.12, switches: {running_phase: next-cycle}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14312. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-1.12, gang-atomic is broken at 30 s: job-2 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a limit on pods, a lost node and an elastic job. From volcano-1.14 on it holds, by the switch
  `count_inqueue` going from `whole` to `whole-exact` (an admitted job counts with its whole minimum, and a running one
  with what it lacks). It happens in 3 of 7 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
  - {name: node-1, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, duration: 20, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
  - {name: job-1, queue: a, submit: 10}
  - {name: job-2, queue: a, submit: 10, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 30, running: {job-0: 0, job-1: 0, job-2: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.14, holds: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: '1.12'
      switches: {count_inqueue: whole-exact}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - plugins:
            - {name: overcommit}
            - {name: drf, enablePreemptable: false}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-1.12-patched
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 79627. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-1.12, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks and a lost node. From volcano-1.13 on it holds, by the switch `balanced_empty` going
  from `scored` to `zero` (balance is not scored for a pod that asks for no CPU, memory or GPU). It happens in all 2
  orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.12
nodes:
  - {name: node-0}
  - {name: node-1, resources: {cpu: 1, memory: 1Gi}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {cpu: 1}}, {name: worker}]}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.13, holds: [gang-atomic]}
  - policy: {name: volcano-1.12-patched, extends: volcano-1.12, switches: {balanced_empty: zero}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3597. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.12, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a change to a queue and priorities. It happens in all 2 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, duration: 10, priority: 1, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1783. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.12, work-conserving is broken at 10 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a change to a queue and a taint or a cordon. It has no ties, and happens also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-0, set: {taints: []}}
  - {at: 10, queue: a, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2771. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.12, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 7199. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-1.12, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.12, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2072. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-1.12, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2010. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-1.12, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0}
jobs:
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1932. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under volcano-1.12, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 274. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-4
about: >-
  Under volcano-1.12, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano-1.12
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
