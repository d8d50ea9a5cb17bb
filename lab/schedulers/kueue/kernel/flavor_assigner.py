"""Nominates a head: a flavor for each pod set and resource group, victims if needed, and else a smaller size."""

from lab.kernel.engine.watch import record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, KernelEnum, kernel
from lab.kernel.quotas import QuotaNodeSpec
from lab.schedulers.kueue.kernel.admissibility import verdict_on
from lab.schedulers.kueue.kernel.candidates import restore_victims
from lab.schedulers.kueue.kernel.fast_paths import may_skip_oracle
from lab.schedulers.kueue.kernel.preemption import search_victims
from lab.schedulers.kueue.kernel.quota_tree import (
    available,
    demand_for,
    lowest_subtree_that_fits,
    preempts_while_borrowing,
    queue_of,
    request_of,
    spec_of,
)
from lab.schedulers.kueue.kernel.state import GranularMode, Kueue, Mode

TRIED, BEST = 0, 1  # the rows of `Kueue.granular_modes`
LEVELS = 1000  # above the height of any tree


class PreemptionMode(KernelEnum):
    NO_FIT = 0
    NO_CANDIDATES = 1
    PREEMPT = 2
    RECLAIM = 3
    FIT = 4


@kernel
def nominate(s: Kueue, queue: int) -> None:
    """Nominates the queue's head. Its scans of flavors go on from the last nomination, unless that is outdated."""
    job = s.heads[queue].job
    written_in = s.last_assignment_cycle[job]
    has_preempted = s.quota_nodes[queue].preemptor == job and written_in == 0
    if s.configuration.keeps_assignment and has_preempted and _attempt_as_before(s, queue):
        return
    if 0 < written_in < s.status.cycle - 1 and s.quota_nodes[queue].changed_in >= written_in:
        clear_last_assignment(s, job)
    find_nomination(s, queue)
    _save_last_assignment(s, job)


@kernel
def _attempt_as_before(s: Kueue, queue: int) -> bool:
    """Tries the head's last counts again, with the flavors that it chose then."""
    job, quotas, spec = s.heads[queue].job, s.sim.inputs.quotas, s.quota_nodes[queue].spec
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for resource in range(len(s.sim.total)):
            flavor, leader = s.pod_sets.flavors[task][resource], quotas.leaders[spec][resource]
            if flavor != NONE and leader != NONE:
                choices = quotas.choices[spec * len(s.sim.total) + leader]
                for place in range(len(choices)):
                    if choices[place] == flavor:
                        s.pod_sets.scan_start[task][leader], s.last_assignment_cycle[job] = place, s.status.cycle
    s.status.keeps_flavors = True
    succeeds = _attempt(s, queue, s.status.victims)
    s.status.keeps_flavors = False
    clear_last_assignment(s, job)
    return succeeds


@kernel
def find_nomination(s: Kueue, queue: int) -> None:
    """Assigns flavors and finds victims at the job's full size.

    If that fails, it bisects for the largest size that works. It changes only the head and the assignment of its pod
    sets.
    """
    inputs, first, shrinks = s.sim.inputs, s.status.victims, NONE
    for task in range(inputs.jobs[s.heads[queue].job].first_task, inputs.jobs[s.heads[queue].job].end_task):
        s.pod_sets.counts[task] = inputs.tasks[task].replicas
        shrinks = task if inputs.tasks[task].own_minimum < inputs.tasks[task].replicas else shrinks
    if _attempt(s, queue, first) or shrinks == NONE:
        return
    full, slack = inputs.tasks[shrinks].replicas, inputs.tasks[shrinks].replicas - inputs.tasks[shrinks].own_minimum
    low, high = 0, slack + 1
    while low < high:
        fewer = (low + high) // 2
        s.pod_sets.counts[shrinks] = full - fewer
        if _attempt(s, queue, first):
            high = fewer
        else:
            low = fewer + 1
    s.pod_sets.counts[shrinks] = full - high if high <= slack else full
    _attempt(s, queue, first)


@kernel
def _attempt(s: Kueue, queue: int, first: int) -> bool:
    """Whether the head fits or can preempt, with the counts that its pod sets have now."""
    head = s.heads[queue]
    s.status.victims = head.first_victim = first
    s.status.skips_oracle = may_skip_oracle(s, queue)
    assign_flavors(s, queue)
    if head.mode == Mode.PREEMPT and search_victims(s, queue):
        restore_victims(s, first)
    head.end_victim = s.status.victims
    return head.mode == Mode.FIT or head.end_victim > first


@kernel
def assign_at_full_size(s: Kueue, queue: int) -> None:
    """The nomination of a head that finds no victims, and fits at no smaller size."""
    head, inputs = s.heads[queue], s.sim.inputs
    for task in range(inputs.jobs[head.job].first_task, inputs.jobs[head.job].end_task):
        s.pod_sets.counts[task] = inputs.tasks[task].replicas
    head.first_victim = head.end_victim = s.status.victims
    s.status.skips_oracle = may_skip_oracle(s, queue)
    assign_flavors(s, queue)


@kernel
def find_borrowing_level(s: Kueue, queue: int) -> None:
    """Asks the oracle if the head's nomination skipped it. The usage must not have changed since."""
    if s.heads[queue].lacks_level:
        s.status.skips_oracle = False
        assign_flavors(s, queue)


@kernel
def _save_last_assignment(s: Kueue, job: int) -> None:
    clear_last_assignment(s, job)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for leader in range(len(s.sim.total)):
            if s.pod_sets.next_scan_start[task][leader] != 0:
                s.pod_sets.scan_start[task][leader] = s.pod_sets.next_scan_start[task][leader]
                s.last_assignment_cycle[job] = s.status.cycle


@kernel
def clear_last_assignment(s: Kueue, job: int) -> None:
    if s.last_assignment_cycle[job] == 0:
        return
    s.last_assignment_cycle[job] = 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for leader in range(len(s.sim.total)):
            s.pod_sets.scan_start[task][leader] = 0


@kernel
def assign_flavors(s: Kueue, queue: int) -> None:
    """Assigns flavors to each pod set of the queue's head, with the counts that they have now."""
    head, spec = s.heads[queue], s.sim.inputs.jobs[s.heads[queue].job]
    head.mode, head.borrowing_level, head.demands, head.lacks_level = Mode.FIT, 0, 0, False
    for task in range(spec.first_task, spec.end_task):
        _clear_flavors(s, task)
    if verdict_on(s, head.job) == Reason.LIMIT_RANGE:
        head.mode = Mode.NO_FIT
        return
    for task in range(spec.first_task, spec.end_task):
        if not _assign_pod_set(s, queue, task):
            _clear_flavors(s, task)
            head.mode = Mode.NO_FIT
            return
        _add_demands(s, queue, task)


@kernel
def _clear_flavors(s: Kueue, task: int) -> None:
    for resource in range(len(s.sim.total)):
        s.pod_sets.flavors[task][resource] = NONE
        if s.pod_sets.next_scan_start[task][resource] != 0:  # a page that is never written takes no memory
            s.pod_sets.next_scan_start[task][resource] = 0


@kernel
def _asks_for(s: Kueue, task: int, resource: int) -> bool:
    return s.pod_sets.counts[task] > 0 and request_of(s, task)[resource] > 0


@kernel
def _assign_pod_set(s: Kueue, queue: int, task: int) -> bool:
    leaders = s.sim.inputs.quotas.leaders[s.quota_nodes[queue].spec]
    for resource in range(len(leaders)):
        if not _asks_for(s, task, resource) or s.pod_sets.flavors[task][resource] != NONE:
            continue
        if leaders[resource] != NONE:
            if not _find_flavor(s, queue, task, leaders[resource]):
                return False
        elif resource != s.status.pods:
            _record_no_fit(
                s, Reason.UNCOVERED, NONE, resource, s.pod_sets.counts[task] * request_of(s, task)[resource], 0
            )
            return False
    return True


@kernel
def _add_demands(s: Kueue, queue: int, task: int) -> None:
    head = s.heads[queue]
    for resource in range(len(s.sim.total)):
        flavor, granular = s.pod_sets.flavors[task][resource], s.granular_modes[BEST][resource]
        if flavor != NONE:
            demand = demand_for(s, queue, flavor, resource)
            head.demands += demand.amount == 0
            demand.amount += s.pod_sets.counts[task] * request_of(s, task)[resource]
            demand.needs_preemption |= granular.mode != PreemptionMode.FIT
            head.borrowing_level = max(head.borrowing_level, granular.borrowing_level)


@kernel
def _find_flavor(s: Kueue, queue: int, task: int, leader: int) -> bool:
    """Scans the flavors of one resource group, and gives the pod set the best. Returns False if none can serve."""
    quotas, spec = s.sim.inputs.quotas, spec_of(s, queue)
    choices = quotas.choices[s.quota_nodes[queue].spec * len(s.sim.total) + leader]
    place, best, best_mode, stops = s.pod_sets.scan_start[task][leader], 0, int(PreemptionMode.NO_FIT), False
    refusals = s.sim.watch.head.refusals
    while choices[place] != NONE and not stops:
        flavor, place = choices[place], place + 1
        if not suits(s, flavor, task):
            _record_passed_over(s, flavor, task)
            continue
        worst = _try_flavor(s, queue, task, leader, flavor)
        may_stop = worst.mode == PreemptionMode.FIT or (
            worst.mode > PreemptionMode.NO_CANDIDATES and spec.stops_on_preempt
        )
        stops = s.status.keeps_flavors or (may_stop and (worst.borrowing_level == 0 or spec.stops_on_borrow))
        if stops or _preference(spec, worst) > best:
            best, best_mode = _preference(spec, worst), worst.mode
            _choose(s, queue, task, leader, flavor)
    if choices[place] != NONE:
        s.pod_sets.next_scan_start[task][leader] = place
    if best_mode != PreemptionMode.FIT:
        s.heads[queue].mode = Mode.PREEMPT
    else:
        s.sim.watch.head.refusals = refusals  # a flavor fits, so drop the refusals of those before it
    return best_mode != PreemptionMode.NO_FIT


@kernel
def suits(s: Kueue, flavor: int, task: int) -> bool:
    """Whether the pod set's node selector and tolerations agree with the flavor."""
    inputs = s.sim.inputs
    kind = inputs.quotas.flavors[inputs.quotas.revisions[s.status.revision].first_flavor + flavor].kind
    return inputs.quotas.suits[kind][inputs.shapes[inputs.tasks[task].shape].constraint]


@kernel
def _is_in_group(s: Kueue, queue: int, task: int, leader: int, resource: int) -> bool:
    return s.sim.inputs.quotas.leaders[s.quota_nodes[queue].spec][resource] == leader and _asks_for(s, task, resource)


@kernel
def _choose(s: Kueue, queue: int, task: int, leader: int, flavor: int) -> None:
    for resource in range(leader, len(s.sim.total)):
        if _is_in_group(s, queue, task, leader, resource):
            tried, best = s.granular_modes[TRIED][resource], s.granular_modes[BEST][resource]
            s.pod_sets.flavors[task][resource] = flavor
            best.mode = tried.mode
            best.borrowing_level = tried.borrowing_level


@kernel
def _preference(spec: QuotaNodeSpec, granular: GranularMode) -> int:
    """Ranks a granular mode by the queue's `flavorFungibility`. Higher is better."""
    if granular.mode == PreemptionMode.NO_FIT:
        return 0
    if spec.prefers_preemption and granular.mode != PreemptionMode.NO_CANDIDATES:
        return (2 * LEVELS - granular.borrowing_level) * LEVELS + granular.mode
    return granular.mode * LEVELS - granular.borrowing_level


@kernel
def _try_flavor(s: Kueue, queue: int, task: int, leader: int, flavor: int) -> GranularMode:
    """Checks each resource of the group in this flavor, and returns the worst result."""
    spec, granular_modes, worst = spec_of(s, queue), s.granular_modes[TRIED], NONE
    for resource in range(leader, len(s.sim.total)):
        if _is_in_group(s, queue, task, leader, resource):
            amount = s.pod_sets.counts[task] * request_of(s, task)[resource]
            _check_quota(s, queue, flavor, resource, amount + demand_for(s, queue, flavor, resource).amount)
            if worst == NONE or _preference(spec, granular_modes[resource]) < _preference(spec, granular_modes[worst]):
                worst = resource
            if granular_modes[resource].mode == PreemptionMode.NO_FIT:
                break
    return granular_modes[worst]


@kernel
def _check_quota(s: Kueue, queue: int, flavor: int, resource: int, amount: int) -> None:
    granular, fr = s.granular_modes[TRIED][resource], flavor * len(s.sim.total) + resource
    source, room = s.quota_nodes[lowest_subtree_that_fits(s, queue, fr, amount)], available(s, queue, fr)
    granular.mode, granular.borrowing_level = PreemptionMode.FIT, source.height
    if amount > s.tree.potential_available[queue][fr]:
        granular.mode = PreemptionMode.NO_FIT
        _record_no_fit(s, Reason.CEILING, flavor, resource, amount, s.tree.potential_available[queue][fr])
    elif amount > room:
        _record_no_fit(s, Reason.QUOTA, flavor, resource, amount, room)
        if (
            amount > s.tree.subtree_quota[queue][fr]
            and source.parent == NONE
            and not preempts_while_borrowing(s, queue)
        ):
            granular.mode = PreemptionMode.NO_FIT
        else:
            _simulate_preemption(s, queue, flavor, resource, amount)


@kernel
def _simulate_preemption(s: Kueue, queue: int, flavor: int, resource: int, amount: int) -> None:
    """The preemption oracle: finds out whose jobs would have to go to free this one amount."""
    row, granular, first = len(s.heads) - 1, s.granular_modes[TRIED][resource], s.status.victims
    granular.mode = PreemptionMode.NO_CANDIDATES
    if s.status.skips_oracle:
        s.heads[queue].lacks_level |= granular.borrowing_level > 0  # victims can only lower it
        return
    probe = s.heads[row]
    probe.queue, probe.job, probe.demands = queue, s.heads[queue].job, 0
    demand = demand_for(s, row, flavor, resource)
    probe.demands, demand.amount, demand.needs_preemption, demand.counts_in_preemption = 1, amount, True, True
    if not search_victims(s, row):
        return
    granular.mode = PreemptionMode.RECLAIM
    granular.borrowing_level = s.quota_nodes[lowest_subtree_that_fits(s, queue, demand.fr, amount)].height
    for index in range(first, s.status.victims):
        if queue_of(s, s.victims[index]) == queue:
            granular.mode = PreemptionMode.PREEMPT
    restore_victims(s, first)
    s.status.victims = first


@kernel
def _record_passed_over(s: Kueue, flavor: int, task: int) -> None:
    if s.sim.watch.head.is_recording:
        queue = s.sim.inputs.jobs[s.sim.watch.head.subject].queue
        row = record_refusal(s.sim.watch, Stage.ADMISSION, Reason.NO_FLAVOR, queue, NONE)
        row.flavor, row.task = flavor, task


@kernel
def _record_no_fit(s: Kueue, rule: int, flavor: int, resource: int, asked: int, room: int) -> None:
    """Keeps the first reason of a nomination, for the log. For a job that is being explained, it records every one."""
    if s.sim.watch.head.is_recording:
        row = record_refusal(
            s.sim.watch, Stage.ADMISSION, rule, s.sim.inputs.jobs[s.sim.watch.head.subject].queue, resource
        )
        row.flavor, row.asked, row.available = flavor, asked, room
    no_fit = s.no_fit
    if no_fit.rule == Reason.NO_REASON:
        no_fit.rule, no_fit.resource, no_fit.asked, no_fit.available = rule, resource, asked, room
