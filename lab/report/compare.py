"""`lab compare` in the terminal: the table, who wins and loses, and the conclusion last, where the eye is."""

from typing import Any

from rich.cells import cell_len

from lab.report.conclusion import Name, conclusion
from lab.report.screen import Screen
from lab.report.tables import (
    Cell,
    Table,
    cases,
    changes_note,
    harm_counts,
    intervals_table,
    metrics_table,
    scope,
    sides,
)
from lab.report.text import printable, skipped_rows

MOST_IN_DETAIL = 8
_COLOURS = {"better": "green", "worse": "red"}
_SIDES = {"losers": ("worse ", "red"), "winners": ("better", "green")}


def print_comparison(summary: dict[str, Any]) -> None:
    screen, variants = Screen(), summary["variants"]
    changed = [each for each in variants if each["baseline"]]
    screen.line((summary["trace"], "bold"), f": {scope(summary)}")
    if skipped := variants[0]["skipped"]:
        screen.line((f"Skipped: {skipped_rows(skipped)}", "dim"))
    screen.line()
    metrics = metrics_table(variants)
    _print_table(screen, metrics)
    if changed:
        screen.line((f"* marks the best. {changes_note(variants, metrics)}.", "dim"))
    if intervals := intervals_table(variants):
        screen.line()
        screen.line((intervals[0], "bold"))
        _print_table(screen, intervals[1])
    for variant in changed[:MOST_IN_DETAIL]:
        screen.line()
        _print_detail(screen, variant, 3 if len(changed) == 1 else 1, summary["seeds"] > 1)
    if len(changed) > MOST_IN_DETAIL:
        screen.line((f"and {len(changed) - MOST_IN_DETAIL:,} more; --format json has them all", "dim"))
    screen.line()
    for sentence in conclusion(summary):
        screen.line(*((part, "bold" if isinstance(part, Name) else "") for part in sentence))


def _print_detail(screen: Screen, variant: dict[str, Any], most: int, has_seeds: bool) -> None:
    screen.line((variant["name"], "bold"), f" against {variant['baseline']}")
    for side, line in sides(variant, most):
        screen.line("  ", _SIDES[side], f"  {line}")
    seed = f" (with seed {variant['seed']})" if has_seeds else ""
    screen.line("  ", ("jobs  ", "dim"), f"  {harm_counts(variant['harms'])}{seed}")
    for words, command in list(cases(variant["harms"], 1))[: most + 1 if most > 1 else 1]:
        screen.line(f"          {words}")
        if command:
            screen.line((f"            {command}", "cyan"))


def _print_table(screen: Screen, table: Table) -> None:
    """Columns that do not fit the screen go below, so that no figure is cut."""
    names, *columns = (_column(title, cells) for title, *cells in zip(table.header, *table.rows, strict=True))
    names = [[(text.strip() + " " * (_width(names[0]) - cell_len(text.strip())), style)] for (text, style), *_ in names]
    while columns:
        lines = [[*name, *cell] for name, cell in zip(names, columns.pop(0), strict=True)]
        while columns and _width(lines[0]) + _width(columns[0][0]) <= screen.console.width:
            lines = [line + cell for line, cell in zip(lines, columns.pop(0), strict=True)]
        for line in lines:
            while not line[-1][0].strip():
                line.pop()
            screen.line(*line[:-1], (line[-1][0].rstrip(), line[-1][1]))
        if columns:
            screen.line()


def _column(title: str, cells: list[Cell]) -> list[list[tuple[str, str]]]:
    texts = [printable(cell.text) for cell in cells]
    notes = max(len(cell.note) + 1 if cell.note else 0 for cell in cells)
    width = max(*map(cell_len, texts), len(title) - notes) + 2
    lines = [[(title.rjust(max(width, len(title) + 2)).ljust(width + 1 + notes), "dim")]]
    for cell, text in zip(cells, texts, strict=True):
        value = " " * (width - cell_len(text)) + text + ("*" if cell.is_best else " ")
        note = f" {cell.note}"[:notes].ljust(notes)
        lines.append([(value, "bold" if cell.is_best else ""), (note, _COLOURS.get(cell.verdict, "dim"))])
    return lines


def _width(parts: list[tuple[str, str]]) -> int:
    return sum(cell_len(text) for text, _ in parts)
