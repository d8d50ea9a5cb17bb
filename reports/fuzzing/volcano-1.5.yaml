# Found by `lab fuzz` with seed 0, and shrunk from trace 5029. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-resource
about: >-
  Under volcano-1.5, no-negative-resource is broken at 0 s: the scheduler crashes: it takes 1 gpu from an account that
  holds 0. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0). It has no ties, and happens also when pods take 30 s to exit. It is a
  bug.
policy: volcano-1.5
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
  - policy:
      scheduler: volcano
      version: '1.5'
      switches: {remaining: clamped}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - plugins:
            - {name: overcommit}
            - {name: drf}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-1.5-patched
    holds: [no-negative-resource]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3825. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-1.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a grace, a job of two tasks and a taint or a cordon. From volcano-1.8 on it holds, by the switches
  `scores` going from `diff` to `std` (balance is the standard deviation over CPU, memory and GPUs) and `backfill` going
  from `first` to `unordered` (a pod that asks for nothing goes to the node that scores best, and jobs in any order). It
  happens in 1 of 2 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0}
  - {name: node-1, resources: {cpu: 1}}
jobs:
  - {name: job-0, grace: 5, tasks: [{name: head, tolerations: [{key: reserved}]}, {name: worker}]}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.8, holds: [gang-atomic]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {scores: std, backfill: unordered}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 52814. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-1.5, gang-atomic is broken at 0 s: job-0 started short: it runs 3 pods, and its minimum is 4. It takes a
  job of two tasks, a limit on pods and an elastic job. From volcano-1.8 on it holds, by the switch `pods_scalar` going
  from `no` to `yes` (pods are a resource like any other, in node fit and in shares). It happens in 2 of 4 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 2}}
  - {name: node-1, resources: {gpu: 2, pods: 2}}
jobs:
  - name: job-0
    tasks: [{name: head, replicas: 2, min_replicas: 1}, {name: worker, replicas: 3, requests: {gpu: 1}}]
  - {name: job-1, min_replicas: 1, tasks: [{name: head, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 3, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.8, holds: [gang-atomic]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {pods_scalar: 'yes'}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 84546. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-3
about: >-
  Under volcano-1.5, gang-atomic is broken at 0 s: job-0 started short: it runs 1 pods, and its minimum is 2. It takes a
  job of two tasks, a limit on pods and a selector. From volcano-1.6 on it holds, by the switch `scores` going from
  `diff` to `std` (balance is the standard deviation over CPU, memory and GPUs). It happens in all 2 orders of ties
  tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}, labels: {zone: a}}
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head, node_selector: {zone: a}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.6, holds: [gang-atomic]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {scores: std}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 41330. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-4
about: >-
  Under volcano-1.5, gang-atomic is broken at 20 s: job-1 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a change to a queue and a lost node. From volcano-1.12 on it holds, by the switch
  `queue_priority_state` going from `no` to `yes` (queues of higher priority go first, and a closed queue gets nothing).
  It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, duration: 10, requests: {gpu: 1}}
  - {name: job-1, queue: a, replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {state: closed}}
  - {at: 20, remove_node: node-1}
expect:
  - {at: 20, running: {job-0: 0, job-1: 1}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.12, holds: [gang-atomic]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {queue_priority_state: 'yes'}}
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 95678. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-5
about: >-
  Under volcano-1.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a capability, a job of two tasks and a taint or a cordon. From volcano-1.8 on it holds, by the switch
  `ceiling` going from `min-zero` to `min-inf` (a capability limits only what it lists). It happens in 2 of 4 orders of
  ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 4}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, capability: {cpu: 1}}
jobs:
  - name: job-0
    queue: a
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}, tolerations: [{key: reserved}]}]
  - name: job-1
    queue: a
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}, tolerations: [{key: reserved}]}]
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 2}}
  - {violates: [gang-atomic]}
  - {policy: volcano-1.8, holds: [gang-atomic]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {ceiling: min-inf}}, holds: [gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 15014. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-6
about: >-
  Under volcano-1.5, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a guarantee, a limit on pods and a lost node. From volcano-1.12 on it holds, by the switch `remaining`
  going from `strict` to `clamped` (what is left to hand out stops at 0). It happens in 1 of 6 orders of ties tried, and
  also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1, resources: {gpu: 1}}
  - {name: node-2}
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
  - policy:
      scheduler: volcano
      version: '1.5'
      switches: {remaining: clamped}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - plugins:
            - {name: overcommit}
            - {name: drf}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-1.5-patched
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 62206. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-1
about: >-
  Under volcano-1.5, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a capability and a guarantee. From volcano-1.8 on it holds, by the switch `ceiling` going from
  `min-zero` to `min-inf` (a capability limits only what it lists). It happens in all 2 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: b, capability: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [guarantee-kept]}
  - {policy: volcano-1.8, holds: [guarantee-kept]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {ceiling: min-inf}}, holds: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 93391. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-2
about: >-
  Under volcano-1.5, guarantee-kept is broken at 10 s: starting job-2 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a guarantee, a limit on pods and a new node. From volcano-1.10 on it holds, by the switches
  `admit_dims` going from `all` to `asked` (admission tests only the resources that the job asks for) and `remaining`
  going from `strict` to `partly` (guarantees may exceed the cluster, but other accounts still crash the scheduler below
  0). It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: c, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 2}}
  - {name: job-1, queue: a}
  - {name: job-2, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2}}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1, job-2: 1}}
  - {violates: [guarantee-kept, no-negative-resource]}
  - {policy: volcano-1.10, holds: [guarantee-kept]}
  - policy:
      scheduler: volcano
      version: '1.5'
      switches: {admit_dims: asked, remaining: partly}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - plugins:
            - {name: overcommit}
            - {name: drf}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-1.5-patched
    holds: [guarantee-kept]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 99315. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-3
about: >-
  Under volcano-1.5, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue c is
  guaranteed 2. It takes a guarantee. From volcano-1.6 on it holds, by the switch `scores` going from `diff` to `std`
  (balance is the standard deviation over CPU, memory and GPUs). It happens in all 12 orders of ties tried, and also
  when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a}
  - {name: b}
  - {name: c, guarantee: {gpu: 2}, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 2, gpu: 1}}
  - {name: job-1, queue: a, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
  - {policy: volcano-1.6, holds: [guarantee-kept]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {scores: std}}, holds: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 42771. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-4
about: >-
  Under volcano-1.5, guarantee-kept is broken at 10 s: starting job-1 takes 1 gpu that must stay free, since queue b is
  guaranteed 1. It takes a guarantee, a job of two tasks, a new node and an elastic job. From volcano-1.7 on it holds,
  by the switch `scores` going from `diff` to `std` (balance is the standard deviation over CPU, memory and GPUs). It
  happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
  - {name: c}
jobs:
  - name: job-0
    queue: c
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]
  - {name: job-1, queue: a, requests: {gpu: 2}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {cpu: 1, gpu: 2}}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 1}}
  - {violates: [guarantee-kept]}
  - {policy: volcano-1.7, holds: [guarantee-kept]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {scores: std}}, holds: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 53539. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-1
about: >-
  Under volcano-1.5, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1 gpu
  too many. It takes a capability and a change to a queue. From volcano-1.10 on it holds, by the switch `admit_dims`
  going from `all` to `asked` (admission tests only the resources that the job asks for). It has no ties, and happens
  also when pods take 30 s to exit. It is a bug.
source: 'https://github.com/volcano-sh/volcano/issues/2246'
policy: volcano-1.5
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
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {admit_dims: asked}}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 70837. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-2
about: >-
  Under volcano-1.5, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since the cluster has
  admitted 0.8 gpu too many. It takes a job of two tasks and a limit on pods. From volcano-1.8 on it holds, by the
  switch `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in shares). It has
  no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
  - {name: job-1, submit: 10}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-false-rejection, gang-atomic]}
  - {policy: volcano-1.8, holds: [no-false-rejection]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {pods_scalar: 'yes'}}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 73202. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-3
about: >-
  Under volcano-1.5, no-false-rejection is broken at 10 s: job-2 asks for no cpu, and is refused since the cluster has
  admitted 0.4 cpu too many. It takes an elastic job. From volcano-1.6 on it holds, by the switch `scores` going from
  `diff` to `std` (balance is the standard deviation over CPU, memory and GPUs). It happens in 2 of 4 orders of ties
  tried, and also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {cpu: 1, memory: 1Gi}}
  - {name: node-1, resources: {cpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - {name: job-1, requests: {cpu: 2}}
  - {name: job-2, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0, job-2: 0}}
  - {violates: [no-false-rejection]}
  - {policy: volcano-1.6, holds: [no-false-rejection]}
  - {policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {scores: std}}, holds: [no-false-rejection]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 52449. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete-1
about: >-
  Under volcano-1.5, fair-share-complete is broken at 0 s: 1 example.com/nic is in no queue's share, though queue a asks
  for more than the 0 it gets. It takes a capability, a job of two tasks and an elastic job. From volcano-1.8 on it
  holds, by the switch `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in
  shares). It has no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {example.com/nic: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {example.com/nic: 1}}]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.8, holds: [fair-share-complete]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {pods_scalar: 'yes'}}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 62252. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete-2
about: >-
  Under volcano-1.5, fair-share-complete is broken at 10 s: 1 gpu is in no queue's share, though queue a asks for more
  than the 0 it gets. It takes a capability and a change to a queue. From volcano-1.8 on it holds, by the switch
  `ceiling` going from `min-zero` to `min-inf` (a capability limits only what it lists). It has no ties, and happens
  also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {capability: {example.com/nic: 0}}}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.8, holds: [fair-share-complete]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {ceiling: min-inf}}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 56. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.5, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a taint or a cordon. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}, tolerations: [{key: reserved}]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 374. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes pods that keep apart. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1737. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a job of two tasks and an elastic job. It has no ties, and happens also when pods take 30 s
  to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 623. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-1.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0). It has no ties, and happens also when pods take 30 s to exit. It is a
  bug.
policy: volcano-1.5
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
  - policy:
      scheduler: volcano
      version: '1.5'
      switches: {remaining: clamped}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - plugins:
            - {name: overcommit}
            - {name: drf}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-1.5-patched
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1538. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-5
about: >-
  Under volcano-1.5, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a capability. From volcano-1.8 on it holds, by the switch `ceiling` going from `min-zero` to
  `min-inf` (a capability limits only what it lists). It has no ties, and happens also when pods take 30 s to exit. It
  is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {example.com/nic: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {example.com/nic: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.8, holds: [work-conserving]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {ceiling: min-inf}}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 547. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-6
about: >-
  Under volcano-1.5, work-conserving is broken at 10 s: job-1 waits, though there is room for 2 pods on node-1, within
  its queue's limits. It takes a job of two tasks, a new node, an elastic job and pods that keep apart. From
  volcano-1.10 on it holds, by the switch `no_node` going from `stop` to `go-on` (when a pod finds no node, the job's
  other tasks are still tried). It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is a
  bug.
policy: volcano-1.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, replicas: 2, host_ports: [80]}
  - name: job-1
    min_replicas: 2
    tasks: [{name: head, replicas: 2, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}, host_ports: [80]}]
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2}}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [work-conserving, gang-atomic]}
  - {policy: volcano-1.10, holds: [work-conserving], violates: [gang-atomic]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {no_node: go-on}}
    holds: [work-conserving]
    violates: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7199. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under volcano-1.5, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job. It happens in 1 of 2 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3825. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under volcano-1.5, elastic-floor-first is broken at 10 s: job-0 waits below its minimum, and would fit on node-1 if
  job-1 did not run above its own. It takes a taint or a cordon and an elastic job. It happens in 1 of 4 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-0, set: {taints: [{key: reserved, effect: NoExecute}]}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10925. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under volcano-1.5, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks, an elastic job and pods that keep apart. It happens in 1
  of 2 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, host_ports: [80]}, {name: worker}]}
  - {name: job-1, host_ports: [80]}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 13214. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.5, share-reclaimable is broken at 0 s: job-0 waits within the share of queue b, for room on node-0
  that job-1 holds; queue a uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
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
  Under volcano-1.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a selector. It has no ties, and happens also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, node_selector: {zone: a}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2053. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-1.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes pods that keep apart. It has no ties, and happens also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: volcano-1.5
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
  Under volcano-1.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. It takes a taint or a cordon. It has no ties, and happens also when pods take 30 s to exit.
  It is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1344. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-4
about: >-
  Under volcano-1.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods. It has no ties, and happens also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: volcano-1.5
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1499. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-5
about: >-
  Under volcano-1.5, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a job of two tasks and an elastic job. From volcano-1.10 on it holds, by the
  switch `min_resources` going from `first` to `by-role` (a job's minimum takes each task's own minimum first). It has
  no ties, and happens also when pods take 30 s to exit. It is a bug.
policy: volcano-1.5
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, tasks: [{name: head, replicas: 2, min_replicas: 1}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.10, holds: [admitted-is-placeable]}
  - policy: {name: volcano-1.5-patched, extends: volcano-1.5, switches: {min_resources: by-role}}
    holds: [admitted-is-placeable]
