"""Gives pods the defaults of their namespace's LimitRanges, and marks those that the LimitRanges refuse."""

import json
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from lab.formats.raw_trace import Row, SourceTable
from lab.model import limit_ranges
from lab.model.containers import containers_as_text, containers_of, pod_resources
from lab.model.errors import quoted
from lab.model.job_namespaces import at_submit, cells_of, namespace_of
from lab.model.kueue.table import from_text
from lab.model.namespaces import LIMIT_RANGE, Limits
from lab.model.trace import RESOURCE, Notes, passing_over, resources_in

_TEXTS = ("containers", "forbidden", "kueue_refusal", "kueue_excess")
_MOST_WARNINGS = 5


def defaulted_resources(objects: pl.DataFrame) -> list[str]:
    limits = _limits_in(objects.filter(kind=LIMIT_RANGE)["spec"].unique().to_list())
    return [resource for each in limits for resource in each.default_request]


def with_limit_ranges(jobs: SourceTable, objects: pl.DataFrame, notes: Notes) -> SourceTable:
    """Adds columns where they have a value. `forbidden` and `kueue_refusal` say why the API server refuses a pod and
    Kueue a job, and `kueue_excess` is how much more Kueue counts than the pod asks for, which may be negative.
    """
    if not (ranges := objects.filter(kind=LIMIT_RANGE)).height:
        return jobs
    frame, timeline = jobs.frame, _timeline(ranges)
    _note_later_edits(frame, timeline, notes)
    amounts = [RESOURCE + each for each in resources_in(frame)]
    pods = frame.select(
        *amounts,
        namespace_of(frame),
        cells_of(frame, "containers"),
        has_limits=cells_of(frame, "manifest_kind").is_not_null(),
        # A pod that a snapshot has placed was created under the LimitRanges of its day.
        ranges=pl.when(pl.col("placed").is_null(), pl.col("task_placed").is_null()).then(at_submit(frame, timeline)),
    )
    kinds = pods.drop_nulls("ranges").unique(maintain_order=True)
    schema = {**dict.fromkeys(amounts, pl.Int64), **dict.fromkeys(_TEXTS, pl.String)}
    limited = pl.DataFrame([_limited(row) for row in kinds.iter_rows(named=True)], schema)
    notes.warnings += limited["forbidden"].drop_nulls().unique(maintain_order=True).head(_MOST_WARNINGS).to_list()
    numbers = pods.join(kinds.with_row_index("kind"), pods.columns, "left", nulls_equal=True, maintain_order="left")
    cells = (each.gather(numbers["kind"]) for each in limited if each.count())
    frame = frame.with_columns(each.fill_null(frame[each.name]) if each.name in frame else each for each in cells)
    if "kueue_refusal" in frame:
        frame = frame.with_columns(pl.col("kueue_refusal").first(ignore_nulls=True).over("ordinal"))
    return jobs.holding(frame)


def _timeline(ranges: pl.DataFrame) -> pl.DataFrame:
    """After each row of `ranges`, the specs of all the LimitRanges in its namespace, as a JSON list."""
    in_force: dict[tuple[int, str], dict[str, str]] = {}
    rows = []
    for trace, at, name, spec in ranges.select("trace", "at", "name", "spec").iter_rows():
        namespace = name.partition("/")[0]
        own = in_force.setdefault((trace, namespace), {})
        own[name] = spec
        rows.append((trace, namespace, at, json.dumps([own[each] for each in sorted(own)])))
    return pl.DataFrame(rows, {"trace": pl.Int64, "namespace": str, "at": pl.Int64, "spec": str}, orient="row")


def _note_later_edits(jobs: pl.DataFrame, timeline: pl.DataFrame, notes: Notes) -> None:
    if (edits := timeline.drop_nulls("at").group_by("trace", "namespace").agg(edited_at=pl.col("at").max())).height:
        there = jobs.with_columns(namespace_of(jobs)).join(edits, ["trace", "namespace"])
        if (earlier := there.filter(pl.col("submit") < pl.col("edited_at"))).height:
            notes.add(passing_over("applied 'LimitRange'", "; it holds only for jobs submitted from then on", earlier))


def _limits_in(specs: Sequence[str]) -> list[Limits]:
    return [each for spec in specs for each in from_text(LIMIT_RANGE, spec).limits]


def _limited(pod: Row) -> Row:
    asked = {column.removeprefix(RESOURCE): cell for column, cell in pod.items() if column.startswith(RESOURCE)}
    limits, written = _limits_in(json.loads(pod["ranges"])), containers_of(pod["containers"], asked)
    if (
        not pod["has_limits"] and pod["containers"] is None
    ):  # a table does not know them, so they are the least possible
        written = [replace(each, limits=each.requests) for each in written]
    created, counted = limit_ranges.as_created(written, limits), limit_ranges.as_kueue_counts(written, limits)
    before, after, of_kueue = (pod_resources(each).requests for each in (written, created, counted))
    requests = {name: amount + after.get(name, 0) - before.get(name, 0) for name, amount in asked.items()}
    excess = {name: more for name in asked if (more := of_kueue.get(name, 0) - after.get(name, 0))}
    refusal, kueue_refusal = (
        limit_ranges.api_server_refusal(created, limits),
        limit_ranges.kueue_refusal(counted, limits),
    )
    start = f"a LimitRange of the namespace {quoted(pod['namespace'])} refuses pods"
    return {RESOURCE + name: amount for name, amount in requests.items()} | {
        "containers": containers_as_text(created),
        "forbidden": refusal and f"{start}: {refusal}",
        "kueue_refusal": kueue_refusal and f"{start}: {kueue_refusal}",
        "kueue_excess": json.dumps(excess) if excess else None,
    }
