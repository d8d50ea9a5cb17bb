"""What led up to a violation: the last things that happened to its job, its queue or its node."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from lab.kernel.events import Reason
from lab.model.trace import QUOTAS, Trace
from lab.model.units import SECOND, counted, format_amount, short_name
from lab.replay.driver import Replayed
from lab.replay.unpack import words_of

MOST_STEPS = 8
_SMALL_TRACE = 12  # tasks; all that happens in such a trace is of interest

Step = tuple[int, int, str]
"""The time, the place within the instant, and the words."""


def timelines(replayed: Replayed) -> list[dict[str, Any]]:
    firsts = replayed.violations.unique("invariant", keep="first", maintain_order=True)
    return [each | {"steps": _steps(replayed, each)} for each in firsts.iter_rows(named=True)]


def _steps(replayed: Replayed, violation: dict[str, Any]) -> list[tuple[float, str]]:
    assert replayed.moves is not None
    trace, number, until = replayed.trace, violation["trace"], round(violation["time"] * SECOND)
    queues = trace.queues.filter(trace=number)["name"]
    is_its_job = pl.col("job") == violation["job"] if violation["job"] is not None else pl.lit(False)
    is_near = is_its_job | pl.col("queue").is_in(queues.eq_missing(violation["queue"]).arg_true().to_list())
    tasks = trace.jobs.select("trace", "job", "queue", "submit").with_row_index("row").filter(trace=number)
    is_small = tasks.height <= _SMALL_TRACE or not tasks.select(is_near.any()).item()
    near = (tasks if is_small else tasks.filter(is_near)).filter(pl.col("submit") <= until)
    comings = pl.concat([near.filter(is_its_job).head(1), near.top_k(MOST_STEPS, by=["submit", "row"]).sort("row")])
    comings = comings.unique("job", keep="first", maintain_order=True).select("submit", "job", "queue")
    steps = [(at, 2, f"{job} is submitted to {queues[queue]}") for at, job, queue in comings.iter_rows()]
    own = steps[:1] if near.select(is_its_job.any()).item() else []
    moves = replayed.moves.filter(pl.col("time") <= until, pl.col("row").is_in(near["row"].implode()))
    steps += [*_moves(trace, moves.tail(8 * MOST_STEPS)), *_changes(trace, number, until)]
    last = sorted(steps, key=lambda step: step[:2])[-MOST_STEPS:]
    return [(at / SECOND, words) for at, _, words in [each for each in own if each not in last] + last]


def _moves(trace: Trace, moves: pl.DataFrame) -> Iterator[Step]:
    nodes = trace.nodes["name"].gather(moves["node"].replace(-1, None))
    named = moves.with_columns(job=trace.jobs["job"].gather(moves["row"]), node=nodes)
    grouped = named.group_by("time", "job", "reason", pl.col("pods") > 0, maintain_order=True).agg(
        pl.col("node").drop_nulls().unique(maintain_order=True), count=pl.col("pods").abs().sum()
    )
    for time, job, reason, starts, names, pods in grouped.iter_rows():
        where = "" if not names else f" on {names[0] if len(names) == 1 else counted(len(names), 'node')}"
        if starts:
            yield time, 3, f"{job} starts {counted(pods, 'pod')}{where}"
        elif reason == Reason.FINISHED:
            yield time, 0, f"{job} finishes"
        else:
            yield time, 3, f"{job} loses {counted(pods, 'pod')}{where}: {words_of(Reason)[reason]}"


def _changes(trace: Trace, number: int, until: int) -> Iterator[Step]:
    changes = trace.changes.filter(pl.col("at") <= until, pl.col("kind") != "cancel", trace=number)
    for change in changes.tail(MOST_STEPS).iter_rows(named=True):
        if change["kind"] != "queue":
            node = trace.nodes.filter(trace=number, number=change["target"])["name"][0]
            yield change["at"], 1, f"node {node} {'joins' if change['kind'] == 'add_node' else 'leaves'}"
            continue
        quotas = [
            f"{quota} {format_amount(change[f'{quota}:{resource}'], resource)} {short_name(resource)}"
            for quota in QUOTAS
            for resource in trace.resources
            if change[f"{quota}:{resource}"] is not None
        ]
        state = ", ".join([f"weight {change['weight']}", *quotas, *["closed"] * change["closed"]])
        yield change["at"], 1, f"queue {change['name']} changes: {state}"
