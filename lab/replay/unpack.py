"""From the kernels' numbers to tables with names."""

from enum import IntEnum

import numpy as np
import polars as pl

from lab.kernel.audit.state import Audit, Fate
from lab.kernel.events import Kind, Log, Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.units import SECOND, scale_of
from lab.replay.pack import Array, Batch


def words_of(codes: type[IntEnum]) -> list[str]:
    return [code.name.lower().replace("_", "-") for code in codes]


def in_seconds(milliseconds: pl.Series) -> pl.Series:
    """By NumPy, whose division is exact where Polars multiplies by a reciprocal."""
    return pl.Series(milliseconds.name, milliseconds.to_numpy() / SECOND, nan_to_null=True)


def pick(names: pl.Series, rows: Array, known: Array | None = None) -> pl.Series:
    """Null where not `known`."""
    index = pl.Series(rows)
    return names.gather(index if known is None else index.scatter(np.flatnonzero(~known), None))


def job_names(batch: Batch, jobs: Array) -> pl.Series:
    return pick(batch.trace.jobs["job"], batch.rows_of_jobs(jobs), jobs != NONE)


def events_table(batch: Batch, log: Log, first_trace: int) -> pl.DataFrame:
    import pyarrow as pa

    size, traces = log.record("size"), batch.inputs.arrays["traces"]
    events = log.arrays["events"][: size["events"]]
    is_end = events["kind"] == Kind.END_OF_TRACE
    is_shown = _is_shown(events)
    events, of_trace = events[is_shown], (first_trace + np.cumsum(is_end))[is_shown]
    has_pods = events["task"] != NONE
    offsets = np.append(0, np.cumsum(events["devices"], dtype=np.int64))
    devices = pa.LargeListArray.from_arrays(
        offsets, log.arrays["devices"][: size["devices"]].copy(), mask=pa.array(~has_pods)
    )
    return pl.DataFrame(
        {
            "trace": traces["id"][of_trace],
            "time": events["time"] / SECOND,
            "kind": pick(pl.Series(words_of(Kind)), events["kind"]),
            "job": job_names(batch, events["job"]),
            "task": pick(batch.trace.jobs["task"], batch.task_rows[events["task"]], has_pods),
            "pods": pl.Series(events["pods"].astype(np.int64)).replace(0, None),
            "node": pick(
                batch.trace.nodes["name"], traces["first_node"][of_trace] + events["node"], events["node"] != NONE
            ),
            "devices": pl.Series(devices),
            "reason": pick(pl.Series(words_of(Reason)), events["reason"], events["reason"] != Reason.NO_REASON),
            "for_job": job_names(batch, events["for_job"]),
            "flavors": _flavors(batch, log, events, of_trace),
            **_refusals(batch, log, events["kind"], traces["first_queue"][of_trace]),
        }
    )


def flavor_names(batch: Batch, traces: Array, flavors: Array) -> pl.Series:
    layouts = batch.inputs.quotas.arrays["layouts"]
    return pick(batch.flavors, flavors + (layouts["first_flavor_name"][traces] if len(layouts) else 0), flavors != NONE)


def _flavors(batch: Batch, log: Log, events: Array, of_trace: Array) -> pl.Series:
    """For each of Kueue's admissions, a list of task, resource and flavor."""
    import pyarrow as pa

    grants = log.arrays["grants"][: log.record("size")["grants"]]
    counts = np.where(events["kind"] == Kind.ADMIT, events["rows"], 0)
    items = pl.DataFrame(
        {
            "task": pick(batch.trace.jobs["task"], batch.task_rows[grants["task"]]),
            "resource": pick(pl.Series(batch.trace.resources), grants["resource"]),
            "flavor": flavor_names(batch, np.repeat(of_trace, counts), grants["flavor"]),
        }
    ).to_struct()
    offsets = np.append(0, np.cumsum(counts, dtype=np.int64))
    return pl.Series(pa.LargeListArray.from_arrays(offsets, items.to_arrow(), mask=pa.array(counts == 0)))


def _is_shown(events: Array) -> Array:
    """Accounts and shares are for the auditor. A share marks an instant in which nothing else happened."""
    kinds, is_first = events["kind"], np.ones(len(events), bool)
    is_first[1:] = (events["time"][1:] != events["time"][:-1]) | (kinds[:-1] == Kind.END_OF_TRACE)
    shown: Array = (kinds != Kind.END_OF_TRACE) & (kinds != Kind.ACCOUNT) & ((kinds != Kind.SHARE) | is_first)
    return shown


def _refusals(batch: Batch, log: Log, kinds: Array, first_queues: Array) -> dict[str, pl.Series]:
    has_row = (kinds == Kind.REFUSE) | (kinds == Kind.CRASH)
    rows, resources = log.arrays["refusals"][: has_row.sum()], batch.trace.resources
    has_figures = rows["resource"] != NONE
    scales = np.array([*map(scale_of, resources), np.nan])[rows["resource"]]
    scales[rows["stage"] == Stage.PLACEMENT] = 1  # these count pods
    columns = {
        "stage": pick(pl.Series(words_of(Stage)), rows["stage"]),
        "by_queue": pick(batch.trace.queues["name"], first_queues[has_row] + rows["queue"], rows["queue"] != NONE),
        "resource": pick(pl.Series(resources), rows["resource"], has_figures),
        **{name: pl.Series(rows[name] / scales, nan_to_null=True) for name in ("asked", "available")},
    }
    if not len(rows):
        return {name: column.clear(len(kinds)) for name, column in columns.items()}
    return {name: pick(column, np.cumsum(has_row) - 1, has_row) for name, column in columns.items()}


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
        {name: outcomes[name] for name in ("start", "end", "ran", "preemptions", "fate", "reason", "has_started")}
    )
    table = table.with_columns(
        queue=specs["queue"] + np.repeat(traces["first_queue"], traces["end_job"] - traces["first_job"])
    )
    if (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows)
        table, rows = table[order], rows[order]
    written = trace.jobs.select("trace", "job", "submit", "duration")
    table = table.hstack(written if len(rows) == written.height else written[rows])
    fate = pl.col("fate")
    return table.with_columns(
        start=pl.when("has_started").then("start"),
        end=pl.when(fate >= int(Fate.FINISHED)).then("end"),
        wait=pl.when(fate != int(Fate.REJECTED)).then(pl.col("end") - pl.col("submit") - pl.col("ran")),
    ).drop("ran", "has_started")


def jobs_table(outcomes: pl.DataFrame, queue_names: pl.Series) -> pl.DataFrame:
    reasons = outcomes["reason"].to_numpy()
    return outcomes.select(
        "trace",
        "job",
        queue_names.gather(outcomes["queue"]).alias("queue"),
        *(in_seconds(outcomes[name]) for name in ("submit", "start", "end", "wait")),
        pl.col("preemptions").cast(pl.Int64),
        outcome=pl.Series(words_of(Fate)).gather(outcomes["fate"]),
        reason=pick(pl.Series(words_of(Reason)), reasons, reasons != Reason.NO_REASON),
    )
