"""How a result shows itself in a notebook, and how it fails a test."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import polars as pl

from lab.model.metrics import METRICS, NO_VALUE

USUAL_METRICS = ("wait_mean", "wait_p95", "jct_mean", "gpu_utilization", "preemptions", "never_started", "rejected")
_MOST_ROWS, _MOST_LINES, _LONGEST = 20, 40, 400
_LEFT = ' style="text-align:left"'


@dataclass(frozen=True)
class View:
    """Every string is plain text."""

    headline: str
    tables: Sequence[pl.DataFrame] = ()
    lines: Sequence[str] = ()
    warnings: Sequence[str] = ()


class Displayed(ABC):
    @abstractmethod
    def _view(self) -> View: ...

    def _repr_html_(self) -> str:
        view = self._view()
        notes = _cut([*view.lines, *(f"warning: {each}" for each in view.warnings)])
        parts = [f"<p><b>{_text(view.headline)}</b></p>", *(_table(each) for each in view.tables if each.height)]
        parts += [f"<ul>{''.join(f'<li>{_text(each)}</li>' for each in notes)}</ul>"] if notes else []
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'  # a name may hold dollar signs

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(self._words())

    def _words(self) -> str:
        view = self._view()
        return "\n  ".join(map(_plain, [view.headline, *_cut(view.lines)]))


class Judged(Displayed):
    @property
    @abstractmethod
    def ok(self) -> bool: ...

    def assert_ok(self) -> None:
        """Fails a test where the command would exit 1, and says why."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if not self.ok:
            raise AssertionError(self._words())


def _cut(lines: Sequence[str]) -> list[str]:
    return [*lines[:_MOST_LINES], *([f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else [])]


def _plain(text: str) -> str:
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def _text(text: str) -> str:
    return escape(_plain(text if len(text) <= _LONGEST else text[:_LONGEST] + "..."))


def _table(frame: pl.DataFrame) -> str:
    sides = {name: "" if dtype.is_numeric() else _LEFT for name, dtype in frame.schema.items()}
    head = "".join(f"<th{sides[name]}>{_text(name)}</th>" for name in frame.columns)
    rows = [
        "".join(f"<td{sides[name]}>{_text(_cell(name, value))}</td>" for name, value in row.items())
        for row in frame.head(_MOST_ROWS).iter_rows(named=True)
    ]
    if frame.height > _MOST_ROWS:
        rows.append(f'<td colspan="{frame.width}"{_LEFT}>and {frame.height - _MOST_ROWS:,} more</td>')
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(f'<tr>{row}</tr>' for row in rows)}</tbody></table>"


def _cell(column: str, value: Any) -> str:
    if value is None:
        return NO_VALUE
    if column in METRICS:
        return METRICS[column].shown(value)
    return f"{value:,.10g}" if isinstance(value, float) else str(value)
