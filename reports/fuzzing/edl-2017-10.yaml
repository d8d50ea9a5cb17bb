# Found by `lab fuzz` with seed 0, and shrunk from trace 1557. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-1
about: >-
  Under edl-2017-10, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 1 gpu, above its capability of
  0. It takes a capability. It has no ties, and happens also when pods take 30 s to exit. It is a documented design: the
  policy waives no-queue-overuse: it ignores queues, and so their capabilities.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1881. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-2
about: >-
  Under edl-2017-10, no-queue-overuse is broken at 10 s: starting job-1 takes queue a to 1 gpu, above its capability of
  0. It takes a capability, a change to a queue, a grace and an elastic job. From edl on it holds, by the switch `floor`
  going from `off` to `on` (overload never takes a job below its minimum). It happens in 1 of 2 orders of ties tried,
  and also when pods take 30 s to exit. It is a documented design: the policy waives no-queue-overuse: it ignores
  queues, and so their capabilities.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, grace: 10, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {capability: {gpu: 0}}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [no-queue-overuse, replica-bounds]}
  - {policy: edl, holds: [no-queue-overuse]}
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [no-queue-overuse]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5315. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-scale
about: >-
  Under edl-2017-10, no-negative-scale is broken at 0 s: the autoscaler remembers 1 trainers for job-0, takes a step of
  -2, and plans -1, which Kubernetes refuses. It takes an elastic job. From edl on it holds, by the switch `floor` going
  from `off` to `on` (overload never takes a job below its minimum). It happens in all 2 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
source: 'https://github.com/PaddlePaddle/PaddleCloud/issues/450'
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [no-negative-scale, replica-bounds, accounting-agrees]}
  - {policy: edl, holds: [no-negative-scale]}
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [no-negative-scale]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4909. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: replica-bounds
about: >-
  Under edl-2017-10, replica-bounds is broken at 0 s: the autoscaler remembers 1 trainers for job-0, takes a step of -1,
  and plans 0, below the minimum of 1. It takes an elastic job. From edl on it holds, by the switch `floor` going from
  `off` to `on` (overload never takes a job below its minimum). It happens in 1 of 2 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug.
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
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [replica-bounds]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5315. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: accounting-agrees
about: >-
  Under edl-2017-10, accounting-agrees is broken at 0 s: the autoscaler counts -1 trainers for job-0, which has 1. It
  takes an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on` (overload never takes a job
  below its minimum). It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [accounting-agrees, no-negative-scale, replica-bounds]}
  - {policy: edl, holds: [accounting-agrees]}
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [accounting-agrees]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 748. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under edl-2017-10, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It has no
  ties, and happens also when pods take 30 s to exit. It is a documented design: the policy waives gang-atomic:
  Kubernetes places its pods one by one.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 51347. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under edl-2017-10, gang-atomic is broken at 0 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is 2.
  It takes an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on` (overload never takes a
  job below its minimum). It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a
  documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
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
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12685. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under edl-2017-10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks and a taint or a cordon. It has no ties, and happens also when pods take 30 s to
  exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-2017-10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, tasks: [{name: head, tolerations: [{key: reserved}]}, {name: worker}]}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 17186. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under edl-2017-10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a
  documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 13505. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under edl-2017-10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node and pods that keep apart. It happens in all 2 orders of ties tried, and also when pods take
  30 s to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-2017-10
nodes:
  - {name: node-0}
  - {name: node-1}
jobs:
  - name: job-0
    replicas: 2
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13170. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under edl-2017-10, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a limit on pods and a lost node. It happens in all 2 orders of ties tried, and also when pods take 30 s
  to exit. It is a documented design: the policy waives gang-atomic: Kubernetes places its pods one by one.
policy: edl-2017-10
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1}
jobs:
  - {name: job-0, replicas: 2}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5817. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under edl-2017-10, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: it ignores queues, and so their guarantees.
policy: edl-2017-10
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 10410. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under edl-2017-10, no-livelock is broken at 0 s: the autoscaler's plan never ends: pods ask for 1 gpu, above the limit
  of 0, and it shrinks job-0, which asks for none, for ever. It takes an elastic job. From edl on it holds, by the
  switch `floor` going from `off` to `on` (overload never takes a job below its minimum). It happens in all 2 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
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
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [no-livelock]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 15050. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under edl-2017-10, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes an elastic job. From edl on it holds, by the switch `floor` going from `off` to `on`
  (overload never takes a job below its minimum). It happens in all 2 orders of ties tried, and also when pods take 30 s
  to exit. It is a bug.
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
  - {policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {floor: 'on'}}, holds: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4888. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under edl-2017-10, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a ResourceQuota. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: edl-2017-10
nodes:
  - {name: node-0}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 1}}}
jobs:
  - {name: job-0, namespace: team, requests: {gpu: 1}}
  - {name: job-1, namespace: team}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 11772. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under edl-2017-10, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-1 if
  job-0 did not run above its own. It takes an elastic job. From edl on it holds, by the switch `max_load` going from
  `1.0` to `0.97` (the autoscaler stays within 0.97 of the cluster). It happens in all 2 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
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
  - policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {max_load: '0.97'}}
    holds: [elastic-floor-first]
    violates: [no-livelock]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 35610. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under edl-2017-10, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. From edl-fixed on it holds, by the
  switch `makes_way` going from `off` to `on` (while a job is short of its minimum, none grows, and surplus trainers go
  one by one). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
source: 'https://github.com/PaddlePaddle/PaddleCloud/issues/450'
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
  - policy: {name: edl-2017-10-patched, extends: edl-2017-10, switches: {makes_way: 'on'}}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 29438. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under edl-2017-10, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 1 gpu and deserves 0. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 469. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under edl-2017-10, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It has no ties, and happens also when pods take 30 s to exit. It is NEW, since it matches
  no known cause.
policy: edl-2017-10
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
