"""Scenarios as plain data, through the same readers and kernels as a file of them."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from lab.formats.documents import parse_json
from lab.formats.edits import edited
from lab.formats.resolve import resolve
from lab.formats.scenarios import scenarios_in
from lab.formats.written import Entry
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.driver import Options, Replayed, replay
from lab.replay.violations import GUARANTEE_KEPT
from lab.schedulers.registry import scheduler_named

_NAME = "a scenario of lab fuzz"


def loaded(scenarios: Sequence[Entry], policy: Policy) -> Trace:
    _, written = scenarios_in([parse_json(json.dumps(each), _NAME) for each in scenarios], Path(_NAME), {})
    return resolve(edited(written, ()), policy.kueue is not None)


@dataclass(frozen=True)
class Run:
    events: pl.DataFrame
    violations: pl.DataFrame
    applicable: Sequence[str]

    @classmethod
    def of(cls, scenarios: Sequence[Entry], policy: Policy, invariants: Collection[str] = ()) -> "Run":
        options = Options(invariants=invariants, only_named=True)
        *events, replayed = replay(
            lambda: loaded(scenarios, policy), policy, scheduler_named(policy.scheduler).simulator, options
        )
        assert isinstance(replayed, Replayed)
        logged = pl.concat(each for each in events if isinstance(each, pl.DataFrame))
        is_judged = replayed.trace_tallies["guarantees_judged"].any()
        return cls(
            logged, replayed.violations, [each for each in replayed.applicable if is_judged or each != GUARANTEE_KEPT]
        )

    def running(self, at: float, jobs: Sequence[str]) -> dict[str, int]:
        pods = dict.fromkeys(jobs, 0)
        moves = self.events.filter(pl.col("time") <= at, pl.col("kind").is_in(("start", "stop")))
        for job, kind, count in moves.select("job", "kind", "pods").iter_rows():
            pods[job] += count if kind == "start" else -count
        return pods
