about: Volcano's default configuration, but without nodeorder, and with binpack told of GPUs.
scheduler: volcano
actions: enqueue, allocate, backfill
tiers:
  - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
  - plugins:
      - {name: overcommit}
      - {name: drf, enablePreemptable: false}
      - {name: predicates}
      - {name: proportion}
      - {name: binpack, arguments: {binpack.weight: 10, binpack.resources: nvidia.com/gpu}}
