"""The known causes for which Kueue breaks an invariant."""

from dataclasses import replace

from lab.formats.kubernetes.controllers import PREEMPTORS_FIRST, WITHIN_NOMINAL
from lab.kernel.audit.state import ViolationKind
from lab.model.policy import Policy
from lab.schedulers.causes import KnownCause, Remedy
from lab.schedulers.kueue.keys import STRATEGIES, VERSION
from lab.schedulers.kueue.settings import Configuration

_CONFIRMED = "v0.19.2"
_FINAL_SHARE, _INITIAL_SHARE = STRATEGIES


def _with_preemptors_first(policy: Policy) -> Policy:
    return replace(policy, config=replace(Configuration.of(policy), prioritizes_preemptors=True))


def _by_shares_alone(policy: Policy) -> Policy:
    return replace(policy, config=replace(Configuration.of(policy), preempts_within_nominal=False))


def _only(strategy: str) -> Remedy:
    def applied(policy: Policy) -> Policy:
        found = Configuration.of(policy)
        return replace(policy, config=replace(found, strategies=(strategy,) if found.strategies else ()))

    return Remedy(f"list only {strategy} under preemptionStrategies", applied)


def _switch(words: str, name: str) -> Remedy:
    return Remedy(words, lambda policy: replace(policy, config=Configuration.of(policy).with_switch(name, True)))


VICTIM_RETURNS = KnownCause(
    name="kueue-victim-returns",
    about="a preemptor that has to borrow is ordered behind its victim, which takes the freed quota back for ever",
    verdict="bug",
    kinds=(ViolationKind.EVICTED_IN_CIRCLES, ViolationKind.EVICTED_FOR_EVER),
    versions=(VERSION,),
    confirmed_on=_CONFIRMED,
    workaround=Remedy(f"switch on the alpha feature gate {PREEMPTORS_FIRST}", _with_preemptors_first),
)
ASSIGNMENT_FORGOTTEN = KnownCause(
    name="kueue-assignment-forgotten",
    about="a workload preempts for one size or choice of flavors and is then tried with another, so it loops for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    fix=_switch("try a preemptor first, with the counts and flavors for which it has preempted", "keeps_assignment"),
)
MUTUAL_PREEMPTION = KnownCause(
    name="kueue-mutual-preemption",
    about="under fair sharing, one workload preempts by its nominal quota and the other back by its share, for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    workaround=Remedy(f"switch off the feature gate {WITHIN_NOMINAL}", _by_shares_alone),
)
SHARES_SEESAW = KnownCause(
    name="kueue-shares-seesaw",
    about="a small workload preempts a large one, others fill the rest, and the large one preempts them all, for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    workaround=_only(_FINAL_SHARE),
)
FILLED_BACK = KnownCause(
    name="kueue-filled-back",
    about="a workload preempts by the share that its queue would have without a victim that is then spared, for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    thread="https://github.com/kubernetes-sigs/kueue/issues/14543",
    fix=_switch("compare the shares again once the needless victims have been spared", "rechecks_shares"),
    workaround=Remedy("set withinClusterQueue to Never"),
)
EQUAL_SHARES = KnownCause(
    name="kueue-equal-shares",
    about="two queues have equal shares by another resource, so their workloads preempt each other for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    fix=_switch("preempt only a queue whose share is above what the preemptor's would be", "spares_equal_shares"),
    workaround=_only(_INITIAL_SHARE),
)
PRIORITY_CIRCLE = KnownCause(
    name="kueue-priority-circle",
    about="a borrower preempts by priority what another queue owns, and that queue reclaims it, for ever",
    verdict="bug",
    kinds=VICTIM_RETURNS.kinds,
    versions=(VERSION,),
    fix=_switch("let borrowWithinCohort take no queue below its nominal quota", "spares_nominal"),
    workaround=Remedy("set reclaimWithinCohort to LowerPriority, and not to Any"),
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
EDIT_EVICTS_NOTHING = KnownCause(
    name="kueue-edit-evicts-nothing",
    about="an edit of the quotas evicts no workload, so those admitted before it can fill quota that is no longer lent",
    verdict="design",
    kinds=(ViolationKind.GUARANTEE_USED,),
    versions=(VERSION,),
    workaround=Remedy("drain the borrowers with stopPolicy HoldAndDrain when you lower a quota"),
)

CAUSES = (
    *(VICTIM_RETURNS, ASSIGNMENT_FORGOTTEN, MUTUAL_PREEMPTION, SHARES_SEESAW),
    *(FILLED_BACK, EQUAL_SHARES, PRIORITY_CIRCLE),
    *(QUOTA_WITHOUT_NODES, EVICTED_WHOLE, EDIT_EVICTS_NOTHING),
)
