# Found by `lab fuzz` with seed 0, and shrunk from trace 6102. `lab check` on this file repeats it.
name: guarantee-kept
about: >-
  Under drf, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee.
policy: drf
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 2747. `lab check` on this file repeats it.
name: work-conserving
about: >-
  Under drf, work-conserving is broken at 10 s: job-1 waits, though there is room for 1 pod on node-0, within its
  queue's limits. It takes a lost node.
policy: drf
nodes:
  - {name: node-0}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, submit: 10}
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 5329. `lab check` on this file repeats it.
name: elastic-floor-first
about: >-
  Under drf, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job.
policy: drf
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
  Under drf, share-reclaimable is broken at 0 s: job-1 waits within the share of queue b, for room on node-0 that job-0
  holds; queue a uses 1 gpu and deserves 0.
policy: drf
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
