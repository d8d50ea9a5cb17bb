"""The variants that a sweep tried, as JSON and as one table, with the warnings about its answer."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from lab.commands.sweep.evaluator import Evaluator, mean
from lab.commands.sweep.runs import Figures
from lab.commands.sweep.search import Point, Search
from lab.commands.variants import Variant
from lab.model.errors import InputError
from lab.model.invariants import SAFETY
from lab.model.metrics import METRICS
from lab.model.sweep import GPUS
from lab.model.units import counted
from lab.replay.violations import AUDITED

Entry = dict[str, Any]

_ROWS_A_PIECE = 200
_COUNTS = ("jobs", "finished")
_OF_A_QUEUE = (*_COUNTS, *(name for name, metric in METRICS.items() if metric.by_queue))
_TEXTS = pl.List(pl.String)


class Listing:
    """The tried variants, in grid order. Only the table, which is compact, has each queue's figures."""

    def __init__(self, evaluator: Evaluator, settings: Sequence[str]) -> None:
        self._evaluator, self._settings, self._names = evaluator, settings, Counter[str]()
        self._ranks = {point: rank for rank, point in enumerate(evaluator.judge.ranked(evaluator.scores), 1)}
        self._front = evaluator.judge.front(evaluator.scores)
        self.entries: dict[Point, Entry] = {}
        self.warnings = Counter[str]()
        """With the number of variants that gave each."""
        self.caveats: dict[str, Entry] = {}
        points = sorted(evaluator.scores)
        pieces = (points[first : first + _ROWS_A_PIECE] for first in range(0, len(points), _ROWS_A_PIECE))
        self.table = pl.concat(pl.DataFrame(list(map(self._row, each)), self._schema) for each in pieces)

    @property
    def first(self) -> Point:
        """The best-ranked variant."""
        return next(iter(self._ranks))

    @property
    def tied(self) -> int:
        """How many other variants tie with the best."""
        scores = self._evaluator.scores
        return sum(each.ok and each.values == scores[self.first].values for each in scores.values()) - 1

    @property
    def _schema(self) -> dict[str, Any]:
        space = self._evaluator.space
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
        evaluator, score = self._evaluator, self._evaluator.scores[point]
        runs = evaluator.figures(point) if score.error is None else []
        variant, policy = evaluator.space.variant(point), self._policy(point)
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
            "measures": {
                each.written: value for each, value in zip(evaluator.judge.measures, score.values, strict=True)
            },
            "ok": score.ok,
            "rank": self._ranks[point],
            "front": point in self._front,
            "misses": list(score.misses),
            "broken": list(score.broken),
            "error": score.error,
        }
        self.entries[point] = entry
        values = {axis.path: axis.values[index] for axis, index in zip(evaluator.space.axes, point[1:], strict=True)}
        more = {"goal": score.values[0], "queues": list(_queues(runs))}
        return {**entry, **entry["metrics"], **values, **evaluator.space.numbers_at(point), **more}

    def _policy(self, point: Point) -> str:
        evaluator = self._evaluator
        try:
            run = evaluator.runs(point)[0]
        except InputError:
            run = evaluator.planner.run(Variant(evaluator.space.policies[point[0]], seed=evaluator.seeds[0]))
        return ", ".join(dict.fromkeys(each.name for each in run.policies.values()))

    def _name(self, policy: str, varied: Sequence[str]) -> str:
        name = ", ".join([policy, *varied] if len(self._evaluator.space.policies) > 1 or not varied else varied)
        self._names[name] += 1
        return name if self._names[name] == 1 else f"{name} #{self._names[name]}"


def _queues(runs: Sequence[Figures]) -> Iterator[Entry]:
    for queue in dict.fromkeys(name for each in runs for name in each["queues"]):
        own = [each["queues"][queue] for each in runs if queue in each["queues"]]
        yield {"queue": queue} | {name: mean([each[name] for each in own]) for name in _OF_A_QUEUE}


def _warnings(figures: Figures) -> Iterator[str]:
    yield from figures["warnings"]
    if names := ", ".join(figures["unchecked"]):
        yield f"not checked in full, to save time on a trace this long: {names}; ask with --invariant"


_MOST_WARNINGS = 100
_UNSERVED = {"rejected": "count in no wait", "never_started": "count as waiting only until the run ends"}


def sweep_warnings(search: Search, evaluator: Evaluator, listing: Listing, named: Collection[str]) -> Iterator[str]:
    entries = list(listing.entries.values())
    ran, first = [each for each in entries if each["error"] is None], listing.entries[listing.first]
    if evaluator.outdated:
        yield f"an input or the lab has changed since the last sweep, so {counted(evaluator.outdated, 'run')} ran again"
    if failed := [each for each in entries if each["error"] is not None]:
        yield f"{counted(len(failed), 'variant')} failed, first {failed[0]['name']}: {failed[0]['error']}"
    if search.is_cut_short:
        yield "--budget ended the bisection early, so a better variant may be left; raise it to go on"
    if first["ok"]:
        yield from _of_the_best(first, ran, named)
        yield from _of_the_range(search, listing)
    for warning, count in listing.warnings.most_common(_MOST_WARNINGS):
        yield warning if count == len(ran) else f"in {counted(count, 'variant')}: {warning}"
    if len(listing.warnings) > _MOST_WARNINGS:
        yield f"{len(listing.warnings) - _MOST_WARNINGS:,} rarer warnings are left out; `lab run` gives a variant's own"


def _of_the_best(best: Entry, ran: list[Entry], named: Collection[str]) -> Iterator[str]:
    """Warns if the best variant breaks an invariant, or leaves jobs unserved, which shortens its waits."""
    for name in (name for name in _UNSERVED if best["metrics"][name]):
        least = min(each["metrics"][name] for each in ran)
        fix = f"; to rule that out, add --slo '{name} <= {least:.10g}'" if least < best["metrics"][name] else ""
        yield f"the best variant has {name} = {best['metrics'][name]:.10g}, and such jobs {_UNSERVED[name]}{fix}"
    if broken := [name for name in dict.fromkeys((*SAFETY, *named)) if best["violations"].get(name)]:
        yield f"the best variant breaks {', '.join(broken)}; `lab run` shows where"


def _of_the_range(search: Search, listing: Listing) -> Iterator[str]:
    numbers, goal = search.space.numbers, search.goal
    for path in (term.name for term in goal.terms if len(numbers.get(term.name, ())) > 1):
        if search.space.numbers_at(listing.first)[path] == min(numbers[path], key=goal.cost):
            yield f"the best value of {path} is at the end of its range; a wider range may hold a better one"
