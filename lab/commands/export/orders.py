"""Finds an order of submission for a scheduler that cannot be stopped, and so decides on each job as it comes.

The lab shows a scheduler all the jobs of an instant together. An order is tried by replaying them a millisecond apart.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from lab.commands.export.expectations import Run, submit_times
from lab.model.trace import Trace
from lab.model.units import SECOND

_MOST_ORDERS = 24


class Submissions(NamedTuple):
    order: Sequence[str]
    run: Run
    """Of the jobs as they come in that order."""
    warnings: Sequence[str] = ()


def in_the_order_given(trace: Trace, run: Run) -> Submissions:
    return Submissions(list(submit_times(trace)), run)


def one_by_one(trace: Trace, run: Run, replay: Callable[[Trace], Run]) -> Submissions:
    """The scenario's own order, unless another comes closer to `run`."""
    submits, ends = submit_times(trace), run.times_of("finish")
    busy = {*trace.changes["at"], *trace.objects["at"].drop_nulls(), *ends.values()}
    if len(set(submits.values()) - busy) == len(submits):
        return in_the_order_given(trace, run)
    played, wanted, tried = _ended_by_the_script(trace, ends), _outcome(run), []
    for order in itertools.islice(_orders(submits, run), _MOST_ORDERS):
        own = _replayed(played, _spread(order, submits, busy), submits, replay)
        tried.append((len(run.broken - own.broken), _outcome(own) != wanted, Submissions(order, own)))
        # Only a broken invariant is worth a long search.
        if tried[-1][:2] == (0, False) or (len(tried) > 1 and not run.broken):
            break
    _, differs, best = min(tried, key=lambda each: each[:2])
    problem = "on a cluster, the jobs of one instant come one by one, and no order that was tried"
    if lost := sorted(run.broken - best.run.broken):
        return best._replace(warnings=[f"{problem} breaks {' and '.join(lost)}; give them different `submit` times"])
    return best._replace(warnings=[f"{problem} runs the same jobs; the script expects what its order gives"] * differs)


def _orders(submits: Mapping[str, int], run: Run) -> Iterator[list[str]]:
    """The scenario's, that of the admissions, the reverse, and those that move one job to the front of its instant."""
    given = sorted(submits, key=submits.__getitem__)
    admitted = run.events.filter(kind="admit")["job"].cast(pl.String).unique(maintain_order=True)
    ranks = {job: rank for rank, job in enumerate(admitted)}
    by_admission = sorted(given, key=lambda job: (submits[job], ranks.get(job, len(ranks))))
    bases = [given, by_admission, sorted(given, key=submits.__getitem__, reverse=True)[::-1]]
    moved = (sorted(base, key=lambda job: (submits[job], job != first)) for first in given for base in bases)
    seen = set()
    for order in itertools.chain(bases, itertools.islice(moved, _MOST_ORDERS**2)):
        if tuple(order) not in seen:
            seen.add(tuple(order))
            yield order


def _spread(order: Sequence[str], submits: Mapping[str, int], busy: set[int]) -> dict[str, int]:
    """Each job comes after the other steps of its instant, and before the next instant."""
    following = dict(itertools.pairwise(sorted({*busy, *submits.values()})))
    return {
        job: min(time, following.get(at, time + 1) - 1)
        for at, jobs in itertools.groupby(order, submits.__getitem__)
        for time, job in enumerate(jobs, at + (at in busy))
    }


def _ended_by_the_script(trace: Trace, ends: Mapping[str, int]) -> Trace:
    """The script deletes a job when the first run had it finish, whenever it has started on the cluster."""
    end = pl.col("job").cast(pl.String).replace_strict(ends, default=None, return_dtype=pl.Int64)
    firsts = trace.jobs.with_row_index("target").unique("ordinal", keep="first", maintain_order=True)
    ending = firsts.filter(end > pl.col("submit")).select("trace", "target", at=end, pods="job_replicas")
    # Pods that succeed leave without a grace, as those of a job that finishes do.
    deletions = [ending.with_columns(kind=pl.lit(kind)) for kind in ("complete", "cancel")]
    changes = pl.concat([*deletions, trace.changes], how="diagonal_relaxed").sort("at", maintain_order=True)
    jobs = trace.jobs.with_columns(duration=pl.when(end == pl.col("submit")).then("duration"))
    return replace(trace, jobs=jobs, changes=changes.select(trace.changes.columns).cast(trace.changes.schema))


def _replayed(
    trace: Trace, times: Mapping[str, int], submits: Mapping[str, int], replay: Callable[[Trace], Run]
) -> Run:
    """With its events back at the scenario's instants."""
    submit = pl.col("job").cast(pl.String).replace_strict(times, return_dtype=pl.Int64)
    run = replay(replace(trace, jobs=trace.jobs.with_columns(submit=submit)))
    at = pl.col("at").replace({time: submits[job] for job, time in times.items()})
    return Run(run.events.with_columns(at), run.violations.with_columns(at))


def _outcome(run: Run) -> dict[tuple[int, str], int]:
    """How many pods each job has gained in each second. Where a livelock is cut off is chance."""
    events = run.events.filter(pl.col("kind").is_in(["start", "stop"]))
    livelocks = run.events.filter(kind="livelock")["at"]
    gains: dict[tuple[int, str], int] = defaultdict(int)
    events = events.filter(pl.col("at") < livelocks.min()) if len(livelocks) else events
    for second, job, kind, pods in events.select(pl.col("at") // SECOND, "job", "kind", "pods").rows():
        gains[second, job] += pods if kind == "start" else -pods
    return {key: pods for key, pods in gains.items() if pods}
