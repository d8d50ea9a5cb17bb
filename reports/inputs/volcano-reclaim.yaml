about: As volcano-packed, but queues have what they deserve, and take it back.
scheduler: volcano
actions: enqueue, allocate, backfill, reclaim
tiers:
  - plugins: [{name: priority}, {name: gang, enablePreemptable: false}, {name: conformance}]
  - plugins:
      - {name: overcommit}
      - {name: drf, enablePreemptable: false}
      - {name: predicates}
      - {name: capacity}
      - {name: binpack, arguments: {binpack.weight: 10, binpack.resources: nvidia.com/gpu}}
