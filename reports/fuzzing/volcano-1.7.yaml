# Found by `lab fuzz` with seed 0, and shrunk from trace 2223. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-resource-1
about: >-
  Under volcano-1.7, no-negative-resource is broken at 0 s: the scheduler crashes: it takes 1 gpu from an account that
  holds 0. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0).
policy: volcano-1.7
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
      version: '1.7'
      switches: {remaining: clamped}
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
    holds: [no-negative-resource]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3949. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-resource-2
about: >-
  Under volcano-1.7, no-negative-resource is broken at 10 s: the scheduler crashes: it takes 1 gpu from an account that
  holds 0. It takes a job of two tasks, a lost node and an elastic job. From volcano-1.9 on it holds, by the switch
  `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in shares).
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {cpu: 1, memory: 1Gi}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - name: job-0
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {cpu: 1, memory: 1Gi}}]
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 1}}
  - {violates: [no-negative-resource]}
  - {policy: volcano-1.9, holds: [no-negative-resource]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {pods_scalar: 'yes'}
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
    holds: [no-negative-resource]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 17861. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-1.7, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node.
policy: volcano-1.7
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 70974. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-1
about: >-
  Under volcano-1.7, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a guarantee.
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a}
  - {name: b}
  - {name: c, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 62206. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept-2
about: >-
  Under volcano-1.7, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a capability and a guarantee. From volcano-1.9 on it holds, by the switch `ceiling` going from
  `min-zero` to `min-inf` (a capability limits only what it lists).
policy: volcano-1.7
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
  - {policy: volcano-1.9, holds: [guarantee-kept]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {ceiling: min-inf}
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
    holds: [guarantee-kept]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 203630. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-1
about: >-
  Under volcano-1.7, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1 gpu
  too many. It takes a capability and a change to a queue. From volcano-1.12 on it holds, by the switch `admit_dims`
  going from `all` to `asked` (admission tests only the resources that the job asks for).
policy: volcano-1.7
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
  - {policy: volcano-1.12, holds: [no-false-rejection]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {admit_dims: asked}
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
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 157769. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-2
about: >-
  Under volcano-1.7, no-false-rejection is broken at 10 s: job-0 asks for no gpu, and is refused since queue a has 1 gpu
  too many. It takes a guarantee, a limit on pods and a lost node. From volcano-1.9 on it holds, by the switch
  `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in shares).
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {gpu: 5, pods: 5}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a}
  - {name: job-1, queue: a, replicas: 5, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 0, job-1: 5}}
  - {violates: [no-false-rejection]}
  - {policy: volcano-1.9, holds: [no-false-rejection]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {pods_scalar: 'yes'}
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
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete-1
about: >-
  Under volcano-1.7, fair-share-complete is broken at 0 s: 1 example.com/nic is in no queue's share, though queue a asks
  for more than the 0 it gets. It takes a capability, a job of two tasks and an elastic job. From volcano-1.9 on it
  holds, by the switch `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in
  shares).
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {example.com/nic: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {example.com/nic: 1}}]}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.9, holds: [fair-share-complete]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {pods_scalar: 'yes'}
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
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 83963. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete-2
about: >-
  Under volcano-1.7, fair-share-complete is broken at 10 s: 1 gpu is in no queue's share, though queue a asks for more
  than the 0 it gets. It takes a capability and a change to a queue. From volcano-1.9 on it holds, by the switch
  `ceiling` going from `min-zero` to `min-inf` (a capability limits only what it lists).
policy: volcano-1.7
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
  - {policy: volcano-1.9, holds: [fair-share-complete]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {ceiling: min-inf}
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
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.7, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a capability. From volcano-1.9 on it holds, by the switch `ceiling` going from `min-zero` to
  `min-inf` (a capability limits only what it lists).
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {example.com/nic: 1}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {example.com/nic: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.9, holds: [work-conserving]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {ceiling: min-inf}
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
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2980. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.7, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a limit on pods.
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2223. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.7, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0).
policy: volcano-1.7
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
      version: '1.7'
      switches: {remaining: clamped}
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
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1663. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-4
about: >-
  Under volcano-1.7, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a job of two tasks and an elastic job.
policy: volcano-1.7
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5774. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under volcano-1.7, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job.
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3582. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under volcano-1.7, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks and an elastic job.
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, min_replicas: 1, tasks: [{name: head, requests: {cpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5968. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under volcano-1.7, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a capability and an elastic job. From volcano-1.9 on it holds, by the switch
  `pods_scalar` going from `no` to `yes` (pods are a resource like any other, in node fit and in shares).
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {gpu: 2, example.com/nic: 1}}
queues:
  - {name: a, capability: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1, example.com/nic: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: volcano-1.9, holds: [elastic-floor-first]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {pods_scalar: 'yes'}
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
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.7, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 2 gpu and deserves 1.
policy: volcano-1.7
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 4950. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-1.7, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods.
policy: volcano-1.7
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5145. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-1.7, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a job of two tasks and an elastic job. From volcano-1.12 on it holds, by the
  switch `min_resources` going from `first` to `by-role` (a job's minimum takes each task's own minimum first).
policy: volcano-1.7
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, tasks: [{name: head, replicas: 2, min_replicas: 1}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.12, holds: [admitted-is-placeable]}
  - policy:
      scheduler: volcano
      version: '1.7'
      switches: {min_resources: by-role}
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
    holds: [admitted-is-placeable]
