# Found by `lab fuzz` with seed 0, and shrunk from trace 88296. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-1.10, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks and a selector. From volcano-1.12 on it holds, by the switch `backfill_no_node` going from `stop`
  to `go-on` (when a pod that asks for nothing finds no node, backfill tries the next). It happens in all 2 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {backfill_no_node: go-on}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 31528. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-1.10, gang-atomic is broken at 0 s: job-0 started short: it runs 2 pods, and its minimum is 3. It takes
  a limit on pods. From volcano-1.11 on it holds. It happens in all 4 orders of ties tried, and also when pods take 30 s
  to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 3}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, replicas: 3}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.11, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23787. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-1.10, gang-atomic is broken at 10 s: job-1 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a limit on pods, a lost node and an elastic job. From volcano-1.13 on it holds, by the switch
  `running_phase` going from `at-once` to `next-cycle` (a job stays Inqueue through the cycle that places it). It
  happens in 3 of 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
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
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {running_phase: next-cycle}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 38420. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under volcano-1.10, gang-atomic is broken at 10 s: job-1 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node. From volcano-1.11 on it holds. It happens in 4 of 8 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 3}}
  - {name: node-1, resources: {gpu: 3}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, replicas: 2, requests: {gpu: 3}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.11, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 96395. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under volcano-1.10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 4 pods, and its minimum
  is 5. It takes a taint or a cordon. From volcano-1.11 on it holds. It happens in 4 of 8 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 4}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, replicas: 5, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 4, job-1: 0}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.11, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 95304. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under volcano-1.10, gang-atomic is broken at 20 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a change to a queue, a lost node and a new node. From volcano-1.12 on it holds, by the switch
  `queue_priority_state` going from `priority` to `yes` (queues of higher priority go first, and a closed queue gets
  nothing). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 1}}}
  - {at: 10, queue: a, set: {state: closed}}
  - {at: 20, remove_node: node-1}
expect:
  - {at: 20, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {queue_priority_state: 'yes'}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 63871. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-7
about: >-
  Under volcano-1.10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks and a lost node. From volcano-1.13 on it holds, by the switch `balanced_empty` going
  from `scored` to `zero` (balance is not scored for a pod that asks for no CPU, memory or GPU). It happens in all 2
  orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {cpu: 1, memory: 1Gi}}
  - {name: node-1}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, requests: {cpu: 1}}]}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.13, holds: [gang-atomic]}
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {balanced_empty: zero}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 66562. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-1
about: >-
  Under volcano-1.10, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee and an elastic job. From volcano-1.11 on it holds. It happens in 6 of 12 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 3}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: c}
jobs:
  - {name: job-0, queue: c, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
  - {policy: volcano-1.11, holds: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 60676. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-2
about: >-
  Under volcano-1.10, guarantee-kept is broken at 10 s: starting job-1 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a change to a queue, a guarantee and a new node. From volcano-1.12 on it holds, by the switch
  `queue_priority_state` going from `priority` to `yes` (queues of higher priority go first, and a closed queue gets
  nothing). It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b}
  - {name: c}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 1}}}
  - {at: 10, queue: b, set: {state: closed}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
  - {policy: volcano-1.12, holds: [guarantee-kept]}
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {queue_priority_state: 'yes'}}
    holds: [guarantee-kept]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4743. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.10, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a ResourceQuota. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {cpu: 1}}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {requests.cpu: 0}}}
jobs:
  - {name: job-0, namespace: team, requests: {cpu: 1}}
  - {name: job-1, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1104. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.10, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a selector. From volcano-1.12 on it holds, by the switch `backfill_no_node` going from
  `stop` to `go-on` (when a pod that asks for nothing finds no node, backfill tries the next). It happens in 1 of 2
  orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.12, holds: [work-conserving]}
  - policy: {name: volcano-1.10-patched, extends: volcano-1.10, switches: {backfill_no_node: go-on}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2405. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.10, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a job of two tasks and an elastic job. It has no ties, and happens also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 825. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-1.10, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {cpu: 1, gpu: 1}, deserved: {cpu: 1, gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5829. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-1.10, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes an elastic job. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4218. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.10, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 1 gpu and deserves 0. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 469. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-1.10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2215. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-1.10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.10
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1104. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under volcano-1.10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 274. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-4
about: >-
  Under volcano-1.10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano-1.10
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
