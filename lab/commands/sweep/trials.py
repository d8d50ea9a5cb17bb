"""Tries variants: takes what the journal has, runs the rest, and stores each run as it ends."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from lab.commands.batches import load_batch
from lab.commands.sweep.journal import Journal
from lab.commands.sweep.runs import Figures, Planner, Run, Runner
from lab.commands.sweep.scores import Judge, Score
from lab.commands.sweep.space import Point, Space
from lab.commands.variants import blaming
from lab.model.errors import InputError
from lab.replay.executors.executor import Executor
from lab.replay.progress import ProgressListener

_PROBES = 12


@dataclass(kw_only=True)
class Evaluator:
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
