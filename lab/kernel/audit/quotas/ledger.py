"""What each queue and cohort has and uses. Only usage beyond the part that is not lent counts in the parent."""

from lab.kernel.audit.state import Audit
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, Table, kernel


@kernel
def row_of(a: Audit, quota_node: int) -> int:
    return a.inputs.quotas.revisions[a.ledger.place.revision].first_quota_node + quota_node


@kernel
def parent_of(a: Audit, quota_node: int) -> int:
    return a.inputs.quotas.quota_nodes[row_of(a, quota_node)].parent


@kernel
def quota_node_of(a: Audit, job: int) -> int:
    return quota_node_of_queue(a, a.inputs.jobs[job].queue)


@kernel
def quota_node_of_queue(a: Audit, queue: int) -> int:
    return a.inputs.quotas.quota_node_of[a.inputs.traces[a.position.trace].first_queue + queue]


@kernel
def verdict_on(a: Audit, job: int) -> int:
    """The Reason why the job is not to be admitted by quota now, or NO_REASON."""
    quotas = a.inputs.quotas
    if len(quotas.verdicts_of) == 0:
        return Reason.NO_REASON
    revision = a.ledger.place.revision - quotas.layouts[a.position.trace].first_revision
    return quotas.verdicts[quotas.verdicts_of[job]][revision]


@kernel
def rounded_request(a: Audit, task: int) -> Table[int]:
    return a.inputs.quotas.requests[a.inputs.tasks[task].shape]


@kernel
def open_ledger(a: Audit) -> None:
    ledger, layout = a.ledger, a.inputs.quotas.layouts[a.position.trace]
    ledger.place.revision, ledger.place.quota_nodes, ledger.place.evictions = (
        layout.first_revision,
        layout.quota_nodes,
        0,
    )
    for quota_node in range(layout.quota_nodes):
        ledger.first_elastic[quota_node] = NONE
        for fr in range(len(ledger.usage[quota_node])):
            ledger.usage[quota_node][fr] = 0
    ledger.place.upsets += 1
    _add_up(a)


@kernel
def follow_revisions(a: Audit) -> None:
    place, quotas = a.ledger.place, a.inputs.quotas
    while (
        place.revision + 1 < quotas.layouts[a.position.trace].end_revision
        and quotas.revisions[place.revision + 1].at <= a.position.now
    ):
        place.revision += 1
        _add_up(a)


@kernel
def _add_up(a: Audit) -> None:
    ledger, quotas, deepest = a.ledger, a.inputs.quotas, 0
    for quota_node in range(ledger.place.quota_nodes):
        depth, above = 0, parent_of(a, quota_node)
        while above != NONE:
            depth, above = depth + 1, parent_of(a, above)
        ledger.depths[quota_node], deepest = depth, max(deepest, depth)
        for fr in range(len(ledger.quota[quota_node])):
            ledger.quota[quota_node][fr] = quotas.nominal[row_of(a, quota_node)][fr]
            if not quotas.quota_nodes[row_of(a, quota_node)].is_queue:
                ledger.usage[quota_node][fr] = 0
    for depth in range(deepest, 0, -1):
        for quota_node in range(ledger.place.quota_nodes):
            if ledger.depths[quota_node] != depth:
                continue
            for fr in range(len(ledger.quota[quota_node])):
                ledger.quota[parent_of(a, quota_node)][fr] += ledger.quota[quota_node][fr] - _unlent(a, quota_node, fr)
                ledger.usage[parent_of(a, quota_node)][fr] += _passed_up(a, quota_node, fr)


@kernel
def _unlent(a: Audit, quota_node: int, fr: int) -> int:
    return max(a.ledger.quota[quota_node][fr] - a.inputs.quotas.lending_limit[row_of(a, quota_node)][fr], 0)


@kernel
def _passed_up(a: Audit, quota_node: int, fr: int) -> int:
    return max(a.ledger.usage[quota_node][fr] - _unlent(a, quota_node, fr), 0)


@kernel
def limit_of(a: Audit, quota_node: int, fr: int) -> int:
    may_borrow = a.inputs.quotas.borrowing_limit[row_of(a, quota_node)][fr] if parent_of(a, quota_node) != NONE else 0
    return a.ledger.quota[quota_node][fr] + may_borrow


@kernel
def most_to_enter(a: Audit, quota_node: int, fr: int) -> int:
    """The most usage that would take no quota node above its limit. `kept` of it is not passed up to the next."""
    most, kept = NEVER, 0
    while quota_node != NONE:
        usage = a.ledger.usage[quota_node][fr]
        most = min(most - kept, max(limit_of(a, quota_node, fr) - usage, 0)) + kept
        kept, quota_node = kept + max(_unlent(a, quota_node, fr) - usage, 0), parent_of(a, quota_node)
    return most


@kernel
def enter(a: Audit, quota_node: int, fr: int, amount: int) -> int:
    """Adds usage to a quota node and its ancestors. Returns the lowest that this takes above its limit, or NONE."""
    overrun = NONE
    while quota_node != NONE and amount != 0:
        before = _passed_up(a, quota_node, fr)
        a.ledger.usage[quota_node][fr] += amount
        if amount > 0 and overrun == NONE and a.ledger.usage[quota_node][fr] > limit_of(a, quota_node, fr):
            overrun = quota_node
        amount, quota_node = _passed_up(a, quota_node, fr) - before, parent_of(a, quota_node)
    return overrun


@kernel
def enter_job(a: Audit, job: int, sign: int, surplus_only: bool) -> bool:
    """Adds or removes the usage of the job's last admission. Returns False if that exceeds a limit."""
    ledger, resources, keeps_limits = a.ledger, len(a.total), True
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        pods = ledger.pods[task] - (a.inputs.tasks[task].own_minimum if surplus_only else 0)
        for resource in range(resources):
            flavor, amount = ledger.flavors[task][resource], sign * pods * rounded_request(a, task)[resource]
            if flavor != NONE:
                keeps_limits &= enter(a, quota_node_of(a, job), flavor * resources + resource, amount) == NONE
    return keeps_limits


@kernel
def join_flavors(a: Audit, job: int) -> None:
    """Works out each task's flavor set from the flavors that the ledger has for it."""
    ledger, quotas = a.ledger, a.inputs.quotas
    for task in range(a.inputs.jobs[job].first_task, min(a.inputs.jobs[job].end_task, len(ledger.flavor_sets))):
        joined = 0
        for resource in range(len(a.total)):
            if ledger.flavors[task][resource] != NONE:
                flavor = quotas.revisions[ledger.place.revision].first_flavor + ledger.flavors[task][resource]
                joined = quotas.joined[joined][quotas.flavors[flavor].kind]
        ledger.flavor_sets[task] = joined


@kernel
def is_borrowing(a: Audit, quota_node: int, fr: int) -> bool:
    return a.ledger.usage[quota_node][fr] > a.ledger.quota[quota_node][fr]
