# Found by `lab fuzz` with seed 0, and shrunk from trace 277218. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-gang-not-asked
about: >-
  Under volcano-evicting, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes pods that keep apart and priorities. It happens in all 2 orders of ties tried, and also when pods take
  30 s to exit. It is the effect of your own setting: with enablePreemptable or enableReclaimable off for gang, an
  eviction can cut a gang. The cause was seen on the real v1.15.1.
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
  - {name: node-1, resources: {cpu: 1, gpu: 1}}
jobs:
  - name: job-0
    replicas: 2
    requests: {gpu: 1}
    pod_anti_affinity:
      - {topologyKey: kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: [job-name, volcano.sh/task-spec]}
  - {name: job-1, submit: 10, priority: 1, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 1}}
  - {violates: [gang-atomic]}
  - policy:
      scheduler: volcano
      version: '1.15'
      actions: 'enqueue, allocate, preempt, reclaim, backfill'
      tiers:
        - plugins:
            - {name: priority}
            - {name: gang, enablePreemptable: true, enableReclaimable: true}
            - {name: conformance}
            - {name: overcommit}
            - {name: drf, enablePreemptable: false}
            - {name: predicates}
            - {name: proportion}
            - {name: nodeorder}
            - {name: binpack}
      name: volcano-evicting-patched
    holds: [gang-atomic]
