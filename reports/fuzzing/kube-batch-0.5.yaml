# Found by `lab fuzz` with seed 0, and shrunk from trace 51249. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 20 s: job-0 was stranded by a lost node: it runs 1 pods, and its
  minimum is 2. It takes a change to a queue and a lost node. From volcano-0.4.0 on it holds, by the switch `admission`
  going from `none` to `builtin` (enqueue tests the cluster's room itself, and forgets the jobs of earlier cycles). It
  happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, submit: 10, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
  - {at: 20, remove_node: node-0}
expect:
  - {at: 20, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-0.4.0, holds: [gang-atomic]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {admission: builtin}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 32524. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 10 s: job-1 was stranded by a lost node: it runs 1 pods, and its
  minimum is 2. It takes a lost node. From volcano-1.5 on it holds, by the switch `admission` going from `none` to
  `vote` (plugins vote on admission). It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It
  is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 3, memory: 1Gi}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 2, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.5, holds: [gang-atomic]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {admission: vote}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 34529. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its
  minimum is 2. It takes a limit on pods and a taint or a cordon. It happens in 1 of 2 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1, resources: {cpu: 1}}
jobs:
  - {name: job-0, replicas: 2}
changes:
  - {at: 10, node: node-1, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 60231. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its
  minimum is 3. It takes a limit on pods and a lost node. It happens in all 2 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {pods: 2}}
  - {name: node-1, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 3}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 38156. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 3 pods, and its
  minimum is 4. It takes a job of two tasks, a lost node and pods that keep apart. It happens in all 6 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0}
  - {name: node-1}
  - {name: node-2, resources: {cpu: 1}}
jobs:
  - name: job-0
    tasks:
      - name: head
        replicas: 3
        pod_anti_affinity:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
      - {name: worker}
changes:
  - {at: 10, remove_node: node-2}
expect:
  - {at: 10, running: {job-0: 3}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 41331. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under kube-batch-0.5, gang-atomic is broken at 20 s: job-0 was stranded by a lost node: it runs 1 pods, and its
  minimum is 2. It takes a lost node, a taint or a cordon and pods that keep apart. It happens in 2 of 4 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0}
  - {name: node-1, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, replicas: 2, host_ports: [80]}
  - {name: job-1, host_ports: [80]}
changes:
  - {at: 10, node: node-1, set: {taints: []}}
  - {at: 20, remove_node: node-0}
expect:
  - {at: 20, running: {job-0: 1, job-1: 0}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4279. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete
about: >-
  Under kube-batch-0.5, fair-share-complete is broken at 0 s: 0.333 gpu is in no queue's share, though queue b asks for
  more than the 0.667 it gets. From volcano-1.5 on it holds, by the switch `admission` going from `none` to `vote`
  (plugins vote on admission). It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is a
  bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {cpu: 3, gpu: 1, memory: 1Gi}}
queues:
  - {name: a}
  - {name: b}
  - {name: c}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a}
  - {name: job-2, queue: c, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1, job-2: 1}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.5, holds: [fair-share-complete]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {admission: vote}}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 741. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under kube-batch-0.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a job of two tasks and an elastic job. It has no ties, and happens also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {cpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 23. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under kube-batch-0.5, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. From volcano-0.4.0 on it holds, by the switch `failed_gang` going from `kept` to `discard` (a gang
  that falls short gives its room back). It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to
  exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-0.4.0, holds: [work-conserving]}
  - policy:
      scheduler: volcano
      version: kube-batch-0.5
      switches: {failed_gang: discard}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
      name: kube-batch-0.5-patched
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 516. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under kube-batch-0.5, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods. From volcano-1.5 on it holds, by the switch `failed_gang` going from
  `kept` to `vote` (a gang that falls short gives its room back, unless the rest is promised to it). It happens in 1 of
  2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.5, holds: [work-conserving], violates: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: kube-batch-0.5
      switches: {failed_gang: vote}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
      name: kube-batch-0.5-patched
    holds: [work-conserving]
    violates: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1752. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under kube-batch-0.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a job of two tasks, a taint or a cordon and an elastic job. From volcano-1.10 on it
  holds, by the switch `no_node` going from `stop` to `go-on` (when a pod finds no node, the job's other tasks are still
  tried). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - name: job-0
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}, tolerations: [{key: reserved}]}]
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.10, holds: [work-conserving]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {no_node: go-on}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5060. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under kube-batch-0.5, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes an elastic job. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12777. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under kube-batch-0.5, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5315. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under kube-batch-0.5, elastic-floor-first is broken at 10 s: job-0 waits below its minimum, and would fit on node-1 if
  job-1 did not run above its own. It takes a lost node and an elastic job. It happens in 1 of 4 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5502. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-4
about: >-
  Under kube-batch-0.5, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks and an elastic job. From volcano-1.10 on it holds, by the
  switch `allocatable` going from `no` to `asked` (a pod must fit its queue's share exactly, in what it asks for). It
  happens in 1 of 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0, resources: {gpu: 4}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - name: job-1
    tasks: [{name: head, replicas: 2, min_replicas: 1, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: volcano-1.10, holds: [elastic-floor-first]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {allocatable: asked}}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under kube-batch-0.5, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: kube-batch-0.5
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under kube-batch-0.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 435. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under kube-batch-0.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: kube-batch-0.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 374. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under kube-batch-0.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. From volcano-1.7 on it holds, by the switch `admission` going from `none` to `vote`
  (plugins vote on admission). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: kube-batch-0.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.7, holds: [admitted-is-placeable]}
  - policy: {name: kube-batch-0.5-patched, extends: kube-batch-0.5, switches: {admission: vote}}
    holds: [admitted-is-placeable]
