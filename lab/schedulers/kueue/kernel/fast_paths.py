"""Fast paths: tests that let a nomination or a victim search skip work that cannot change its result.

Each test is False when fast paths are off.
"""

from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import first_to_evict
from lab.schedulers.kueue.kernel.evictable import evictable_for
from lab.schedulers.kueue.kernel.quota_tree import add_usage, job_usage, queue_of, share, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def may_skip_oracle(s: Kueue, queue: int) -> bool:
    """Whether flavors may be assigned without simulating preemption for each FlavorResource.

    With no flavor to choose, the oracle only sets the borrowing level, which matters only beside another head.
    """
    return s.status.has_prefilter and not spec_of(s, queue).prefers_preemption


@kernel
def cannot_reclaim(s: Kueue, queue: int, must_borrow: bool) -> bool:
    """Whether the classical search is sure to take no victim from another queue."""
    spec = spec_of(s, queue)
    return s.sim.settings.fast_paths and (
        spec.within_cohort == Victims.NEVER or (spec.priority_threshold == -NEVER and must_borrow)
    )


@kernel
def lowest_victim_share(s: Kueue, row: int) -> float:
    """The share of the head's queue without all the jobs that it may preempt there. Lower shares lose nothing to it."""
    queue = s.heads[row].queue
    if not s.sim.settings.fast_paths or s.quota_nodes[queue].depth != 1:
        return 0.0
    if s.searches[queue].cursor == NONE:
        return share(s, queue)
    return _share_without(s, queue, queue, evictable_for(s, queue, s.sim.inputs.jobs[s.heads[row].job].priority))


@kernel
def no_candidate_can_pass(s: Kueue, queue: int, lca_child: int, preemptor_share: float) -> bool:
    """Whether losing even the smallest job of the queue would put its subtree's share below the preemptor's."""
    return s.sim.settings.fast_paths and preemptor_share > _share_without(
        s, queue, lca_child, s.tree.min_job_usage[queue]
    )


@kernel
def may_keep_share(s: Kueue, queue: int) -> bool:
    """Whether the queue might lose a job and keep its share. It is cached, so do not call it during a search."""
    own = s.quota_nodes[queue]
    if not own.knows_if_share_is_kept:
        own.may_keep_share = share(s, queue) == _share_without(s, queue, queue, s.tree.min_job_usage[queue])
        own.knows_if_share_is_kept = True
    return own.may_keep_share


@kernel
def _share_without(s: Kueue, queue: int, lca_child: int, usage: Table[int]) -> float:
    for fr in range(len(usage)):
        add_usage(s, queue, fr, -usage[fr])
    left = share(s, lca_child)
    for fr in range(len(usage)):
        add_usage(s, queue, fr, usage[fr])
    return left


@kernel
def update_min_job_usage(s: Kueue, job: int) -> None:
    """Call it before the job becomes a candidate."""
    if s.configuration.strategy == Strategy.NONE:
        return
    queue = queue_of(s, job)
    least, is_alone = s.tree.min_job_usage[queue], first_to_evict(s, queue) == NONE
    for fr in range(len(least)):
        least[fr] = job_usage(s, job, fr) if is_alone else min(least[fr], job_usage(s, job, fr))
