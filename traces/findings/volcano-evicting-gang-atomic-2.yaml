# Found by `lab fuzz` with seed 0, and shrunk from trace 557037. `lab check` on this file repeats it.
# It comes from the lab's model of the scheduler, and has not been tried on the real one.
name: gang-atomic-2
about: >-
  Under volcano-evicting, gang-atomic is broken at 10 s: job-0 was cut by an eviction: it runs 1 pods, and its minimum
  is 2. It takes a job of two tasks, a selector and an elastic job.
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
  - {name: node-0, resources: {cpu: 2, gpu: 2}}
  - {name: node-1, resources: {cpu: 1, gpu: 2}, labels: {zone: a}}
queues:
  - {name: a, priority: 1}
  - {name: b, weight: 2}
jobs:
  - name: job-0
    queue: a
    tasks: [{name: head, requests: {gpu: 2}, node_selector: {zone: a}}, {name: worker, requests: {cpu: 1}}]
  - {name: job-1, queue: a, duration: 10, requests: {gpu: 1}}
  - {name: job-2, queue: b, replicas: 3, min_replicas: 2, requests: {cpu: 1, gpu: 1}}
expect:
  - {at: 10, running: {job-0: 1, job-1: 0, job-2: 2}}
  - {violates: [gang-atomic]}
