"""Fast paths: tests that let a nomination, a victim search or a placement skip work that cannot change its result.

Each test is False when fast paths are off.
"""

from lab.kernel.engine.affinity import has_links, speaks_for_class
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.constraints import use_flavors
from lab.kernel.engine.node_index import has_node, next_fit
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.quotas import WIDEST_FLAVOR_SET, Victims
from lab.schedulers.kueue.kernel.candidates import first_to_evict
from lab.schedulers.kueue.kernel.quota_tree import add_usage, exceeds_quota, job_usage, queue_of, share, spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Strategy


@kernel
def may_skip_oracle(s: Kueue, queue: int) -> bool:
    """Whether flavors may be assigned without simulating preemption for each FlavorResource.

    With no flavor to choose, the oracle only sets the borrowing level, and in such a queue that matters only once
    victims are found. The caller then assigns the flavors again, with the oracle.
    """
    spec, has_choice = spec_of(s, queue), s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice
    needs_oracle = has_choice or spec.prefers_preemption or spec.within_cohort != Victims.ANY
    return s.sim.settings.fast_paths and not needs_oracle and s.quota_nodes[queue].preemptor == NONE


@kernel
def cannot_reclaim(s: Kueue, queue: int, fitting_depth: int) -> bool:
    """Whether the classical search is sure to take no victim from another queue."""
    spec = spec_of(s, queue)
    return s.sim.settings.fast_paths and (
        spec.within_cohort == Victims.NEVER or (spec.priority_threshold == -NEVER and fitting_depth == 0)
    )


@kernel
def has_fixed_share(s: Kueue, row: int, own_candidate: int) -> bool:
    """Whether the head's queue borrows, with a share that no victim can lower. Lower shares then lose nothing to it."""
    if not s.sim.settings.fast_paths or own_candidate != NONE:
        return False
    queue = s.heads[row].queue
    return s.quota_nodes[queue].depth == 1 and exceeds_quota(s, row, queue, True)


@kernel
def no_candidate_can_pass(s: Kueue, queue: int, lca_child: int, preemptor_share: float) -> bool:
    """Whether losing even the smallest job of the queue would put its subtree's share below the preemptor's."""
    return s.sim.settings.fast_paths and preemptor_share > _share_without_smallest(s, queue, lca_child)


@kernel
def share_bound(s: Kueue, queue: int) -> float:
    """The highest share that the queue can have after losing a job. It is cached, so do not call it during a search."""
    quota_node = s.quota_nodes[queue]
    if not quota_node.has_share_bound:
        quota_node.share_bound, quota_node.has_share_bound = _share_without_smallest(s, queue, queue), True
    return quota_node.share_bound


@kernel
def _share_without_smallest(s: Kueue, queue: int, lca_child: int) -> float:
    _add_min_job_usage(s, queue, GIVE)
    left = share(s, lca_child)
    _add_min_job_usage(s, queue, TAKE)
    return left


@kernel
def _add_min_job_usage(s: Kueue, queue: int, sign: int) -> None:
    for fr in range(len(s.tree.min_job_usage[queue])):
        add_usage(s, queue, fr, sign * s.tree.min_job_usage[queue][fr])


@kernel
def update_min_job_usage(s: Kueue, job: int) -> None:
    """Call it before the job becomes a candidate."""
    if s.configuration.strategy == Strategy.NONE:
        return
    queue = queue_of(s, job)
    least, is_alone = s.tree.min_job_usage[queue], first_to_evict(s, queue) == NONE
    for fr in range(len(least)):
        least[fr] = job_usage(s, job, fr) if is_alone else min(least[fr], job_usage(s, job, fr))


@kernel
def is_known_to_lack_room(s: Kueue, shape: int) -> bool:
    """Whether a pod of this shape has found no node, and no node has gained room since."""
    return s.sim.settings.fast_paths and s.no_room_at[shape] == s.status.freed


@kernel
def no_node_has_room(s: Kueue, job: int) -> bool:
    """Whether no node has room for any pod of the job. The same then holds for its whole job class."""
    sim = s.sim
    if not sim.settings.fast_paths or sim.clock.nodes == 0:
        return False
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        shape = sim.inputs.tasks[task].shape
        if s.no_room_at[shape] != s.status.freed:
            if len(sim.flavor_sets) > 0:
                use_flavors(sim, shape, WIDEST_FLAVOR_SET)
            if next_fit(sim, sim.cluster, shape, 0) == NONE:
                s.no_room_at[shape] = s.status.freed
            elif not (has_links(sim, task) and speaks_for_class(sim, task)) or has_node(sim, sim.cluster, task):
                return False
    return True
