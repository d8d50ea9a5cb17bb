# Found by `lab fuzz` with seed 1, and shrunk from trace 992409. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a ResourceQuota, a change to a ResourceQuota, a grace, a limit on pods, a taint or a cordon, an
  elastic job, pods that keep apart and priorities. It happens in all 11 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 2, pods: 1}, taints: [{key: reserved, effect: NoSchedule}]}
manifests:
  - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 0}}}
jobs:
  - {name: job-0, grace: 5, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}, tolerations: [{key: reserved}]}
  - name: job-2
    namespace: team
    priority: 1
    replicas: 3
    min_replicas: 2
    requests: {cpu: 1}
    tolerations: [{key: reserved}]
    host_ports: [80]
changes:
  - at: 10
    apply: [{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: team}, spec: {hard: {pods: 3}}}]
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 146594. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, pods that keep apart and priorities. It happens in all 2 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 214805. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 2}}
  - name: job-1
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 471016. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a limit on pods and priorities. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: a, priority: 1, requests: {gpu: 2}}
  - {name: job-3, queue: a, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 498566. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, priority: 1, requests: {cpu: 1}}
  - {name: job-1, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 612893. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-0 again
  and again. It takes a limit on pods and priorities. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {gpu: 1}}
  - {name: job-2, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-3, queue: a, priority: 1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 1, and shrunk from trace 761810. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, an elastic job, pods that keep apart and priorities. It happens in all 4 orders of ties
  tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, grace: 5, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-2, submit: 10, priority: 1, replicas: 3, min_replicas: 2, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 255, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 2, and shrunk from trace 53138. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a taint or a cordon, pods that keep apart and priorities. It happens in all 4 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 2, and shrunk from trace 895619. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, a taint or a cordon, an elastic job and priorities. It happens in all 4 orders
  of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 3}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 2}}
  - name: job-1
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, min_replicas: 2, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 2, and shrunk from trace 930075. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: a, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: b, priority: 1, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 132809. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 245 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a grace, an elastic job and priorities. It happens in all 10 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3, example.com/nic: 2}}
queues:
  - {name: a, priority: 1, deserved: {gpu: 3, example.com/nic: 0}}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - name: job-0
    queue: a
    grace: 5
    priority: 1
    replicas: 4
    min_replicas: 2
    requests: {gpu: 1, example.com/nic: 1}
  - {name: job-1, queue: b, requests: {cpu: 1, gpu: 2}}
  - {name: job-2, queue: a, requests: {gpu: 1}}
expect:
  - {at: 245, running: {job-0: 0, job-1: 0, job-2: 1}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 163837. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 4}}
jobs:
  - {name: job-0, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]}
  - name: job-1
    priority: 1
    min_replicas: 4
    tasks: [{name: head, replicas: 6, min_replicas: 5, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 184229. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a grace, a lost node, pods that keep apart and priorities. It happens in 6 of 12 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, priority: 1, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-2, requests: {gpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 586734. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a job of two tasks, a limit on pods, a selector, an elastic job and priorities. It happens in 8 of
  12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1}, labels: {zone: a}}
  - {name: node-1, resources: {cpu: 3, pods: 1}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1}}
  - {name: job-1, queue: b, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - name: job-2
    queue: b
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 1}, node_selector: {zone: a}}
changes:
  - {at: 10, cancel: job-0}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 677672. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, pods that keep apart and priorities. It happens in all 2 orders of ties tried, and not
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, grace: 5, host_ports: [80]}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 255, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 713490. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-capacity, gang-atomic is broken at 0 s: job-1 was cut by an eviction: it runs 2 pods, and its minimum is
  3. It takes a grace, a job of two tasks and an elastic job. It happens in 3 of 12 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {cpu: 1, gpu: 7}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, grace: 5, replicas: 2, min_replicas: 1, requests: {gpu: 2}}
  - name: job-1
    queue: a
    tasks:
      - {name: head, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 2, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 2, job-2: 1}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 767811. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - name: job-0
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, requests: {gpu: 1}}]
  - {name: job-1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 3, and shrunk from trace 997084. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a job of two tasks, a limit on pods, a taint or a cordon, an elastic job, pods that keep apart and
  priorities. It happens in all 11 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-1, resources: {cpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-2, resources: {cpu: 3, pods: 1}}
jobs:
  - {name: job-0, replicas: 3, requests: {cpu: 1}, tolerations: [{key: reserved}]}
  - name: job-1
    priority: 2
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {cpu: 1}, tolerations: [{key: reserved}]}
      - {name: worker, requests: {cpu: 1}, host_ports: [80]}
  - name: job-2
    submit: 10
    priority: 1
    tasks:
      - {name: head, requests: {cpu: 1}, host_ports: [80]}
      - {name: worker, requests: {cpu: 1}, tolerations: [{key: reserved}]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 260787. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-2 is evicted for job-0 again
  and again. It takes a job of two tasks, a job that is not preemptible, a limit on pods, a taint or a cordon, an
  elastic job and priorities. It happens in 6 of 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 2, pods: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - name: job-0
    priority: 1
    tasks:
      - {name: head, replicas: 3, min_replicas: 1, requests: {cpu: 1}, tolerations: [{key: reserved}]}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - {name: job-1, duration: 10, preemptible: false, tolerations: [{key: reserved}]}
  - {name: job-2, requests: {cpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 354615. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, pods that keep apart and priorities. It happens in 2 of 4 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 2}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 64844. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 20 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a new node, an elastic job and priorities. It happens in all 4 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: b, grace: 15, requests: {gpu: 1}}
  - {name: job-1, queue: b, submit: 10, priority: 1, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a, submit: 10, requests: {gpu: 1}}
changes:
  - {at: 20, add_node: {name: node-1, resources: {gpu: 1}}}
expect:
  - {at: 20, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 93476. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It has no ties, and happens also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 6}}
jobs:
  - {name: job-0, replicas: 2, requests: {gpu: 3}}
  - name: job-1
    submit: 10
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 434018. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 3}}
jobs:
  - {name: job-0, requests: {gpu: 3}}
  - name: job-1
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 590589. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, a limit on pods, an elastic job, pods that keep apart and priorities. It
  happens in 2 of 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known
  cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 4, pods: 2}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - name: job-0
    replicas: 2
    requests: {gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
  - name: job-1
    priority: 1
    min_replicas: 4
    tasks:
      - {name: head, replicas: 3, min_replicas: 2, requests: {gpu: 2}}
      - {name: worker, replicas: 5, min_replicas: 3, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 600445. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-capacity, gang-atomic is broken at 5 s: job-2 was cut by an eviction: it runs 6 pods, and its minimum is
  7. It takes a grace, a job of two tasks, an elastic job and pods that keep apart. It happens in 5 of 10 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 13}}
queues:
  - {name: a}
  - {name: b, deserved: {gpu: 3}}
jobs:
  - {name: job-0, queue: a, grace: 5, replicas: 2, min_replicas: 1, requests: {gpu: 2}}
  - name: job-1
    queue: b
    replicas: 3
    requests: {gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
  - name: job-2
    queue: a
    tasks:
      - {name: head, replicas: 5, min_replicas: 2, requests: {gpu: 1}}
      - {name: worker, replicas: 5, requests: {gpu: 1}}
expect:
  - {at: 5, running: {job-0: 0, job-1: 0, job-2: 6}}
  - {violates: [gang-atomic, no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 772156. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - name: job-1
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 4, min_replicas: 2, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 4, and shrunk from trace 856335. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-2 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-1, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-2, queue: b, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: a, priority: 1, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 163568. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a taint or a cordon, pods that keep apart and priorities. It happens in all 4 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 281420. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a job of two tasks, a lost node, an elastic job, pods that keep apart and priorities. It
  happens in 6 of 12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known
  cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 4}}
  - {name: node-1, resources: {gpu: 5}}
jobs:
  - {name: job-0, grace: 5, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-1, min_replicas: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 2}}]}
  - {name: job-2, priority: 1, requests: {gpu: 4}, host_ports: [80]}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 409510. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, a taint or a cordon, an elastic job and priorities. It happens in all 4 orders
  of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 3}}
  - {name: node-1, resources: {gpu: 3}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, requests: {gpu: 3}}
  - name: job-1
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 85169. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 245 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace and pods that keep apart. It happens in 4 of 12 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 2}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, grace: 5, requests: {gpu: 2}, host_ports: [80]}
  - {name: job-2, queue: b, replicas: 2, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 245, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 221122. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-0 again
  and again. It takes a job of two tasks and priorities. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 3}}
queues:
  - {name: a, deserved: {gpu: 2}}
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 2}}
  - name: job-1
    queue: b
    priority: 1
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, requests: {gpu: 1}}]
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: b, priority: 2, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 810813. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 1, memory: 2Gi}}
queues:
  - {name: a, deserved: {cpu: 1, gpu: 1}}
  - {name: b, deserved: {gpu: 1, memory: 1Gi}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, priority: 1, requests: {cpu: 2, gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: b, priority: 1, requests: {gpu: 1, memory: 2Gi}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 5, and shrunk from trace 841475. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a new node, pods that keep apart and priorities. It happens in 3 of 6 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, replicas: 2, requests: {gpu: 1}}
  - {name: job-2, priority: 1, replicas: 2, requests: {gpu: 1}, host_ports: [80]}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 1}}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 6, and shrunk from trace 302644. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: a, priority: 1, requests: {cpu: 1}}
  - {name: job-3, queue: b, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 6, and shrunk from trace 936389. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 20 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, a lost node, an elastic job and priorities. It happens in 1 of 2 orders of
  ties tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
  - {name: node-1, resources: {gpu: 2}}
jobs:
  - {name: job-0, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
  - name: job-1
    submit: 10
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 20, remove_node: node-0}
expect:
  - {at: 20, running: {job-0: 0, job-1: 1}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 559519. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 12 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 6}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, duration: 10, requests: {gpu: 1}}
  - name: job-1
    queue: b
    priority: 1
    min_replicas: 4
    tasks: [{name: head, replicas: 5, min_replicas: 4, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: a, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 2}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 668288. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a grace, a selector, pods that keep apart and priorities. It happens in 2 of 4 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 1}, labels: {zone: a}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, host_ports: [80]}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, node_selector: {zone: a}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 77878. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks, a selector, a taint or a cordon, an elastic job and priorities. It happens in
  all 4 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}, labels: {zone: a}}
  - {name: node-1, resources: {cpu: 1, gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - name: job-0
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {gpu: 1}, node_selector: {zone: a}}
  - {name: job-1, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-1, set: {taints: []}}
expect:
  - {at: 10, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 383061. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a grace, a job of two tasks and pods that keep apart. It happens in 6 of 10 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - name: job-1
    queue: b
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 1}, host_ports: [80]}]
  - {name: job-2, queue: a, grace: 5, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 704600. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a job of two tasks, a limit on pods, an elastic job and priorities. It happens in all 4 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1, pods: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: b}
  - {name: job-1, queue: a, submit: 10, requests: {gpu: 1}}
  - name: job-2
    queue: b
    submit: 10
    priority: 1
    min_replicas: 1
    tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]
expect:
  - {at: 10, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 888340. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 3}}
jobs:
  - name: job-0
    priority: 1
    min_replicas: 3
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 4, requests: {gpu: 1}}]
  - {name: job-1, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 898401. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a, deserved: {gpu: 2}}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: a, priority: 1, requests: {gpu: 3}}
  - {name: job-1, queue: a, requests: {gpu: 2}}
  - {name: job-2, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-3, queue: b, requests: {cpu: 1, gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 991260. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-1, queue: a, priority: 1, requests: {gpu: 2}}
  - {name: job-2, queue: a, requests: {gpu: 1}}
  - {name: job-3, queue: b, requests: {cpu: 1, gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 7, and shrunk from trace 234878. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under kueue, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-2 again and again. It
  takes a tree of queues, strict FIFO and two flavors. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: a}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      queueingStrategy: StrictFIFO
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: c}
    spec:
      namespaceSelector: {}
      queueingStrategy: StrictFIFO
      preemption: {reclaimWithinCohort: Any}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: c, requests: {gpu: 1}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: c, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 1, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 214085. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, pods that keep apart and priorities. It happens in all 4 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, requests: {gpu: 1}}
  - {name: job-1, grace: 5, replicas: 2, host_ports: [80]}
  - {name: job-2, submit: 10, priority: 1, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 10, running: {job-0: 0, job-1: 2, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 727742. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 255 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a capability, a change to a queue, a grace, a job of two tasks, pods that keep apart and
  priorities. It happens in all 11 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {cpu: 4, memory: 1Gi}}
  - {name: node-1, resources: {cpu: 7, memory: 2Gi}}
queues:
  - {name: a}
jobs:
  - name: job-0
    queue: a
    priority: 1
    tasks: [{name: head, replicas: 2, requests: {cpu: 1}, host_ports: [80]}, {name: worker, requests: {cpu: 4}}]
  - {name: job-1, queue: a, grace: 5, tasks: [{name: head}, {name: worker, requests: {cpu: 3}, host_ports: [80]}]}
  - {name: job-2, queue: a, host_ports: [80]}
changes:
  - {at: 10, queue: a, set: {capability: {cpu: 6}}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 1}}
  - {violates: [no-livelock, gang-atomic]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 170373. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-3 again
  and again. It takes a limit on pods and priorities. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: a, priority: 1, requests: {gpu: 2}}
  - {name: job-2, queue: b, priority: 1, requests: {gpu: 2}}
  - {name: job-3, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 273813. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 4}}
jobs:
  - {name: job-0, requests: {gpu: 4}}
  - name: job-1
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
      - {name: worker, replicas: 4, min_replicas: 3, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 292504. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic
about: >-
  Under volcano-capacity, gang-atomic is broken at 0 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum is
  2. It takes a grace, a job of two tasks and an elastic job. It happens in 8 of 12 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 5}}
  - {name: node-1, resources: {cpu: 5}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {cpu: 2}}
jobs:
  - name: job-0
    queue: a
    grace: 5
    tasks: [{name: head}, {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 3}}]
  - name: job-1
    queue: a
    tasks: [{name: head, replicas: 3, min_replicas: 1, requests: {cpu: 1}}, {name: worker, requests: {cpu: 3}}]
  - {name: job-2, queue: b, requests: {cpu: 2}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 2, job-2: 0}}
  - {violates: [gang-atomic]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 367400. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-0 again
  and again. It takes priorities. It happens in 7 of 12 orders of ties tried, and also when pods take 30 s to exit. It
  is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 3}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1, gpu: 2}}
  - {name: job-1, queue: b, priority: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a, requests: {gpu: 1}}
  - {name: job-3, queue: a, priority: 1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 373305. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-3 is evicted for job-2 again
  and again. It takes a change to a queue and priorities. It happens in 10 of 12 orders of ties tried, and also when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 3, memory: 1Gi}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {memory: 1Gi}}
jobs:
  - {name: job-0, queue: b, priority: 1, requests: {gpu: 1}}
  - {name: job-1, queue: a, requests: {cpu: 2, gpu: 1}}
  - {name: job-2, queue: b, requests: {gpu: 2, memory: 1Gi}}
  - {name: job-3, queue: a, requests: {gpu: 1}}
changes:
  - {at: 10, queue: a, set: {deserved: {cpu: 1, gpu: 1}}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 528580. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in 6 of 12 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 4, memory: 1Gi}}
  - {name: node-1, resources: {cpu: 2, memory: 1Gi}}
jobs:
  - {name: job-0}
  - name: job-1
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {cpu: 2}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 3}}
  - {name: job-2, replicas: 4, requests: {cpu: 1}}
  - {name: job-3}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 4, job-3: 1}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 8, and shrunk from trace 987572. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a grace and pods that keep apart. It happens in all 12 orders of ties tried, and also when pods
  take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 2}}
  - {name: b, priority: 1}
jobs:
  - {name: job-0, queue: b, grace: 5, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-1, queue: a, replicas: 2, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-2, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 9, and shrunk from trace 34682. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-3 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {cpu: 1, gpu: 0}}
  - {name: b, deserved: {cpu: 1, gpu: 0}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1}}
  - {name: job-1, queue: a, requests: {cpu: 1}}
  - {name: job-2, queue: a, priority: 1, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: b, priority: 1, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 9, and shrunk from trace 235887. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2}}
queues:
  - {name: a, deserved: {cpu: 1, gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, priority: 1, requests: {cpu: 1, gpu: 2}}
  - {name: job-1, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: b, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: a, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 9, and shrunk from trace 365096. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 30 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a job of two tasks, a lost node, a new node, an elastic job and priorities. It happens in 3 of 6
  orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 3}}
jobs:
  - {name: job-0, requests: {cpu: 1}}
  - {name: job-1, duration: 30, priority: 1, requests: {cpu: 1}}
  - name: job-2
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 2}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {cpu: 3}}}
  - {at: 20, remove_node: node-1}
expect:
  - {at: 30, running: {job-0: 0, job-1: 0, job-2: 1}}
  - {violates: [no-livelock, gang-atomic]}
---
# Found by `lab fuzz` with seed 9, and shrunk from trace 468847. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-3 again
  and again. It takes a limit on pods and priorities. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1, pods: 1}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: a, priority: 1, requests: {gpu: 1}}
  - {name: job-1, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: a, requests: {cpu: 1}}
  - {name: job-3, queue: b, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 9, and shrunk from trace 538159. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 20 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a grace, a limit on pods, an elastic job and priorities. It happens in all 10 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2, pods: 2}}
queues:
  - {name: a, priority: 1, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, grace: 5}
  - {name: job-1, queue: a, submit: 10, grace: 5, priority: 1, replicas: 3, min_replicas: 2, requests: {cpu: 1}}
  - {name: job-2, queue: a, submit: 10, replicas: 2, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-3, queue: b, submit: 10, requests: {cpu: 1, gpu: 1}}
changes:
  - {at: 20, cancel: job-0}
expect:
  - {at: 20, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 648307. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-evicting, no-livelock is broken at 20 s: the scheduler never settles: job-1 is evicted for job-2 again
  and again. It takes a job of two tasks, a lost node, an elastic job and priorities. It happens in all 12 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - plugins:
        - {name: overcommit}
        - {name: drf, enablePreemptable: false}
        - {name: predicates}
        - {name: proportion}
        - {name: nodeorder}
        - {name: binpack}
nodes:
  - {name: node-0, resources: {cpu: 3, memory: 1Gi}}
  - {name: node-1, resources: {cpu: 3}}
jobs:
  - {name: job-0, duration: 20, requests: {cpu: 1}}
  - {name: job-1, requests: {cpu: 1}}
  - name: job-2
    priority: 1
    tasks: [{name: head, replicas: 2, min_replicas: 1, requests: {cpu: 1}}, {name: worker, requests: {cpu: 2}}]
changes:
  - {at: 10, remove_node: node-1}
expect:
  - {at: 20, running: {job-0: 0, job-1: 0, job-2: 1}}
  - {violates: [no-livelock, gang-atomic]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 382674. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, pods that keep apart and priorities. It happens in all 4 orders of ties tried, and also
  when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 1}}
  - {name: node-1, resources: {gpu: 1}}
jobs:
  - {name: job-0, grace: 5, requests: {gpu: 1}, host_ports: [80]}
  - {name: job-1, host_ports: [80]}
  - {name: job-2, submit: 10, priority: 1, replicas: 2, requests: {gpu: 1}, host_ports: [80]}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 476742. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-0 again
  and again. It takes priorities. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is
  NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {cpu: 1, gpu: 1}}
  - {name: job-1, queue: b, priority: 1, requests: {cpu: 1}}
  - {name: job-2, queue: a, priority: 1, requests: {cpu: 1}}
  - {name: job-3, queue: a, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 479658. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a limit on pods and priorities. It happens in all 12 orders of ties tried, and also when pods take
  30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {cpu: 1}}
  - {name: b, deserved: {gpu: 1}}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: a, priority: 1, requests: {gpu: 1}}
  - {name: job-2, queue: a, requests: {cpu: 1, gpu: 1}}
  - {name: job-3, queue: b, priority: 1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 552575. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - {name: job-0, requests: {gpu: 2}}
  - name: job-1
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, min_replicas: 2, requests: {gpu: 1}}]
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 576376. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-3 again
  and again. It takes a change to a queue, a limit on pods and priorities. It happens in all 12 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 2, gpu: 2, pods: 1}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: a, priority: 1, requests: {gpu: 2}}
  - {name: job-1, queue: b, requests: {gpu: 1}}
  - {name: job-2, queue: a, requests: {gpu: 1}}
  - {name: job-3, queue: b, priority: 1, requests: {cpu: 2, gpu: 1}}
changes:
  - {at: 10, queue: b, set: {deserved: {cpu: 1, gpu: 1}}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 662902. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks, an elastic job and priorities. It happens in all 2 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2}}
jobs:
  - name: job-0
    priority: 1
    min_replicas: 2
    tasks: [{name: head, requests: {gpu: 2}}, {name: worker, replicas: 3, requests: {gpu: 1}}]
  - {name: job-1, requests: {gpu: 2}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 750935. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 20 s: the scheduler never settles: job-2 is evicted for job-3 again
  and again. It takes a job of two tasks, a limit on pods, a tree of queues and priorities. It happens in all 12 orders
  of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 2}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b, deserved: {gpu: 2}}
  - {name: c, parent: a}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - {name: job-1, queue: c, duration: 20}
  - {name: job-2, queue: c, submit: 10, priority: 1, tasks: [{name: head}, {name: worker, requests: {gpu: 1}}]}
  - {name: job-3, queue: b, submit: 10, requests: {gpu: 1}}
expect:
  - {at: 20, running: {job-0: 1, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}
---
# Found by `lab fuzz` with seed 10, and shrunk from trace 804099. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks, a lost node, an elastic job and priorities. It happens in 2 of 4 orders of
  ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 4}}
  - {name: node-1, resources: {cpu: 2}}
jobs:
  - name: job-0
    priority: 1
    tasks:
      - {name: head, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
      - {name: worker, replicas: 2, min_replicas: 1, requests: {cpu: 1}}
  - {name: job-1, requests: {cpu: 1}}
changes:
  - {at: 10, remove_node: node-0}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}
