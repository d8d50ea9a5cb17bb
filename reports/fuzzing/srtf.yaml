# Found by `lab fuzz` with seed 0, and shrunk from trace 6102. `lab check` on this file repeats it.
name: guarantee-kept-1
about: >-
  Under srtf, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee.
policy: srtf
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 71296. `lab check` on this file repeats it.
name: guarantee-kept-2
about: >-
  Under srtf, guarantee-kept is broken at 10 s: evicting job-0 takes queue b to 0 gpu, below its guarantee of 1. It
  takes a guarantee.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10, duration: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 176744. `lab check` on this file repeats it.
name: work-conserving-1
about: >-
  Under srtf, work-conserving is broken at 10 s: job-0 waits, though there is room for 2 pods on node-1, within its
  queue's limits. It takes a job of two tasks, a lost node and an elastic job.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 2}}
jobs:
  - name: job-0
    min_replicas: 2
    tasks: [{name: head, requests: {cpu: 1, gpu: 2}}, {name: worker, replicas: 2, requests: {gpu: 1}}]
  - {name: job-1, requests: {cpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 930865. `lab check` on this file repeats it.
name: work-conserving-2
about: >-
  Under srtf, work-conserving is broken at 0 s: job-1 waits, though there is room for 2 pods on node-0, within its
  queue's limits. It takes a guarantee, a job of two tasks and an elastic job.
policy: srtf
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a}
  - {name: b, guarantee: {cpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - name: job-1
    queue: a
    min_replicas: 2
    tasks: [{name: head, requests: {cpu: 1, gpu: 2}}, {name: worker, replicas: 2, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5329. `lab check` on this file repeats it.
name: elastic-floor-first
about: >-
  Under srtf, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10174. `lab check` on this file repeats it.
name: share-reclaimable
about: >-
  Under srtf, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0 that job-0
  holds; queue a uses 1 gpu and deserves 0.
policy: srtf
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 388844. `lab check` on this file repeats it.
name: no-useless-eviction
about: >-
  Under srtf, no-useless-eviction is broken at 20 s: job-0 is evicted for job-2, which would fit on node-1 without that.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, submit: 10, duration: 30, replicas: 2, requests: {gpu: 1}}
  - {name: job-2, submit: 20, duration: 10, requests: {gpu: 2}}
expect:
  - {at: 20, running: {job-0: 0, job-1: 2, job-2: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 754. `lab check` on this file repeats it.
name: victim-was-borrowing
about: >-
  Under srtf, victim-was-borrowing is broken at 10 s: job-0 is evicted for job-1 of queue a, though queue b uses 0 cpu
  and deserves 1.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10, duration: 10, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 29516. `lab check` on this file repeats it.
name: no-priority-inversion
about: >-
  Under srtf, no-priority-inversion is broken at 10 s: job-0, of priority 1, is evicted for job-1, of priority 0. It
  takes a limit on pods and priorities.
policy: srtf
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, priority: 1}
  - {name: job-1, submit: 10, duration: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [no-priority-inversion]}
