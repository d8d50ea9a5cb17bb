"""Counts the jobs and GPU-hours that each thing touches which the lab passes over, and makes a caveat of it."""

import json
from collections.abc import Iterator, Sequence

import polars as pl

from lab.formats.raw_trace import PassedOver
from lab.model.caveats import Caveat, unmodelled, unread
from lab.model.trace import RESOURCE, Notes, Unmodelled, amount, gpu_hours, not_modelled
from lab.model.units import counted

NAMESPACES = "more than one namespace"
TAINTS = "Node field 'taints'"
_NO_JOBS = ("job-step", "checkpoint-part", "daemon-pod", "other-pod")
"""Reasons for skipping a row that never stood for a job."""


def note_unmodelled(passed_over: Sequence[PassedOver], jobs: pl.DataFrame, notes: Notes) -> None:
    """The jobs still have their queues by name. One that is touched twice by the same thing counts once."""
    by_name: dict[str, list[PassedOver]] = {}
    for each in passed_over:
        by_name.setdefault(each.name, []).append(each)
    found = Notes()
    for name, same in by_name.items():
        count, hours, traces = _count(same, jobs)
        if not count and all(each.resources for each in same):
            continue
        first = max(same, key=lambda each: each.looks_meant)
        found.unmodelled.append(Unmodelled(name, count, hours))
        if first.looks_meant or first.file:
            caveat = unread(name, first.hint, first.where, first.looks_meant)
            found.warnings.append(caveat.message)
            found.caveats |= {caveat.name: caveat} if first.may_matter else {}
            continue
        found.warnings.append(not_modelled(name, first.hint))
        if count and first.may_matter:
            found.add_caveat(unmodelled(name, first.hint, traces))
    notes.add(found)


def node_rules(
    jobs: pl.DataFrame, nodes: pl.DataFrame, passed_over: Sequence[PassedOver], for_kueue: bool
) -> Iterator[PassedOver]:
    """Kueue chooses among flavors by them. No policy chooses among nodes by them, and tolerations need taints."""
    if "node_rules" not in jobs.columns or (for_kueue and not nodes.height):
        return
    rules, has_taints = jobs["node_rules"], any(each.name == TAINTS for each in passed_over)
    hint = "; it only chooses among flavors" if for_kueue else ""
    if len(origins := jobs["origin"].filter(rules.str.contains('"affinity": [', literal=True))):
        yield PassedOver("pod field 'affinity'", hint, origins=origins)
    tolerating = [text for text in rules.drop_nulls().unique() if _has_own_tolerations(text)]
    if tolerating and (has_taints or not for_kueue):
        origins = jobs["origin"].filter(rules.is_in(tolerating))
        yield PassedOver("pod field 'tolerations'", hint, origins=origins, may_matter=has_taints)


def _has_own_tolerations(rules: str) -> bool:
    """Kubernetes gives every pod some for nodes in trouble."""
    return any(not each["key"].startswith("node.kubernetes.io/") for each in json.loads(rules).get("tolerations", ()))


def note_skipped(jobs: pl.DataFrame, notes: Notes) -> None:
    skipped = {reason: rows for reason, rows in notes.skipped.items() if reason not in _NO_JOBS and rows}
    if skipped and sum(skipped.values()) > (kept := jobs["ordinal"].n_unique()):
        reasons = ", ".join(f"{rows:,} as {reason}" for reason, rows in skipped.items())
        message = f"most rows were skipped ({reasons}), which leaves {counted(kept, 'job')}"
        notes.add_caveat(Caveat("skipped-rows", "most rows of the input", message))


def _count(same: Sequence[PassedOver], jobs: pl.DataFrame) -> tuple[int, float, pl.Series | None]:
    """The jobs, their GPU-hours, and their traces."""
    if not (fresh := [each for each in same if not each.counted]):
        count, hours = same[0].counted or (0, 0)
        return count, hours, None
    touched = jobs.lazy().filter(pl.any_horizontal(_touches(each, jobs.columns) for each in fresh))
    found = touched.select(
        pl.col("ordinal").n_unique(), hours=gpu_hours().sum(), trace=pl.col("trace").unique().implode()
    )
    count, hours, traces = (each.item() for each in found.collect())
    return count, hours, traces


def _touches(passed_over: PassedOver, columns: Sequence[str]) -> pl.Expr:
    touches = pl.lit(True)
    if passed_over.traces is not None:
        touches &= pl.col("trace").is_in(list(passed_over.traces))
    if passed_over.origins is not None:
        touches &= pl.col("origin").is_in(passed_over.origins.implode())
    if passed_over.queues is not None:
        touches &= pl.col("queue").is_in(list(passed_over.queues))
    if passed_over.resources:
        asks = (amount(each) > 0 for each in passed_over.resources if RESOURCE + each in columns)
        touches &= pl.any_horizontal(False, *asks)
    return touches
