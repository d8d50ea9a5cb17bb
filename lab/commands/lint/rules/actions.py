"""Volcano's actions: those that are missing, out of order, or never reached."""

from collections.abc import Iterator
from dataclasses import replace

from lab.commands.lint import probes
from lab.commands.lint.confs import changed, seats, site_of, without
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial, evicts, short_of
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.pack import OVERCOMMIT_FACTOR

_NODE = 20


def missing(subject: Subject) -> Iterator[Suspicion]:
    if not (conf := subject.policy.config_if(Conf)):
        return
    needs_enqueue = conf.switches["admission"] != "none" and conf.switches["enqueue_optional"] == "no"
    needed = ["enqueue", "allocate"] if needs_enqueue else ["allocate"]
    if lacking := [each for each in needed if each not in conf.actions]:
        demo, names = probes.one_job(subject.policy), " and ".join(lacking)
        mended = replace(demo, policy=changed(subject.policy, actions=(*lacking, *conf.actions)))
        trial = Trial(demo, short_of("work"), "no job starts, even on an idle cluster", f"add {names}", mended)
        yield Suspicion("action-missing", subject.chosen.site_of("actions"), f"the actions lack {names}", trial)


def evicting_first(subject: Subject) -> Iterator[Suspicion]:
    conf = subject.policy.config_if(Conf)
    early = conf.actions[: conf.actions.index("allocate")] if conf and "allocate" in conf.actions else ()
    evicting = [each for each in ("preempt", "reclaim") if each in early]
    for action in evicting:
        assert conf is not None
        actions = (*(each for each in conf.actions if each not in evicting), *evicting)
        demo = probes.room_for_both(subject.policy, is_one_queue=action == "preempt")
        mended = replace(demo, policy=changed(subject.policy, actions=actions))
        mend = f"write actions: {', '.join(actions)}"
        held = "a pod that fits an idle part of a node is promised that room in every cycle, and never starts"
        trials = [
            Trial(demo, evicts("first"), "pods are evicted although there is room", mend, mended),
            Trial(demo, short_of("second"), held, mend, mended),
        ]
        yield Suspicion(
            f"{action}-before-allocate", subject.chosen.site_of("actions"), f"{action} comes before allocate", [trials]
        )


def overcommit_in_front_of_reclaim(subject: Subject) -> Iterator[Suspicion]:
    conf = subject.policy.config_if(Conf)
    seat = conf and seats(conf, ["overcommit"], "enableJobEnqueued").get("overcommit")
    if not (conf and seat and {"enqueue", "reclaim"} <= {*conf.actions}):
        return
    factor = conf.argument("overcommit", "overcommit-factor", OVERCOMMIT_FACTOR)
    factor = factor if factor >= 1 else OVERCOMMIT_FACTOR
    claim = max(int(round((factor - 1) * _NODE, 6)) + 1, _NODE // 2)
    if claim >= _NODE:
        return
    size, claim = (4, 2) if claim == _NODE // 2 else (_NODE, claim)
    demo = probes.claim_on_borrower(subject.policy, size, claim, is_gang=False)
    mended = replace(demo, policy=without(subject.policy, "overcommit"))
    effect = "a larger gang is never admitted, and so never takes back its queue's share"
    yield Suspicion(
        "overcommit-blocks-reclaim",
        site_of(subject, seat),
        f"with a factor of {factor:g}, overcommit admits only {factor - 1:.0%} more to a full cluster, and reclaim "
        "serves only admitted jobs",
        Trial(demo, lambda seen: not seen.admitted["owner"], effect, "remove the overcommit plugin", mended),
    )


RULES = [missing, evicting_first, overcommit_in_front_of_reclaim]
