"""The known causes for which Volcano breaks an invariant. One whose remedy also ends another comes after that one."""

from dataclasses import replace

from lab.kernel.audit.state import ViolationKind
from lab.model.policy import Policy
from lab.schedulers.causes import KnownCause, Remedy
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.versions import VERSIONS

_ISSUES = "https://github.com/volcano-sh/volcano/issues/"
_CONFIRMED = "v1.15.1"
_LOOPS = (ViolationKind.EVICTED_IN_CIRCLES, ViolationKind.EVICTED_FOR_EVER)
_BESIDE_QUOTAS = ("gang", "conformance", "drf")
"""The other plugins that can offer victims to reclaim."""


def _since(version: str) -> tuple[str, ...]:
    return VERSIONS[VERSIONS.index(version) :]


def _switch(words: str, **flips: str) -> Remedy:
    return Remedy(words, lambda policy: replace(policy, config=Conf.of(policy).with_flips(flips)))


def _in_one_tier(policy: Policy) -> Policy:
    conf = Conf.of(policy)
    return replace(policy, config=replace(conf, tiers=(tuple(entry for tier in conf.tiers for entry in tier),)))


def _by_quotas_alone(policy: Policy) -> Policy:
    conf, flags = Conf.of(policy), {"enableReclaimable": False}
    if not (conf.plugin("proportion") or conf.plugin("capacity")):
        return policy
    tiers = tuple(
        tuple(replace(each, flags={**each.flags, **flags}) if each.name in _BESIDE_QUOTAS else each for each in tier)
        for tier in conf.tiers
    )
    return replace(policy, config=replace(conf, tiers=tiers))


def _with_gang_asked(policy: Policy) -> Policy:
    conf = Conf.of(_in_one_tier(policy))
    flags = {"enablePreemptable": True, "enableReclaimable": True}
    tier = (replace(each, flags={**each.flags, **flags}) if each.name == "gang" else each for each in conf.tiers[0])
    return replace(policy, config=replace(conf, tiers=(tuple(tier),)))


LOST_CAPABILITY = KnownCause(
    name="volcano-lost-capability",
    about="once guarantees add up to all the GPUs, proportion no longer limits the GPUs of a queue that has none",
    verdict="bug",
    kinds=(ViolationKind.OVER_CAPABILITY, ViolationKind.GUARANTEE_USED),
    versions=_since("1.10"),
    confirmed_on=_CONFIRMED,
    fix=_switch("keep a resource that guarantees use up in the queue's real capability, as 0", zero_ceiling="yes"),
    workaround=Remedy("give every queue a guarantee and a deserved of GPUs, if only of 0"),
)
EMPTY_GUARANTEE = KnownCause(
    name="volcano-empty-guarantee",
    about="with enableHierarchy the queue root is unlimited, so the guarantee of a top-level queue reserves nothing",
    verdict="bug",
    kinds=(ViolationKind.GUARANTEE_USED,),
    versions=_since("1.14"),
    confirmed_on=_CONFIRMED,
    fix=_switch(
        "subtract guarantees from the cluster's total if that is less than the parent has", root_guarantees="yes"
    ),
    workaround=Remedy("give the other queues capabilities that together leave the guarantee free"),
)
SHARED_GUARANTEE = KnownCause(
    name="volcano-shared-guarantee",
    about="each queue is held to the total less the others' guarantees, so two queues together can take a guarantee",
    verdict="bug",
    kinds=(ViolationKind.GUARANTEE_USED,),
    versions=_since("1.5"),
    thread=_ISSUES + "4996",
    confirmed_on=_CONFIRMED,
    fix=_switch("start a pod only if the unused guarantees of other queues still fit", unused_guarantees="yes"),
    workaround=Remedy("give the other queues capabilities that together leave the guarantee free"),
)
VICTIMS_REFILLED = KnownCause(
    name="volcano-victims-refilled",
    about="when two plugins of a tier agree on no victim, the next one chooses alone, even pods that they refused",
    verdict="bug",
    kinds=(ViolationKind.CUT_BY_EVICTION, ViolationKind.EVICTED_BELOW_GUARANTEE, *_LOOPS),
    versions=_since("1.11"),
    thread=_ISSUES + "5963",
    fix=_switch("end a tier when its plugins agree on no victim", empty_ends_tier="yes"),
    workaround=Remedy("list conformance before the other plugins of its tier"),
)
POD_SLOT_LOOP = KnownCause(
    name="volcano-pod-slot-loop",
    about="proportion counts pod slots against a victim and not against a claimant, so two queues evict each other",
    verdict="bug",
    kinds=(*_LOOPS, ViolationKind.EVICTED_BELOW_GUARANTEE),
    versions=_since("1.10"),
    confirmed_on=_CONFIRMED,
    fix=_switch("leave pod slots out when proportion chooses victims", victims_ignore_pods="yes"),
    workaround=Remedy("use capacity in place of proportion"),
)
VICTIM_RETURNS = KnownCause(
    name="volcano-victim-returns",
    about="the room that an eviction frees is not held for the pod that evicted, and goes back to the victim for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.10"),
    thread=_ISSUES + "4947",
    confirmed_on=_CONFIRMED,
    fix=_switch("let allocate serve the pods that have evicted first", nominated_first="yes"),
    workaround=Remedy("give the queues the same priority, and let none run a pod that is larger than it deserves"),
)
ANTI_AFFINITY_LOOP = KnownCause(
    name="volcano-anti-affinity-loop",
    about="a pod evicts on a node that anti-affinity or a host port still rules out, and so evicts again for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.14"),
    thread=_ISSUES + "3845",
    fix=_switch("run the predicates again after each eviction", rechecks_predicates="yes"),
    workaround=Remedy("give pods with anti-affinity or a host port a priority class with preemptionPolicy Never"),
)
MUTUAL_CLAIMS = KnownCause(
    name="volcano-mutual-claims",
    about="under capacity, two queues that are each above their deserved in another resource evict each other for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.13"),
    fix=_switch("let no pod reclaim beyond an amount that deserved names", claims_within_deserved="yes"),
    workaround=Remedy("give the queues capabilities that equal their deserved in one of the two resources"),
)
GANG_PLACED_ANEW = KnownCause(
    name="volcano-gang-placed-anew",
    about="allocate does not find the placement for which a gang has evicted, so the gang evicts again for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.15"),
    fix=_switch("nominate every pod of a gang that evicts", nominates_gang="yes", nomination="bind"),
)
SLOT_NOT_HELD = KnownCause(
    name="volcano-slot-not-held",
    about="a terminating victim's pod slot or host port cannot be promised, so quicker victims keep taking room back",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.13"),
    fix=_switch("let allocate promise all that a terminating pod holds", awaits_victims="yes"),
    workaround=Remedy("raise the nodes' limit on pods, so that another resource runs out first"),
)
PARENT_FULL = KnownCause(
    name="volcano-parent-full",
    about="reclaim frees a node but not enough of a parent queue's capability, so the victim returns for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.14"),
    fix=_switch("go on reclaiming until the pod is allocatable", reclaims_until_allocatable="yes"),
    workaround=Remedy("give the children capabilities that together fit their parent's"),
)
FALSE_NOMINATION = KnownCause(
    name="volcano-false-nomination",
    about="a discarded statement leaves a pod nominated, so preempt plans without it and allocate with it, for ever",
    verdict="bug",
    kinds=_LOOPS,
    versions=_since("1.13"),
    fix=_switch("let a discarded statement nominate no pod", discard_forgets="yes"),
    workaround=Remedy("give the job a priority class with preemptionPolicy Never"),
)
VICTIM_FORGOTTEN = KnownCause(
    name="volcano-victim-forgotten",
    about="a later action of the cycle binds a pod beside an evicted one, against a host port or anti-affinity",
    verdict="bug",
    kinds=(ViolationKind.PORT_IS_TAKEN, ViolationKind.BESIDE_AVOIDED_POD),
    versions=_since("1.6"),
    fix=_switch("count a pod in the predicates again once its eviction is committed", victims_still_count="yes"),
    workaround=Remedy("list allocate and backfill before preempt and reclaim"),
)
GUARANTEE_RECLAIMED = KnownCause(
    name="volcano-guarantee-reclaimed",
    about="proportion gives up any pod of a queue that is above its share, even if that leaves it below its guarantee",
    verdict="design",
    kinds=(ViolationKind.EVICTED_BELOW_GUARANTEE,),
    versions=_since("1.5"),
    fix=_switch("test the guarantee before offering a victim, as capacity does", victims_keep_guarantee="yes"),
    workaround=Remedy("use capacity in place of proportion"),
)
PROMISES_COUNTED = KnownCause(
    name="volcano-promises-counted",
    about="pods that are only promised room count as held, so evictions go below a guarantee or a gang's minimum",
    verdict="bug",
    kinds=(ViolationKind.EVICTED_BELOW_GUARANTEE, ViolationKind.CUT_BY_EVICTION),
    versions=_since("1.14"),
    fix=_switch("leave pods that are not bound out of what a victim's queue and gang keep", promises_not_held="yes"),
    workaround=Remedy("give the queues the same priority"),
)
PARENT_UNPROTECTED = KnownCause(
    name="volcano-parent-unprotected",
    about="capacity tests the guarantee of a victim's own queue, and not those of the queues above it",
    verdict="design",
    kinds=(ViolationKind.EVICTED_BELOW_GUARANTEE,),
    versions=_since("1.11"),
    workaround=Remedy("hand a parent's guarantee down to its children"),
)
QUOTA_NOT_ASKED = KnownCause(
    name="volcano-quota-not-asked",
    about="when the first tier offers a victim, proportion or capacity in a later tier cannot protect its queue",
    verdict="design",
    kinds=(ViolationKind.EVICTED_BELOW_GUARANTEE, *_LOOPS),
    versions=_since("1.5"),
    thread=_ISSUES + "5896",
    workaround=Remedy("set enableReclaimable: false for the other plugins, or put all in one tier", _by_quotas_alone),
)
GANG_OVERRULED = KnownCause(
    name="volcano-gang-overruled",
    about="when gang refuses every victim, the choice passes to the next tier, which cuts the gang",
    verdict="design",
    kinds=(ViolationKind.CUT_BY_EVICTION,),
    versions=_since("1.5"),
    thread=_ISSUES + "390",
    confirmed_on=_CONFIRMED,
    workaround=Remedy("put all plugins in one tier", _in_one_tier),
)
GANG_NOT_ASKED = KnownCause(
    name="volcano-gang-not-asked",
    about="with enablePreemptable or enableReclaimable off for gang, an eviction can cut a gang",
    verdict="setting",
    kinds=(ViolationKind.CUT_BY_EVICTION,),
    versions=_since("1.5"),
    confirmed_on=_CONFIRMED,
    workaround=Remedy("switch both flags on for gang, and put all plugins in one tier", _with_gang_asked),
)
STRANDED_GANG = KnownCause(
    name="volcano-stranded-gang",
    about="when a gang loses a node, its other pods keep running below its minimum",
    verdict="design",
    kinds=(ViolationKind.STRANDED,),
    versions=VERSIONS,
    thread=_ISSUES + "5805",
    confirmed_on=_CONFIRMED,
    workaround=Remedy("give the job the policy RestartJob for the event PodEvicted"),
)
BEST_EFFORT_GANG = KnownCause(
    name="volcano-best-effort-gang",
    about="a pod that requests nothing counts as ready while it is pending, so its gang can start in part",
    verdict="design",
    kinds=(ViolationKind.STARTED_SHORT,),
    versions=_since("0.4.0"),
    thread=_ISSUES + "646",
    confirmed_on=_CONFIRMED,
    workaround=Remedy("let every pod of a gang request some CPU"),
)

CAUSES = (
    *(LOST_CAPABILITY, EMPTY_GUARANTEE, SHARED_GUARANTEE, VICTIMS_REFILLED, POD_SLOT_LOOP, VICTIM_RETURNS),
    *(ANTI_AFFINITY_LOOP, MUTUAL_CLAIMS, GANG_PLACED_ANEW, SLOT_NOT_HELD, PARENT_FULL, FALSE_NOMINATION),
    *(VICTIM_FORGOTTEN, GUARANTEE_RECLAIMED, PROMISES_COUNTED, PARENT_UNPROTECTED, QUOTA_NOT_ASKED),
    *(GANG_OVERRULED, GANG_NOT_ASKED, STRANDED_GANG, BEST_EFFORT_GANG),
)
