"""From the kernels' numbers to tables: events, outcomes, and the starts and stops that give the GPU time."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, lru_cache

import numpy as np
import polars as pl

from lab.kernel.audit.state import Audit, JobState
from lab.kernel.events import Kind, Log, Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.groups import starts_group, sum_before
from lab.model.trace import Trace, amount
from lab.model.units import GPU, SECOND, scale_of
from lab.replay.arrays import Array
from lab.replay.pack import Batch

_FLAVORS = pl.List(pl.Struct(dict.fromkeys(("task", "resource", "flavor"), pl.String)))
_REFUSAL = {
    "stage": pl.String,
    "by_queue": pl.String,
    "resource": pl.String,
    "asked": pl.Float64,
    "available": pl.Float64,
}


@cache
def words_of(codes: type[IntEnum]) -> tuple[str, ...]:
    return tuple(code.name.lower().replace("_", "-") for code in codes)


@cache
def _words(codes: type[IntEnum]) -> pl.Series:
    return pl.Series(words_of(codes))


def nulls(dtype: pl.DataType | type[pl.DataType], length: int) -> pl.Series:
    """An all-null column. Most columns of the log are empty, so these share their memory."""
    return _nulls(dtype, 1 << length.bit_length()).slice(0, length)


@lru_cache(64)
def _nulls(dtype: pl.DataType | type[pl.DataType], length: int) -> pl.Series:
    return pl.Series(dtype=dtype).clear(length)


def in_seconds(milliseconds: pl.Series) -> pl.Series:
    """Converts to seconds with NumPy, whose division is exact; Polars multiplies by a reciprocal."""
    return pl.Series(milliseconds.name, milliseconds.to_numpy() / SECOND, nan_to_null=True)


def _masked(numbers: Array, known: Array) -> pl.Series:
    """Null where not `known`."""
    column = pl.Series(numbers)
    return column if known.all() else column.zip_with(pl.Series(known), nulls(column.dtype, len(column)))


def pick(names: pl.Series, rows: Array, known: Array | None = None) -> pl.Series:
    """Looks up names, with null where not `known`. Indexing is quicker than `gather` on a slice of the log."""
    if known is None:
        return names[rows.astype(np.uint32)]
    if not known.any() and names.dtype != pl.Enum:
        return nulls(names.dtype, len(rows)).alias(names.name)
    return names[_masked(rows.astype(np.uint32), known)]


def job_names(batch: Batch, jobs: Array) -> pl.Series:
    known = jobs != NONE
    return pick(batch.trace.jobs["job"], batch.rows_of_jobs(jobs) if known.any() else jobs, known)


def _as_enum(names: pl.Series) -> pl.Series:
    return names.cast(pl.Enum(names.unique(maintain_order=True)))


@dataclass(frozen=True)
class EventTables:
    """Makes a table of each slice of a batch's log."""

    batch: Batch
    with_enums: bool

    @cached_property
    def _names(self) -> tuple[pl.Series, ...]:
        """Of the kinds, the nodes and the reasons."""
        names = _words(Kind), self.batch.trace.nodes["name"], _words(Reason)
        return tuple(map(_as_enum, names)) if self.with_enums else names

    @cached_property
    def _jobs(self) -> pl.Series:
        """The names in the kernels' order, so that an event takes one read of memory, and not three."""
        names, rows = self.batch.trace.jobs["job"].rechunk(), self.batch.task_rows
        is_as_written = len(self.batch.inputs.arrays["jobs"]) == len(rows) and (rows[1:] > rows[:-1]).all()
        return names if is_as_written else names[rows[self.batch.inputs.arrays["jobs"]["first_task"]]]

    def of(self, log: Log, first_trace: int) -> pl.DataFrame:
        batch, size, (kinds, nodes, reasons) = self.batch, log.record("size"), self._names
        events, traces = log.arrays["events"][: size["events"]], batch.inputs.arrays["traces"]
        is_shown = _is_shown(events)
        of_trace = first_trace + np.cumsum(events["kind"] == Kind.END_OF_TRACE)
        if not is_shown.all():
            events, of_trace = events.compress(is_shown), of_trace[is_shown]
        devices = pl.Series(log.arrays["devices"][: size["devices"]].copy())
        pods, steps = _pods_and_steps(log, events)
        return pl.DataFrame(
            {
                "trace": traces["id"].take(of_trace),
                "time": events["time"] / SECOND,
                "kind": pick(kinds, events["kind"]),
                "job": pick(self._jobs, events["job"], events["job"] != NONE),
                "task": _task_names(batch, events["task"]),
                "pods": pods,
                "node": pick(nodes, traces["first_node"].take(of_trace) + events["node"], events["node"] != NONE),
                "devices": _lists(devices, events["devices"], events["task"] != NONE),
                "reason": pick(reasons, events["reason"], events["reason"] != Reason.NO_REASON),
                "for_job": pick(self._jobs, events["for_job"], events["for_job"] != NONE),
                "flavors": _flavors(batch, log, events, of_trace),
                **_refusals(batch, log, events, of_trace),
                "step": steps,
            }
        )


def _lists(items: pl.Series, lengths: Array, known: Array) -> pl.Series:
    """Builds a list column from buffers, since Arrow's other constructors import pandas if it is installed."""
    import pyarrow as pa

    offsets, values = np.append(0, np.cumsum(lengths, dtype=np.int64)), items.to_arrow()
    buffers = [pa.py_buffer(np.packbits(known, bitorder="little")), pa.py_buffer(offsets)]
    return pl.Series(pa.Array.from_buffers(pa.large_list(values.type), len(lengths), buffers, children=[values]))


def _task_names(batch: Batch, tasks: Array) -> pl.Series:
    names = batch.trace.jobs["task"]
    if names.null_count() == len(names):
        return nulls(pl.String, len(tasks))
    return pick(names, batch.task_rows[tasks], tasks != NONE)


def _pods_and_steps(log: Log, events: Array) -> tuple[pl.Series, pl.Series]:
    """A plan has the count that it comes to as `pods`."""
    counts = events["pods"].astype(np.int64)
    pods = _masked(counts, counts != 0)
    rows = np.flatnonzero(events["kind"] == Kind.PLAN)
    if not len(rows):
        return pods, nulls(pl.Int64, len(pods))
    plans = log.arrays["plans"][: len(rows)]
    steps = pods.clear(len(pods)).scatter(rows, plans["after"] - plans["before"])
    return pods.scatter(rows, plans["after"].copy()), steps


def flavor_names(batch: Batch, traces: Array, flavors: Array) -> pl.Series:
    layouts = batch.inputs.quotas.arrays["layouts"]
    return pick(batch.flavors, flavors + (layouts["first_flavor_name"][traces] if len(layouts) else 0), flavors != NONE)


def _flavors(batch: Batch, log: Log, events: Array, of_trace: Array) -> pl.Series:
    """For each of Kueue's admissions, a list of task, resource and flavor."""
    assignments = log.arrays["assignments"][: log.record("size")["assignments"]]
    if not len(assignments):
        return nulls(_FLAVORS, len(events))
    counts = np.where(events["kind"] == Kind.ADMIT, events["rows"], 0)
    items = pl.DataFrame(
        {
            "task": _task_names(batch, assignments["task"]),
            "resource": pick(pl.Series(batch.trace.resources), assignments["resource"]),
            "flavor": flavor_names(batch, np.repeat(of_trace, counts), assignments["flavor"]),
        }
    ).to_struct()
    return _lists(items, counts, counts > 0)


def _is_shown(events: Array) -> Array:
    """Which events users see. Accounts are hidden, and so are shares, unless nothing else marks their instant."""
    kinds, is_first = events["kind"], np.ones(len(events), bool)
    is_first[1:] = (events["time"][1:] != events["time"][:-1]) | (kinds[:-1] == Kind.END_OF_TRACE)
    shown: Array = (kinds != Kind.END_OF_TRACE) & (kinds != Kind.ACCOUNT) & ((kinds != Kind.SHARE) | is_first)
    return shown


def _refusals(batch: Batch, log: Log, events: Array, of_trace: Array) -> dict[str, pl.Series]:
    kinds = events["kind"]
    has_row = (kinds == Kind.REFUSE) | (kinds == Kind.CRASH) | ((kinds == Kind.LIVELOCK) & (events["rows"] > 0))
    if not has_row.any():
        return {name: nulls(dtype, len(kinds)) for name, dtype in _REFUSAL.items()}
    rows, resources = log.arrays["refusals"][: has_row.sum()], batch.trace.resources
    first_queues = batch.inputs.arrays["traces"]["first_queue"][of_trace[has_row]]
    has_figures = rows["resource"] != NONE
    scales = np.array([*map(scale_of, resources), np.nan])[rows["resource"]]
    scales[rows["stage"] == Stage.PLACEMENT] = 1  # these count pods
    columns = {
        "stage": pick(_words(Stage), rows["stage"]),
        "by_queue": pick(batch.trace.queues["name"], first_queues + rows["queue"], rows["queue"] != NONE),
        "resource": pick(pl.Series(resources), rows["resource"], has_figures),
        **{name: pl.Series(rows[name] / scales, nan_to_null=True) for name in ("asked", "available")},
    }
    numbers = _masked((np.cumsum(has_row) - 1).astype(np.uint32), has_row)
    return {name: column[numbers] for name, column in columns.items()}


def shares_table(batch: Batch, log: Log) -> pl.DataFrame:
    shares = log.arrays["shares"][: log.record("size")["shares"]]
    traces = batch.inputs.arrays["traces"][shares["trace"]]
    return pl.DataFrame(
        {
            "trace": traces["id"],
            "at": shares["time"].copy(),
            "queue": pick(batch.trace.queues["name"], traces["first_queue"] + shares["queue"]),
            "resource": pick(pl.Series(batch.trace.resources), shares["resource"]),
            "amount": pl.Series(shares["amount"].copy()).replace(NEVER, None),
        }
    )


def outcomes_table(batch: Batch, audit: Audit) -> pl.DataFrame:
    """A row for each job, in the order of the input. Times are milliseconds; `queue` is a row of the queues."""
    trace, specs, outcomes = batch.trace, batch.inputs.arrays["jobs"], audit.arrays["outcomes"]
    traces = batch.inputs.arrays["traces"]
    rows = batch.task_rows[specs["first_task"]]
    table = pl.DataFrame(
        {name: outcomes[name] for name in ("start", "end", "ran", "preemptions", "job_state", "reason", "has_started")}
    )
    table = table.with_columns(
        queue=specs["queue"] + np.repeat(traces["first_queue"], traces["end_job"] - traces["first_job"])
    )
    if (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows)
        table, rows = table[order], rows[order]
    written = trace.jobs.select("trace", "job", "submit", "duration", "recorded_start")
    table = table.hstack(written if len(rows) == written.height else written[rows])
    job_state = pl.col("job_state")
    return table.with_columns(
        start=pl.when("has_started").then("start"),
        end=pl.when(job_state >= int(JobState.FINISHED)).then("end"),
        wait=pl.when(job_state != int(JobState.REJECTED)).then(pl.col("end") - pl.col("submit") - pl.col("ran")),
    ).drop("ran", "has_started")


def jobs_table(outcomes: pl.DataFrame, queue_names: pl.Series, with_enums: bool = False) -> pl.DataFrame:
    names = queue_names, _words(JobState), _words(Reason)
    queue_names, states, reason_words = map(_as_enum, names) if with_enums else names
    reasons = outcomes["reason"].to_numpy()
    return outcomes.select(
        "trace",
        "job",
        queue_names.gather(outcomes["queue"]).alias("queue"),
        *(in_seconds(outcomes[name]) for name in ("submit", "start", "end", "wait")),
        pl.col("preemptions").cast(pl.Int64),
        outcome=states.gather(outcomes["job_state"]),
        reason=pick(reason_words, reasons, reasons != Reason.NO_REASON),
    )


def moves_table(batch: Batch, log: Log, first_trace: int) -> pl.DataFrame:
    """`row` is one of the trace's jobs and `node` one of its nodes, if it has any. A stop has negative `pods`.

    If pods have a grace, there are exits too, with no `pods`. `HOLDING` counts terminating pods until then.
    """
    events = log.arrays["events"][: log.record("size")["events"]]
    is_move = np.isin(events["kind"], (Kind.START, Kind.STOP, Kind.EXIT))
    of_trace = (first_trace + np.cumsum(events["kind"] == Kind.END_OF_TRACE))[is_move]
    events, first_nodes = events[is_move], batch.inputs.arrays["traces"]["first_node"][of_trace]
    moves = pl.DataFrame(
        {
            "time": events["time"].copy(),
            "row": batch.task_rows[events["task"]].astype(np.uint32),
            "node": np.where(events["node"] == NONE, NONE, first_nodes + events["node"]).astype(np.int32),
            "pods": np.where(events["kind"] == Kind.START, events["pods"], -events["pods"]),
            "reason": events["reason"].copy(),
        }
    )
    return _with_holding(moves, events, batch) if len(batch.inputs.arrays["graces"]) else moves


HOLDING = pl.coalesce("^holding$", "pods")
"""By how many pods a move changes what a node holds."""


def _with_holding(moves: pl.DataFrame, events: Array, batch: Batch) -> pl.DataFrame:
    removals = node_moves(batch.trace).filter(sign=-1).select(pl.struct("node", "time")).to_series().implode()
    has_grace = (events["kind"] == Kind.STOP) & (batch.inputs.arrays["graces"][events["task"]] > 0)
    is_done = pl.col("reason").is_in((int(Reason.FINISHED), int(Reason.SUCCEEDED)))
    has_node = (pl.col("node") != NONE) & ~pl.struct("node", "time").is_in(removals)
    lingers = pl.lit(pl.Series(has_grace)) & has_node & ~is_done
    is_exit = pl.lit(pl.Series(events["kind"] == Kind.EXIT))
    return moves.with_columns(pl.col("pods") * ~is_exit, holding=pl.col("pods") * ~lingers)


def node_moves(trace: Trace) -> pl.DataFrame:
    """Nodes come up, with `sign` 1, and go down. A null `trace` is each trace."""
    nodes = trace.nodes.select("trace", "number", "from_start", node=pl.int_range(pl.len(), dtype=pl.Int32))
    first = nodes.filter("from_start").select("trace", "node", time=pl.lit(0, pl.Int64), sign=pl.lit(1, pl.Int64))
    later = trace.changes.filter(pl.col("kind").is_in(("add_node", "remove_node"))).select(
        "trace", number="target", time="at", sign=(pl.col("kind") == "add_node").cast(pl.Int64) * 2 - 1
    )
    later = later.join(nodes, ["trace", "number"], maintain_order="left")
    return pl.concat([first, later.select(first.columns)])


def spans(trace: Trace, tallies: pl.DataFrame) -> pl.DataFrame:
    """For each trace, when its first job came and when its last event was."""
    began = trace.jobs.group_by("trace").agg(began=pl.col("submit").min())
    both = tallies.join(began, "trace", "left", maintain_order="left").with_columns(pl.col("began").fill_null(0))
    return both.select("trace", "began", ended=pl.col("began") + pl.col("makespan"))


def gpu_time(trace: Trace, moves: pl.DataFrame, windows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Between each trace's `began` and `ended`, in the auditor's units: by trace what is `available`, `free` and
    `fragmented`, and by trace and number of the queue what is `held`."""
    lasts = (pl.col("ended") - pl.col("time").clip("began")).clip(0).cast(pl.Int128)
    taken = trace.jobs.select("trace", "queue", used=amount(GPU))[moves["row"]].hstack(moves.select("time", "node"))
    taken = taken.with_columns(pl.col("used") * moves.select(HOLDING).to_series())
    held = taken.join(windows, "trace").group_by("trace", "queue").agg(held=(lasts * pl.col("used")).sum())
    nodes = node_moves(trace)
    nodes = nodes.with_columns(up=trace.nodes.select(amount(GPU)).to_series().gather(nodes["node"]) * nodes["sign"])
    is_shared = pl.col("trace").is_null()
    shared = nodes.filter(is_shared).select(pl.col("up").sum()).item()
    # Of the nodes that all traces share, only those that a trace uses can be partly used.
    used = taken.select("trace", "node").unique().join(nodes.filter(is_shared).drop("trace"), "node")
    own = nodes.filter(~is_shared)
    steps = pl.concat([used, own, taken.filter(pl.col("node") != NONE)], how="diagonal").fill_null(0)
    steps = steps.sort("trace", "node", "time", maintain_order=True)
    is_first = starts_group("trace", "node")

    def rise(column: str) -> pl.Expr:
        return (pl.col(column) - pl.when(is_first).then(0).otherwise(pl.col(column).shift())).alias(column)

    steps = steps.with_columns(pl.col(name) + sum_before(pl.col(name), "trace", "node") for name in ("up", "used"))
    steps = steps.with_columns(busy=pl.min_horizontal("up", "used"))
    steps = steps.with_columns(fragmented=(pl.col("up") - pl.col("busy")) * (pl.col("used") > 0))
    steps = steps.select("trace", "time", rise("busy"), rise("fragmented"))
    sums = pl.concat([steps, own.select("trace", "time", "up")], how="diagonal").join(windows, "trace")
    sums = sums.group_by("trace").agg((pl.col("busy", "fragmented", "up") * lasts).sum())
    whole = windows.join(sums, "trace", "left", maintain_order="left").fill_null(0)
    available = pl.col("up") + (pl.col("ended") - pl.col("began")).cast(pl.Int128) * shared
    whole = whole.select("trace", "fragmented", available=available, free=available - pl.col("busy"))
    return whole.with_columns(pl.exclude("trace").cast(pl.Float64)), held.cast({"held": pl.Float64})
