about: Volcano's default configuration, but without the score for free CPU and memory.
scheduler: volcano
actions: enqueue, allocate, backfill
tiers:
  - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
  - plugins:
      - {name: overcommit}
      - {name: drf, enablePreemptable: false}
      - {name: predicates}
      - {name: proportion}
      - {name: nodeorder, arguments: {leastrequested.weight: 0}}
      - {name: binpack}
