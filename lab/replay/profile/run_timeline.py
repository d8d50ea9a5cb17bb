"""The changes over time in one trace's run. Times are milliseconds, and amounts are as in `Trace`."""

from functools import cached_property

import polars as pl

from lab.model.trace import amount
from lab.model.units import GPU
from lab.replay.driver import Replayed
from lab.replay.moves import node_moves, spans


class RunTimeline:
    def __init__(self, replayed: Replayed, number: int) -> None:
        assert replayed.moves is not None
        self.trace, self._outcomes, self.number = replayed.trace, replayed.outcomes, number
        tasks = self.trace.jobs.select("trace", "queue", "ordinal", gpu=amount(GPU))
        moves = replayed.moves.hstack(tasks[replayed.moves["row"]])
        self.moves = (moves.filter(trace=number) if len(self.trace.ids) > 1 else moves).drop("trace")
        """With each task's `queue`, its job's `ordinal`, and the `gpu` of a pod."""
        _, self.began, self.ended = spans(self.trace, replayed.trace_tallies).filter(trace=number).row(0)
        self.queue_names: list[str] = self.trace.queues.filter(trace=number)["name"].to_list()

    @cached_property
    def jobs(self) -> pl.DataFrame:
        return self._outcomes.with_row_index("ordinal").cast({"ordinal": pl.Int32}).filter(trace=self.number)

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """The events in which nodes join and leave."""
        steps = node_moves(self.trace).filter(pl.col("trace").fill_null(self.number) == self.number)
        return steps.with_columns(self.trace.nodes.select(gpu=amount(GPU))[steps["node"]].to_series())

    @cached_property
    def queues(self) -> pl.DataFrame:
        """Each state of each queue, from `at` on."""
        changes = self.trace.changes.filter(kind="queue").select(*self.trace.queues.columns, "at")
        return pl.concat([self.trace.queues.with_columns(at=pl.lit(0, pl.Int64)), changes]).filter(trace=self.number)

    @cached_property
    def waiting(self) -> pl.DataFrame:
        """When each job starts (`step` 1) or stops (-1) waiting. A job waits while it runs below its minimum."""
        ordinal, pods = pl.col("ordinal"), pl.col("pods")
        gangs = self.trace.jobs["min_replicas"].gather(self.moves["row"]).clip(1).alias("gang")
        moves = self.moves.select("time", "ordinal", "pods", gangs).sort("ordinal", maintain_order=True)
        before = pods.cast(pl.Int64).cum_sum() - pods
        had = before - pl.when(ordinal.ne_missing(ordinal.shift())).then(before).forward_fill()
        is_short, was_short = had + pods < pl.col("gang"), had < pl.col("gang")
        turns = moves.select("time", "ordinal", step=is_short.cast(pl.Int8) - was_short.cast(pl.Int8))
        comings = self.jobs.select(time="submit", ordinal="ordinal", step=pl.lit(1, pl.Int8))
        goings = self.jobs.drop_nulls("end").select(time="end", ordinal="ordinal", step=pl.lit(-1, pl.Int8))
        return pl.concat([comings, turns.filter(pl.col("step") != 0), goings])
