# Found by `lab fuzz` with seed 0, and shrunk from trace 9414. `lab check` on this file repeats it.
name: guarantee-kept-1
about: >-
  Under las, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: the textbook disciplines hold nothing back for a queue.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 13867. `lab check` on this file repeats it.
name: guarantee-kept-2
about: >-
  Under las, guarantee-kept is broken at 3600 s: evicting job-0 takes queue a to 0 gpu, below its guarantee of 1. It
  takes a guarantee. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is a documented
  design: the policy waives guarantee-kept: the textbook disciplines hold nothing back for a queue.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, guarantee: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 37130. `lab check` on this file repeats it.
name: work-conserving-1
about: >-
  Under las, work-conserving is broken at 1200 s: job-0 waits, though there is room for 2 pods on node-0, within its
  queue's limits. It takes a guarantee, a job of two tasks and an elastic job. It happens in all 4 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: las
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a}
  - {name: b, guarantee: {cpu: 1}}
jobs:
  - name: job-0
    queue: a
    min_replicas: 2
    tasks: [{name: head, requests: {cpu: 1, gpu: 2}}, {name: worker, replicas: 2, requests: {gpu: 1}}]
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 1200, running: {job-0: 0, job-1: 1}}
  - {violates: [work-conserving]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 21136. `lab check` on this file repeats it.
name: work-conserving-2
about: >-
  Under las, work-conserving is broken at 0 s: job-1 waits, though there is room for 2 pods on node-1 and node-0, within
  its queue's limits. It takes a job of two tasks, a shared GPU and a taint or a cordon. It happens in 2 of 12 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: las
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
  Under las, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job. It happens in 1 of 2 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 14086. `lab check` on this file repeats it.
name: share-reclaimable
about: >-
  Under las, share-reclaimable is broken at 0 s: job-1 waits within the share of queue a, for room on node-0 that job-0
  holds; queue b uses 2 gpu and deserves 1. It happens in all 4 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: las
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
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 94090. `lab check` on this file repeats it.
name: no-useless-eviction-1
about: >-
  Under las, no-useless-eviction is broken at 7205 s: job-1 is evicted for job-0, which does not start. It takes a grace
  and a shared GPU. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, grace: 5, requests: {gpu: 1}}
  - {name: job-1, grace: 5, requests: {gpu: 0.5}}
  - {name: job-2, submit: 10, requests: {gpu: 1}}
  - {name: job-3, submit: 10, requests: {gpu: 2}}
expect:
  - {at: 7205, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 45205. `lab check` on this file repeats it.
name: no-useless-eviction-2
about: >-
  Under las, no-useless-eviction is broken at 3600 s: job-2 is evicted for job-1, which would fit on node-0 without
  that. It takes a capability and a change to a queue. It happens in 4 of 6 orders of ties tried, and not when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy: las
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
  - {name: job-2, queue: a, requests: {cpu: 1}}
changes:
  - {at: 10, queue: a, set: {capability: {cpu: 0}}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 14086. `lab check` on this file repeats it.
name: victim-was-borrowing
about: >-
  Under las, victim-was-borrowing is broken at 7200 s: job-1 is evicted for job-0 of queue b, though queue a uses 0 cpu
  and deserves 1. It happens in all 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
expect:
  - {at: 7200, running: {job-0: 1, job-1: 0}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 10661. `lab check` on this file repeats it.
name: no-priority-inversion
about: >-
  Under las, no-priority-inversion is broken at 7200 s: job-1, of priority 1, is evicted for job-0, of priority 0. It
  takes priorities. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: las
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, priority: 1, requests: {gpu: 1}}
expect:
  - {at: 7200, running: {job-0: 1, job-1: 0}}
  - {violates: [no-priority-inversion]}
