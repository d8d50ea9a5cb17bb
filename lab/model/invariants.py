"""The names of the invariants. docs/invariants.md says what each means."""

SAFETY = (
    "no-queue-overuse",
    "no-node-overcommit",
    "node-allowed",
    "no-negative-scale",
    "replica-bounds",
    "no-negative-resource",
    "accounting-agrees",
    "gang-atomic",
    "guarantee-kept",
    "no-false-rejection",
    "fair-share-complete",
    "no-livelock",
    "jobs-conserved",
)
EFFICIENCY = (
    "work-conserving",
    "elastic-floor-first",
    "share-reclaimable",
    "no-useless-eviction",
    "victim-was-borrowing",
    "no-priority-inversion",
    "admitted-is-placeable",
)
INVARIANTS = SAFETY + EFFICIENCY
