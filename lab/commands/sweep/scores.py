"""Holds variants against the SLOs and the goals, ranks them, and finds the front."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from lab.commands.sweep.runs import Figures
from lab.commands.sweep.space import Point
from lab.model.errors import quoted, suggestion
from lab.model.invariants import SAFETY
from lab.model.slo import EVERY_QUEUE, Slo
from lab.model.sweep import GPUS, Goal, Term

USUAL_GOAL = Goal("wait_p95", (Term("wait_p95"),))
_COST = Goal(GPUS, (Term(GPUS),))
_MOST_MISSES = 10


@dataclass(frozen=True)
class Score:
    values: tuple[float | None, ...]
    """The mean over the seeds of each of the judge's `measures`."""
    misses: tuple[str, ...] = ()
    excess: float = 0
    """By how much it misses, in parts of the bounds."""
    error: str | None = None
    broken: tuple[str, ...] = ()
    """The invariants of safety that it breaks, and its policy does not waive. They are among its misses."""

    @property
    def ok(self) -> bool:
        return not self.misses and self.error is None


class Judge:
    def __init__(self, goals: Sequence[Goal], slos: Sequence[Slo], has_warmup: bool) -> None:
        self.sizes = list(dict.fromkeys(size for each in slos for size in each.sizes))
        self.goals, self.slos, self._has_warmup = list(goals) or [USUAL_GOAL], slos, has_warmup
        measures = [*self.goals, *filter(None, map(_as_goal, slos))]
        if len({each.terms for each in measures}) < 2:  # nothing to trade against
            measures += [USUAL_GOAL if measures[0].unit == "number" else _COST]
        self.measures = list({each.terms: each for each in reversed(measures)}.values())
        self.measures.sort(key=measures.index)
        """What the front is drawn over: the goals, and then what the SLOs bound."""

    def objection(self, figures: Figures) -> str | None:
        """Why the figures cannot be judged, if so. An SLO or a goal that matches no job must not pass."""
        if not figures["jobs"]:
            warm = "--warmup: no job comes after it; make it shorter"
            return warm if self._has_warmup else "the trace has no jobs; name one that has some"
        named = [("--slo", each.written, each.queue) for each in self.slos]
        for goal in self.goals:
            named += [
                ("--minimize" if goal.sign > 0 else "--maximize", goal.written, each.queue) for each in goal.terms
            ]
        for flag, written, queue in named:
            if queue is not None and queue not in (EVERY_QUEUE, *figures["queues"]):
                fix = suggestion(queue, figures["queues"])
                return f"{flag} {quoted(written)}: no queue {quoted(queue)} has jobs; {fix}"
        for each in (each for each in self.slos if each.sizes and not any(each.readings(figures))):
            return f"--slo {quoted(each.written)}: no job is of this size; name another, or size:*"
        return None

    def score(self, varied: Mapping[str, float], runs: Sequence[Figures], seeds: range, error: str | None) -> Score:
        """An SLO has to hold with every seed."""
        if error := error or next(filter(None, map(self.objection, runs)), None):
            return Score((None,) * len(self.measures), error=error)
        misses, excess = [], 0.0
        for seed, figures in zip(seeds, runs, strict=True):
            for reading in (each for slo in self.slos for each in slo.readings(figures) if not each.is_met):
                misses.append(f"with seed {seed}, {reading.message}" if len(seeds) > 1 else reading.message)
                excess += reading.excess / (reading.slo.offset or 1) + sum(reading.unserved.values())
        broken = tuple(dict.fromkeys(name for each in runs for name in each["broken"] if name in SAFETY))
        misses[:0] = [f"it breaks {name}" for name in broken]
        values = tuple(mean([each.value(figures, varied) for figures in runs]) for each in self.measures)
        return Score(values, tuple(misses[:_MOST_MISSES]), excess, broken=broken)

    def costs(self, score: Score) -> list[float]:
        return [each.cost(value) for each, value in zip(self.measures, score.values, strict=True)]

    def ranked(self, scores: Mapping[Point, Score]) -> list[Point]:
        """Ranks the variants that meet the SLOs by their goals, then the rest by their misses, then the failed."""

        def key(point: Point) -> tuple[object, ...]:
            score = scores[point]
            return score.error is not None, not score.ok, bool(score.broken), score.excess, self.costs(score), point

        return sorted(scores, key=key)

    def front(self, scores: Mapping[Point, Score]) -> set[Point]:
        """The Pareto front over the measures. Among equal variants, only the best ranked is included."""
        points = [each for each in self.ranked(scores) if scores[each].error is None]
        points = [each for each in points if not scores[each].broken] or points  # an unsafe one displaces no other
        points.sort(key=lambda each: self.costs(scores[each]))
        kept, front = np.empty((len(points), len(self.measures))), set[Point]()
        for point in points:  # only one that comes before it can beat it
            kept[len(front)] = costs = self.costs(scores[point])
            if not (kept[: len(front)] <= costs).all(axis=1).any():
                front.add(point)
        return front


def mean(values: Sequence[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    if not known or len(known) < len(values):
        return None
    return known[0] if len(set(known)) == 1 else fmean(known)


def _as_goal(slo: Slo) -> Goal | None:
    sign = {"<": 1, "<=": 1, ">": -1, ">=": -1}.get(slo.operator, int(slo.operator == "==" and not slo.offset))
    written = slo.metric if slo.queue is None else f"{slo.queue}.{slo.metric}"
    if slo.sizes:
        written = slo.written[: slo.written.index(f".{slo.metric}")] + f".{slo.metric}"
    return Goal(written, (Term(slo.metric, slo.queue, sizes=slo.sizes),), sign) if sign else None
