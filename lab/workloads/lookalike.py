"""Draws any number of jobs that are like those of a trace.

The trace is cut into *bursts*: jobs of one queue that arrive close together. Bursts are drawn whole, evenly over queues
and work, so sizes, durations and what ties them stay as they were. Each keeps its time of day, or of the week, and the
days are dealt out anew. Durations are blurred a little, so that no job is a copy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model import limits
from lab.model.closeness import distance, rank_correlation
from lab.model.errors import InputError
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, Field, Kind, column_names
from lab.model.job_namespaces import cells_of
from lab.model.trace import Trace
from lab.model.units import DAY, HOUR, MILLI, MINUTE, SECOND

_NOT_KEPT = {
    "pod_affinity": "pod affinity",
    "pod_anti_affinity": "pod anti-affinity",
    "preferred_pod_affinity": "preferred pod affinity",
    "preferred_pod_anti_affinity": "preferred pod anti-affinity",
    "topology_spread": "topology spread",
    "spread_with": "default spreading",
    "host_ports": "host ports",
    "depends_on": "dependencies between tasks",
    "node_selector": "node selectors",
    "tolerations": "tolerations",
    "node_affinity": "node affinity",
}


@dataclass(frozen=True)
class Anonymous:
    """In the units of a `Trace`, and with the columns of the files."""

    tasks: pl.DataFrame
    """With the `ordinal` of the job, and a `submit` from 0."""
    nodes: pl.DataFrame
    queues: pl.DataFrame
    left_out: list[str]


def without_names(trace: Trace) -> Anonymous:
    amounts, jobs = pl.selectors.contains(":"), trace.jobs
    prefixes = {"queue": "queue-", "user": "user-", "task": "task-", "node": "node-", "namespace": "namespace-"}
    jobs = jobs.with_columns(cells_of(jobs, "namespace"))
    taken = pl.concat([jobs["namespace"], jobs["user"], jobs["task"], trace.queues["name"], trace.nodes["name"]])
    for what, prefix in prefixes.items():  # a trace may have such names itself
        while taken.str.starts_with(prefix).any():
            prefix = prefixes[what] = f"new-{prefix}"

    def numbered(what: str, number: pl.Expr) -> pl.Expr:
        width = len(str(trace.queues.height - 1)) if what == "queue" else 0
        return prefixes[what] + number.cast(pl.String).str.zfill(width)

    def in_turn(column: str) -> pl.Expr:
        names = jobs[column].drop_nulls().unique(maintain_order=True)
        numbers = pl.col(column).replace_strict(names, pl.int_range(len(names), eager=True), default=None)
        return numbered(column, numbers).alias(column)

    kept = _numbers(JOB_FIELDS, first=("duration", "estimate", "priority", "preemptible"))
    tasks = jobs.select(
        "ordinal",
        in_turn("task"),
        numbered("queue", pl.col("queue")).alias("queue"),
        in_turn("user"),
        in_turn("namespace"),
        pl.col("submit") - pl.col("submit").min(),
        *(name for name in kept if name in jobs.columns and name != "suspended"),
        amounts,
        pl.col("gpu_models").str.split("|"),
    )
    name = numbered("node", pl.int_range(pl.len())).alias("name")
    nodes = trace.nodes.filter("from_start").select(name, "gpu_model", *_numbers(NODE_FIELDS), amounts)
    queues = trace.queues.select(
        numbered("queue", pl.col("number")).alias("name"),
        numbered("queue", pl.col("parent")).alias("parent"),
        *("weight", "priority", "reclaimable", amounts),
        state=pl.when("closed").then(pl.lit("closed")),
    )
    left_out = [words for column, words in _NOT_KEPT.items() if column in jobs.columns and jobs[column].count()]
    tables = {"changes": trace.changes, "placed pods": trace.placed, "Kubernetes objects": trace.objects}
    left_out += ["queues' node groups"] * bool(trace.queues["affinity"].count())
    left_out += [words for words, table in tables.items() if table.height]
    return Anonymous(_filled(tasks), _filled(nodes), _filled(queues), left_out)


def _numbers(fields: Sequence[Field], first: Sequence[str] = ()) -> list[str]:
    """The columns that are kept as they are, since they can hold no name."""
    return [
        name for name in column_names(fields, Kind.DURATION, Kind.WHOLE, Kind.BOOLEAN, first=first) if name != "count"
    ]


def _filled(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(each.name for each in table if each.count() or each.name in ("name", "duration", "estimate"))


def likeness(source: pl.DataFrame, made: pl.DataFrame) -> dict[str, Any]:
    """Both have a row for each job: `trace`, `queue`, `submit` from 0, `size` and `duration`."""
    queues = made.partition_by("queue", as_dict=True)
    hours = [each["submit"] % DAY // HOUR for each in (source, made)]
    overall = _compared(source, made, source, made)
    overall["distances"] |= {"queue": _misplaced(source["queue"], made["queue"]), "hour_of_day": _misplaced(*hours)}
    return overall | {
        "queues": {
            key[0]: _compared(own, queues.get(key, made.clear()), source, made)
            for key, own in source.sort("queue").partition_by("queue", as_dict=True).items()
        }
    }


def _compared(source: pl.DataFrame, made: pl.DataFrame, *wholes: pl.DataFrame) -> dict[str, Any]:
    one, other = (
        {"gap": _gaps(jobs), "size": jobs["size"], "duration": jobs["duration"].drop_nulls()} for jobs in (source, made)
    )
    return {
        "source": _figures(source, wholes[0]),
        "generated": _figures(made, wholes[1]),
        "distances": {name: distance(one[name].to_numpy(), other[name].to_numpy()) for name in one},
    }


def _gaps(jobs: pl.DataFrame) -> pl.Series:
    return jobs.select(pl.col("submit").sort().diff().over("trace")).to_series().drop_nulls()


def _figures(jobs: pl.DataFrame, whole: pl.DataFrame) -> dict[str, Any]:
    span = whole.group_by("trace").agg(pl.col("submit").max())["submit"].to_numpy().sum(dtype=np.float64)
    ended = jobs.drop_nulls("duration")
    sizes, durations = ended["size"].to_numpy(), ended["duration"].to_numpy()
    return {
        "share": jobs.height / whole.height,
        "jobs_a_day": float(jobs.height * DAY / span) if span else None,
        "size_mean": float(jobs["size"].to_numpy().mean()) / MILLI if jobs.height else None,
        "duration_p50": float(np.median(durations)) / SECOND if len(durations) else None,
        "duration_mean": float(durations.mean()) / SECOND if len(durations) else None,
        "demand": float((sizes / MILLI * durations).sum() / span) if span else None,
        "size_duration_correlation": rank_correlation(sizes, durations),
    }


def _misplaced(one: pl.Series, other: pl.Series) -> float:
    """The share of the jobs that would have to change their class for the two to agree."""
    shares = (each.alias("class").value_counts(normalize=True, name="share") for each in (one, other))
    both = next(shares).join(next(shares), "class", "full", coalesce=True).sort("class").fill_null(0)
    return float(np.abs((both["share"] - both["share_right"]).to_numpy()).sum() / 2)


Wholes = NDArray[np.int64]

_BURST_GAP = 10 * MINUTE
_FEWEST_BURSTS = 400  # so that a small sample is not at the mercy of a few large ones
_TRIES = 8
_BLUR = 0.03  # of a duration's logarithm
_SHIFT = 5 * MINUTE


class Drawn(NamedTuple):
    """In the order of arrival."""

    sources: Wholes
    """For each job, the one that it takes after."""
    submits: Wholes
    stretch: NDArray[np.float64]
    """Its duration over that of its source."""


class Sampler:
    def __init__(self, jobs: pl.DataFrame, count: int) -> None:
        """`jobs` has a row for each, with `submit` from 0, `queue`, and `work` in a unit of amount times time."""
        self.count, self.total = count, jobs.height
        self.submits, self.work = jobs["submit"].to_numpy(), jobs["work"].to_numpy()
        self.span = int(self.submits.max())
        self.step = SECOND if not (self.submits % SECOND).any() else 1
        rows = jobs.with_row_index("row").sort("queue", "submit", maintain_order=True)
        is_new = (pl.col("submit").diff() > _BURST_GAP) | pl.col("queue").ne_missing(pl.col("queue").shift())
        turn = pl.int_range(pl.len())
        into_run = turn - pl.when(is_new).then(turn).forward_fill()
        rows = rows.with_columns(burst=(into_run % max(min(count, self.total) // _FEWEST_BURSTS, 1) == 0).cum_sum())
        mean_work = pl.col("work").mean().over("burst")
        rows = rows.sort("queue", mean_work, "burst", maintain_order=True)
        self.rows = rows["row"].to_numpy().astype(np.int64)
        self.firsts = np.flatnonzero(np.diff(rows["burst"].to_numpy(), prepend=0))
        self.lengths = np.diff(self.firsts, append=self.total)
        self.works, self.mean_work = np.add.reduceat(self.work[self.rows], self.firsts), self.work.mean()

    def draw(self, rng: np.random.Generator, capacity: float | None) -> Drawn:
        """Jobs arrive at the trace's rate, or so that their work keeps a `capacity` busy."""
        bursts, passes = self._bursts(rng)
        lengths = self.lengths[bursts]
        of_burst = np.repeat(np.arange(len(bursts)), lengths)
        within = np.arange(len(of_burst)) - np.repeat(lengths.cumsum() - lengths, lengths)
        kept = np.sort(rng.permutation(len(of_burst))[: self.count]) if len(of_burst) > self.count else slice(None)
        of_burst, within = of_burst[kept], within[kept]
        sources = self.rows[self.firsts[bursts][of_burst] + within]
        stretch = np.exp(_BLUR * rng.standard_normal(self.count) - _BLUR**2 / 2)
        at_its_rate = self.span * (self.count - 1) / max(self.total - 1, 1)
        span = at_its_rate if capacity is None else float((self.work[sources] * stretch).sum()) / capacity
        if span > limits.TIME_MS:
            raise InputError("--jobs: so many arrive over more than 3,000 years; lower it, or raise --load")
        began = self.submits[self.rows[self.firsts[bursts]]]
        submits = self._moved(rng, began, passes, round(span))[of_burst] + self.submits[sources] - began[of_burst]
        submits = submits % (round(span) + 1) // self.step * self.step
        order = np.argsort(submits, kind="stable")
        submits = submits[order]
        submits[-1], submits[0] = round(span) // self.step * self.step, 0
        return Drawn(sources[order], submits, stretch[order])

    def _bursts(self, rng: np.random.Generator) -> tuple[Wholes, Wholes]:
        """Chooses bursts: all of them for each whole multiple of the trace, and an even sample for the remainder."""
        whole, rest = divmod(self.count, self.total)
        every = np.arange(len(self.firsts))
        # A few jobs have most of the work, so the best of several tries is taken.
        tries = [self._some(rng, rest) for _ in range(_TRIES if rest else 0)]
        misses = [abs(self.works[each].sum() / self.lengths[each].sum() - self.mean_work) for each in tries]
        bursts = np.concatenate([np.tile(every, whole), tries[int(np.argmin(misses))] if rest else every[:0]])
        return bursts, np.minimum(np.arange(len(bursts)) // len(every), whole)

    def _some(self, rng: np.random.Generator, jobs: int) -> Wholes:
        """Bursts at even steps, with at least so many jobs."""
        count = max(len(self.firsts) * jobs // self.total, 1)
        while True:  # it ends at the latest with all the bursts
            chosen = ((np.arange(count) + rng.random()) * len(self.firsts) / count).astype(np.int64)
            if self.lengths[chosen].sum() >= jobs:
                return chosen
            count = min(count + count // 100 + 1, len(self.firsts))

    def _moved(self, rng: np.random.Generator, began: Wholes, passes: Wholes, span: int) -> Wholes:
        """Gives bursts new start times by shuffling whole days or weeks, so that what arrived together stays so."""
        shorter = min(self.span, span)
        period = 7 * DAY if shorter >= 28 * DAY else DAY if shorter >= DAY else max(shorter // 4, 1)
        old, phase = np.divmod(began, period)
        whole, rest = divmod(span + 1, period)
        _, lots, sizes = np.unique(passes * (old.max() + 1) + old, return_inverse=True, return_counts=True)
        order = rng.permutation(len(sizes))
        new = np.empty_like(order)
        new[order] = np.arange(len(order)) * whole // len(order)
        # With fewer lots than periods, each is spread over several. The last period is cut short, and gets its share.
        slots = new[lots] if len(order) >= whole else (order[lots] + rng.random(len(lots))) * whole // len(order)
        is_last = (phase < rest) & (rng.random(len(lots)) < 1 / (whole + 1))
        shifts = rng.uniform(-1, 1, len(sizes))[lots] * min(_SHIFT, period / 20) // self.step * self.step
        moved: Wholes = (np.where(is_last, whole, slots) * period + phase + shifts).astype(np.int64)
        return moved
