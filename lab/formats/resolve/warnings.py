"""Warns of input that the lab does not model, and of input that is legal but probably a mistake."""

import difflib
from collections.abc import Sequence

import polars as pl

from lab.formats.raw_trace import PassedOver, RawTrace, SourceTable
from lab.model.errors import nearest, quoted
from lab.model.trace import (
    QUOTAS,
    RESOURCE,
    Caveat,
    Notes,
    Trace,
    Unmodelled,
    amount,
    gpu_hours,
    not_modelled,
    unmodelled,
    unread,
)
from lab.model.units import CPU, GPU, MEMORY, PODS, counted, format_amount, short_name

_NO_JOBS = ("job-step", "checkpoint-part", "daemon-pod", "other-pod")
"""Reasons for skipping a row that never stood for a job."""


def note_unmodelled(passed_over: Sequence[PassedOver], jobs: pl.DataFrame, notes: Notes) -> None:
    """Notes the jobs and GPU-hours that each omission affects, counting a job once. Queues are still names here."""
    by_name: dict[str, list[PassedOver]] = {}
    for each in passed_over:
        by_name.setdefault(each.name, []).append(each)
    found = Notes()
    for name, same in by_name.items():
        if same[0].has_no_effect:
            found.warnings.append(f"{name} has no effect, here or on a cluster{same[0].hint}")
            continue
        count, hours, traces = _count(same, jobs)
        if not count and any(each.makes_jobs for each in same):
            count, traces = 1, None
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
    of_traces = pl.col("trace").unique().implode()
    found = touched.select(pl.col("ordinal").n_unique(), hours=gpu_hours().sum(), trace=of_traces)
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


_MOST_WARNINGS = 5
_LIKENESS = 0.82
_SHORT_FOR = {"mem": MEMORY, "ram": MEMORY, "cores": CPU}


def warn_of_missing_resources(trace: Trace, written: RawTrace) -> None:
    offered = [each for each in trace.resources if trace.nodes[RESOURCE + each].max() or each == PODS]
    asked = [each for each in trace.resources if each not in offered and trace.jobs[RESOURCE + each].max()]
    for resource in (each for each in trace.resources if each not in offered):
        like = nearest(resource, [name for each in offered or asked for name in (each, short_name(each))])
        hint = f"; did you mean {quoted(like)}?" if like else ""
        if resource in asked and trace.nodes.height:
            trace.notes.warnings.append(f"jobs ask for {quoted(short_name(resource))}, which no node has{hint}")
            _note_misspelt(trace, written.jobs, "the request for", resource, offered)
        elif resource in asked and resource not in (CPU, GPU, MEMORY):
            _note_misspelt(trace, written.jobs, "the request for", resource, [CPU, GPU, MEMORY])
        # Volcano copies the nodes' `hugepages-2Mi: 0` into the quotas of its root queue.
        elif resource not in (*asked, CPU, GPU, MEMORY) and not resource.startswith("hugepages-"):
            states = trace.queue_states
            if any(states[f"{quota}:{resource}"].is_not_null().any() for quota in QUOTAS):
                trace.notes.warnings.append(f"a quota names {quoted(resource)}, which no job and no node has{hint}")
                _note_misspelt(trace, written.queues, "the quota of", resource, [*offered, *asked])


def _note_misspelt(trace: Trace, table: SourceTable, what: str, resource: str, known: list[str]) -> None:
    """Adds a caveat for a likely typo. It is stricter than a hint, since `amd.com/gpu` is not one."""
    spellings = {name.lower(): name for each in known if each != resource for name in (each, short_name(each))}
    word = _SHORT_FOR.get(resource.lower(), resource.lower())
    for like in difflib.get_close_matches(word[:200], spellings, 1, _LIKENESS):
        if _is_named_after(word, like):
            continue
        hint = f", since nothing else has that resource; did you mean {quoted(spellings[like])}?"
        trace.notes.add_caveat(unread(f"{what} {quoted(resource)}", hint, _first_naming(table, resource)))


def _is_named_after(resource: str, other: str) -> bool:
    """`nvidia.com/gpumem` and `nvidia.com/vgpu` are resources of their own, and `nvidia.com/gpus` is a typo."""
    name, own = resource.partition("/")[2], other.rpartition("/")[2]
    return name in ("vgpu", "pgpu") or (own in name and len(name) > len(own) + 1)


def _first_naming(table: SourceTable, resource: str) -> str | None:
    columns = (each for each in table.frame.columns if each.partition(":")[2] == resource)
    cells = ((origin, each) for each in columns for origin in table.frame.drop_nulls(each)["origin"].head(1))
    return next((table.locate(*cell) for cell in cells), None)


def warn_of_alike_queues(trace: Trace) -> None:
    """Names that differ only in case, in the encoding of accents or in a final dot probably mean one queue."""
    names = trace.queues["name"].unique(maintain_order=True)
    if len(names) > 1:
        folded = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars(". ")
        if len(alike := names.filter(folded.is_duplicated())):
            listed = ", ".join(map(ascii, alike.head(6).str.head(80)))
            trace.notes.warnings.append(f"these queues are spelt almost alike, and are kept apart: {listed}")


def warn_of_quotas(trace: Trace) -> None:
    states = trace.queue_states
    for resource in trace.resources:
        guarantee, capability = f"guarantee:{resource}", f"capability:{resource}"
        if states[guarantee].null_count() == states.height:
            continue
        above = states.filter(pl.col(guarantee) > pl.col(capability)).select("name", guarantee, capability)
        for name, promised, most in above.unique(maintain_order=True).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"queue {quoted(name)} is guaranteed {format_amount(promised, resource)} {short_name(resource)}, "
                f"above its capability of {format_amount(most, resource)}"
            )
        for promised, total in _above_the_cluster(trace, resource).head(_MOST_WARNINGS).rows():
            trace.notes.warnings.append(
                f"the queues are guaranteed {format_amount(int(promised), resource)} {short_name(resource)} in all, "
                f"and the cluster has {format_amount(total, resource)}"
            )


def _above_the_cluster(trace: Trace, resource: str) -> pl.DataFrame:
    tops = trace.queues.filter(pl.col("parent").is_null())
    promised = tops.group_by("trace").agg(promised=pl.col(f"guarantee:{resource}").cast(pl.Float64).sum()).sort("trace")
    totals = trace.nodes.filter("from_start").group_by("trace").agg(total=amount(resource).sum())
    is_shared = totals["trace"].null_count() > 0
    both = promised.join(totals, how="cross") if is_shared else promised.join(totals, "trace", maintain_order="left")
    return both.filter(pl.col("promised") > pl.col("total")).select("promised", "total").unique(maintain_order=True)
