"""What a page is made of. Every string is plain text; the writers escape it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lab.report.conclusion import Sentence
from lab.report.tables import Table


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
