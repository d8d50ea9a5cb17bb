policy:
  scheduler: volcano
  actions: enqueue, allocate, preempt, backfill
  tiers:
    - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
    - plugins: [{name: predicates}]
nodes:
  - {name: node, resources: {gpu: 8}}
jobs:
  - {name: low, grace: 30, requests: {gpu: 8}, host_ports: [8080]}
  - {name: best-effort, submit: 5, host_ports: [8080]}
  - {name: high, priority: 1, submit: 10, requests: {gpu: 1}}
