"""A report as Markdown, short enough for a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from lab.report.conclusion import Name
from lab.report.page import MARK
from lab.report.page.blocks import Block, Command, Figure, Folded, Heading, Items, Key, Lead, Legend, Note, Title
from lab.report.page.charts import svg
from lab.report.tables import Cell, Table
from lab.report.text import printable

MOST_BYTES = 60_000  # GitHub takes 65,536 characters in a comment
_LONGEST_TEXT, _MOST_ROWS = 2000, 60
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# What could begin emphasis, a link, code, a table's cell, a formula or an emoji. An underscore inside a word cannot.
_ACTIVE = re.compile(
    r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=[\w+-]+:|//)|(?<=www)\.|^[#+=-](?![\w.])|(?<=^\d)[.)](?= |$)"
)
_CALLS = re.compile(r"(@(?=\w)|#(?=\d))")  # a mention or an issue's number, which no backslash stops


def render(blocks: Sequence[Block], stem: str = "") -> tuple[str, dict[str, str]]:
    """Returns the Markdown, and the pictures that it links to, by file name."""
    page = _Page(stem)
    kept, room = [f"<!-- {MARK} -->"], MOST_BYTES
    for part in page.parts(blocks):
        if (size := len(part.encode(errors="replace")) + 2) <= room:
            kept.append(part)
            room -= size
        elif _CUT not in kept:
            kept.append(_CUT)
    return "\n\n".join(kept) + "\n", page.pictures


_CUT = "*Some parts are left out for length; the JSON has them all.*"


def text(words: str) -> str:
    plain = printable(words if len(words) <= _LONGEST_TEXT else words[:_LONGEST_TEXT] + "...")
    return _CALLS.sub("\\1&#8288;", _ACTIVE.sub(r"\\\g<0>", plain).translate(_ENTITIES))


def sentence(parts: Sequence[str]) -> str:
    return "".join(_bold(part) if isinstance(part, Name) else text(part) for part in parts)


def _bold(words: str) -> str:
    """Sets text in bold. Markdown's stars fail next to some punctuation, so HTML is used there."""
    return f"**{text(words)}**" if words[:1].isalnum() and words[-1:].isalnum() else f"<b>{text(words)}</b>"


def table(block: Table) -> str:
    rule = ["---", *["--:" if block.numbers else "---"] * (len(block.header) - 1)]
    rows = [list(map(text, block.header)), rule, *([_cell(cell) for cell in row] for row in block.rows[:_MOST_ROWS])]
    more = f"\n\nAnd {len(block.rows) - _MOST_ROWS:,} more rows." if len(block.rows) > _MOST_ROWS else ""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows) + more


def _cell(cell: Cell) -> str:
    value = f"**{text(cell.text)}**" if cell.is_best else text(cell.text)
    return f"{value} ({text(cell.note)})" if cell.note else value


def _code(command: str, indent: str = "") -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", command)))
    return "\n".join(indent + line for line in (f"{fence}sh", printable(command), fence))


class _Page:
    def __init__(self, stem: str) -> None:
        self.pictures: dict[str, str] = {}
        self._stem, self._heading = stem, ""
        self._keys: Sequence[Key] = ()

    def parts(self, blocks: Sequence[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Title():
                    yield f"## {text(block.text)}\n\n{text(block.subtitle)}"
                case Lead():
                    yield "\n".join(f"- {sentence(each)}" for each in block.sentences)
                case Heading():
                    self._heading = block.text
                    yield f"### {text(block.text)}"
                case Note():
                    yield text(block.text)
                case Command():
                    yield _code(block.text)
                case Items():
                    yield "\n".join(
                        f"- {_bold(item.label) + ': ' if item.label else ''}{text(item.text)}"
                        + (f"\n{_code(item.command, '  ')}" if item.command else "")
                        for item in block.items
                    )
                case Table():
                    yield table(block)
                case Folded():
                    title = _CALLS.sub("\\1&#8288;", printable(block.title).translate(_ENTITIES))  # this is HTML
                    inner = "\n\n".join(self.parts(block.blocks))
                    tag = "details open" if block.is_open else "details"
                    yield f"<{tag}><summary>{title}</summary>\n\n{inner}\n\n</details>"
                case Legend():
                    self._keys = block.keys
                case Figure():
                    name = f"{self._stem}-{block.name}.svg"
                    self.pictures[name] = svg(block, self._keys)
                    yield f"![{text(self._heading)}]({quote(name)})"
