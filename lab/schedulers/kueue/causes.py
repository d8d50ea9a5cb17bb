"""The known causes for which Kueue breaks an invariant."""

from dataclasses import replace

from lab.formats.kubernetes.controllers import PREEMPTORS_FIRST
from lab.kernel.audit.state import ViolationKind
from lab.model.policy import Policy
from lab.schedulers.causes import KnownCause, Remedy
from lab.schedulers.kueue.keys import VERSION
from lab.schedulers.kueue.settings import Configuration

_CONFIRMED = "v0.19.2"


def _with_preemptors_first(policy: Policy) -> Policy:
    return replace(policy, config=replace(Configuration.of(policy), prioritizes_preemptors=True))


VICTIM_RETURNS = KnownCause(
    name="kueue-victim-returns",
    about="a preemptor that has to borrow is ordered behind its victim, which takes the freed quota back for ever",
    verdict="bug",
    kinds=(ViolationKind.EVICTED_IN_CIRCLES, ViolationKind.EVICTED_FOR_EVER),
    versions=(VERSION,),
    confirmed_on=_CONFIRMED,
    workaround=Remedy(f"switch on the alpha feature gate {PREEMPTORS_FIRST}", _with_preemptors_first),
)
QUOTA_WITHOUT_NODES = KnownCause(
    name="kueue-quota-without-nodes",
    about="quotas add up to more than the nodes have, so other queues can fill the nodes behind quota that is not lent",
    verdict="setting",
    kinds=(ViolationKind.GUARANTEE_USED,),
    versions=(VERSION,),
    confirmed_on=_CONFIRMED,
    workaround=Remedy("lower the quotas to what the nodes have"),
)
EVICTED_WHOLE = KnownCause(
    name="kueue-evicted-whole",
    about="a workload that borrows any resource is evicted whole, with what it holds of quota that is not lent",
    verdict="design",
    kinds=(ViolationKind.EVICTED_BELOW_GUARANTEE,),
    versions=(VERSION,),
    confirmed_on=_CONFIRMED,
    workaround=Remedy("give the queue a borrowingLimit of 0 in every resource"),
)

CAUSES = (VICTIM_RETURNS, QUOTA_WITHOUT_NODES, EVICTED_WHOLE)
