"""What each queue and cohort has and uses. A member passes up only what lies beyond the part that it does not lend."""

from lab.kernel.audit.state import Audit
from lab.kernel.jit import NONE, Table, kernel


@kernel
def row_of(a: Audit, member: int) -> int:
    return a.inputs.quotas.revisions[a.ledger.place.revision].first_member + member


@kernel
def parent_of(a: Audit, member: int) -> int:
    return a.inputs.quotas.members[row_of(a, member)].parent


@kernel
def member_of(a: Audit, job: int) -> int:
    return a.inputs.quotas.member_of[a.inputs.traces[a.position.trace].first_queue + a.inputs.jobs[job].queue]


@kernel
def rounded_request(a: Audit, task: int) -> Table[int]:
    return a.inputs.quotas.requests[a.inputs.tasks[task].shape]


@kernel
def open_ledger(a: Audit) -> None:
    ledger, layout = a.ledger, a.inputs.quotas.layouts[a.position.trace]
    ledger.place.revision, ledger.place.members, ledger.place.losses = layout.first_revision, layout.members, 0
    for member in range(layout.members):
        ledger.first_elastic[member] = NONE
        for cell in range(len(ledger.usage[member])):
            ledger.usage[member][cell] = 0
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
    for member in range(ledger.place.members):
        depth, above = 0, parent_of(a, member)
        while above != NONE:
            depth, above = depth + 1, parent_of(a, above)
        ledger.depths[member], deepest = depth, max(deepest, depth)
        for cell in range(len(ledger.quota[member])):
            ledger.quota[member][cell] = quotas.nominal[row_of(a, member)][cell]
            if not quotas.members[row_of(a, member)].is_queue:
                ledger.usage[member][cell] = 0
    for depth in range(deepest, 0, -1):
        for member in range(ledger.place.members):
            for cell in range(len(ledger.quota[member]) if ledger.depths[member] == depth else 0):
                ledger.quota[parent_of(a, member)][cell] += ledger.quota[member][cell] - _unlent(a, member, cell)
                ledger.usage[parent_of(a, member)][cell] += _passed_up(a, member, cell)


@kernel
def _unlent(a: Audit, member: int, cell: int) -> int:
    return max(a.ledger.quota[member][cell] - a.inputs.quotas.lending_limit[row_of(a, member)][cell], 0)


@kernel
def _passed_up(a: Audit, member: int, cell: int) -> int:
    return max(a.ledger.usage[member][cell] - _unlent(a, member, cell), 0)


@kernel
def limit_of(a: Audit, member: int, cell: int) -> int:
    may_borrow = a.inputs.quotas.borrowing_limit[row_of(a, member)][cell] if parent_of(a, member) != NONE else 0
    return a.ledger.quota[member][cell] + may_borrow


@kernel
def enter(a: Audit, member: int, cell: int, amount: int) -> int:
    """Returns the lowest member whose usage it has raised above its limit, or NONE."""
    overrun = NONE
    while member != NONE and amount != 0:
        before = _passed_up(a, member, cell)
        a.ledger.usage[member][cell] += amount
        if amount > 0 and overrun == NONE and a.ledger.usage[member][cell] > limit_of(a, member, cell):
            overrun = member
        amount, member = _passed_up(a, member, cell) - before, parent_of(a, member)
    return overrun


@kernel
def enter_job(a: Audit, job: int, sign: int, surplus_only: bool) -> bool:
    """As it was last admitted. False if that overruns a limit."""
    ledger, resources, keeps_limits = a.ledger, len(a.total), True
    for task in range(a.inputs.jobs[job].first_task, a.inputs.jobs[job].end_task):
        pods = ledger.pods[task] - (a.inputs.tasks[task].own_minimum if surplus_only else 0)
        for resource in range(resources):
            flavor, amount = ledger.flavors[task][resource], sign * pods * rounded_request(a, task)[resource]
            if flavor != NONE:
                keeps_limits &= enter(a, member_of(a, job), flavor * resources + resource, amount) == NONE
    return keeps_limits


@kernel
def is_borrowing(a: Audit, member: int, cell: int) -> bool:
    return a.ledger.usage[member][cell] > a.ledger.quota[member][cell]
