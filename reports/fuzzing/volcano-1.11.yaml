# Found by `lab fuzz` with seed 0, and shrunk from trace 5029. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-resource
about: >-
  Under volcano-1.11, no-negative-resource is broken at 0 s: the scheduler crashes: it takes 1 gpu from an account that
  holds 0. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `partly` to
  `clamped` (what is left to hand out stops at 0). It has no ties, and happens also when pods take 30 s to exit. It is a
  bug.
policy: volcano-1.11
nodes:
  - {name: node-0}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [no-negative-resource]}
  - {policy: volcano-1.12, holds: [no-negative-resource]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {remaining: clamped}}
    holds: [no-negative-resource]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 88296. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-1.11, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks and a selector. From volcano-1.12 on it holds, by the switch `backfill_no_node` going from `stop`
  to `go-on` (when a pod that asks for nothing finds no node, backfill tries the next). It happens in all 2 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {backfill_no_node: go-on}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23787. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-1.11, gang-atomic is broken at 10 s: job-1 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a limit on pods, a lost node and an elastic job. From volcano-1.13 on it holds, by the switch
  `running_phase` going from `at-once` to `next-cycle` (a job stays Inqueue through the cycle that places it). It
  happens in 3 of 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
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
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {running_phase: next-cycle}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14312. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-1.11, gang-atomic is broken at 30 s: job-2 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a limit on pods, a lost node and an elastic job. From volcano-1.14 on it holds, by the switch
  `count_inqueue` going from `whole` to `whole-exact` (an admitted job counts with its whole minimum, and a running one
  with what it lacks). It happens in 3 of 7 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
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
      version: '1.11'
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
      name: volcano-1.11-patched
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6309. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under volcano-1.11, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a guarantee and a lost node. From volcano-1.12 on it holds, by the switch `remaining` going from
  `partly` to `clamped` (what is left to hand out stops at 0). It happens in all 2 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic, no-negative-resource]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {remaining: clamped}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 87012. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under volcano-1.11, gang-atomic is broken at 20 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a ResourceQuota, a change to a ResourceQuota, a change to a queue and a taint or a cordon. From
  volcano-1.12 on it holds, by the switch `queue_priority_state` going from `priority` to `yes` (queues of higher
  priority go first, and a closed queue gets nothing). It happens in all 2 orders of ties tried, and also when pods take
  30 s to exit. It is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 1}}
queues:
  - {name: a}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 0}}}
jobs:
  - {name: job-0, queue: a, namespace: team, replicas: 2, requests: {cpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
  - at: 10
    apply:
      - apiVersion: v1
        kind: ResourceQuota
        metadata: {name: quota, namespace: team}
        spec: {hard: {requests.cpu: 2}}
  - {at: 20, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 20, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {queue_priority_state: 'yes'}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 79627. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under volcano-1.11, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks and a lost node. From volcano-1.13 on it holds, by the switch `balanced_empty` going
  from `scored` to `zero` (balance is not scored for a pod that asks for no CPU, memory or GPU). It happens in all 2
  orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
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
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {balanced_empty: zero}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 31497. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under volcano-1.11, guarantee-kept is broken at 20 s: starting job-1 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee and a lost node. From volcano-1.12 on it holds, by the switch `remaining` going
  from `partly` to `clamped` (what is left to hand out stops at 0). It happens in 4 of 8 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
  - {at: 20, cancel: job-0}
expect:
  - {at: 20, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept, no-negative-resource]}
  - {policy: volcano-1.12, holds: [guarantee-kept]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {remaining: clamped}}
    holds: [guarantee-kept]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2771. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.11, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 940. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.11, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a job of two tasks, a taint or a cordon and an elastic job. From volcano-1.12 on it
  holds, by the switch `backfill_no_node` going from `stop` to `go-on` (when a pod that asks for nothing finds no node,
  backfill tries the next). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head}, {name: worker, tolerations: [{key: reserved}]}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.12, holds: [work-conserving]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {backfill_no_node: go-on}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 374. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.11, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes pods that keep apart. It happens in 2 of 4 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: a
    replicas: 2
    requests: {gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1279. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-1.11, work-conserving is broken at 0 s: job-0 waits, though there is room for 3 pods on node-0, within
  its queue's limits. It takes a job of two tasks and an elastic job. It has no ties, and happens also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 3}}
jobs:
  - name: job-0
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 783. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-5
about: >-
  Under volcano-1.11, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `partly`
  to `clamped` (what is left to hand out stops at 0). It has no ties, and happens also when pods take 30 s to exit. It
  is a bug.
policy: volcano-1.11
nodes:
  - {name: node-0}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving, no-negative-resource]}
  - {policy: volcano-1.12, holds: [work-conserving]}
  - policy: {name: volcano-1.11-patched, extends: volcano-1.11, switches: {remaining: clamped}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7199. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under volcano-1.11, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 9771. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under volcano-1.11, elastic-floor-first is broken at 10 s: job-0 waits below its minimum, and would fit on node-0 if
  job-1 did not run above its own. It takes a capability, a change to a queue, a job of two tasks and an elastic job. It
  happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known
  cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - {name: job-1, queue: a, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
changes:
  - {at: 10, queue: a, set: {capability: {}}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.11, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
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
  Under volcano-1.11, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: volcano-1.11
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
  Under volcano-1.11, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.11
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
  Under volcano-1.11, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: volcano-1.11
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
  Under volcano-1.11, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano-1.11
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
