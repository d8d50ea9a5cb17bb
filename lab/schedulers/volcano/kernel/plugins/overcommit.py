"""overcommit: admits jobs until they would fill the cluster by a factor. In 0.4 enqueue tests this itself."""

from lab.kernel.events import Reason
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins.guarantees import is_within_guarantee
from lab.schedulers.volcano.kernel.plugins.quotas import is_admissible
from lab.schedulers.volcano.kernel.session.refusals import crash, deny, deny_amount
from lab.schedulers.volcano.kernel.session.resources import at_most, is_pods
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def _budget(s: Volcano, resource: int) -> float:
    """What is used on a node that the session leaves out costs nothing."""
    return s.accounts.total[resource] * s.conf.arguments.overcommit_factor + s.accounts.unseen[resource]


@kernel
def assert_room(s: Volcano) -> None:
    for resource in range(len(s.units)):
        if not at_most(s, resource, float(s.accounts.used[resource]), _budget(s, resource)):
            crash(s, Reason.OVERCOMMIT, resource, float(s.accounts.used[resource]), _budget(s, resource))


@kernel
def spare(s: Volcano, resource: int) -> float:
    return _budget(s, resource) - s.accounts.used[resource]


@kernel
def queued(s: Volcano, resource: int) -> int:
    return s.accounts.enqueued[resource] + (0 if s.switches.admission == Is.BUILTIN else s.accounts.queued[resource])


@kernel
def is_enqueueable(s: Volcano, queue: int, minimum: Table[int], whole: Table[int]) -> bool:
    has_room, is_full = True, s.switches.admission == Is.BUILTIN
    for resource in range(len(minimum)):
        room, waiting = spare(s, resource), queued(s, resource)
        is_full = is_full and (room - waiting < s.epsilon[resource] or is_pods(s, resource))
        if not is_admissible(s, resource, minimum[resource], waiting, room) and not (
            s.switches.unused_guarantees and is_within_guarantee(s, queue, resource, minimum[resource])
        ):
            has_room = deny_amount(s, Reason.OVERCOMMIT, NONE, resource, minimum[resource], room - waiting)
            if whole[resource] > 0:
                return False
    return deny(s, Reason.OVERCOMMIT, NONE) if is_full else has_room


@kernel
def count_admission(s: Volcano, minimum: Table[int]) -> None:
    s.cycle.has_enqueued = True
    for resource in range(len(minimum)):
        s.accounts.enqueued[resource] += minimum[resource]
