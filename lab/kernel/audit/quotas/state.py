"""The auditor's books of Kueue's quotas. They are empty under every other scheduler."""

from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit import Grid, Int32, Record, State, Table


class Place(Record):
    revision: int
    quota_nodes: int
    grant: int  # the next row to read in the log's slice
    losses: int


class Admission(Record):
    pods: Int32  # 0 while it is not admitted
    previous: Int32  # among its queue's jobs that are admitted above their minimum
    next: Int32
    losses: Int32  # to other jobs, at `lost_at`
    lost_at: int


class Loss(Record):
    """An eviction of this instant, whose claimant has not been admitted yet."""

    job: Int32
    for_job: Int32


class Ledger(State):
    place: Place
    admissions: Table[Admission]  # by job
    pods: Table[Int32]  # by task, as last admitted
    flavors: Grid[Int32]  # by task and resource, likewise
    quota: Grid[int]  # by quota node and FlavorResource, with what its children lend
    usage: Grid[int]  # with what its children borrow
    first_elastic: Table[Int32]  # by quota node
    depths: Table[Int32]
    losses: Table[Loss]


def new_ledger(inputs: Inputs, events: int) -> Ledger:
    quotas, sizes = inputs.quotas.arrays, Sizes.of(inputs)
    is_kept = len(quotas["layouts"]) > 0
    by_fr = (int(quotas["layouts"]["quota_nodes"].max(initial=0)), quotas["nominal"].shape[1])
    return Ledger(
        admissions=sizes.jobs * is_kept,
        pods=sizes.tasks * is_kept,
        flavors=(sizes.tasks * is_kept, sizes.resources),
        quota=by_fr,
        usage=by_fr,
        first_elastic=by_fr[0],
        depths=by_fr[0],
        losses=events * is_kept,
    )
