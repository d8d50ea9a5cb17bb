# Found by `lab fuzz` with seed 0, and shrunk from trace 16328. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse
about: >-
  Under volcano-0.4.2, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 2 gpu, above its capability of
  1. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switches `ceiling` going from `raw`
  to `min-zero` (a capability that lists one extended resource allows none of the others), `deserved_loop` going from
  `all-above` to `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is judged) and
  `overused` going from `exceeded` to `reached` (a queue gets no turn once it has its share in every resource). It has
  no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2}}
  - {violates: [no-queue-overuse]}
  - {policy: volcano-1.5, holds: [no-queue-overuse]}
  - policy:
      name: volcano-0.4.2-patched
      extends: volcano-0.4.2
      switches: {ceiling: min-zero, deserved_loop: late-floor, overused: reached}
    holds: [no-queue-overuse]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 69564. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks and a limit on pods. From volcano-1.5 on it holds, by the switch `undo` going from `stale-pod` to
  `clean` (a pod that is taken back leaves no trace). It happens in 1 of 2 orders of ties tried, and also when pods take
  30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2, pods: 2}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {cpu: 1}}, {name: worker}]}
  - {name: job-1, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.5, holds: [gang-atomic]}
  - {policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {undo: clean}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 94434. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes
  a job of two tasks, a selector, an elastic job and pods that keep apart. From volcano-1.5 on it holds, by the switch
  `role_minima` going from `no` to `yes` (a gang needs each task's minimum too). It has no ties, and happens also when
  pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - name: job-0
    tasks:
      - {name: head, requests: {gpu: 1}, node_selector: {zone: a}}
      - name: worker
        replicas: 2
        min_replicas: 1
        pod_anti_affinity:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.5, holds: [gang-atomic]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {role_minima: 'yes'}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 67974. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 0 s: job-1 started short: it runs 1 pods, and its minimum is 2. It takes
  a limit on pods and priorities. From volcano-1.8 on it holds, by the switches `epsilon` going from `coarse` to `fine`
  (amounts within 0.1 of the smallest unit count as equal) and `pods_scalar` going from `no` to `yes` (pods are a
  resource like any other, in node fit and in shares). It happens in 1 of 2 orders of ties tried, and also when pods
  take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 2}}
jobs:
  - {name: job-0}
  - {name: job-1, priority: 1, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.8, holds: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: 0.4.2
      switches: {epsilon: fine, pods_scalar: 'yes'}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
      name: volcano-0.4.2-patched
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 48935. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 10 s: job-0 started short: it runs 1 pods, and its minimum is 2. It
  takes a job of two tasks, a lost node and a taint or a cordon. From volcano-1.8 on it holds, by the switch `backfill`
  going from `first` to `unordered` (a pod that asks for nothing goes to the node that scores best, and jobs in any
  order). It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0}
  - {name: node-1, resources: {cpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head}, {name: worker, tolerations: [{key: reserved}]}]}
changes:
  - {at: 10, remove_node: node-0}
  - {at: 10, node: node-1, set: {taints: [{key: reserved, effect: NoSchedule}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.8, holds: [gang-atomic]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {backfill: unordered}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 90708. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 10 s: job-1 started short: it runs 2 pods, and its minimum is 3. It
  takes a job of two tasks, a taint or a cordon and pods that keep apart. From volcano-1.7 on it holds, by the switch
  `ceiling` going from `raw` to `min-zero` (a capability that lists one extended resource allows none of the others). It
  happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 2}}
  - name: job-1
    submit: 10
    tasks:
      - name: head
        replicas: 2
        pod_anti_affinity:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
      - {name: worker, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.7, holds: [gang-atomic]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {ceiling: min-zero}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 62170. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 10 s: job-1 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node. From volcano-1.5 on it holds, by the switch `scores` going from `ten` to `diff` (balance
  is the difference between CPU and memory). It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to
  exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0, requests: {cpu: 1}}
  - {name: job-1, replicas: 2, requests: {cpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.5, holds: [gang-atomic]}
  - {policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {scores: diff}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 18313. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-7
about: >-
  Under volcano-0.4.2, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a taint or a cordon. From volcano-1.6 on it holds, by the switch `scores` going from `ten` to `std`
  (balance is the standard deviation over CPU, memory and GPUs). It happens in all 2 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 3}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-1, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.6, holds: [gang-atomic]}
  - {policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {scores: std}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 47524. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-1
about: >-
  Under volcano-0.4.2, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability, a job of two tasks and an elastic job. From volcano-1.5 on it holds, by the
  switch `ceiling` going from `raw` to `min-zero` (a capability that lists one extended resource allows none of the
  others). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, capability: {cpu: 1}}
jobs:
  - {name: job-0, queue: a, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, queue: a, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [no-false-rejection]}
  - {policy: volcano-1.5, holds: [no-false-rejection]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {ceiling: min-zero}}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 57426. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-2
about: >-
  Under volcano-0.4.2, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switches `ceiling` going
  from `raw` to `min-zero` (a capability that lists one extended resource allows none of the others), `deserved_loop`
  going from `all-above` to `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is
  judged) and `overused` going from `exceeded` to `reached` (a queue gets no turn once it has its share in every
  resource). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-1.5, holds: [no-false-rejection]}
  - policy:
      name: volcano-0.4.2-patched
      extends: volcano-0.4.2
      switches: {ceiling: min-zero, deserved_loop: late-floor, overused: reached}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 53539. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-3
about: >-
  Under volcano-0.4.2, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability and a change to a queue. From volcano-1.10 on it holds, by the switch `admit_dims`
  going from `all` to `asked` (admission tests only the resources that the job asks for). It has no ties, and happens
  also when pods take 30 s to exit. It is a bug.
source: 'https://github.com/volcano-sh/volcano/issues/2246'
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10}
changes:
  - {at: 10, queue: a, set: {capability: {gpu: 0}}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-false-rejection]}
  - {policy: volcano-1.10, holds: [no-false-rejection]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {admit_dims: asked}}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 98363. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-4
about: >-
  Under volcano-0.4.2, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability and a change to a queue. From volcano-1.8 on it holds, by the switch `ceiling`
  going from `raw` to `min-inf` (a capability limits only what it lists). It has no ties, and happens also when pods
  take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10}
changes:
  - {at: 10, queue: a, set: {capability: {example.com/nic: 0}}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-false-rejection]}
  - {policy: volcano-1.8, holds: [no-false-rejection]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {ceiling: min-inf}}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4279. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete
about: >-
  Under volcano-0.4.2, fair-share-complete is broken at 0 s: 0.333 gpu is in no queue's share, though queue b asks for
  more than the 0.667 it gets. From volcano-1.5 on it holds, by the switch `deserved_loop` going from `all-above` to
  `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is judged). It happens in all
  12 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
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
  - {at: 0, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.5, holds: [fair-share-complete]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {deserved_loop: late-floor}}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2060. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving
about: >-
  Under volcano-0.4.2, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. From volcano-1.5 on it holds, by the switch `admission` going from `builtin` to `vote` (plugins
  vote on admission). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.5, holds: [work-conserving]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {admission: vote}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 11878. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under volcano-0.4.2, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8931. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under volcano-0.4.2, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switch
  `ceiling` going from `raw` to `min-zero` (a capability that lists one extended resource allows none of the others). It
  happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, capability: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: volcano-1.5, holds: [elastic-floor-first]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {ceiling: min-zero}}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2256. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under volcano-0.4.2, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks, a selector and an elastic job. It happens in 1 of 2
  orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - name: job-1
    min_replicas: 1
    tasks: [{name: head, node_selector: {zone: a}}, {name: worker, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-0.4.2, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-0.4.2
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1586. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-0.4.2, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1184. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-0.4.2, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 374. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-3
about: >-
  Under volcano-0.4.2, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1781. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-4
about: >-
  Under volcano-0.4.2, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. From volcano-1.7 on it holds, by the switch `ceiling` going from `raw` to `min-zero` (a
  capability that lists one extended resource allows none of the others). It has no ties, and happens also when pods
  take 30 s to exit. It is a bug.
policy: volcano-0.4.2
nodes:
  - {name: node-0, resources: {gpu: 5}}
jobs:
  - {name: job-0, requests: {gpu: 6}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.7, holds: [admitted-is-placeable]}
  - policy: {name: volcano-0.4.2-patched, extends: volcano-0.4.2, switches: {ceiling: min-zero}}
    holds: [admitted-is-placeable]
