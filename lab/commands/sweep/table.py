"""The variants that were tried, as JSON and as one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from lab.commands.sweep.runs import Figures
from lab.commands.sweep.scores import mean
from lab.commands.sweep.space import Point
from lab.commands.sweep.trials import Trials
from lab.commands.variants import Variant
from lab.model.errors import InputError
from lab.model.metrics import METRICS
from lab.model.sweep import GPUS
from lab.replay.violations import AUDITED

Entry = dict[str, Any]

_ROWS_A_PIECE = 200
_COUNTS = ("jobs", "finished")
_OF_A_QUEUE = (*_COUNTS, *(name for name, metric in METRICS.items() if metric.by_queue))
_TEXTS = pl.List(pl.String)


class Listing:
    """In the order of the grid. Only the table, which is compact, has each queue's figures."""

    def __init__(self, trials: Trials, settings: Sequence[str]) -> None:
        self._trials, self._settings, self._names = trials, settings, Counter[str]()
        self._ranks = {point: rank for rank, point in enumerate(trials.judge.ranked(trials.scores), 1)}
        self._front = trials.judge.front(trials.scores)
        self.entries: dict[Point, Entry] = {}
        self.warnings = Counter[str]()
        """With the number of variants that gave each."""
        self.caveats: dict[str, Entry] = {}
        points = sorted(trials.scores)
        pieces = (points[first : first + _ROWS_A_PIECE] for first in range(0, len(points), _ROWS_A_PIECE))
        self.table = pl.concat(pl.DataFrame(list(map(self._row, each)), self._schema) for each in pieces)

    @property
    def first(self) -> Point:
        """In rank."""
        return next(iter(self._ranks))

    @property
    def tied(self) -> int:
        """The others that only the order of the grid puts behind the first."""
        scores = self._trials.scores
        return sum(each.ok and each.values == scores[self.first].values for each in scores.values()) - 1

    @property
    def _schema(self) -> dict[str, Any]:
        space = self._trials.space
        return {
            "name": pl.String,
            "policy": pl.String,
            "set": _TEXTS,
            **{axis.path: pl.Float64 if axis.path in space.numbers else pl.String for axis in space.axes},
            "ok": pl.Boolean,
            "rank": pl.Int64,
            "front": pl.Boolean,
            "misses": _TEXTS,
            "error": pl.String,
            **dict.fromkeys(("goal", GPUS, *_COUNTS, *METRICS), pl.Float64),
            "violations": pl.Struct(dict.fromkeys(AUDITED, pl.Int64)),
            "queues": pl.List(pl.Struct({"queue": pl.String, **dict.fromkeys(_OF_A_QUEUE, pl.Float64)})),
        }

    def _row(self, point: Point) -> Entry:
        trials, score = self._trials, self._trials.scores[point]
        runs = trials.figures(point) if score.error is None else []
        variant, policy = trials.space.variant(point), self._policy(point)
        violations = dict.fromkeys(name for each in runs for name in each["violations"])
        self.warnings.update(dict.fromkeys((warning for each in runs for warning in _warnings(each)), 1))
        self.caveats |= {caveat["name"]: caveat for each in runs for caveat in each["caveats"]}
        entry: Entry = {
            "name": self._name(policy, variant.varied),
            "policy": policy,
            "set": [*self._settings, *variant.varied],
            "metrics": {name: mean([each["metrics"][name] for each in runs]) for name in METRICS},
            "violations": {name: sum(each["violations"].get(name, 0) for each in runs) for name in violations},
            **{name: mean([each[name] for each in runs]) for name in (GPUS, *_COUNTS)},
            "measures": {each.written: value for each, value in zip(trials.judge.measures, score.values, strict=True)},
            "ok": score.ok,
            "rank": self._ranks[point],
            "front": point in self._front,
            "misses": list(score.misses),
            "broken": list(score.broken),
            "error": score.error,
        }
        self.entries[point] = entry
        values = {axis.path: axis.values[index] for axis, index in zip(trials.space.axes, point[1:], strict=True)}
        more = {"goal": score.values[0], "queues": list(_queues(runs))}
        return {**entry, **entry["metrics"], **values, **trials.space.numbers_at(point), **more}

    def _policy(self, point: Point) -> str:
        trials = self._trials
        try:
            run = trials.runs(point)[0]
        except InputError:
            run = trials.planner.run(Variant(trials.space.policies[point[0]], seed=trials.seeds[0]))
        return ", ".join(dict.fromkeys(each.name for each in run.policies.values()))

    def _name(self, policy: str, varied: Sequence[str]) -> str:
        name = ", ".join([policy, *varied] if len(self._trials.space.policies) > 1 or not varied else varied)
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name} #{self._names[name]}"


def _queues(runs: Sequence[Figures]) -> Iterator[Entry]:
    for queue in dict.fromkeys(name for each in runs for name in each["queues"]):
        own = [each["queues"][queue] for each in runs if queue in each["queues"]]
        yield {"queue": queue} | {name: mean([each[name] for each in own]) for name in _OF_A_QUEUE}


def _warnings(figures: Figures) -> Iterator[str]:
    yield from figures["warnings"]
    if names := ", ".join(figures["unchecked"]):
        yield f"costly on a trace this long, and so not checked in full: {names}; ask with --invariant"
