name: progress
about: 100 s at 20 trainers, and the other 10,000 trainer-seconds at 5. The parameter server does no work.
policy: {scheduler: edl, max_load: 1.0}
nodes: [{name: n, resources: {cpu: 21, memory: 1Gi}}]
jobs:
  - name: train
    duration: 600
    tasks:
      - {name: ps, requests: {cpu: 1}}
      - {name: trainer, replicas: 20, min_replicas: 2, requests: {cpu: 1}}
  - {name: rigid, submit: 100, replicas: 15, requests: {cpu: 1}}
expect:
  - {at: 0, running: {train: 21}, planned: {train: 20}}
  - {at: 2099.999, running: {train: 6}, planned: {train: 5, rigid: 15}}
  - {at: 2100, running: {train: 0}}
---
name: no-progress-without-a-fixed-pod
policy: edl
nodes: [{name: n, resources: {cpu: 100, memory: 1Gi}}]
jobs:
  - name: train
    duration: 10
    tasks:
      - {name: ps, requests: {cpu: 1}, node_selector: {role: ps}}
      - {name: trainer, replicas: 4, min_replicas: 1, requests: {cpu: 1}}
changes: [{at: 50, add_node: {name: ps, resources: {cpu: 1}, labels: {role: ps}}}]
expect:
  - {at: 49, running: {train: 4}}
  - {at: 59.999, running: {train: 5}}
  - {at: 60, running: {train: 0}}
---
name: replacements-join-the-back-of-the-line
policy: edl
nodes: [{name: n, resources: {cpu: 1}}]
jobs:
  - {name: old, requests: {cpu: 1}}
  - {name: young, submit: 10, requests: {cpu: 1}}
changes:
  - {at: 20, remove_node: n}
  - {at: 30, add_node: {name: m, resources: {cpu: 1}}}
expect: [{at: 30, running: {old: 0, young: 1}, evictions: {old: 1}}]
---
name: the-newest-trainer-goes-first
about: Only the newest runs on the node that the newcomer needs.
policy: {scheduler: edl, max_load: 1.0}
nodes: [{name: n, resources: {cpu: 2, memory: 1Gi}}]
jobs:
  - {name: train, replicas: 3, min_replicas: 1, requests: {cpu: 1}}
  - {name: picky, submit: 20, requests: {cpu: 1}, node_selector: {zone: new}}
changes: [{at: 10, add_node: {name: m, resources: {cpu: 1}, labels: {zone: new}}}]
expect: [{at: 20, running: {train: 2, picky: 1}}]
---
name: a-snapshot-is-remembered
policy: edl
nodes: [{name: n, resources: {cpu: 100}}]  # with no memory, nothing is scaled up
jobs: [{name: train, replicas: 9, min_replicas: 1, requests: {cpu: 1}, placed: {n: 4}}]
expect: [{at: 0, running: {train: 4}, planned: {train: 4}}]
---
name: queues-are-ignored
policy: edl
nodes: [{name: n, resources: {cpu: 4}}]
queues: [{name: shut, state: closed, capability: {cpu: 1}}]
jobs: [{name: j, queue: shut, replicas: 3, requests: {cpu: 1}}]
expect: [{at: 0, running: {j: 3}}, {violates: [no-queue-overuse]}]
---
name: a-node-takes-110-pods
policy: edl
nodes: [{name: n, resources: {cpu: 200}}]
jobs: [{name: j, count: 111, requests: {cpu: 1}}]
expect:
  - {at: 0, queue_running: {default: 110}}
  - {policy: kueue, at: 0, queue_running: {default: 110}}
  - {policy: fifo, at: 0, queue_running: {default: 111}}
---
name: making-way-takes-no-more-than-it-needs
policy: edl-fixed
nodes: [{name: n, count: 20, resources: {cpu: 16, memory: 96Gi}}]
jobs:
  - {name: first, replicas: 20, min_replicas: 2, requests: {cpu: 10}}
  - {name: second, submit: 60, replicas: 2, requests: {cpu: 10}}
  - {name: too-big, submit: 120, requests: {cpu: 17}}
expect: [{at: 120, running: {first: 18, second: 2, too-big: 0}}]
