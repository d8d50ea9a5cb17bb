# Found by `lab fuzz` with seed 0, and shrunk from trace 6102. `lab check` on this file repeats it.
name: guarantee-kept-1
about: >-
  Under las, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee.
policy: las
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 19361. `lab check` on this file repeats it.
name: guarantee-kept-2
about: >-
  Under las, guarantee-kept is broken at 7200 s: evicting job-1 takes queue a to 0 gpu, below its guarantee of 1. It
  takes a guarantee.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 7200, running: {job-0: 1, job-1: 0}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 227. `lab check` on this file repeats it.
name: work-conserving
about: >-
  Under las, work-conserving is broken at 900 s: job-0 waits, though there is room for 2 pods on node-0, within its
  queue's limits. It takes a job of two tasks and an elastic job.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 4}}
jobs:
  - name: job-0
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 3}}, {name: worker, replicas: 2, requests: {gpu: 1}}]
  - {name: job-1, min_replicas: 1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}}]}
expect:
  - {at: 900, running: {job-0: 0, job-1: 2}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5329. `lab check` on this file repeats it.
name: elastic-floor-first
about: >-
  Under las, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10663. `lab check` on this file repeats it.
name: share-reclaimable
about: >-
  Under las, share-reclaimable is broken at 3600 s: job-0 waits within the share of queue a, for room on node-0 that
  job-1 holds; queue b uses 1 gpu and deserves 0.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 1}}
  - {violates: [share-reclaimable]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 222474. `lab check` on this file repeats it.
name: no-useless-eviction
about: >-
  Under las, no-useless-eviction is broken at 3600 s: job-2 is evicted for job-1, which would fit on node-1 without
  that.
policy: las
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
jobs:
  - {name: job-0, replicas: 2, requests: {cpu: 1}}
  - {name: job-1, requests: {cpu: 1, gpu: 1}}
  - {name: job-2, requests: {gpu: 1}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 1, job-2: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 4862. `lab check` on this file repeats it.
name: victim-was-borrowing
about: >-
  Under las, victim-was-borrowing is broken at 3600 s: job-0 is evicted for job-1 of queue a, though queue b uses 1 gpu
  and deserves 1.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10880. `lab check` on this file repeats it.
name: no-priority-inversion
about: >-
  Under las, no-priority-inversion is broken at 7200 s: job-1, of priority 1, is evicted for job-0, of priority 0. It
  takes priorities.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, priority: 1, requests: {gpu: 1}}
expect:
  - {at: 7200, running: {job-0: 1, job-1: 0}}
  - {violates: [no-priority-inversion]}
