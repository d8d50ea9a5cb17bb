# Found by `lab fuzz` with seed 0, and shrunk from trace 5130. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-1
about: >-
  Under volcano-0.4.0, no-queue-overuse is broken at 0 s: starting job-0 takes queue a to 2 gpu, above its capability of
  1. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switches `ceiling` going from `raw`
  to `min-zero` (a capability that lists one extended resource allows none of the others), `deserved_loop` going from
  `all-above` to `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is judged) and
  `overused` going from `exceeded` to `reached` (a queue gets no turn once it has its share in every resource).
policy: volcano-0.4.0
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
      scheduler: volcano
      version: 0.4.0
      switches: {ceiling: min-zero, deserved_loop: late-floor, overused: reached}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [no-queue-overuse]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8205. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-queue-overuse-2
about: >-
  Under volcano-0.4.0, no-queue-overuse is broken at 0 s: starting job-1 takes queue a to 2 gpu, above its capability of
  1. It takes a capability. From volcano-0.4.2 on it holds, by the switch `count_inqueue` going from `no` to `whole` (an
  admitted job counts with its whole minimum, beside the pods that it holds).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [no-queue-overuse]}
  - {policy: volcano-0.4.2, holds: [no-queue-overuse]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {count_inqueue: whole}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [no-queue-overuse]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1480. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-0.4.0, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its minimum
  is 2. It takes a lost node.
policy: volcano-0.4.0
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 247763. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-1
about: >-
  Under volcano-0.4.0, no-false-rejection is broken at 10 s: job-1 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switches `ceiling` going
  from `raw` to `min-zero` (a capability that lists one extended resource allows none of the others), `deserved_loop`
  going from `all-above` to `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is
  judged) and `overused` going from `exceeded` to `reached` (a queue gets no turn once it has its share in every
  resource).
policy: volcano-0.4.0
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
      scheduler: volcano
      version: 0.4.0
      switches: {ceiling: min-zero, deserved_loop: late-floor, overused: reached}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 242827. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-false-rejection-2
about: >-
  Under volcano-0.4.0, no-false-rejection is broken at 10 s: job-2 asks for no gpu, and is refused since queue a has 1
  gpu too many. It takes a capability. From volcano-0.4.2 on it holds, by the switch `count_inqueue` going from `no` to
  `whole` (an admitted job counts with its whole minimum, beside the pods that it holds).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
  - {name: job-2, queue: a, submit: 10}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1, job-2: 0}}
  - {violates: [no-false-rejection, no-queue-overuse]}
  - {policy: volcano-0.4.2, holds: [no-false-rejection]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {count_inqueue: whole}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [no-false-rejection]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 131279. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete
about: >-
  Under volcano-0.4.0, fair-share-complete is broken at 0 s: 0.333 gpu is in no queue's share, though queue c asks for
  more than the 0.667 it gets. From volcano-1.5 on it holds, by the switch `deserved_loop` going from `all-above` to
  `late-floor` (a share is cut to ceiling and request, and raised to the guarantee once it is judged).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {cpu: 3, gpu: 1, memory: 1Gi}}
queues:
  - {name: a}
  - {name: b}
  - {name: c}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: b}
  - {name: job-2, queue: a, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1, job-2: 1}}
  - {violates: [fair-share-complete]}
  - {policy: volcano-1.5, holds: [fair-share-complete]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {deserved_loop: late-floor}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1982. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving
about: >-
  Under volcano-0.4.0, work-conserving is broken at 0 s: job-0 waits, though there is room for 1 pod on node-0, within
  its queue's limits. From volcano-1.5 on it holds, by the switch `admission` going from `builtin` to `vote` (plugins
  vote on admission).
policy: volcano-0.4.0
nodes:
  - {name: node-0}
jobs:
  - {name: job-0}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [work-conserving]}
  - {policy: volcano-1.5, holds: [work-conserving]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {admission: vote}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 6236. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under volcano-0.4.0, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job.
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1, submit: 10}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1555. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under volcano-0.4.0, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks and an elastic job. From volcano-1.12 on it holds, by the
  switch `min_resources` going from `first` to `by-role` (a job's minimum takes each task's own minimum first).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, tasks: [{name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}, {name: worker}]}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 3, job-1: 0}}
  - {violates: [elastic-floor-first]}
  - {policy: volcano-1.12, holds: [elastic-floor-first]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {min_resources: by-role}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8162. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under volcano-0.4.0, elastic-floor-first is broken at 0 s: job-0 waits below its minimum, and would fit on node-0 if
  job-1 did not run above its own. It takes a capability and an elastic job. From volcano-1.5 on it holds, by the switch
  `ceiling` going from `raw` to `min-zero` (a capability that lists one extended resource allows none of the others).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, capability: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 2}}
  - {violates: [elastic-floor-first]}
  - {policy: volcano-1.5, holds: [elastic-floor-first]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {ceiling: min-zero}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3582. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-4
about: >-
  Under volcano-0.4.0, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks and an elastic job.
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-1, min_replicas: 1, tasks: [{name: head, requests: {cpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 8138. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-5
about: >-
  Under volcano-0.4.0, elastic-floor-first is broken at 10 s: job-0 waits below its minimum, and would fit on node-1 if
  job-1 did not run above its own. It takes a lost node and an elastic job.
policy: volcano-0.4.0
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-1
about: >-
  Under volcano-0.4.0, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 2 gpu and deserves 1.
policy: volcano-0.4.0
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1846. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable-2
about: >-
  Under volcano-0.4.0, share-reclaimable is broken at 0 s: job-0 waits within the share of queue a, for room on node-0
  that job-1 holds; queue b uses 2 gpu and deserves 1. It takes a capability. From volcano-1.5 on it holds, by the
  switch `ceiling` going from `raw` to `min-zero` (a capability that lists one extended resource allows none of the
  others).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, capability: {cpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
  - {policy: volcano-1.5, holds: [share-reclaimable]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {ceiling: min-zero}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [share-reclaimable]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4950. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-1
about: >-
  Under volcano-0.4.0, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 2 pods
  even on the empty cluster. It takes a limit on pods.
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
jobs:
  - {name: job-0, replicas: 2}
expect:
  - {at: 0, running: {job-0: 1}}
  - {violates: [admitted-is-placeable, gang-atomic]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1696. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable-2
about: >-
  Under volcano-0.4.0, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. From volcano-1.7 on it holds, by the switch `ceiling` going from `raw` to `min-zero` (a
  capability that lists one extended resource allows none of the others).
policy: volcano-0.4.0
nodes:
  - {name: node-0, resources: {gpu: 5}}
jobs:
  - {name: job-0, requests: {gpu: 6}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.7, holds: [admitted-is-placeable]}
  - policy:
      scheduler: volcano
      version: 0.4.0
      switches: {ceiling: min-zero}
      actions: 'enqueue, allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}, {name: conformance}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}, {name: binpack}]}
    holds: [admitted-is-placeable]
