"""Volcano's tiers, where one plugin's no is not the last word.

A tier that offers no victim hands the choice to the next, and one that offers some, or admits a job, ends the matter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lab.commands.lint import probes
from lab.commands.lint.confs import QUEUE_PLUGINS, Seat, flagged, gathered, having, seats, site_of
from lab.commands.lint.demo import Demo
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Harm, Suspicion, Trial, breaks, evicts, short_of
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.schedulers.volcano.conf import Conf

# A tier forgets an empty choice if another plugin follows, so the one that allows everything goes first.
_VOTERS = {
    "preempt": ("enablePreemptable", ("conformance", "priority", "gang", "drf")),
    "reclaim": ("enableReclaimable", ("conformance", "gang", *QUEUE_PLUGINS)),
}


def victims(subject: Subject) -> Iterator[Suspicion]:
    conf, policy = subject.policy.config_if(Conf), subject.policy
    if not conf:
        return
    cut = breaks("gang-atomic"), "a running gang is cut below its minimum"
    if "preempt" in conf.actions:
        inverted = evicts("high"), "a job of priority 10 evicts pods of one of priority 100"
        yield from _bypassed(subject, conf, "preempt", "priority", probes.low_after_high(policy), *inverted)
        yield from _bypassed(subject, conf, "preempt", "gang", probes.high_after_low(policy), *cut)
    if "reclaim" not in conf.actions:
        return
    for plugin in QUEUE_PLUGINS:
        robbed = evicts("owner"), "a queue that is within its share loses pods"
        yield from _bypassed(subject, conf, "reclaim", plugin, probes.claim_on_owner(policy), *robbed)
        for name in [
            name for name, each in subject.leaves.items() if each.reclaimable and any(each.guarantee.values())
        ][:1]:
            robbed = evicts("owner"), f"an elastic job of queue {quoted(name)} loses pods that are within its guarantee"
            yield from _bypassed(subject, conf, "reclaim", plugin, probes.claim_on_owner(policy, name), *robbed)
    # The installer's tiers give up gangs to preempt, and upstream's advice on reclaim keeps those tiers.
    gang = conf.plugin("gang")
    if gang and gang.flags.get("enableReclaimable", gang.flags.get("enablePreemptable", True)):
        yield from _bypassed(subject, conf, "reclaim", "gang", probes.claim_on_borrower(policy), *cut)


def _bypassed(
    subject: Subject, conf: Conf, action: str, plugin: str, demo: Demo, harm: Harm, effect: str
) -> Iterator[Suspicion]:
    flag, names = _VOTERS[action]
    voters = seats(conf, names, flag)
    if plugin not in voters or len(voters) < 2:
        return
    tier = voters[plugin][0]
    others = [name for name in voters if name != plugin]
    elsewhere = [name for name in others if voters[name][0] != tier]
    if not elsewhere and len(voters) < 3:
        return
    order = [name for name in names if name in voters]
    mends = [(f"list {_and(order)} in one tier, in this order", gathered(subject.policy, order, min(voters.values())))]
    if action == "preempt" and elsewhere:
        mends.insert(0, (f"set {flag}: false on {_and(elsewhere)}", flagged(subject.policy, elsewhere, flag, False)))
    mends.append((f"set {flag}: false on {_and(others)}", flagged(subject.policy, others, flag, False)))
    # The line to mend is that of the later plugin.
    seat = max(voters[plugin], voters[(elsewhere or others)[-1]])
    if not elsewhere:
        cause = f"in {action}, tier {tier + 1} forgets {plugin}'s veto when {list(voters)[-1]} is asked after it"
    elif seat == voters[plugin]:
        cause = f"in {action}, {_and(elsewhere)} can choose victims before {plugin} in tier {tier + 1} is asked"
    else:
        cause = f"in {action}, a veto of {plugin} in tier {tier + 1} only hands the choice to {_and(elsewhere)}"
    rounds = ([Trial(demo, harm, effect, mend, replace(demo, policy=policy))] for mend, policy in mends)
    yield Suspicion("veto-bypassed", site_of(subject, seat), cause, rounds, topic=action)


def _and(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def admission(subject: Subject) -> Iterator[Suspicion]:
    conf = subject.policy.config_if(Conf)
    voters = seats(conf, ("overcommit", *QUEUE_PLUGINS), "enableJobEnqueued") if conf else {}
    names = list(voters)
    if len(names) < 2 or names[0] != "overcommit" or voters[names[0]][0] == voters[names[1]][0]:
        return
    demo = probes.above_capability(subject.policy)
    mended = replace(demo, policy=gathered(subject.policy, names[:2], voters[names[1]]))
    effect = "a job above its queue's capability is admitted, and keeps other queues' jobs off an idle cluster"
    yield Suspicion(
        "veto-bypassed",
        site_of(subject, voters["overcommit"]),
        f"in enqueue, overcommit admits a job before {names[1]} in tier {voters[names[1]][0] + 1} is asked",
        Trial(demo, short_of("small"), effect, f"move overcommit into the tier of {names[1]}", mended),
        topic="enqueue",
    )


def no_veto(subject: Subject) -> Iterator[Suspicion]:
    conf = subject.policy.config_if(Conf)
    cases = (("preempt", ("priority",), probes.equals), ("reclaim", QUEUE_PLUGINS, probes.claim_on_owner))
    for action, guards, probe in cases if conf else ():
        assert conf is not None
        flag, names = _VOTERS[action]
        voters = seats(conf, names, flag)
        if action in conf.actions and voters and voters.keys().isdisjoint(guards):
            guard = next((each for each in guards if conf.plugin(each)), guards[0])
            demo = probe(subject.policy)
            mended = replace(demo, policy=_alone(subject.policy, guard, flag, voters))
            mend = f"list {guard} with {flag} on, and set that to false on {_and(list(voters))}"
            yield Suspicion(
                "eviction-unchecked",
                site_of(subject, min(voters.values())),
                f"in {action}, {_and(list(voters))} can choose victims, and {' or '.join(guards)} has no say",
                Trial(
                    demo,
                    evicts("owner"),
                    "any job can evict one that has as good a right",
                    mend,
                    mended,
                ),
                topic=action,
            )


def _alone(policy: Policy, guard: str, flag: str, voters: dict[str, Seat]) -> Policy:
    return having(flagged(policy, voters, flag, False), guard, flag)


RULES = [victims, admission, no_veto]
