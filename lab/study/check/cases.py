"""What `lab check` runs, and what it keeps of each run."""

from collections import Counter
from dataclasses import dataclass, field

import polars as pl

from lab.formats.policies import named_choice
from lab.model.policy import Policy
from lab.model.result import Failure
from lab.model.scenario import Expectation
from lab.model.units import times
from lab.study.check.bounds import Evidence
from lab.study.inputs import PolicyLike
from lab.study.variants import Bench, Variant

_CAUSE = ("trace", "invariant", "queue")


@dataclass
class Broken:
    """The violations of one run."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)
    queue: dict[str, str | None] = field(default_factory=dict)

    def add(self, violations: pl.DataFrame, numbered: bool) -> None:
        firsts = violations.group_by("invariant", maintain_order=True).agg(
            pl.len(), pl.col("trace", "time", "message", "queue").first()
        )
        for invariant, count, trace, time, message, queue in firsts.iter_rows():
            self.counts[invariant] += count
            self.queue.setdefault(invariant, queue)
            self.first.setdefault(invariant, f"{f'in trace {trace} ' if numbered else ''}at {time:.15g}: {message}")

    def failure(self, invariant: str) -> str:
        count = self.counts[invariant]
        return f"{invariant} is broken {times(count)}, {'first ' if count > 1 else ''}{self.first[invariant]}"


@dataclass(frozen=True)
class Case:
    """A scenario, or a whole trace, under one policy."""

    name: str
    trace: int | None
    policy: Policy
    expected: list[Expectation]
    is_main: bool
    """Its policy is its own or that of `-p`, and not one that only an `expect` entry names."""
    choice: PolicyLike | None


@dataclass
class Outcome:
    has_jobs: bool = False
    unmet: list[str] = field(default_factory=list)
    broken: Broken = field(default_factory=Broken)
    causes: list[pl.DataFrame] = field(default_factory=list)
    """Which invariants broke for which queues."""
    excused: set[str] = field(default_factory=set)
    evidence: Evidence = field(default_factory=Evidence)
    failures: list[Failure] = field(default_factory=list)

    def add(self, violations: pl.DataFrame, base: "Outcome | None", numbered: bool) -> None:
        self.causes.append(violations.select(_CAUSE).unique())
        if base and base.causes:
            known = pl.concat(base.causes)
            self.excused.update(self.causes[-1].join(known, _CAUSE, "semi", nulls_equal=True)["invariant"])
            violations = violations.join(known, _CAUSE, "anti", nulls_equal=True, maintain_order="left")
        self.broken.add(violations, numbered)


def as_it_was(bench: Bench, case: Case) -> Policy:
    if not case.is_main or not bench.base:
        return case.policy
    inputs = bench.inputs_of(Variant(case.choice, is_base=True))
    own = inputs.own_choice(case.trace) if case.choice is None else named_choice(case.choice)
    return inputs.policy(bench.base.choice(case.choice) or own)
