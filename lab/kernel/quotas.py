"""Kueue's objects as kernels read them: a part of the inputs, and empty under every other scheduler.

Each trace has a *layout* of ClusterQueues and cohorts, which are its *quota nodes*. Each edit of the objects makes a
new *revision* of the layout. Quotas are kept for each pair of a flavor and a resource, which Kueue calls a
FlavorResource, or `fr`; its number is `flavor * resources + resource`. Quota nodes and flavors are numbered by layout.

An admitted pod has the labels and tolerations of its *flavor set*. `Inputs.allowed` has all constraints for each set.
"""

from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table

WIDEST_FLAVOR_SET = 1
"""It has no labels and every flavor's tolerations, so it allows each node that any set does."""


class Victims(KernelEnum):
    NEVER = 0
    LOWER_PRIORITY = 1
    LOWER_OR_NEWER_EQUAL_PRIORITY = 2
    ANY = 3


class Stop(KernelEnum):
    NONE = 0
    HOLD = 1
    HOLD_AND_DRAIN = 2


class Layout(Record):
    first_revision: Int32
    end_revision: Int32
    quota_nodes: Int32  # the cohorts come first, by name
    first_flavor_name: Int32
    has_choice: bool  # some resource group has several flavors, at some time
    holds_jobs: bool  # some LocalQueue is stopped, at some time


class ConfigRevision(Record):
    at: int
    first_quota_node: Int32
    first_flavor: Int32
    first_local: Int32


class QuotaNodeSpec(Record):
    weight: float
    priority_threshold: int  # the highest priority that it may preempt while it borrows; -NEVER if it may not
    parent: Int32
    within_queue: Int8  # these two are Victims
    within_cohort: Int8
    stop: Int8
    is_queue: bool
    is_active: bool
    is_edited: bool  # by this revision
    is_strict: bool
    stops_on_borrow: bool
    stops_on_preempt: bool
    prefers_preemption: bool
    shares_by_usage: bool  # among its LocalQueues


class FlavorSpec(Record):
    kind: Int32  # a row of `Quotas.suits`


class Membership(Record):
    """The LocalQueue in whose usage a job counts."""

    account: Int32  # numbered through the batch
    local: Int32  # NONE if the LocalQueue is only implied
    consumed: float  # what its status says that it had used at `consumed_at`
    consumed_at: int


class Quotas(State):
    layouts: Table[Layout]  # by trace
    revisions: Table[ConfigRevision]
    quota_nodes: Table[QuotaNodeSpec]
    nominal: Grid[int]  # by quota node and FlavorResource
    borrowing_limit: Grid[int]  # NEVER where there is none
    lending_limit: Grid[int]
    leaders: Grid[Int32]  # by quota node and resource: the first resource of its group, or NONE
    choices: Grid[Int32]  # by `quota_node * resources + leader`: the group's flavors, and then NONE
    flavors: Table[FlavorSpec]
    suits: Grid[bool]  # by kind of flavor and constraint
    covers: Grid[bool]  # by kind of flavor and profile: the nodes have its labels
    joined: Grid[
        Int32
    ]  # by flavor set and kind of flavor: the set with that one too. No rows if no flavor adds anything
    local_stops: Table[Int8]
    local_weights: Table[float]
    quota_node_of: Table[Int32]  # by queue; NONE if it is no ClusterQueue
    local_of: Table[Int32]  # by job, if any layout holds jobs
    verdicts: Grid[Int8]  # by revision of the layout: the Reason why some jobs are not admitted by quota, or NO_REASON
    verdicts_of: Table[Int32]  # by job, a row of `verdicts`; empty if every job is admissible at all times
    memberships: Table[Membership]  # by job, under admission fair sharing
    time_limits: Table[int]  # by job, if any has a maximum execution time; else NEVER
    requests: Grid[int]  # by shape, rounded up to Kueue's units


def no_quotas() -> Quotas:
    tables = (
        "layouts",
        "revisions",
        "quota_nodes",
        "flavors",
        "local_stops",
        "quota_node_of",
        "local_of",
        "verdicts_of",
    )
    optional = ("local_weights", "memberships", "time_limits")
    grids = (
        "nominal",
        "borrowing_limit",
        "lending_limit",
        "leaders",
        "choices",
        "suits",
        "covers",
        "joined",
        "verdicts",
        "requests",
    )
    return Quotas(**dict.fromkeys((*tables, *optional), 0), **dict.fromkeys(grids, (0, 0)))
