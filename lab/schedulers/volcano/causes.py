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


def _since(version: str) -> tuple[str, ...]:
    return VERSIONS[VERSIONS.index(version) :]


def _switch(words: str, **flips: str) -> Remedy:
    return Remedy(words, lambda policy: replace(policy, config=Conf.of(policy).with_flips(flips)))


def _in_one_tier(policy: Policy) -> Policy:
    conf = Conf.of(policy)
    return replace(policy, config=replace(conf, tiers=(tuple(entry for tier in conf.tiers for entry in tier),)))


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
    fix=_switch("let allocate serve the pods that have evicted first", nominated_first="yes", nomination="bind"),
    workaround=Remedy("give the queues the same priority, and let none run a pod that is larger than it deserves"),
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
    *(LOST_CAPABILITY, EMPTY_GUARANTEE, SHARED_GUARANTEE, POD_SLOT_LOOP, VICTIM_RETURNS),
    *(GANG_OVERRULED, GANG_NOT_ASKED, STRANDED_GANG, BEST_EFFORT_GANG),
)
