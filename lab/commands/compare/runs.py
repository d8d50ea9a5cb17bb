"""What is kept of each run, and how the runs of one variant add up."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np
import polars as pl

from lab.commands.harms import job_figures
from lab.commands.summary import Done
from lab.model.comparison import Profile
from lab.model.policy import Policy
from lab.model.units import SECOND
from lab.replay.driver import Replayed
from lab.replay.parts import after_warmup
from lab.replay.profile import profile
from lab.replay.samples import by_group, by_trace

WAIT_MARKS = np.append(0, 10 ** (np.arange(0, 12 * 11 + 1) / 12))
"""Seconds, twelve to a decade, at which the distribution of waits is read."""
_AVERAGED = ("jobs", "finished", "outcomes", "metrics", "queues")


@dataclass(frozen=True)
class Measured:
    """One batch."""

    done: Done
    jobs: pl.DataFrame
    traces: pl.DataFrame | None
    profile: Profile | None


def measure(replayed: Replayed, policy: Policy, warmup: int, with_traces: bool, with_profile: bool) -> Measured:
    counted = after_warmup(replayed, warmup)
    return Measured(
        Done.of(counted),
        job_figures(counted),
        by_trace(counted) if with_traces else None,
        profile(replayed, policy, warmup) if with_profile else None,
    )


@dataclass
class Runs:
    """The runs of one variant, one for each seed."""

    name: str
    baseline: "Runs | None" = None
    summaries: list[dict[str, Any]] = field(default_factory=list)
    harms: dict[str, Any] | None = None
    profile: Profile | None = None
    _groups: list[pl.DataFrame] = field(default_factory=list)
    _samples: list[pl.DataFrame] = field(default_factory=list)
    _group_samples: list[pl.DataFrame] = field(default_factory=list)
    _longer: list[Any] = field(default_factory=list)

    def add(self, summary: dict[str, Any], batches: Sequence[Measured]) -> pl.DataFrame:
        """Adds one seed's run. Returns its jobs, which are not kept here."""
        jobs = pl.concat((each.jobs for each in batches), how="vertical_relaxed")
        self.summaries.append(summary)
        self.profile = self.profile or batches[0].profile
        self._groups.append(_by_group(jobs))
        traces = [each.traces for each in batches if each.traces is not None]
        if summary["traces"] > 1 and traces:
            self._samples.append(pl.concat(traces).rename({"trace": "sample"}))
            self._group_samples.append(_by_group(jobs, "trace").rename({"trace": "sample"}))
        else:
            figures = pl.DataFrame([summary["metrics"]], dict.fromkeys(summary["metrics"], pl.Float64))
            self._samples.append(figures.with_columns(sample=len(self.summaries)))
            self._group_samples.append(self._groups[-1].with_columns(sample=len(self.summaries)))
        waits = jobs["wait"].drop_nulls().sort().to_numpy()
        if len(waits):
            self._longer.append(1 - np.searchsorted(waits, WAIT_MARKS * SECOND, "right") / len(waits))
        return jobs

    @property
    def summary(self) -> dict[str, Any]:
        """Figures are means over the seeds. Violations add up, so that none is averaged away."""
        all_of, first = self.summaries, self.summaries[0]
        names = dict.fromkeys(name for each in all_of for name in each["violations"])
        examples: dict[str, list[dict[str, Any]]] = {}
        for each in all_of:
            for name in {one["invariant"] for one in each["first_violations"]} - set(examples):
                examples[name] = [one for one in each["first_violations"] if one["invariant"] == name]
        return first | {
            **{key: _mean([each[key] for each in all_of]) for key in _AVERAGED},
            "violations": {name: sum(each["violations"].get(name, 0) for each in all_of) for name in names},
            "first_violations": [one for name in names for one in examples.get(name, ())],
            "warnings": list(dict.fromkeys(warning for each in all_of for warning in each["warnings"])),
        }

    @property
    def groups(self) -> pl.DataFrame:
        return _means(self._groups, "by", "name")

    @property
    def samples(self) -> pl.DataFrame:
        """A row for each trace or, if there is only one trace, for each seed."""
        return _means(self._samples, "sample")

    @property
    def group_samples(self) -> pl.DataFrame:
        return _means(self._group_samples, "sample", "by", "name")

    @property
    def is_fixed(self) -> bool:
        """Whether all samples are the same run."""
        return self.summaries[0]["traces"] == 1 and self.samples.drop("sample").n_unique() == 1

    @property
    def waits(self) -> list[dict[str, float]]:
        """The share of the jobs that waited longer than each mark, up to the first that none did."""
        shares = np.mean(self._longer, axis=0) if self._longer else np.zeros(0)
        marks = zip(WAIT_MARKS, shares[: np.count_nonzero(shares) + 1], strict=False)
        return [{"seconds": float(mark), "longer": float(share)} for mark, share in marks]


def _by_group(jobs: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """The figures of each queue and size, with the count, running time and completion time of finished jobs."""
    ran = pl.col("ran")
    figures = {
        "finished": ran.count().cast(pl.Int64),
        "ran_mean": ran.mean() / SECOND,
        "jct_mean": (ran + pl.col("wait")).mean() / SECOND,
    }
    finished = pl.concat(
        jobs.group_by(*keys, name=by).agg(**figures).with_columns(pl.col("name").cast(pl.String), by=pl.lit(by))
        for by in ("queue", "size")
    )
    return by_group(jobs, *keys).join(finished, [*keys, "by", "name"], maintain_order="left")


def _means(frames: list[pl.DataFrame], *keys: str) -> pl.DataFrame:
    return frames[0] if len(frames) == 1 else pl.concat(frames).group_by(keys, maintain_order=True).mean()


def _mean(values: Sequence[Any]) -> Any:
    given = [each for each in values if each is not None]
    if all(each == given[0] for each in given):
        return given[0] if given else None
    if isinstance(given[0], dict):
        keys = dict.fromkeys(key for each in given for key in each)
        return {key: _mean([each.get(key) for each in given]) for key in keys}
    return fmean(given)
