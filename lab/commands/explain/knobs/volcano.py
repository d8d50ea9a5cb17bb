"""The knobs that Volcano's refusals suggest."""

import json
import math
from collections.abc import Iterator
from typing import Any

from lab.commands.explain.knobs import queues
from lab.commands.explain.knobs.knob import Kind, Knob, choice, switch
from lab.commands.explain.scene import Scene
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.replay.watching import Noted
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.versions import NEWEST, SWITCHES, VERSIONS, WITHOUT_EVICTION, differences

MOST_TENTHS = 1000
_PATCHES: dict[int, tuple[str, ...]] = {
    Reason.CEILING: ("admit_dims", "ceiling", "elastic", "count_inqueue"),
    Reason.OVERCOMMIT: ("admit_dims",),
    Reason.DESERVED: ("deserved_loop", "allocatable"),
    Reason.OVERUSED: ("deserved_loop", "overused"),
    Reason.QUEUE_AHEAD: ("queue_pick",),
    Reason.NO_NODE: ("failed_gang",),
}
"""The switches that bear on each rule."""


def suggest(scene: Scene, note: Noted) -> Iterator[Knob]:
    conf, is_crash = Conf.of(scene.policy), note.stage == Stage.OPEN and note.resource != NONE
    if is_crash:
        yield from queues.guarantees(scene, note.resource, note, ())
    elif note.rule in (Reason.CEILING, Reason.DESERVED, Reason.OVERUSED):
        for resource in queues.at_stake(scene, note):
            yield from _quotas(scene, note, resource)
    elif note.rule == Reason.OVERCOMMIT:
        yield _overcommit_factor(scene)
    elif note.rule == Reason.NO_VICTIMS and note.stage == Stage.RECLAIM:
        yield from queues.reclaimable(scene)
    yield choice("policy.actions", Kind.POLICY, "run the actions", *map(",".join, _other_actions(scene, note)))
    newest = differences(conf.version, NEWEST)
    for name in ("remaining",) if is_crash else _PATCHES.get(note.rule, ()):
        if name in newest and conf.switches[name] != (value := newest[name][1]):
            words = f"patch Volcano so that {SWITCHES[name].words[value]}"
            yield switch(f"policy.switches.{name}", Kind.POLICY, words, value)
    yield choice("policy.version", Kind.POLICY, "upgrade to", *VERSIONS[VERSIONS.index(conf.version) + 1 :])


def _other_actions(scene: Scene, note: Noted) -> Iterator[list[str]]:
    conf = Conf.of(scene.policy)
    if note.rule == WaitReason.PIPELINED:
        yield sorted(conf.actions, key=lambda action: action in ("preempt", "reclaim"))
    wanted = [note.stage.name.lower()] if note.rule == Reason.NOT_ITS_TURN else []
    wanted += ["reclaim", "preempt"] if note.stage == Stage.ALLOCATE and conf.version not in WITHOUT_EVICTION else []
    for action in wanted:
        if action not in conf.actions:
            yield [action, *conf.actions] if action == "enqueue" else [*conf.actions, action]


def _quotas(scene: Scene, note: Noted, resource: int) -> Iterator[Knob]:
    conf, queue = Conf.of(scene.policy), note.queue if note.queue < len(scene.queues) else scene.queue_of(note.job)
    for each in scene.lineage(queue) if conf.is_tree else [queue]:
        omits_to_zero = scene.state.arrays["queues"]["has_capability"][each] and conf.switches["ceiling"] != "min-inf"
        if scene.written("capability", each, resource) != NEVER or omits_to_zero:
            yield queues.quota(scene, "capability", each, resource, note)
    yield from queues.guarantees(scene, resource, note, [*scene.lineage(queue), *scene.below(queue)])
    if note.rule != Reason.CEILING and conf.plugin("proportion"):
        yield queues.weight(scene, queue)
        yield queues.quota(scene, "guarantee", queue, resource, note)
    if note.rule != Reason.CEILING and conf.plugin("capacity"):
        yield queues.quota(scene, "deserved", queue, resource, note)


def _overcommit_factor(scene: Scene) -> Knob:
    """In tenths. An argument has no path of its own, so the edit restates the list that it is in."""
    conf, base = Conf.of(scene.policy), scene.state.conf.record("arguments")["overcommit_factor"]
    is_builtin = conf.switches["admission"] == "builtin"

    def factor(turn: int) -> float:
        return int(math.floor(round(base * 10, 6)) + turn) / 10

    def value(turn: int) -> str:
        def edited(entry: dict[str, Any]) -> dict[str, Any]:
            is_it = entry["name"] in ("overcommit", "enqueue")
            return entry | {"arguments": {"overcommit-factor": factor(turn)}} if is_it else entry

        tiers = [{"plugins": [edited(entry.as_written()) for entry in tier]} for tier in conf.tiers]
        others = [each.as_written() for each in conf.configurations if each.name != "enqueue"]
        return json.dumps([*others, edited({"name": "enqueue"})] if is_builtin else tiers, separators=(",", ":"))

    def words(turn: int) -> str:
        return f"raise the overcommit-factor from {base:g} to {factor(turn):g}"

    return Knob("policy.configurations" if is_builtin else "policy.tiers", Kind.POLICY, value, words, MOST_TENTHS)
