"""Edits of the input that might let a job start. They are only guesses, which `lab explain` then replays."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from lab.diagnosis.messages import NodeSurvey, survey
from lab.diagnosis.watching import PausedRun, Refusal, in_words, seconds
from lab.formats.raw_trace import RawTrace
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.kube_scheduler import MOST_ALLOCATED
from lab.model.node_matching import index_nodes, selects, tolerations_of
from lab.model.pod_affinity import RULE_COLUMNS
from lab.model.taints import taints_in, untolerated
from lab.model.units import GPU, MILLI, SECOND, format_amount, scale_of, short_name

MOST_OTHERS = 2  # queues, groups of nodes or changes, for one rule
GIBI, MEBI = 2**30, 2**20


class EditKind(IntEnum):
    """What an edit changes. Remedies are listed in this order."""

    QUOTA = 0
    HARDWARE = 1
    HISTORY = 2
    POLICY = 3
    JOB = 4


@dataclass(frozen=True)
class CandidateEdit:
    """A path for `--set`, with values that are numbered from level 1, the smallest change, up to `most`."""

    path: str
    kind: EditKind
    value: Callable[[int], str]
    words: Callable[[int], str]
    most: int = 1
    guess: int = 1

    def edit(self, level: int) -> str:
        return f"{self.path}={self.value(level)}"


def distinct(candidates: Iterable[CandidateEdit]) -> list[CandidateEdit]:
    """Keeps the first edit of each path, and sorts them by kind."""
    found: dict[str, CandidateEdit] = {}
    for candidate in candidates:
        if candidate.most > 0:
            found.setdefault(candidate.path, candidate)
    return sorted(found.values(), key=lambda candidate: candidate.kind)


def switch(path: str, kind: EditKind, words: str, value: str) -> CandidateEdit:
    return CandidateEdit(path, kind, lambda _: value, lambda _: words)


def choice(path: str, kind: EditKind, words: str, *values: str) -> CandidateEdit:
    """An edit that tries each value in turn. The value is appended to the words."""
    return CandidateEdit(
        path, kind, lambda level: values[level - 1], lambda level: f"{words} {values[level - 1]}", len(values)
    )


def count(path: str, kind: EditKind, what: str, base: int, bound: int) -> CandidateEdit:
    sign, verb = (1, "raise") if bound > base else (-1, "lower")

    def value(level: int) -> str:
        return str(base + sign * level)

    return CandidateEdit(
        path, kind, value, lambda level: f"{verb} {what} from {base} to {value(level)}", abs(bound - base)
    )


def amounts(
    run: PausedRun, path: str, kind: EditKind, what: str, resource: int, base: int, bound: int, by: int
) -> CandidateEdit:
    """An edit that moves an amount from `base` towards `bound`. The first guess moves it `by` what the job lacks."""
    name, step = run.resources[resource], _step(run, resource)
    sign, verb = (1, "raise") if bound > base else (-1, "lower")
    origin = sign * (sign * base // step)

    def value(level: int) -> str:
        amount = (origin + sign * level) * step
        if scale_of(name) == MILLI:
            return format_amount(amount, name).replace(",", "")
        return f"{amount // GIBI}Gi" if amount % GIBI == 0 else f"{amount // MEBI}Mi"

    def words(level: int) -> str:
        return f"{verb} {what} from {run.amount(base, resource)} to {value(level)} {short_name(name)}"

    most = math.ceil((sign * bound - sign * origin * step) / step) if bound != base else 0
    return CandidateEdit(path, kind, value, words, most, min(max(math.ceil(by / step), 1), most))


def _step(run: PausedRun, resource: int) -> int:
    """The step in which an amount is edited: a GPU, a core or a Gi, or less if the job asks for finer amounts."""
    name = run.resources[resource]
    asked = [int(run.request(task)[resource]) for task in run.tasks_of(run.job)]
    if scale_of(name) != MILLI:
        return max(math.gcd(GIBI, *asked), MEBI)
    return MILLI if name == GPU else math.gcd(MILLI, *asked)


MOST_WEIGHT = 1024


def queue_edits(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    if refusal.rule == Reason.OVER_CAPABILITY:
        yield raise_quota(run, "capability", refusal.queue, refusal.resource, refusal)
    elif refusal.rule == Reason.GUARANTEES:
        yield from lower_guarantees(run, refusal.resource, refusal, run.lineage(refusal.queue))
    elif refusal.rule == Reason.DESERVED and run.spec(refusal.queue)["names_deserved"]:
        yield from (
            raise_quota(run, "deserved", refusal.queue, each, refusal) for each in resources_at_stake(run, refusal)
        )
    elif refusal.rule == Reason.DESERVED:
        yield raise_weight(run, refusal.queue)
    elif refusal.stage == Stage.RECLAIM:
        yield from make_reclaimable(run)


def resources_at_stake(run: PausedRun, refusal: Refusal) -> list[int]:
    return [refusal.resource] if refusal.resource != NONE else run.asked_by(refusal.job)[:1]


def upper_bound(run: PausedRun, resource: int, refusal: Refusal) -> int:
    """The most that a quota could usefully be: what the nodes have or, without nodes, what all jobs ask for."""
    tasks = run.inputs["tasks"]
    asked = float((run.inputs["requests"][tasks["shape"], resource] * tasks["replicas"].astype(float)).sum())
    return max(int(run.sim.arrays["total"][resource]) or int(min(asked, 2**40)), refusal.asked)


def raise_quota(run: PausedRun, field: str, queue: int, resource: int, refusal: Refusal) -> CandidateEdit:
    base, name = run.written(field, queue, resource) % NEVER, run.queues[queue]
    path = f"queues.{name}.{field}.{short_name(run.resources[resource])}"
    bound = max(upper_bound(run, resource, refusal) + (base if field == "capability" else 0), base)
    return amounts(
        run, path, EditKind.QUOTA, f"the {field} of {name}", resource, base, bound, refusal.asked - refusal.available
    )


def lower_guarantees(run: PausedRun, resource: int, refusal: Refusal, spared: Iterable[int]) -> Iterator[CandidateEdit]:
    """Edits that lower the largest guarantees of the queues that are not `spared`."""
    others = sorted(set(range(len(run.queues))) - set(spared))
    given = {each: run.written("guarantee", each, resource) for each in others}
    for other in sorted(given, key=lambda each: -given[each])[:MOST_OTHERS]:
        name, by = run.queues[other], refusal.asked - refusal.available
        path = f"queues.{name}.guarantee.{short_name(run.resources[resource])}"
        yield amounts(run, path, EditKind.QUOTA, f"the guarantee of {name}", resource, given[other], 0, by)


def raise_weight(run: PausedRun, queue: int) -> CandidateEdit:
    name, base = run.queues[queue], int(run.spec(queue)["weight"])
    return count(f"queues.{name}.weight", EditKind.QUOTA, f"the weight of {name}", base, base + MOST_WEIGHT)


def make_reclaimable(run: PausedRun) -> Iterator[CandidateEdit]:
    usage, own = run.sim.cluster.arrays["usage"], run.queue_of(run.job)
    safe = [
        name
        for each, name in enumerate(run.queues)
        if each != own and usage[each].any() and not run.spec(each)["reclaimable"]
    ]
    for name in safe[:MOST_OTHERS]:
        yield switch(f"queues.{name}.reclaimable", EditKind.QUOTA, f"make {name} reclaimable", "true")


def reopen_queues(run: PausedRun) -> Iterator[CandidateEdit]:
    for queue in run.lineage(run.queue_of(run.job)):
        name = run.queues[queue]
        if run.spec(queue)["closed"] or (run.spec(queue)["missing"] and run.replay.job_state == "rejected"):
            yield switch(f"queues.{name}.state", EditKind.QUOTA, f"have an open queue {name}", "open")


LEAST_MORE = 16  # nodes
_NO_MATTER_OF_NODES = (Reason.OVER_CAPABILITY, Reason.QUEUE_CLOSED, Reason.QUEUE_MISSING, WaitReason.BEHIND)


def node_edits(
    run: PausedRun, refusal: Refusal, written: pl.DataFrame, heeds_selectors: bool
) -> Iterator[CandidateEdit]:
    """Edits that add or enlarge nodes, or relax the job's choice of them. Only `written` nodes can be edited."""
    if refusal.rule in _NO_MATTER_OF_NODES or refusal.is_about_victims or not written.height:
        return
    task = run.tasks_of(refusal.job)[0] if refusal.task == NONE else refusal.task
    seen, request = survey(run, task, heeds_selectors), run.request(task)
    homes = run.batch.trace.nodes["name"].filter(seen.suitable & (run.inputs["capacity"] >= request).all(axis=1))
    groups = written.filter(pl.col("name").is_in(homes.implode()))["group"].drop_nulls().unique(maintain_order=True)
    for group in groups.head(MOST_OTHERS):
        base = written.filter(group=group).height
        more = max(2 * base, 2 * int(run.inputs["jobs"]["replicas"][refusal.job]), LEAST_MORE)
        yield count(f"nodes.{group}.count", EditKind.HARDWARE, f"the count of {group}", base, base + more)
    if not len(groups) and seen.suitable.any():
        yield from _larger_node(run, refusal, task, seen)
    if refusal.rule != Reason.NO_NODE:
        return
    is_scattered = (seen.free.clip(0).sum(axis=0, dtype=float) >= request * (refusal.asked - refusal.available)).all()
    if is_scattered and run.policy.places_as_kubernetes:
        yield choice("policy.kube_scheduler.strategy", EditKind.POLICY, "let kube-scheduler score by", MOST_ALLOCATED)
    if is_scattered and run.policy.traits.uses_placement and run.policy.placement != "best-fit":
        yield choice("policy.placement", EditKind.POLICY, "place pods with", "best-fit")
    if refusal.job == run.job and run.batch.links.keys:
        for field in RULE_COLUMNS:
            yield switch(f"jobs.{run.name_of(run.job)}.{field}", EditKind.JOB, f"drop the job's {field}", "null")
    if refusal.job == run.job and (seen.up != seen.suitable).any():
        yield from _open_nodes(run, task, seen)


def _open_nodes(run: PausedRun, task: int, seen: NodeSurvey) -> Iterator[CandidateEdit]:
    """Edits that let the job use nodes that it may not use now."""
    job, nodes = run.name_of(run.job), run.batch.trace.nodes.filter(seen.up & ~seen.suitable)
    pod = run.batch.selectors.pods[run.inputs["shapes"]["constraint"][run.inputs["tasks"]["shape"][task]]]
    for field in (each for each in ("node_selector", "gpu_models", "node_affinity", "node_name") if getattr(pod, each)):
        yield switch(f"jobs.{job}.{field}", EditKind.JOB, f"drop the job's {field}", "null")
    nodes = nodes.filter(selects(index_nodes(nodes), pod))
    own = tolerations_of(pod)
    for cell in nodes["taints"].drop_nulls().unique(maintain_order=True).head(MOST_OTHERS):
        if taints := untolerated(taints_in(cell), own, *pod.repelling_effects):
            listed = json.dumps(
                [each.as_written() for each in own] + [each.as_written() for each in taints], separators=(",", ":")
            )
            words = f"let the job tolerate {in_words(map(str, taints))}"
            yield switch(f"jobs.{job}.tolerations", EditKind.JOB, words, listed)
    for name in nodes.filter("unschedulable")["name"].head(MOST_OTHERS):
        yield switch(f"nodes.{name}.unschedulable", EditKind.HARDWARE, f"uncordon {name}", "false")
    for name in nodes.filter(~pl.col("ready"))["name"].head(MOST_OTHERS):
        yield switch(f"nodes.{name}.ready", EditKind.HARDWARE, f"make {name} ready", "true")


def _larger_node(run: PausedRun, refusal: Refusal, task: int, seen: NodeSurvey) -> Iterator[CandidateEdit]:
    """Edits that enlarge the node that lacks the fewest resources."""
    request, pods = run.request(task), int(run.inputs["jobs"]["replicas"][refusal.job])
    node = int(np.flatnonzero(seen.suitable)[(seen.room >= request).sum(axis=1).argmax()])
    name, first = run.batch.trace.nodes["name"][node], seen.scarcest if refusal.resource == NONE else refusal.resource
    for resource in dict.fromkeys([first, *(seen.lacking if refusal.rule == Reason.NO_NODE else ())]):
        if resource != NONE:
            base, asked = int(run.inputs["capacity"][node, resource]), int(request[resource])
            path = f"nodes.{name}.resources.{short_name(run.resources[resource])}"
            bound = base + 2 * max(base, asked * pods)
            yield amounts(run, path, EditKind.HARDWARE, f"what {name} has", resource, base, bound, asked)


def change_edits(run: PausedRun, written: RawTrace, at: int) -> Iterator[CandidateEdit]:
    """Edits that put off a change that came before the time `at`, or bring forward one that comes after it."""
    changes = written.changes.completed({"entry": pl.UInt32}).frame
    changes = changes.with_columns(entry=pl.coalesce("entry", pl.int_range(pl.len()))).sort("at", maintain_order=True)
    is_loss, is_own = (
        pl.col("remove_node").is_not_null() | pl.col("deactivate").eq_missing(run.name_of(run.job)),
        pl.col("cancel").eq_missing(run.name_of(run.job)),
    )
    before = changes.filter(pl.col("at") <= at, is_loss | pl.col("set").is_not_null()).reverse()
    after = changes.filter(pl.col("at") > at, ~is_loss, ~is_own)
    for rows, time, verb in ((before, at + SECOND, "put off"), (after, at, "bring forward")):
        for row in rows.head(MOST_OTHERS).iter_rows(named=True):
            words = f"{verb} {_change(row)}, from {seconds(row['at'])} s to {seconds(time)} s"
            if run.batch.observed and row["deactivate"] and time > at:
                words = "make its Workload active again"
            yield switch(f"changes.{row['entry']}.at", EditKind.HISTORY, words, seconds(time))


_OF_JOBS = {
    "cancel": "cancelling",
    "complete": "success of some pods",
    "deactivate": "deactivation",
    "activate": "activation",
}


def _change(row: dict[str, Any]) -> str:
    if row["queue"] is not None:
        return f"the change to queue {row['queue']}"
    if row["node"] is not None:
        return f"the change to node {row['node']}"
    for kind in (kind for kind in _OF_JOBS if row[kind] is not None):
        return f"the {_OF_JOBS[kind]} of {row[kind]}"
    return "the new node" if row["remove_node"] is None else f"the loss of {row['remove_node']}"
