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
