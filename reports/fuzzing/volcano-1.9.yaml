# Found by `lab fuzz` with seed 0, and shrunk from trace 2223. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-negative-resource
about: >-
  Under volcano-1.9, no-negative-resource is broken at 0 s: the scheduler crashes: it takes 1 gpu from an account that
  holds 0. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0).
policy: volcano-1.9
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
      version: '1.9'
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1502. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-1
about: >-
  Under volcano-1.9, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a limit on pods and a lost node.
policy: volcano-1.9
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2351. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-1.9, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a guarantee and a lost node. From volcano-1.12 on it holds, by the switch `remaining` going from
  `strict` to `clamped` (what is left to hand out stops at 0).
policy: volcano-1.9
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 1}}
queues:
  - {name: a, guarantee: {cpu: 2}, deserved: {cpu: 2}}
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
      version: '1.9'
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
    holds: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 70974. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: guarantee-kept
about: >-
  Under volcano-1.9, guarantee-kept is broken at 0 s: starting job-1 takes 1 gpu that must stay free, since queue c is
  guaranteed 1. It takes a guarantee.
policy: volcano-1.9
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 403180. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection
about: >-
  Under volcano-1.9, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1 gpu
  too many. It takes a capability and a change to a queue. From volcano-1.12 on it holds, by the switch `admit_dims`
  going from `all` to `asked` (admission tests only the resources that the job asks for).
policy: volcano-1.9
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
      version: '1.9'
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 175. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under volcano-1.9, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a job of two tasks and an elastic job.
policy: volcano-1.9
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker}]}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 2223. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under volcano-1.9, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a guarantee. From volcano-1.12 on it holds, by the switch `remaining` going from `strict` to
  `clamped` (what is left to hand out stops at 0).
policy: volcano-1.9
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
      version: '1.9'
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2812. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-3
about: >-
  Under volcano-1.9, work-conserving is broken at 0 s: job-1 waits, though there is room for 2 pods on node-0 and
  node-1, within its queue's limits. It takes a limit on pods and a selector. From volcano-1.12 on it holds, by the
  switch `admit_dims` going from `all` to `asked` (admission tests only the resources that the job asks for).
policy: volcano-1.9
nodes:
  - {name: node-0, resources: {pods: 1}}
  - {name: node-1, resources: {pods: 1}}
jobs:
  - {name: job-0, node_selector: {zone: a}}
  - {name: job-1, replicas: 2}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.12, holds: [work-conserving]}
  - policy:
      scheduler: volcano
      version: '1.9'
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
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5774. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first
about: >-
  Under volcano-1.9, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job.
policy: volcano-1.9
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under volcano-1.9, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 2 gpu and deserves 1.
policy: volcano-1.9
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1696. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-1.9, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster.
policy: volcano-1.9
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8990. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-1.9, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a job of two tasks and an elastic job. From volcano-1.12 on it holds, by the
  switch `min_resources` going from `first` to `by-role` (a job's minimum takes each task's own minimum first).
policy: volcano-1.9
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
      version: '1.9'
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
