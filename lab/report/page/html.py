"""A report as one HTML file, which holds its styles, its data and the code that draws."""

import contextlib
import json
import secrets
from collections.abc import Iterator, Sequence
from html import escape
from importlib.metadata import version
from importlib.resources import files

from lab.kernel.jit.cache import cache_root
from lab.report.conclusion import Name
from lab.report.page import MARK
from lab.report.page.blocks import (
    CONFIG,
    Block,
    Command,
    Figure,
    Folded,
    Heading,
    Items,
    Key,
    Lead,
    Legend,
    Note,
    Title,
)
from lab.report.tables import Cell, Table
from lab.report.text import printable

# Vega compiles its expressions, and so needs `eval`. Nothing may be fetched.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data:"


def render(blocks: Sequence[Block]) -> str:
    page = _Page()
    body, own = "\n".join(page.parts(blocks)), files(__package__)
    title = next(block for block in blocks if isinstance(block, Title))
    keys = [{"label": key.label, "colour": key.colour} for key in page.keys]
    data = json.dumps({"config": CONFIG, "specs": page.specs, "variants": keys}, separators=(",", ":"), allow_nan=False)
    data = data.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="{MARK}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{_text(title.text)}</title>
<style>{(own / "page.css").read_text(encoding="utf-8")}</style>
</head>
<body>
<main>
{body}
<noscript><p class="note">The charts need JavaScript.</p></noscript>
</main>
<div id="tip" role="tooltip" hidden></div>
<script id="data" type="application/json">{data}</script>
<script>{_vega()}</script>
<script>{(own / "page.js").read_text(encoding="utf-8")}</script>
</body>
</html>
"""


def _vega() -> str:
    """Bundling takes seconds, so the result is kept."""
    kept = cache_root() / f"vega-{version('vl-convert-python')}.js"
    with contextlib.suppress(OSError):
        return kept.read_text(encoding="utf-8")
    import vl_convert

    code: str = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with contextlib.suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        part = kept.with_suffix(f".{secrets.token_hex(4)}.part")
        part.write_text(code, encoding="utf-8")
        part.replace(kept)
    return code


def _text(text: str) -> str:
    return escape(printable(text))


class _Page:
    def __init__(self) -> None:
        self.specs: list[object] = []
        self.keys: Sequence[Key] = ()

    def parts(self, blocks: Sequence[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Title():
                    yield f'<h1>{_text(block.text)}</h1>\n<p class="note">{_text(block.subtitle)}</p>'
                case Lead():
                    yield f'<div class="lead">{"".join(f"<p>{_sentence(each)}</p>" for each in block.sentences)}</div>'
                case Heading():
                    yield f"<h2>{_text(block.text)}</h2>"
                case Note():
                    yield f'<p class="note">{_text(block.text)}</p>'
                case Command():
                    yield _command(block.text)
                case Items():
                    yield _items(block)
                case Table():
                    yield _table(block)
                case Folded():
                    inner = "".join(self.parts(block.blocks))
                    tag = "details open" if block.is_open else "details"
                    yield f"<{tag}><summary>{_text(block.title)}</summary>{inner}</details>"
                case Legend():
                    self.keys = block.keys
                case Figure():
                    yield self._figure(block)

    def _figure(self, figure: Figure) -> str:
        legend = [
            f'<button data-variant="{v}" aria-pressed="true" title="Show or hide">{_key(key)}</button>'
            for v, key in enumerate(self.keys if figure.has_variants and len(self.keys) > 1 else ())
        ]
        legend += [f"<span>{_key(key)}</span>" for key in figure.keys]
        panels = []
        for chart in figure.charts:
            title = f"<h3>{_text(chart.title)}</h3>" if chart.title else ""
            size = f"min-height:{chart.spec['height'] + 44}px"
            panels.append(f'<div>{title}<div class="chart" data-spec="{len(self.specs)}" style="{size}"></div></div>')
            self.specs.append(chart.spec)
        grid = f'<div class="panels of-{figure.columns}">{"".join(panels)}</div>'
        return f'<figure id="{figure.name}"><div class="legend">{"".join(legend)}</div>{grid}</figure>'


def _sentence(parts: Sequence[str]) -> str:
    return "".join(f"<b>{_text(part)}</b>" if isinstance(part, Name) else _text(part) for part in parts)


def _command(text: str) -> str:
    return f"<pre><code>{_text(text)}</code></pre>"


def _items(block: Items) -> str:
    if not any(item.label for item in block.items):
        return f"<ul>{''.join(f'<li>{_text(item.text)}</li>' for item in block.items)}</ul>"
    pairs = (
        f'<dt class="{item.tone}">{_text(item.label)}</dt>'
        f"<dd>{_text(item.text)}{_command(item.command) if item.command else ''}</dd>"
        for item in block.items
    )
    return f"<dl>{''.join(pairs)}</dl>"


def _table(table: Table) -> str:
    head = "".join(f'<th scope="col">{_text(title)}</th>' for title in table.header)
    rows = "".join(
        f'<tr><th scope="row">{_text(name.text)}</th>{"".join(map(_cell, cells))}</tr>' for name, *cells in table.rows
    )
    return f'<div class="scroll" tabindex="0"><table><thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>'


def _cell(cell: Cell) -> str:
    value = f'<b class="best">{_text(cell.text)}</b>' if cell.is_best else _text(cell.text)
    note = f'<small class="{cell.verdict}">{_text(cell.note)}</small>' if cell.note else ""
    return f"<td>{value}{note}</td>"


def _key(key: Key) -> str:
    if key.dash is None:
        sign = f'<rect x="7" y="1" width="23" height="12" rx="2" fill="{key.colour}"/>'
    else:
        paint = 'stroke="{color}" stroke-width="{strokeWidth}" opacity="{opacity}"'.format(**key.stroke)
        sign = f'<path d="M0,7H30" {paint} stroke-dasharray="{" ".join(map(str, key.dash))}"/>'
    if key.shape:
        sign += f'<path d="{key.shape}" transform="translate(15,7) scale(4)" fill="{key.colour}"/>'
    return f'<svg width="30" height="14" aria-hidden="true">{sign}</svg>{_text(key.label)}'
