"""Evaluates variants: runs those that the journal lacks, scores them against the SLOs and goals, and ranks them."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from lab.commands.batches import load_batch
from lab.commands.sweep.journal import Journal
from lab.commands.sweep.runs import Figures, Planner, Run, Runner
from lab.commands.sweep.search import Point, Space
from lab.commands.variants import blaming
from lab.model.errors import InputError, quoted, suggestion
from lab.model.invariants import SAFETY
from lab.model.slo import EVERY_QUEUE, Slo
from lab.model.sweep import GPUS, Goal, Term
from lab.replay.executors.executor import Executor
from lab.replay.progress import ProgressListener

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


_PROBES = 12


@dataclass(kw_only=True)
class Evaluator:
    """Tries variants: takes what the journal has, runs the rest, and stores each run as it ends."""

    space: Space
    seeds: range
    planner: Planner
    journal: Journal
    judge: Judge
    new_executor: Callable[[], Executor[Run, Figures]]
    listener: ProgressListener
    expected: int
    """How many variants the progress listener has been told to expect."""
    scores: dict[Point, Score] = field(default_factory=dict)
    reused: int = 0
    outdated: int = 0
    """Runs that were stored for other inputs."""
    _unjudged: int = 0
    _stored: list[str] = field(default_factory=list)
    _executor: Executor[Run, Figures] | None = None

    def meets(self, points: Sequence[Point]) -> list[bool]:
        self.listener.expect(max((len(self.scores) + len(points) - self.expected) * len(self.seeds), 0))
        self.expected = max(self.expected, len(self.scores) + len(points))
        errors: dict[Point, dict[int, str]] = {}
        owners: dict[int, Point] = {}
        waiting = self._lacking(points, owners, errors)
        if first := next(waiting, None):
            self._executor = self._executor or self.new_executor()
            for run, outcome in self._executor.as_done(itertools.chain([first], waiting)):
                point = owners.pop(id(run))
                if problem := _words(outcome) if isinstance(outcome, Exception) else self._keep(run, outcome[0]):
                    errors.setdefault(point, {})[run.variant.seed] = problem
                self.listener.advance(1)
        for point in points:
            failed = errors.get(point)
            error, runs = (failed[min(failed)], []) if failed else (None, self.figures(point))
            self.scores[point] = self.judge.score(self.space.numbers_at(point), runs, self.seeds, error)
        return [self.scores[point].ok for point in points]

    def _keep(self, run: Run, figures: Figures) -> str | None:
        """Stores a run, or returns why it cannot be judged. If none of the first runs can, the flags are refused."""
        if problem := self.judge.objection(figures):
            self._unjudged += 1
            if self._unjudged >= _PROBES and not (self._stored or self.reused):
                raise InputError(problem)
            return problem
        self.journal.put(run.key, run.name, figures)
        self._stored.append(run.key)
        return None

    def figures(self, point: Point) -> list[Figures]:
        """The stored figures of a variant, one for each seed."""
        return [each for run in self.runs(point) if (each := self.journal.get(run.key))]

    def runs(self, point: Point) -> list[Run]:
        return [self.planner.run(self.space.variant(point, seed)) for seed in self.seeds]

    def _lacking(
        self, points: Sequence[Point], owners: dict[int, Point], errors: dict[Point, dict[int, str]]
    ) -> Iterator[Run]:
        for point in points:
            try:
                lacking = [run for run in self.runs(point) if not self.journal.has(run.key)]
                self.reused += not lacking
            except InputError as error:
                errors[point], lacking = {self.seeds[0]: str(error)}, []
            self.listener.advance(len(self.seeds) - len(lacking))
            for run in lacking:
                self.outdated += self.journal.has_named(run.name)
                owners[id(run)] = point
                yield run

    def refuse_hopeless(self, runner: Runner) -> None:
        """Reports a mistake that all sampled variants share, such as a misspelt queue, before anything runs."""
        problems = []
        ends = (self.space.point(0), self.space.point(self.space.size - 1))
        for point in dict.fromkeys([*ends, *itertools.islice(self.space.shuffled(0), _PROBES)]):
            variant = self.space.variant(point, self.seeds[0])
            try:
                with blaming(variant):
                    for batch in runner.batches(self.planner.run(variant)):
                        load_batch(batch)
                return
            except InputError as error:
                problems.append((error, _without(str(error), variant.varied)))
        if len({words for _, words in problems}) == 1 or len(problems) == self.space.size:
            raise problems[0][0]

    def refuse_changed_inputs(self) -> None:
        """Discards the new runs if an input changed meanwhile, since each run reads the input's parts anew."""
        if self.planner.inputs_have_changed():
            for key in self._stored:
                self.journal.drop(key)
            raise InputError("an input has changed while the sweep ran; repeat the command")

    def close(self) -> None:
        with contextlib.closing(self.journal):
            if self._executor:
                self._executor.close()


def _words(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _without(message: str, settings: Sequence[str]) -> str:
    for setting in settings:
        message = message.replace(setting, "")
    return message
