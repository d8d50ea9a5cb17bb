"""The lint rules for a conf by itself: missing or misordered actions, bypassed vetoes, and typos in tiers.

A veto can be bypassed because a tier that offers no victim leaves the choice to the next tier, while a tier that
offers a victim, or admits a job, decides alone.
"""

from collections.abc import Iterator
from dataclasses import replace

from lab.diagnosis.candidates import Candidate, Confirmation, Harm, Reproducer, breaks, changed, evicts, short_of
from lab.diagnosis.lint_context import LintContext
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.model.units import joined
from lab.schedulers.volcano.conf import PLUGINS, QUEUE_PLUGINS, Conf, Entry
from lab.schedulers.volcano.lint import probes
from lab.schedulers.volcano.lint.conf_edits import (
    PluginSlot,
    flagged,
    gathered,
    having,
    location_of,
    replacing,
    slots,
    without,
)
from lab.schedulers.volcano.settings import meant
from lab.schedulers.volcano.versions import WITHOUT_EVICTION

_NODE = 20


def missing(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    needs_enqueue = conf.switches["admission"] != "none" and conf.switches["enqueue_optional"] == "no"
    needed = ["enqueue", "allocate"] if needs_enqueue else ["allocate"]
    if lacking := [each for each in needed if each not in conf.actions]:
        repro, names = probes.one_job(context.policy), " and ".join(lacking)
        fixed = replace(repro, policy=changed(context.policy, actions=(*lacking, *conf.actions)))
        confirmation = Confirmation(
            repro, short_of("work"), "no job starts, even on an idle cluster", f"add {names}", fixed
        )
        yield Candidate(
            "action-missing", context.chosen.location_of("actions"), f"the actions lack {names}", confirmation
        )


def evicting_first(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    early = conf.actions[: conf.actions.index("allocate")] if "allocate" in conf.actions else ()
    evicting = [each for each in ("preempt", "reclaim") if each in early]
    for action in evicting:
        actions = (*(each for each in conf.actions if each not in evicting), *evicting)
        repro = probes.room_for_both(context.policy, is_one_queue=action == "preempt")
        fixed = replace(repro, policy=changed(context.policy, actions=actions))
        fix = f"write actions: {', '.join(actions)}"
        held = "a pod that fits an idle part of a node is promised that room in every cycle, and never starts"
        confirmations = [
            Confirmation(repro, evicts("first"), "pods are evicted although there is room", fix, fixed),
            Confirmation(repro, short_of("second"), held, fix, fixed),
        ]
        location = context.chosen.location_of("actions")
        yield Candidate(f"{action}-before-allocate", location, f"{action} comes before allocate", [confirmations])


def overcommit_in_front_of_reclaim(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    slot = slots(conf, ["overcommit"], "enableJobEnqueued").get("overcommit")
    if not (slot and {"enqueue", "reclaim"} <= {*conf.actions}):
        return
    factor = conf.overcommit_factor
    claim = max(int(round((factor - 1) * _NODE, 6)) + 1, _NODE // 2)
    if claim >= _NODE:
        return
    size, claim = (4, 2) if claim == _NODE // 2 else (_NODE, claim)
    repro = probes.claim_on_borrower(context.policy, size, claim, is_gang=False)
    fixed = replace(repro, policy=without(context.policy, "overcommit"))
    effect = "a larger gang is never admitted, and so never takes back its queue's share"
    yield Candidate(
        "overcommit-blocks-reclaim",
        location_of(context, slot),
        f"with a factor of {factor:g}, overcommit admits only {factor - 1:.0%} more to a full cluster, and reclaim "
        "serves only admitted jobs",
        Confirmation(repro, lambda seen: not seen.admitted["owner"], effect, "remove the overcommit plugin", fixed),
    )


# A tier forgets an empty choice if another plugin follows, so the one that allows everything goes first.
_VOTERS = {
    "preempt": ("enablePreemptable", ("conformance", "priority", "gang", "drf")),
    "reclaim": ("enableReclaimable", ("conformance", "gang", *QUEUE_PLUGINS)),
}


def victims(context: LintContext) -> Iterator[Candidate]:
    conf, policy = Conf.of(context.policy), context.policy
    cut = breaks("gang-atomic"), "a running gang is cut below its minimum"
    if "preempt" in conf.actions:
        inverted = evicts("high"), "a job of priority 10 evicts pods of one of priority 100"
        yield from _bypassed(context, "preempt", "priority", probes.low_after_high(policy), *inverted)
        yield from _bypassed(context, "preempt", "gang", probes.high_after_low(policy), *cut)
    if "reclaim" not in conf.actions:
        return
    guaranteed = [name for name, each in context.leaves.items() if each.reclaimable and any(each.guarantee.values())]
    for plugin in QUEUE_PLUGINS:
        robbed = evicts("owner"), "a queue that is within its share loses pods"
        yield from _bypassed(context, "reclaim", plugin, probes.claim_on_owner(policy), *robbed)
        for name in guaranteed[:1]:
            robbed = evicts("owner"), f"an elastic job of queue {quoted(name)} loses pods that are within its guarantee"
            yield from _bypassed(context, "reclaim", plugin, probes.claim_on_owner(policy, name), *robbed)
    # The installer's tiers give up gangs to preempt, and upstream's advice on reclaim keeps those tiers.
    gang = conf.plugin("gang")
    if gang and gang.flags.get("enableReclaimable", gang.flags.get("enablePreemptable", True)):
        yield from _bypassed(context, "reclaim", "gang", probes.claim_on_borrower(policy), *cut)


def _bypassed(
    context: LintContext, action: str, plugin: str, repro: Reproducer, harm: Harm, effect: str
) -> Iterator[Candidate]:
    flag, names = _VOTERS[action]
    voters = slots(Conf.of(context.policy), names, flag)
    if plugin not in voters or len(voters) < 2:
        return
    tier = voters[plugin][0]
    others = [name for name in voters if name != plugin]
    elsewhere = [name for name in others if voters[name][0] != tier]
    if not elsewhere and len(voters) < 3:
        return
    order = [name for name in names if name in voters]
    fixes = [
        (f"list {joined(order)} in one tier, in this order", gathered(context.policy, order, min(voters.values())))
    ]
    if action == "preempt" and elsewhere:
        fixes.insert(0, (f"set {flag}: false on {joined(elsewhere)}", flagged(context.policy, elsewhere, flag, False)))
    fixes.append((f"set {flag}: false on {joined(others)}", flagged(context.policy, others, flag, False)))
    # The line to fix is that of the later plugin.
    slot = max(voters[plugin], voters[(elsewhere or others)[-1]])
    if not elsewhere:
        cause = f"in {action}, tier {tier + 1} forgets {plugin}'s veto when {list(voters)[-1]} is asked after it"
    elif slot == voters[plugin]:
        cause = f"in {action}, {joined(elsewhere)} can choose victims before {plugin} in tier {tier + 1} is asked"
    else:
        cause = f"in {action}, a veto of {plugin} in tier {tier + 1} only hands the choice to {joined(elsewhere)}"
    rounds = ([Confirmation(repro, harm, effect, fix, replace(repro, policy=policy))] for fix, policy in fixes)
    yield Candidate("veto-bypassed", location_of(context, slot), cause, rounds, topic=action)


def admission(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    voters = slots(conf, ("overcommit", *QUEUE_PLUGINS), "enableJobEnqueued")
    names = list(voters)
    if len(names) < 2 or names[0] != "overcommit" or voters[names[0]][0] == voters[names[1]][0]:
        return
    repro = probes.above_capability(context.policy)
    fixed = replace(repro, policy=gathered(context.policy, names[:2], voters[names[1]]))
    effect = "a job above its queue's capability is admitted, and keeps other queues' jobs off an idle cluster"
    yield Candidate(
        "veto-bypassed",
        location_of(context, voters["overcommit"]),
        f"in enqueue, overcommit admits a job before {names[1]} in tier {voters[names[1]][0] + 1} is asked",
        Confirmation(repro, short_of("small"), effect, f"move overcommit into the tier of {names[1]}", fixed),
        topic="enqueue",
    )


def no_veto(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    cases = (("preempt", ("priority",), probes.equals), ("reclaim", QUEUE_PLUGINS, probes.claim_on_owner))
    for action, guards, probe in cases:
        flag, names = _VOTERS[action]
        voters = slots(conf, names, flag)
        if action in conf.actions and voters and voters.keys().isdisjoint(guards):
            guard = next((each for each in guards if conf.plugin(each)), guards[0])
            repro = probe(context.policy)
            fixed = replace(repro, policy=having(flagged(context.policy, voters, flag, False), guard, flag))
            fix = f"list {guard} with {flag} on, and set that to false on {joined(list(voters))}"
            yield Candidate(
                "eviction-unchecked",
                location_of(context, min(voters.values())),
                f"in {action}, {joined(list(voters))} can choose victims, and {' or '.join(guards)} has no say",
                Confirmation(repro, evicts("owner"), "any job can evict another with an equal claim", fix, fixed),
                topic=action,
            )


def misspelt(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    for tier, entries in enumerate(conf.tiers):
        for position, entry in enumerate(entries):
            for keys, fix, fixed in meant(entry):
                flags = {key: value for key, value in fixed.flags.items() if key not in entry.flags}
                if any(value != (key == "enableHierarchy") for key, value in flags.items() if value):
                    continue  # it only repeats the default
                kind = "plugin" if keys == ("name",) else "flag" if flags else "argument"
                what = f"the plugin {quoted(entry.name)}" if kind == "plugin" else f"{entry.name}'s {quoted(keys[-1])}"
                yield Candidate(
                    f"misspelt-{kind}",
                    location_of(context, (tier, position), *keys),
                    f"Volcano silently ignores {what}",
                    _rounds(context.policy, conf, (tier, position), fixed, next(iter(flags), ""), fix),
                    topic=f"{entry.name} {keys[-1]}",
                )


def _rounds(
    policy: Policy, conf: Conf, slot: PluginSlot, fixed: Entry, flag: str, fix: str
) -> Iterator[list[Confirmation]]:
    for when, written in _variants(policy, conf, fixed, flag):
        entry = Conf.of(written).tiers[slot[0]][slot[1]]
        kept = {key: value for key, value in entry.flags.items() if key not in conf.tiers[slot[0]][slot[1]].flags}
        right = replacing(written, slot, replace(fixed, flags={**fixed.flags, **kept}))
        yield [Confirmation(repro, None, when, fix, replace(repro, policy=right)) for repro in probes.survey(written)]


def _variants(policy: Policy, conf: Conf, fixed: Entry, flag: str) -> Iterator[tuple[str, Policy]]:
    """The conf as it is, and then without each setting that might hide the typo's effect."""
    added = [
        each for each in ("preempt", "reclaim") if each not in conf.actions and conf.version not in WITHOUT_EVICTION
    ]
    needs = {"enablePreemptable": "preempt", "enableReclaimable": "reclaim", "enablePreemptive": "reclaim"}.get(flag)
    if needs not in added and flag != "enabledOverused":
        yield "", policy
    added, when = [each for each in added if needs in (None, each)], "once "
    if added and flag != "enabledOverused":
        policy = changed(policy, actions=(*conf.actions, *added))
        yield f"once the actions have {' and '.join(added)}, ", policy
        when = f"once the actions have {' and '.join(added)} and "
    if flag == "enabledOverused":
        yield "once enabledAllocatable is off too, ", flagged(policy, [fixed.name], "enabledAllocatable", False)
    elif flag:
        others = [each for each in PLUGINS if each != fixed.name]
        yield f"{when}the other plugins have it off, ", flagged(policy, others, flag, False)


RULES = (missing, evicting_first, overcommit_in_front_of_reclaim, victims, admission, no_veto, misspelt)
