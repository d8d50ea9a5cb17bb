# Found by `lab fuzz` with seed 0, and shrunk from trace 9414. `lab check` on this file repeats it.
name: guarantee-kept
about: >-
  Under greedy, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: the textbook disciplines hold nothing back for a queue.
policy: greedy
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 37130. `lab check` on this file repeats it.
name: work-conserving-1
about: >-
  Under greedy, work-conserving is broken at 10 s: job-1 waits, though there is room for 2 pods on node-0, within its
  queue's limits. It takes a guarantee, a job of two tasks and an elastic job. It happens in all 2 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: greedy
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a}
  - {name: b, guarantee: {cpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - name: job-1
    queue: a
    submit: 10
    min_replicas: 2
    tasks: [{name: head, requests: {cpu: 1, gpu: 2}}, {name: worker, replicas: 2, requests: {gpu: 1}}]
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 21136. `lab check` on this file repeats it.
name: work-conserving-2
about: >-
  Under greedy, work-conserving is broken at 0 s: job-1 waits, though there is room for 2 pods on node-1 and node-0,
  within its queue's limits. It takes a job of two tasks, a shared GPU and a taint or a cordon. It happens in 2 of 12
  orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: greedy
nodes:
  - {name: node-0, resources: {gpu: 3}}
  - {name: node-1, resources: {gpu: 2}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 0.5}}
  - name: job-1
    tasks: [{name: head, requests: {gpu: 2}, tolerations: [{key: reserved}]}, {name: worker, requests: {gpu: 1}}]
  - {name: job-2, requests: {gpu: 0.75}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 1}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 7519. `lab check` on this file repeats it.
name: elastic-floor-first
about: >-
  Under greedy, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0
  did not run above its own. It takes an elastic job. It happens in 1 of 2 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy: greedy
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 2, job-1: 0}}
  - {violates: [elastic-floor-first]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14086. `lab check` on this file repeats it.
name: share-reclaimable
about: >-
  Under greedy, share-reclaimable is broken at 0 s: job-1 waits within the share of queue a, for room on node-0 that
  job-0 holds; queue b uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
policy: greedy
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 2}}
  - {name: job-1, queue: a, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0}}
  - {violates: [share-reclaimable]}
