"""What `lab sweep` looks for, and what it returns."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from lab.model.display import USUAL_METRICS, Judged, View
from lab.model.metrics import METRICS, Metric
from lab.model.slo import EVERY_QUEUE, Figures, Size

GPUS = "gpus"
_NUMBER = Metric("", "number")


@dataclass(frozen=True)
class Term:
    name: str
    """A metric, `gpus`, or a varied path."""
    queue: str | None = None
    weight: float = 1
    sizes: tuple[Size, ...] = ()


@dataclass(frozen=True)
class Goal:
    """A weighted sum."""

    written: str
    terms: tuple[Term, ...]
    sign: int = 1
    """1 if less is better, and -1 if more is."""

    def value(self, figures: Figures, varied: Mapping[str, float]) -> float | None:
        values = [self._read(term, figures, varied) for term in self.terms]
        known = [term.weight * value for term, value in zip(self.terms, values, strict=True) if value is not None]
        return math.fsum(known) if len(known) == len(values) else None

    def _read(self, term: Term, figures: Figures, varied: Mapping[str, float]) -> float | None:
        """The value of one term. If it covers several queues or sizes, the worst value counts."""
        if term.queue is None and not term.sizes:
            value: float | None = {**figures["metrics"], GPUS: figures[GPUS], **varied}[term.name]
            return value
        values = [own[term.name] for name, own in figures["queues"].items() if term.queue in (name, EVERY_QUEUE)]
        values += [figures["sizes"][size.title][term.name] for size in term.sizes if size.title in figures["sizes"]]
        return None if None in values else max(values, key=lambda each: self.sign * each, default=None)

    def cost(self, value: float | None) -> float:
        return math.inf if value is None else self.sign * value

    @property
    def unit(self) -> str:
        units = {METRICS.get(term.name, _NUMBER).unit for term in self.terms}
        return units.pop() if len(units) == 1 else "number"


@dataclass(frozen=True)
class SweepResult(Judged):
    summary: dict[str, Any]
    """What `--format json` prints."""
    variants: pl.DataFrame
    """The table that `--out` gets."""

    @property
    def ok(self) -> bool:
        return self.best is not None

    @property
    def best(self) -> dict[str, Any] | None:
        best: dict[str, Any] | None = self.summary["best"]
        return best

    @property
    def front(self) -> pl.DataFrame:
        """The variants that no other beats in every goal."""
        return self.variants.filter("front")

    def _view(self) -> View:
        paths = [each["path"] for each in self.summary["varied"]]
        shown = self.front.sort("rank").select(pl.selectors.by_name("policy", *paths, "ok", GPUS, *USUAL_METRICS))
        return View(self.summary["conclusion"][0], [shown], self.summary["conclusion"][1:], self.summary["warnings"])
