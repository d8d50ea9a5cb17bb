"""Writes figures into the tables of a Markdown page. Each table follows a comment that names it."""

import re


def rough(value, digits=2):
    """So many significant digits, with no exponent."""
    return f"{float(f'{value:.{digits}g}'):,f}".rstrip("0").rstrip(".")


def with_figures(page, figures):
    """`figures` maps a table, a row and a column to a text. Other cells stay, and a new row goes last."""
    for table in dict.fromkeys(table for table, _, _ in figures):
        found = re.search(rf"<!-- {table} -->\n\n((?:\|.*\n)+)", page)
        head, rule, *lines = found[1].splitlines()
        columns, rows = cells_of(head), {cells_of(line)[0]: cells_of(line) for line in lines}
        for (name, row, column), text in figures.items():
            if name == table:
                rows.setdefault(row, [row] + [""] * (len(columns) - 1))[columns.index(column)] = text
        lines = [head, rule, *(f"| {' | '.join(cells)} |" for cells in rows.values())]
        page = page[: found.start(1)] + "\n".join(lines) + "\n" + page[found.end(1) :]
    return page


def cells_of(line):
    return [cell.strip() for cell in line.split("|")[1:-1]]
