# Found by `lab fuzz` with seed 0, and shrunk from trace 9414. `lab check` on this file repeats it.
name: guarantee-kept-1
about: >-
  Under srtf, guarantee-kept is broken at 0 s: starting job-0 takes 1 gpu that must stay free, since queue a is
  guaranteed 1. It takes a guarantee. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit. It
  is a documented design: the policy waives guarantee-kept: the textbook disciplines hold nothing back for a queue.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 60749. `lab check` on this file repeats it.
name: guarantee-kept-2
about: >-
  Under srtf, guarantee-kept is broken at 10 s: evicting job-0 takes queue b to 0 gpu, below its guarantee of 1. It
  takes a guarantee and a limit on pods. It happens in all 2 orders of ties tried, and also when pods take 30 s to exit.
  It is a documented design: the policy waives guarantee-kept: the textbook disciplines hold nothing back for a queue.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a}
  - {name: b, guarantee: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, submit: 10, duration: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [guarantee-kept]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 37130. `lab check` on this file repeats it.
name: work-conserving-1
about: >-
  Under srtf, work-conserving is broken at 10 s: job-1 waits, though there is room for 2 pods on node-0, within its
  queue's limits. It takes a guarantee, a job of two tasks and an elastic job. It happens in all 2 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  Under srtf, work-conserving is broken at 0 s: job-1 waits, though there is room for 2 pods on node-1 and node-0,
  within its queue's limits. It takes a job of two tasks, a shared GPU and a taint or a cordon. It happens in 2 of 12
  orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: srtf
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 7962. `lab check` on this file repeats it.
name: elastic-floor-first
about: >-
  Under srtf, elastic-floor-first is broken at 0 s: job-1 waits below its minimum, and would fit on node-0 if job-0 did
  not run above its own. It takes an elastic job. It happens in 1 of 2 orders of ties tried, and also when pods take 30
  s to exit. It is NEW, since it matches no known cause.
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 14086. `lab check` on this file repeats it.
name: share-reclaimable
about: >-
  Under srtf, share-reclaimable is broken at 0 s: job-1 waits within the share of queue a, for room on node-0 that job-0
  holds; queue b uses 2 gpu and deserves 1. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: srtf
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
# Found by `lab fuzz` with seed 0, and shrunk from trace 40715. `lab check` on this file repeats it.
name: no-useless-eviction-1
about: >-
  Under srtf, no-useless-eviction is broken at 35 s: job-5 is evicted for job-3, which does not start. It takes a
  ResourceQuota, a change to a ResourceQuota, a grace, a job of two tasks, a limit on pods, a lost node, a new node, a
  selector and an elastic job. It happens in 1 of 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 3}, labels: {zone: a}}
  - {name: node-1, resources: {gpu: 1, pods: 1}}
  - {name: node-2, resources: {gpu: 1, pods: 2}}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 1}}}
jobs:
  - {name: job-0, namespace: team}
  - {name: job-1, namespace: team}
  - {name: job-2, grace: 5, tasks: [{name: head, replicas: 2, node_selector: {zone: a}}, {name: worker}]}
  - {name: job-3, replicas: 3, requests: {gpu: 1}}
  - {name: job-4, grace: 20, replicas: 2, min_replicas: 1}
  - {name: job-5, replicas: 2}
changes:
  - at: 10
    apply: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 2}}}]
  - {at: 20, add_node: {name: node-3, resources: {gpu: 1, pods: 2}}}
  - {at: 30, remove_node: node-1}
expect:
  - {at: 35, running: {job-0: 1, job-1: 1, job-2: 3, job-3: 0, job-4: 2, job-5: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 63518. `lab check` on this file repeats it.
name: no-useless-eviction-2
about: >-
  Under srtf, no-useless-eviction is broken at 10 s: job-3 is evicted for job-0, which would fit on node-0 and node-1
  without that. It happens in 6 of 12 orders of ties tried, and not when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
  - {name: node-1, resources: {cpu: 2, gpu: 2}}
jobs:
  - {name: job-0, replicas: 3, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, duration: 10, requests: {gpu: 2}}
  - {name: job-2, requests: {gpu: 2}}
  - {name: job-3, requests: {cpu: 1}}
expect:
  - {at: 10, running: {job-0: 3, job-1: 0, job-2: 0, job-3: 1}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 78235. `lab check` on this file repeats it.
name: no-useless-eviction-3
about: >-
  Under srtf, no-useless-eviction is broken at 20 s: job-2 is evicted for job-1, which would fit on node-1 without that.
  It takes a job of two tasks, a lost node, a new node, an elastic job and pods that keep apart. It happens in 3 of 6
  orders of ties tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, tasks: [{name: head, host_ports: [80]}, {name: worker, requests: {gpu: 1}}]}
  - name: job-1
    duration: 20
    min_replicas: 1
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}, host_ports: [80]}]
  - {name: job-2, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2}}}
  - {at: 20, remove_node: node-0}
expect:
  - {at: 20, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-useless-eviction]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 49832. `lab check` on this file repeats it.
name: victim-was-borrowing
about: >-
  Under srtf, victim-was-borrowing is broken at 10 s: job-0 is evicted for job-1 of queue a, though queue b uses 0 gpu
  and deserves 1. It takes a limit on pods. It happens in all 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {pods: 1}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, submit: 10, duration: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [victim-was-borrowing]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 12247. `lab check` on this file repeats it.
name: no-priority-inversion-1
about: >-
  Under srtf, no-priority-inversion is broken at 10 s: job-0, of priority 1, is evicted for job-1, of priority 0. It
  takes a limit on pods and priorities. It has no ties, and happens also when pods take 30 s to exit. It is NEW, since
  it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {pods: 1}}
jobs:
  - {name: job-0, priority: 1}
  - {name: job-1, submit: 10, duration: 10}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [no-priority-inversion]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 19894. `lab check` on this file repeats it.
name: no-priority-inversion-2
about: >-
  Under srtf, no-priority-inversion is broken at 10 s: job-1, of priority 1, is evicted for job-0, of priority 0. It
  takes a taint or a cordon and priorities. It happens in 1 of 2 orders of ties tried, and also when pods take 30 s to
  exit. It is NEW, since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, priority: 1, requests: {gpu: 1}, tolerations: [{key: reserved}]}
changes:
  - {at: 10, node: node-0, set: {taints: []}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-priority-inversion]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 20789. `lab check` on this file repeats it.
name: no-priority-inversion-3
about: >-
  Under srtf, no-priority-inversion is broken at 10 s: job-0, of priority 1, is evicted for job-1, of priority 0. It
  takes a lost node and priorities. It happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, priority: 1, requests: {gpu: 1}}
  - {name: job-1, duration: 20, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [no-priority-inversion]}
---
# Found by `lab fuzz` with seed 0, and shrunk from trace 44646. `lab check` on this file repeats it.
name: no-priority-inversion-4
about: >-
  Under srtf, no-priority-inversion is broken at 10 s: job-0, of priority 1, is evicted for job-1, of priority 0. It
  takes pods that keep apart and priorities. It has no ties, and happens also when pods take 30 s to exit. It is NEW,
  since it matches no known cause.
policy: srtf
nodes:
  - {name: node-0}
jobs:
  - {name: job-0, priority: 1, host_ports: [80]}
  - {name: job-1, submit: 10, duration: 10, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 0, job-1: 1}}
  - {violates: [no-priority-inversion]}
