"""How proportion divides the cluster: in rounds, as upstream does, since a closed form would round differently.

Each queue's result of the first round is cached. It goes stale when the queue's request changes, and for all queues on
`invalidate_deserved`. Also, later rounds skip a resource once every unmet queue is at its limit in it.
"""

from lab.kernel.engine.watch import WaitReason, record_refusal
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.refusals import crash
from lab.schedulers.volcano.kernel.session.resources import (
    ABSENT,
    SMALL_SCALAR,
    as_stated,
    at_most,
    excess,
    has_a_scalar,
    higher,
    is_empty,
    is_reached,
    is_scalar,
    lower,
    or_zero,
    states_a_scalar,
)
from lab.schedulers.volcano.kernel.state import Portion, Volcano


@kernel
def divide_cluster(s: Volcano) -> None:
    filling = s.water_filling.head
    _first_round(s)
    while filling.weights > 0:
        if s.sim.watch.head.is_recording:
            _note_round(s, s.sim.watch.head.subject)
        _drop_met(s)
        if not _update_remaining(s) or filling.weights == 0:
            break
        _run_round(s)
    _flag_changed_deserved(s)


@kernel
def invalidate_deserved(s: Volcano) -> None:
    """Call this when the cluster, the queues or the set of queues with jobs has changed."""
    s.water_filling.head.is_stale = s.cycle.has_stale_deserved = True


@kernel
def _first_round(s: Volcano) -> None:
    """Runs the first round, and lists the queues that it leaves unmet."""
    filling = s.water_filling
    for resource in range(len(s.units)):
        filling.remaining[resource] = as_stated(resource, float(s.accounts.total[resource]))
    _renew_first_portions(s)
    filling.head.listed = 0
    for row in range(s.cycle.queues):
        if not s.queues[row].is_met_at_once:
            _list(s, row)
            _copy(filling.first[row], s.proportion.deserved[row])
    for resource in range(len(s.units)):
        given = 0.0
        for row in range(s.cycle.queues):
            given += or_zero(filling.first[row][resource])
        filling.increases[resource], filling.decreases[resource] = given, 0.0
        filling.is_closed[resource] = False


@kernel
def _renew_first_portions(s: Volcano) -> None:
    filling, head = s.water_filling, s.water_filling.head
    head.listed = head.weights = 0
    for row in range(s.cycle.queues):
        queue = s.queues[row]
        head.weights += queue.weight if queue.jobs > 0 else 0
        if queue.has_new_request or head.is_stale:
            queue.has_new_request, queue.has_new_deserved, queue.is_met_at_once = False, True, True
            for resource in range(len(s.units)):
                filling.first[row][resource] = s.proportion.deserved[row][resource] = as_stated(resource, 0.0)
                filling.is_closed[resource] = False
            if queue.jobs > 0:
                _list(s, row)
    head.is_stale = False
    if head.weights > 0:
        _run_round(s)
        for index in range(head.listed):
            row = filling.portions[index].queue
            s.queues[row].is_met_at_once = filling.portions[index].is_met
            _copy(s.proportion.deserved[row], filling.first[row])


@kernel
def _list(s: Volcano, queue: int) -> None:
    portion = s.water_filling.portions[s.water_filling.head.listed]
    portion.queue, portion.is_met, portion.is_capped = queue, False, False
    s.water_filling.head.listed += 1


@kernel
def _copy(source: Table[float], target: Table[float]) -> None:
    for resource in range(len(source)):
        target[resource] = source[resource]


@kernel
def _drop_met(s: Volcano) -> None:
    head, portions, count = s.water_filling.head, s.water_filling.portions, s.water_filling.head.listed
    head.listed = head.weights = 0
    for index in range(count):
        portion, kept = portions[index], portions[head.listed]
        head.listed += not portion.is_met
        head.weights += 0 if portion.is_met else s.queues[portion.queue].weight
        kept.queue, kept.is_capped = portion.queue, portion.is_capped


@kernel
def _run_round(s: Volcano) -> None:
    """Gives each listed queue its part of what remains."""
    filling = s.water_filling
    for index in range(filling.head.listed):
        portion = filling.portions[index]
        portion.part = s.queues[portion.queue].weight / filling.head.weights
        portion.is_enough, portion.is_same = not portion.is_capped, True
    has_bounds = s.switches.deserved_loop == Is.FLOOR or s.switches.deserved_loop == Is.LATE_FLOOR
    for resource in range(len(s.units)):
        filling.increases[resource] = filling.decreases[resource] = 0.0
        if has_bounds and not (filling.is_closed[resource] and filling.remaining[resource] >= 0):
            _cut_and_raise(s, resource)
    for index in range(filling.head.listed):
        portion = filling.portions[index]
        portion.is_met = portion.is_enough | portion.is_same if has_bounds else _cut_if_above(s, portion)


@kernel
def _offer(remaining: float, deserved: float, part: float) -> float:
    return deserved if remaining == ABSENT else or_zero(deserved) + remaining * part


@kernel
def _change(old: float, new: float) -> float:
    return 0.0 if new == ABSENT else new - or_zero(old)


@kernel
def _cut_and_raise(s: Volcano, resource: int) -> None:
    """Cuts each queue's offer to its request and its real capability, and then raises it to its guarantee."""
    filling, is_late = s.water_filling, s.switches.deserved_loop == Is.LATE_FLOOR
    drops_zeros = s.switches.zero_scalars == Is.DROPPED and is_scalar(resource)
    increases, decreases, is_closed = 0.0, 0.0, s.sim.settings.fast_paths and not is_late
    for index in range(filling.head.listed):
        portion = filling.portions[index]
        old, asked = s.proportion.deserved[portion.queue][resource], float(s.accounts.request[portion.queue][resource])
        most = lower(asked, filling.limits[portion.queue][resource])
        cut = lower(_offer(filling.remaining[resource], old, portion.part), most)
        new = higher(cut, s.written.floor[portion.queue][resource])
        new = ABSENT if drops_zeros & (new <= 0) else new
        judged = cut if is_late else new
        is_enough = asked - or_zero(judged) < s.epsilon[resource]
        portion.is_enough &= is_enough
        portion.is_same &= judged == old
        portion.is_capped |= (cut == most) & (not is_enough)
        is_closed &= cut == most
        increases += or_zero(_change(old, new))
        decreases += or_zero(-_change(old, new))
        s.proportion.deserved[portion.queue][resource] = new
    filling.increases[resource], filling.decreases[resource] = increases, decreases
    filling.is_closed[resource] = is_closed


@kernel
def _cut_if_above(s: Volcano, portion: Portion) -> bool:
    """The rule of versions without real capabilities and guarantees. Returns whether the queue is met."""
    filling, offer = s.water_filling, s.water_filling.offer
    deserved, request = s.proportion.deserved[portion.queue], s.accounts.request[portion.queue]
    for resource in range(len(offer)):
        offer[resource] = _offer(filling.remaining[resource], deserved[resource], portion.part)
    if s.switches.deserved_loop == Is.ANY_ABOVE:
        is_met = not is_reached(s, offer, request)
    else:
        is_met = _is_all_above(s, offer, request)
    for resource in range(len(offer)):
        is_dropped = is_scalar(resource) and not has_a_scalar(request)
        cut = ABSENT if is_dropped else min(offer[resource], float(request[resource]))
        new = cut if is_met else offer[resource]
        filling.increases[resource] += or_zero(_change(deserved[resource], new))
        filling.decreases[resource] += or_zero(-_change(deserved[resource], new))
        deserved[resource] = new
    return is_met


@kernel
def _is_all_above(s: Volcano, offer: Table[float], request: Table[int]) -> bool:
    comparisons, asks_scalars = s.switches.comparisons, has_a_scalar(request)
    for resource in range(len(offer)):
        if request[resource] > 0 or not is_scalar(resource):
            if not request[resource] < offer[resource]:
                return False
        elif comparisons == Is.SMALL_SCALARS and not asks_scalars and ABSENT < offer[resource] <= SMALL_SCALAR:
            return False
    return asks_scalars or comparisons != Is.NO_SCALARS or states_a_scalar(offer)


@kernel
def _update_remaining(s: Volcano) -> bool:
    """Subtracts what the round handed out. Returns whether another round follows."""
    filling, is_same = s.water_filling, True
    for resource in range(len(s.units)):
        before, more, less = filling.remaining[resource], filling.increases[resource], filling.decreases[resource]
        if s.switches.remaining == Is.CLAMPED:
            after = excess(resource, or_zero(before) + less, more)
        elif at_most(s, resource, more, before):
            after = before - more + less
        else:
            crash(s, Reason.DESERVED, resource, more, or_zero(before))
            return False
        filling.remaining[resource], is_same = after, is_same and after == before
    return not (is_same or is_empty(s, filling.remaining))


@kernel
def _flag_changed_deserved(s: Volcano) -> None:
    for row in range(s.cycle.queues):
        queue, deserved, before = s.queues[row], s.proportion.deserved[row], s.water_filling.before[row]
        if queue.has_new_deserved or not queue.is_met_at_once:
            for resource in range(len(deserved)):
                queue.has_new_deserved |= deserved[resource] != before[resource]
                before[resource] = deserved[resource]


@kernel
def _note_round(s: Volcano, queue: int) -> None:
    """Records for `explain` what the round had to hand out, the sum of the weights, and what the queue now has."""
    for resource in range(len(s.units)):
        row = record_refusal(s.sim.watch, Stage.OPEN, WaitReason.PART, queue, resource)
        row.available, row.used = int(or_zero(s.water_filling.remaining[resource])), s.water_filling.head.weights
        row.asked = int(or_zero(s.proportion.deserved[queue][resource]))
