name: depends-on
about: A task gets its pods once the tasks that it names run, so a gang that counts on those pods never starts.
nodes: [{name: n, resources: {cpu: 8}}]
jobs:
  - {name: blocker, duration: 10, requests: {cpu: 5}}
  - name: chain
    submit: 1
    min_replicas: 1
    tasks:
      - {name: launcher, requests: {cpu: 1}, depends_on: [worker, server]}
      - {name: worker, replicas: 2, requests: {cpu: 2}}
      - {name: server, requests: {cpu: 500m}}
      - {name: monitor, requests: {cpu: 100m}, depends_on: {name: [worker, server], iteration: any}}
  - name: stuck
    submit: 20
    tasks: [{name: first, requests: {cpu: 100m}}, {name: second, requests: {cpu: 100m}, depends_on: [first]}]
policy: volcano
expect:
  - {at: 1, running: {chain: 3}}
  - {at: 10, running: {chain: 5}}
  - {at: 20, running: {stuck: 0}, admitted: {stuck: true}}
---
name: whole-partitions
about: Above its minimum, a task grows by whole partitions.
nodes: [{name: n, resources: {gpu: 11}}]
jobs: [{name: a, replicas: 12, min_replicas: 4, partition_size: 4, requests: {gpu: 1}}]
policy: volcano
expect: [{at: 0, running: {a: 8}}]
---
name: restart-on-eviction
about: >-
  PodEvicted with RestartJob deletes every pod and the PodGroup, so the job is then the youngest. It fails at its
  maxRetry.
nodes: [{name: n, count: 2, resources: {cpu: 1}}]
manifests:
  - apiVersion: batch.volcano.sh/v1alpha1
    kind: Job
    metadata: {name: fragile}
    spec:
      maxRetry: 2
      minAvailable: 1
      policies: [{event: PodEvicted, action: RestartJob}]
      tasks: [{name: w, replicas: 2, template: {spec: {containers: [{name: c, resources: {requests: {cpu: 1}}}]}}}]
jobs: [{name: later, submit: 1, duration: 10, requests: {cpu: 1}}]
changes:
  - {at: 5, remove_node: n-0}
  - {at: 20, remove_node: n-1}
  - {at: 30, add_node: {name: new, resources: {cpu: 2}}}
policy: {scheduler: volcano, tiers: [{plugins: [{name: gang}, {name: predicates}]}]}
expect:
  - {at: 5, running: {fragile: 0, later: 1}}
  - {at: 15, running: {fragile: 1}}
  - {at: 30, running: {fragile: 0}}
---
name: never-preempts
about: Volcano reads preemptionPolicy from 1.11, in reclaim too. The lab's own policies follow it.
nodes: [{name: n, resources: {gpu: 4}}]
queues: [{name: a, deserved: {gpu: 2}}, {name: b, deserved: {gpu: 2}}]
jobs:
  - {name: old, queue: a, duration: 1000, replicas: 4, min_replicas: 1, requests: {gpu: 1}}
  - {name: polite, queue: b, submit: 10, duration: 10, preempts: false, requests: {gpu: 1}}
policy: &reclaiming
  scheduler: volcano
  actions: enqueue, allocate, reclaim
  tiers: [{plugins: [{name: gang}, {name: predicates}, {name: proportion}]}]
expect:
  - {at: 10, running: {old: 4, polite: 0}}
  - {at: 10, policy: {<<: *reclaiming, name: by-pod, version: "1.11"}, running: {old: 4, polite: 0}}
  - {at: 10, policy: {<<: *reclaiming, name: older, version: "1.9"}, running: {polite: 1}}
  - {at: 10, policy: srtf, running: {old: 4, polite: 0}}
  - {at: 10, policy: strict, running: {old: 4, polite: 0}}
