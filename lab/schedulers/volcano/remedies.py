"""The edits that Volcano's refusals suggest: of quotas, actions, switches and the version."""

import json
import math
from collections.abc import Iterator
from typing import Any

from lab.diagnosis.remedies import (
    CandidateEdit,
    EditKind,
    choice,
    lower_guarantees,
    make_reclaimable,
    raise_quota,
    raise_weight,
    resources_at_stake,
    switch,
)
from lab.diagnosis.watching import PausedRun, Refusal
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.kernel.diagnosis import Rule
from lab.schedulers.volcano.versions import NEWEST, SWITCHES, VERSIONS, WITHOUT_EVICTION, differences

MOST_TENTHS = 1000
_PATCHES: dict[int, tuple[str, ...]] = {
    Reason.CEILING: ("admit_dims", "ceiling", "elastic", "count_inqueue"),
    Reason.OVERCOMMIT: ("admit_dims",),
    Reason.DESERVED: ("deserved_loop", "allocatable"),
    Reason.OVERUSED: ("deserved_loop", "overused"),
    Reason.QUEUE_AHEAD: ("queue_pick", "backfill_no_node"),
    Reason.QUEUE_TREE: ("cut_to_request", "queue_tree"),
    Reason.NO_NODE: ("failed_gang",),
}
"""The switches that bear on each rule."""


def suggest_edits(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    conf, is_crash = Conf.of(run.policy), refusal.stage == Stage.OPEN and refusal.resource != NONE
    if is_crash:
        yield from lower_guarantees(run, refusal.resource, refusal, ())
    elif refusal.rule in (Reason.CEILING, Reason.DESERVED, Reason.OVERUSED):
        for resource in resources_at_stake(run, refusal):
            yield from _quotas(run, refusal, resource)
    elif refusal.rule == Reason.OVERCOMMIT:
        yield _overcommit_factor(run)
    elif refusal.rule == Reason.NO_VICTIMS and refusal.stage == Stage.RECLAIM:
        yield from make_reclaimable(run)
    elif refusal.rule in (Rule.AWAITS_ROOM, Rule.TERMINATING):
        yield switch("policy.grace", EditKind.POLICY, "give pods no grace", "0")
    yield choice("policy.actions", EditKind.POLICY, "run the actions", *map(",".join, _other_actions(run, refusal)))
    newest = differences(conf.version, NEWEST)
    for name in ("remaining",) if is_crash else _PATCHES.get(refusal.rule, ()):
        if name in newest and conf.switches[name] != (value := newest[name][1]):
            words = f"patch Volcano so that {SWITCHES[name].words[value]}"
            yield switch(f"policy.switches.{name}", EditKind.POLICY, words, value)
    yield choice("policy.version", EditKind.POLICY, "upgrade to", *VERSIONS[VERSIONS.index(conf.version) + 1 :])


def _other_actions(run: PausedRun, refusal: Refusal) -> Iterator[list[str]]:
    conf = Conf.of(run.policy)
    if refusal.rule == WaitReason.PIPELINED:
        yield sorted(conf.actions, key=lambda action: action in ("preempt", "reclaim"))
    wanted = [refusal.stage.name.lower()] if refusal.rule == Reason.NOT_ITS_TURN else []
    wanted += ["reclaim", "preempt"] if refusal.stage == Stage.ALLOCATE and conf.version not in WITHOUT_EVICTION else []
    for action in wanted:
        if action not in conf.actions:
            yield [action, *conf.actions] if action == "enqueue" else [*conf.actions, action]


def _quotas(run: PausedRun, refusal: Refusal, resource: int) -> Iterator[CandidateEdit]:
    conf, queue = Conf.of(run.policy), refusal.queue if refusal.queue < len(run.queues) else run.queue_of(refusal.job)
    for each in run.lineage(queue) if conf.is_tree else [queue]:
        omits_to_zero = run.state.arrays["queues"]["has_capability"][each] and conf.switches["ceiling"] != "min-inf"
        if run.written("capability", each, resource) != NEVER or omits_to_zero:
            yield raise_quota(run, "capability", each, resource, refusal)
    yield from lower_guarantees(run, resource, refusal, [*run.lineage(queue), *run.below(queue)])
    if refusal.rule != Reason.CEILING and conf.plugin("proportion"):
        yield raise_weight(run, queue)
        yield raise_quota(run, "guarantee", queue, resource, refusal)
    if refusal.rule != Reason.CEILING and conf.plugin("capacity"):
        yield raise_quota(run, "deserved", queue, resource, refusal)


def _overcommit_factor(run: PausedRun) -> CandidateEdit:
    """Raises the factor by tenths. An argument has no path for `--set`, so the edit restates its list."""
    conf, base = Conf.of(run.policy), run.state.conf.record("arguments")["overcommit_factor"]
    is_builtin = conf.switches["admission"] == "builtin"

    def factor(level: int) -> float:
        return int(math.floor(round(base * 10, 6)) + level) / 10

    def value(level: int) -> str:
        def edited(entry: dict[str, Any]) -> dict[str, Any]:
            is_it = entry["name"] in ("overcommit", "enqueue")
            return entry | {"arguments": {"overcommit-factor": factor(level)}} if is_it else entry

        tiers = [{"plugins": [edited(entry.as_written()) for entry in tier]} for tier in conf.tiers]
        others = [each.as_written() for each in conf.configurations if each.name != "enqueue"]
        return json.dumps([*others, edited({"name": "enqueue"})] if is_builtin else tiers, separators=(",", ":"))

    def words(level: int) -> str:
        return f"raise the overcommit-factor from {base:g} to {factor(level):g}"

    return CandidateEdit(
        "policy.configurations" if is_builtin else "policy.tiers", EditKind.POLICY, value, words, MOST_TENTHS
    )
