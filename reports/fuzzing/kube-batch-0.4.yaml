# Found by `lab fuzz` with seed 0, and shrunk from trace 12222. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under kube-batch-0.4, gang-atomic is broken at 10 s: job-0 was stranded by a lost node: it runs 1 pods, and its
  minimum is 2. It takes a lost node.
policy: kube-batch-0.4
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1486. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: fair-share-complete
about: >-
  Under kube-batch-0.4, fair-share-complete is broken at 0 s: 0.5 gpu is in no queue's share, though queue a asks for
  more than the 0.5 it gets. From kube-batch-0.5 on it holds, by the switch `deserved_loop` going from `any-above` to
  `all-above` (a queue gets more until its share is above its request in every resource).
policy: kube-batch-0.4
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1}}
  - {violates: [fair-share-complete]}
  - {policy: kube-batch-0.5, holds: [fair-share-complete]}
  - policy:
      scheduler: volcano
      version: kube-batch-0.4
      switches: {deserved_loop: all-above}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
    holds: [fair-share-complete]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 378. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-1
about: >-
  Under kube-batch-0.4, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. It takes a limit on pods. From volcano-1.5 on it holds, by the switch `failed_gang` going from
  `kept` to `vote` (a gang that falls short gives its room back, unless the rest is promised to it).
policy: kube-batch-0.4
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
      version: kube-batch-0.4
      switches: {failed_gang: vote}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
    holds: [work-conserving]
    violates: [gang-atomic]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1696. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: work-conserving-2
about: >-
  Under kube-batch-0.4, work-conserving is broken at 0 s: job-1 waits, though there is room for 1 pod on node-0, within
  its queue's limits. From volcano-0.4.0 on it holds, by the switch `failed_gang` going from `kept` to `discard` (a gang
  that falls short gives its room back).
policy: kube-batch-0.4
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
      version: kube-batch-0.4
      switches: {failed_gang: discard}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
    holds: [work-conserving]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7906. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-1
about: >-
  Under kube-batch-0.4, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a limit on pods and an elastic job.
policy: kube-batch-0.4
nodes:
  - {name: node-0, resources: {pods: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1}
  - {name: job-1}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 1555. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-2
about: >-
  Under kube-batch-0.4, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if
  job-0 did not run above its own. It takes a job of two tasks and an elastic job. From volcano-1.12 on it holds, by the
  switch `admission` going from `none` to `vote` (plugins vote on admission).
policy: kube-batch-0.4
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
      version: kube-batch-0.4
      switches: {admission: vote}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
    holds: [elastic-floor-first]
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 430. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: elastic-floor-first-3
about: >-
  Under kube-batch-0.4, elastic-floor-first is broken at 10 s: job-1 waits below its minimum, and would fit on node-1 if
  job-0 did not run above its own. It takes a lost node and an elastic job.
policy: kube-batch-0.4
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 3170. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: share-reclaimable
about: >-
  Under kube-batch-0.4, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0
  that job-0 holds; queue a uses 2 gpu and deserves 1.
policy: kube-batch-0.4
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 1627. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: admitted-is-placeable
about: >-
  Under kube-batch-0.4, admitted-is-placeable is broken at 0 s: job-0 is admitted, and first-fit finds no room for 1 pod
  even on the empty cluster. From volcano-1.7 on it holds, by the switch `admission` going from `none` to `vote`
  (plugins vote on admission).
policy: kube-batch-0.4
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0}}
  - {violates: [admitted-is-placeable]}
  - {policy: volcano-1.7, holds: [admitted-is-placeable]}
  - policy:
      scheduler: volcano
      version: kube-batch-0.4
      switches: {admission: vote}
      actions: 'allocate, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang}]}
        - {plugins: [{name: drf}, {name: predicates}, {name: proportion}, {name: nodeorder}]}
    holds: [admitted-is-placeable]
