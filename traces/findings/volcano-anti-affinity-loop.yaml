# Found by `lab fuzz` with seed 0, and shrunk from trace 103985. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-anti-affinity-loop
about: >-
  Under volcano-capacity, no-livelock is broken at 0 s: the scheduler never settles: job-0 is evicted for job-1 again
  and again. It takes pods that keep apart. It happens in all 4 orders of ties tried, and also when pods take 30 s to
  exit. It is a bug: a pod evicts on a node that anti-affinity or a host port still rules out, and so evicts again for
  ever.
source: 'https://github.com/volcano-sh/volcano/issues/3845'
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
  - {name: a}
  - {name: b, deserved: {gpu: 2}}
jobs:
  - {name: job-0, queue: a, requests: {gpu: 1}}
  - name: job-1
    queue: b
    replicas: 2
    requests: {gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
expect:
  - {at: 0, running: {job-0: 0, job-1: 0}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {rechecks_predicates: 'yes'}
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - {plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]}
        - {plugins: [{name: predicates}, {name: capacity, enableHierarchy: true}, {name: nodeorder}]}
      name: volcano-capacity-patched
    holds: [no-livelock]
