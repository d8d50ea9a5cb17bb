"""A figure as an SVG file, on white, with its legend."""

from collections.abc import Sequence
from typing import Any

from lab.report.page import MARK
from lab.report.page.blocks import Figure, Key
from lab.report.page.style import CONFIG, SHAPES
from lab.report.text import printable

_WIDTHS = {1: 700, 2: 290, 3: 200}
_LEGEND_WIDTH, _LETTER = 720, 6.6


def svg(figure: Figure, variants: Sequence[Key], title: str = "") -> str:
    import vl_convert

    keys = [*(variants if figure.has_variants and len(variants) > 1 else ()), *figure.keys]
    panels = []
    params: dict[str, Any] = {}
    for index, chart in enumerate(figure.charts):
        # Parameters belong to the whole picture, so each panel's get names of their own.
        spec = _renamed(chart.spec, f"names{index}", _WIDTHS[figure.columns])
        params |= {each["name"]: each for each in spec.pop("params", ())}
        if "layer" in spec:
            spec["layer"] = [layer for layer in spec["layer"] if "params" not in layer]  # the cursor
        panels.append(spec | {"width": _WIDTHS[figure.columns], "title": printable(chart.title)})
    apart = {"scale": dict.fromkeys(("color", "shape", "strokeDash", "size", "yOffset"), "independent")}
    whole = {
        "vconcat": [
            *([_legend(keys)] if keys else []),
            {"concat": panels, "columns": figure.columns, "resolve": apart},
        ],
        "params": list(params.values()),
        "title": {"text": title, "fontSize": 16, "offset": 10, "limit": 0},
        "resolve": apart,
        "config": CONFIG | {"font": "Helvetica, Arial, sans-serif", "aria": False},
        "padding": 14,
        "spacing": 8,
    }
    return f"<!-- {MARK} -->\n{vl_convert.vegalite_to_svg(whole, allowed_base_urls=[])}\n"


def _renamed(part: Any, names: str, width: int, key: str = "") -> Any:
    if isinstance(part, dict):
        return {
            name: each if name in ("data", "value") else _renamed(each, names, width, name)
            for name, each in part.items()
        }
    if isinstance(part, list):
        return [_renamed(each, names, width) for each in part]
    if isinstance(part, str) and key in ("name", "labelExpr", "expr", "filter"):
        return part.replace("names", names).replace("width", str(width))
    return part


def _legend(keys: Sequence[Key]) -> dict[str, Any]:
    layers: list[dict[str, Any]] = []
    x, y = 0.0, 6
    for key in keys:
        length = 52 + _LETTER * len(key.label[:80])
        x, y = (0, y + 20) if x and x + length > _LEGEND_WIDTH else (x, y)
        if key.dash is not None:
            ends = {"x": {"value": x}, "x2": {"value": x + 30}, "y": {"value": y}}
            layers.append({"mark": {"type": "rule", **key.stroke}, "encoding": ends})
        if key.dash is None or key.shape:
            sign = {"shape": key.shape or SHAPES["square"], "size": 64 if key.shape else 170, "color": key.colour}
            layers.append(
                {"mark": {"type": "point", "x": x + 15, "y": y, "filled": True, "opacity": 1, **sign}, "encoding": {}}
            )
        words = {"type": "text", "x": x + 36, "y": y, "align": "left", "fontSize": 12, "color": "#1f2328"}
        layers.append(
            {"data": {"values": [{"label": key.label[:80]}]}, "mark": words, "encoding": {"text": {"field": "label"}}}
        )
        x += length
    return {"data": {"values": [{}]}, "layer": layers, "width": _LEGEND_WIDTH - 40, "height": y + 6}
