---
# Found by `lab fuzz` with seed 1, and shrunk from trace 939384. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under volcano-evicting, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, a limit on pods, a taint or a cordon, an elastic job and priorities. It happens in 6 of
  12 orders of ties tried, and not when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {cpu: 1, gpu: 2, pods: 1}}
  - {name: node-1, resources: {gpu: 1}, taints: [{key: reserved, effect: NoSchedule}]}
jobs:
  - {name: job-0, grace: 5, requests: {cpu: 1}}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, priority: 1, replicas: 3, min_replicas: 2, requests: {gpu: 1}}
changes:
  - {at: 10, node: node-1, set: {taints: []}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 202237. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-2
about: >-
  Under volcano-evicting, no-livelock is broken at 255 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a grace, a limit on pods, a new node and priorities. It happens in all 6 orders of ties tried, and
  not when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {gpu: 1, pods: 1}}
jobs:
  - {name: job-0, priority: 1, replicas: 2, requests: {gpu: 1}}
  - {name: job-1}
  - {name: job-2, grace: 5, requests: {gpu: 1}}
changes:
  - {at: 10, add_node: {name: node-1, resources: {gpu: 2, pods: 1}}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 967963. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-3
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-2 is evicted for job-1 again
  and again. It takes a capability, a change to a queue and a limit on pods. It happens in all 10 orders of ties tried,
  and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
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
  - {name: node-0, resources: {cpu: 3, gpu: 1, pods: 4}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - {name: job-1, queue: b}
  - {name: job-2, queue: a, replicas: 3, requests: {cpu: 1}}
changes:
  - {at: 10, queue: a, set: {capability: {gpu: 0}}}
expect:
  - {at: 0, running: {job-0: 1, job-1: 0, job-2: 2}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 314940. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-4
about: >-
  Under volcano-evicting, no-livelock is broken at 245 s: the scheduler never settles: job-2 is evicted for job-0 again
  and again. It takes a change to a queue, a grace, a guarantee, a job that is not preemptible and a limit on pods. It
  happens in all 10 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known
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
  - {name: node-0, resources: {cpu: 2, gpu: 1, pods: 2}}
queues:
  - {name: a, deserved: {gpu: 1}}
  - {name: b}
jobs:
  - {name: job-0, queue: a}
  - {name: job-1, queue: b, preemptible: false, requests: {gpu: 1}}
  - {name: job-2, queue: b, grace: 5, requests: {cpu: 1}}
changes:
  - {at: 10, queue: a, set: {guarantee: {gpu: 1}}}
expect:
  - {at: 245, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 859512. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under volcano-capacity, no-livelock is broken at 255 s: the scheduler never settles: job-0 is evicted for job-2 again
  and again. It takes a grace, a limit on pods and priorities. It happens in 1 of 2 orders of ties tried, and not when
  pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {gpu: 2, pods: 2}}
jobs:
  - {name: job-0, grace: 5}
  - {name: job-1, requests: {gpu: 1}}
  - {name: job-2, submit: 10, priority: 1, replicas: 2, requests: {gpu: 1}}
expect:
  - {at: 255, running: {job-0: 0, job-1: 1, job-2: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 107739. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-2
about: >-
  Under volcano-capacity, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes a capability, a tree of queues and an elastic job. It happens in all 6 orders of ties tried, and
  also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1, gpu: 4}}
queues:
  - {name: a, capability: {gpu: 3}, deserved: {cpu: 1}}
  - {name: b, parent: a}
  - {name: c, parent: a, deserved: {cpu: 1}}
jobs:
  - {name: job-0, queue: b, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
  - {name: job-1, queue: c, submit: 10, requests: {cpu: 1, gpu: 2}}
expect:
  - {at: 10, running: {job-0: 2, job-1: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 380434. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-3
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a grace, a job of two tasks, a limit on pods and a selector. It happens in all 12 orders of ties
  tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy:
  scheduler: volcano
  version: '1.15'
  actions: 'enqueue, allocate, preempt, reclaim, backfill'
  tiers:
    - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
    - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
nodes:
  - {name: node-0, resources: {cpu: 1}}
  - {name: node-1, resources: {cpu: 3, pods: 2}, labels: {zone: a}}
queues:
  - {name: a, deserved: {cpu: 3}}
  - {name: b}
jobs:
  - name: job-0
    queue: a
    tasks:
      - {name: head, requests: {cpu: 1}}
      - {name: worker, replicas: 2, requests: {cpu: 1}, node_selector: {zone: a}}
  - {name: job-1, queue: b, requests: {cpu: 1}}
  - {name: job-2, queue: b, grace: 5, requests: {cpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0, job-2: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 633451. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-1
about: >-
  Under kueue, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-1 again and again.
  It takes a job of two tasks, a tree of queues, preemption within a queue, priorities and two flavors. It happens in
  all 12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it matches no known cause.
policy: kueue
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: cpu, nominalQuota: 2}, {name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: b
    submit: 10
    priority: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {cpu: 2, gpu: 1}}]
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 451640. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock-2
about: >-
  Under kueue, no-livelock is broken at 3600 s: the scheduler never settles: job-3 is evicted for job-1 again and again.
  It takes a job of two tasks, a node affinity, a selector, a tree of queues, preemption within a queue, priorities and
  two flavors. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: kueue
nodes:
  - {name: node-0, labels: {zone: a}}
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}, spec: {nodeLabels: {zone: a}}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ResourceFlavor
    metadata: {name: second}
    spec: {nodeLabels: {zone: b}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
      cohortName: a
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
            - {name: second, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 1}}
  - name: job-1
    queue: b
    priority: 1
    tasks:
      - {name: head, requests: {gpu: 1}}
      - name: worker
        requests: {gpu: 1}
        node_affinity: [{matchExpressions: [{key: zone, operator: NotIn, values: [a]}]}]
  - {name: job-2, queue: b, requests: {gpu: 1}}
  - {name: job-3, queue: b, requests: {gpu: 1}}
expect:
  - {at: 3600, running: {job-0: 0, job-1: 0, job-2: 0, job-3: 0}}
  - {violates: [no-livelock]}

---
# Found by `lab fuzz` with seed 1, and shrunk from trace 465855. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: no-livelock
about: >-
  Under kueue-fair, no-livelock is broken at 10 s: the scheduler never settles: job-0 is evicted for job-1 again and
  again. It takes a change to a queue, a job of two tasks, a tree of queues, preemption within a queue, priorities and
  two flavors. It happens in all 12 orders of ties tried, and also when pods take 30 s to exit. It is NEW, since it
  matches no known cause.
policy: kueue-fair
manifests:
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first}}
  - {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second}}
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: Cohort
    metadata: {name: a}
    spec:
      resourceGroups:
        - coveredResources: [nvidia.com/gpu]
          flavors: [{name: first, resources: [{name: nvidia.com/gpu, nominalQuota: 1}]}]
  - apiVersion: kueue.x-k8s.io/v1beta2
    kind: ClusterQueue
    metadata: {name: b}
    spec:
      namespaceSelector: {}
      preemption: {withinClusterQueue: LowerPriority}
      flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
      cohortName: a
      resourceGroups:
        - coveredResources: [cpu, nvidia.com/gpu]
          flavors:
            - {name: first, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 0}]}
            - {name: second, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 2}]}
jobs:
  - {name: job-0, queue: b, requests: {gpu: 2}}
  - name: job-1
    queue: b
    priority: 1
    tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 2}}]
changes:
  - at: 10
    apply:
      - apiVersion: kueue.x-k8s.io/v1beta2
        kind: ClusterQueue
        metadata: {name: b}
        spec:
          namespaceSelector: {}
          preemption: {withinClusterQueue: LowerPriority}
          flavorFungibility: {whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption}
          cohortName: a
          resourceGroups:
            - coveredResources: [cpu, nvidia.com/gpu]
              flavors:
                - {name: first, resources: [{name: cpu, nominalQuota: 0}, {name: nvidia.com/gpu, nominalQuota: 0}]}
                - {name: second, resources: [{name: cpu, nominalQuota: 1}, {name: nvidia.com/gpu, nominalQuota: 2}]}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0}}
  - {violates: [no-livelock]}

