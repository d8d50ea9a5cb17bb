about: Volcano's default configuration, but without the score for balanced resources.
scheduler: volcano
actions: enqueue, allocate, backfill
tiers:
  - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
  - plugins:
      - {name: overcommit}
      - {name: drf, enablePreemptable: false}
      - {name: predicates}
      - {name: proportion}
      - {name: nodeorder, arguments: {balancedresource.weight: 0}}
      - {name: binpack}
