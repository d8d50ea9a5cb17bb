"""What a page is made of, and how its charts look. Every string is plain text, which the writers escape."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.report.conclusion import Sentence
from lab.report.tables import Table
from lab.report.text import printable


@dataclass(frozen=True)
class Title:
    text: str
    subtitle: str


@dataclass(frozen=True)
class Lead:
    """The conclusion."""

    sentences: Sequence[Sentence]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Note:
    text: str


@dataclass(frozen=True)
class Item:
    text: str
    label: str = ""
    tone: str = ""
    command: str | None = None


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    label: str
    colour: str
    dash: Sequence[int] | None = None
    """None for a patch of colour."""
    shape: str | None = None
    is_band: bool = False
    """A broad, faint line, which passes for no variant's."""

    @property
    def stroke(self) -> dict[str, Any]:
        width, opacity = (5, 0.3) if self.is_band else (1.8, 1)
        return {"color": self.colour, "strokeDash": self.dash, "strokeWidth": width, "opacity": opacity}


@dataclass(frozen=True)
class Chart:
    title: str
    spec: dict[str, Any]
    """Vega-Lite, without a width."""


@dataclass(frozen=True)
class Figure:
    name: str
    """For its file."""
    charts: Sequence[Chart]
    keys: Sequence[Key] = ()
    """Beside those of the variants."""
    columns: int = 1
    has_variants: bool = True


@dataclass(frozen=True)
class Legend:
    """The variants that the charts show."""

    keys: Sequence[Key]


@dataclass(frozen=True)
class Folded:
    title: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block = Title | Lead | Heading | Note | Items | Command | Table | Figure | Legend | Folded


_COLOURS: tuple[str, ...] = ("#1f78c8", "#dd6410", "#0c9670", "#e393c2", "#e0b400", "#62bdf0")
_COLOURS += ("#8a63d2", "#c23b4e", "#7f9c2c", "#a9744f", "#8792a2", "#4fd0b8")
_DASHES = (
    (1, 0),
    (7, 2),
    (2, 2),
    (9, 2, 2, 2),
    (4, 4),
    (13, 3),
    (1, 3),
    (12, 2, 2, 2, 2, 2),
    (3, 1),
    (6, 6),
    (1, 0),
    (5, 2, 1, 2),
)
SHAPES = {
    "circle": "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0Z",
    "diamond": "M0,-1.25L1.25,0L0,1.25L-1.25,0Z",
    "square": "M-.9,-.9H.9V.9H-.9Z",
    "up": "M0,-1.15L1.2,1H-1.2Z",
    "cross": "M-.4,-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
    "down": "M0,1.15L1.2,-1H-1.2Z",
}
MOST_VARIANTS = len(_COLOURS)
GREY, ALARM = "#8792a2", "#e5484d"
QUEUE_COLOURS = ("#8fb4d9", "#eedd88", "#7cc9b0", "#f3b9c6", "#b9b2dd", "#bfe6f7", "#c5d17a", "#d9ad8c")
"""Pale, so that they pass for no variant's, and a job's name can be read on them."""
IDLE_COLOURS = ("#66549c", "#b5525f", "#d9a066", "#6fa8a3", "#8792a255")

_INK, _GRID = "#59636e", "#e4e7eb"
CONFIG: dict[str, Any] = {
    "font": "system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 13, "fontWeight": 600, "color": "#1f2328", "limit": 680},
    "axis": {
        "labelColor": _INK,
        "titleColor": _INK,
        "gridColor": _GRID,
        "domain": False,
        "ticks": False,
        "labelFontSize": 11,
        "titleFontSize": 11,
        "titleFontWeight": 400,
        "labelPadding": 6,
        "titlePadding": 8,
    },
}


def variant_keys(names: Sequence[str]) -> list[Key]:
    shapes = list(SHAPES.values())
    return [
        Key(printable(name), _COLOURS[index], _DASHES[index], shape=shapes[index % len(shapes)])
        for index, name in enumerate(names[:MOST_VARIANTS])
    ]
