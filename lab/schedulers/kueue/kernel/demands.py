"""What a head asks for, and what an admitted job holds, by cell."""

from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.kueue.kernel.quota_tree import available, is_within, queue_of, use
from lab.schedulers.kueue.kernel.state import Claim, Kueue


@kernel
def request_of(s: Kueue, task: int) -> Table[int]:
    return s.sim.inputs.quotas.requests[s.sim.inputs.tasks[task].shape]


@kernel
def claim_on(s: Kueue, row: int, flavor: int, resource: int) -> Claim:
    """The head's claim on that cell. A new one is not part of its demand until `claims` is raised."""
    fr, claims = flavor * len(s.sim.total) + resource, s.claims[row]
    for index in range(s.heads[row].claims):
        if claims[index].fr == fr:
            return claims[index]
    claim = claims[s.heads[row].claims]
    claim.fr, claim.flavor, claim.resource, claim.amount, claim.is_short = fr, flavor, resource, 0, False
    claim.is_searched = resource != s.status.pods  # upstream's quirk
    return claim


@kernel
def hold(s: Kueue, job: int, sign: int) -> None:
    """Adds what an admitted job holds to the usage, or takes it out."""
    queue, resources = queue_of(s, job), len(s.sim.total)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        request, flavors, pods = request_of(s, task), s.pod_sets.flavors[task], sign * s.pod_sets.counts[task]
        for resource in range(resources):
            if flavors[resource] != NONE:
                use(s, queue, flavors[resource] * resources + resource, pods * request[resource])


@kernel
def held_in(s: Kueue, job: int, fr: int) -> int:
    flavor, resource, amount = fr // len(s.sim.total), fr % len(s.sim.total), 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        if s.pod_sets.flavors[task][resource] == flavor:
            amount += s.pod_sets.counts[task] * request_of(s, task)[resource]
    return amount


@kernel
def add_demand(s: Kueue, row: int, sign: int, as_searched: bool) -> None:
    for index in range(s.heads[row].claims):
        claim = s.claims[row][index]
        if claim.is_searched or not as_searched:
            use(s, s.heads[row].queue, claim.fr, sign * claim.amount)


@kernel
def fits(s: Kueue, row: int, as_searched: bool, may_borrow: bool) -> bool:
    queue = s.heads[row].queue
    for index in range(s.heads[row].claims):
        claim = s.claims[row][index]
        if claim.is_searched or not as_searched:
            if claim.amount > available(s, queue, claim.fr):
                return False
            if not may_borrow and not is_within(s, queue, claim.fr, claim.amount):
                return False
    return True


@kernel
def is_over(s: Kueue, row: int, quota_node: int, in_short_cells: bool) -> bool:
    for index in range(s.heads[row].claims):
        claim = s.claims[row][index]
        if (claim.is_short or not in_short_cells) and not is_within(s, quota_node, claim.fr, 0):
            return True
    return False


@kernel
def holds_short_cell(s: Kueue, row: int, job: int) -> bool:
    for index in range(s.heads[row].claims):
        claim = s.claims[row][index]
        for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task if claim.is_short else 0):
            if s.pod_sets.flavors[task][claim.resource] == claim.flavor:
                return True
    return False
