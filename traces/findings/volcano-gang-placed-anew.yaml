# Found by `lab fuzz` with seed 0, and shrunk from trace 25550. `lab check` on this file repeats it.
# This scenario comes from the lab's model of the scheduler, and has not been tried on the real one.
name: volcano-gang-placed-anew
about: >-
  Under volcano-evicting, no-livelock is broken at 0 s: the scheduler never settles: job-1 is evicted for job-0 again
  and again. It takes a job of two tasks and an elastic job. It happens in all 8 orders of ties tried, and also when
  pods take 30 s to exit. It is a bug: allocate does not find the placement for which a gang has evicted, so the gang
  evicts again for ever.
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
  - {name: node-0, resources: {cpu: 1, gpu: 5}}
  - {name: node-1, resources: {cpu: 1, gpu: 4}}
queues:
  - {name: a}
  - {name: b}
jobs:
  - {name: job-0, queue: a, tasks: [{name: head, requests: {gpu: 1}}, {name: worker, requests: {gpu: 5}}]}
  - {name: job-1, queue: b, replicas: 3, min_replicas: 1, requests: {gpu: 1}}
expect:
  - {at: 0, running: {job-0: 0, job-1: 1}}
  - {violates: [no-livelock]}
  - policy:
      scheduler: volcano
      version: '1.15'
      switches: {nominates_gang: 'yes', nomination: bind}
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
      name: volcano-evicting-patched
    holds: [no-livelock]
