"""The terminal's building blocks. Every string goes in as plain text, never as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from lab.model.units import format_seconds
from lab.report.text import printable

NOTHING = "-"
_UNWRAPPED = 200


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        if not self.console.is_terminal:
            self.console.width = _UNWRAPPED

    def line(self, *parts: str | tuple[str, str]) -> None:
        """A part is a string, or a string and its style."""
        styled = ((printable(part), "") if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts)
        self.console.print(Text.assemble(*styled), soft_wrap=True)

    def title(self, title: str, hint: str = "") -> None:
        self.line()
        self.line((title, "bold underline"), (hint and f"  {hint}", "dim"))

    def rest(self, words: str, indent: str = "") -> None:
        """Ends a list that was cut short."""
        self.line((f"{indent}and {words}; --format json has them all", "dim"))

    def table(self, header: Sequence[str] | None, rows: Iterable[Sequence[str]], numbers: bool = True) -> None:
        """The first column holds names."""
        table = Table(box=None, show_header=header is not None, header_style="dim", pad_edge=False)
        cells = [[Text(printable(cell)) for cell in row] for row in rows]
        for index, title in enumerate(header or [""] * len(cells[0])):
            is_number = numbers and index > 0
            style = "bold" if header is None and index == 0 else None
            justify: JustifyMethod = "right" if is_number else "left"
            table.add_column(title, justify=justify, no_wrap=is_number, overflow="fold", style=style)
        for row in cells:
            table.add_row(*row)
        self.console.print(table)


def duration(seconds: float | None) -> str:
    return NOTHING if seconds is None else format_seconds(seconds)


def percent(share: float | None) -> str:
    return NOTHING if share is None else f"{share:.0%}"


def figure(number: float | None) -> str:
    if number is None:
        return NOTHING
    return f"{number:,.0f}" if number >= 100 or number == round(number) else f"{number:.3g}"
