"""The kinds of chart, as Vega-Lite and as SVG files.

Users' text is only ever data: never a field's name, nor part of an expression. Rows name a variant by its number,
`v`, and carry their tooltip as text in `tip`.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lab.report.page import MARK
from lab.report.page.blocks import ALARM, CONFIG, GREY, SHAPES, Figure, Key
from lab.report.text import printable

Spec = dict[str, Any]
Values = Sequence[float | None]

_TIP = {"tooltip": {"field": "tip"}}
_WAIT_TICKS = {1: "1 s", 10: "10 s", 60: "1 min", 600: "10 min", 3600: "1 h", 21600: "6 h", 86400: "1 d"}
_WAIT_TICKS |= {604800: "1 w", 2592000: "30 d", 31536000: "1 y"}
_NO_WAIT = 0.25  # where a logarithmic axis shows 0
_SHOWN = {"filter": "indexof(hidden, datum.v) < 0"}
_PARAMS = [{"name": "hidden", "value": []}]  # the page's legend sets it


@dataclass(frozen=True)
class Axis:
    encoding: Spec
    place: Callable[[float], float] = float


def plain_axis(title: str, most: float | None = None, **axis: Any) -> Axis:
    scale = {} if most is None else {"scale": {"domain": [0, most], "nice": False}}
    return Axis({"type": "quantitative", "title": title, "axis": {"tickCount": 4, **axis}, **scale})


def time_unit(longest: float) -> tuple[str, int]:
    """The name and the seconds of a unit that suits an axis."""
    units = (("days", 86400), ("hours", 3600), ("minutes", 60))
    return next((each for each in units if longest >= 3 * each[1]), ("seconds", 1))


def time_axis(began: float, ended: float) -> Axis:
    unit, size = time_unit(ended)
    scale = {"domain": [began / size, max(ended, began + 1) / size], "nice": False}
    axis = {"grid": False, "tickCount": {"expr": "ceil(width / 70)"}, "format": ",.9~r"}
    encoding = {"type": "quantitative", "title": f"time, in {unit}", "scale": scale, "axis": axis}
    return Axis(encoding, lambda seconds: float(f"{seconds / size:.9g}"))


def wait_axis(title: str, longest: float, margin: float = 1) -> Axis:
    end = max(longest * 1.1 / margin, 12)
    ticks = {_NO_WAIT: "0"} | {at: label for at, label in _WAIT_TICKS.items() if at <= end}
    labels = "".join(f"datum.value == {at} ? '{label}' : " for at, label in ticks.items()) + "''"
    axis = {"values": list(ticks), "labelExpr": labels, "labelOverlap": "greedy", "labelSeparation": 5}
    scale = {"type": "log", "domain": [_NO_WAIT * margin, end], "nice": False}
    encoding = {"type": "quantitative", "title": title, "scale": scale, "axis": axis | {"labelFlush": False}}
    return Axis(encoding, lambda seconds: round(max(seconds, _NO_WAIT), 2))


def _by_variant(values: Sequence[Any]) -> Spec:
    scale = {"domain": list(range(len(values))), "range": list(values)}
    return {"field": "v", "type": "nominal", "scale": scale, "legend": None}


def _named_rows(names: Sequence[str]) -> Spec:
    """Rows are numbered, so that two names that look alike stay apart."""
    axis = {"labelExpr": "names[datum.value]", "labelLimit": {"expr": "max(70, width / 2.4)"}, "labelFontSize": 12}
    return {"field": "row", "type": "ordinal", "title": None, "axis": axis, "scale": {"domain": [*range(len(names))]}}


def _names(names: Sequence[str]) -> Spec:
    return {"name": "names", "value": [printable(name) for name in names]}


def _small(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(f"{value:.4g}")


@dataclass(frozen=True)
class Limit:
    """A level that a line is held against, like a quota."""

    values: Values
    key: Key
    variant: int | None = None
    """None if all variants have it."""


def lines(
    keys: Sequence[Key],
    axes: tuple[Axis, Axis],
    points: Mapping[float, str],
    series: Sequence[Values],
    limits: Sequence[Limit] = (),
    height: int = 220,
) -> Spec:
    """A line for each variant. `points` has each x with its tooltip."""
    rows = [
        {"x": axes[0].place(x), "tip": tip}
        | {str(v): _small(values[index]) for v, values in enumerate(series)}
        | {f"limit{n}": _small(limit.values[index]) for n, limit in enumerate(limits)}
        for index, (x, tip) in enumerate(points.items())
    ]
    y = axes[1].encoding
    held = [
        {
            "transform": [] if limit.variant is None else [{"filter": f"indexof(hidden, {limit.variant}) < 0"}],
            "mark": {"type": "line", "interpolate": "step", "aria": False, **limit.key.stroke}
            | ({} if limit.variant is None else {"color": keys[limit.variant].colour}),
            "encoding": {"y": {"field": f"limit{n}", **y}},
        }
        for n, limit in enumerate(limits)
    ]
    curves = {
        "transform": [
            {"fold": [str(v) for v in range(len(series))], "as": ["key", "y"]},
            {"calculate": "toNumber(datum.key)", "as": "v"},
            _SHOWN,
        ],
        "mark": {"type": "line", "strokeWidth": 1.8 if height > 150 else 1.4, "strokeJoin": "round", "aria": False},
        "encoding": {
            "y": {"field": "y", **y},
            "color": _by_variant([key.colour for key in keys]),
            "strokeDash": _by_variant([key.dash for key in keys]),
        },
    }
    pointed = {"type": "point", "on": "pointermove", "clear": "pointerout", "nearest": True, "fields": ["x"]}
    cursor = {
        "params": [{"name": "at", "select": pointed}],
        "mark": {"type": "rule", "color": GREY, "aria": False},
        "encoding": {"opacity": {"condition": {"param": "at", "empty": False, "value": 1}, "value": 0}, **_TIP},
    }
    layers = {"layer": [*held, curves, cursor], "encoding": {"x": {"field": "x", **axes[0].encoding}}}
    return {"data": {"values": rows}, "params": _PARAMS, "height": height, **layers}


def dots(keys: Sequence[Key], axis: Axis, names: Sequence[str], rows: Sequence[tuple[int, int, float, str]]) -> Spec:
    """A row for each name, and in it a dot for each variant: from the row, the variant, the value and the tooltip."""
    x, step = {"field": "x", **axis.encoding}, 18 + 3 * len(keys)
    spread = {"field": "v", "type": "ordinal", "scale": {"domain": [*range(len(keys))], "padding": 1.5}}
    # Equal values must both show.
    apart = {"size": _by_variant([150, 70]) | {"type": "ordinal"}} if len(keys) == 2 else {"yOffset": spread}
    bands = {
        "data": {"values": [{"row": row} for row in range(0, len(names), 2)]},
        "mark": {"type": "rect", "color": GREY, "opacity": 0.1, "height": step, "aria": False},
    }
    span = {
        "mark": {"type": "rule", "color": GREY, "opacity": 0.6, "strokeWidth": 1.5, "aria": False},
        "encoding": {"x": x | {"aggregate": "min"}, "x2": {"field": "x", "aggregate": "max"}},
    }
    marks = {
        "mark": {"type": "point", "filled": True, "size": 90 if len(keys) < 4 else 64, "opacity": 1},
        "encoding": {
            "x": x,
            **apart,
            "description": {"field": "tip"},
            **_TIP,
            "color": _by_variant([key.colour for key in keys]),
            "shape": _by_variant([key.shape for key in keys]),
        },
    }
    return {
        "data": {"values": [{"row": row, "v": v, "x": axis.place(value), "tip": tip} for row, v, value, tip in rows]},
        "params": [*_PARAMS, _names(names)],
        "transform": [_SHOWN],
        "height": len(names) * step,
        "encoding": {"y": _named_rows(names)},
        "layer": [bands, span, marks] if len(keys) == 2 else [bands, marks],
    }


def stacks(keys: Sequence[Key], axis: Axis, names: Sequence[str], rows: Sequence[tuple[int, int, float, str]]) -> Spec:
    """A bar for each name, of a part for each key: from the row, the key, the size and the tooltip."""
    return {
        "data": {"values": [{"row": row, "v": v, "x": _small(value), "tip": tip} for row, v, value, tip in rows]},
        "params": [_names(names)],
        "height": len(names) * 30,
        "mark": {"type": "bar", "height": 20},
        "encoding": {
            "x": {"field": "x", **axis.encoding},
            "y": _named_rows(names),
            "order": {"field": "v"},
            "color": _by_variant([key.colour for key in keys]),
            "description": {"field": "tip"},
            **_TIP,
        },
    }


def boxes(axis: Axis, names: Sequence[str], rows: Sequence[Spec], alarms: Mapping[float, str]) -> Spec:
    """Rows have `start`, `end`, `low` and `high` (counted in rows from the top), `label`, `colour` and `tip`."""
    x, row_height = {"field": "start", **axis.encoding}, 96 if len(names) <= 4 else 60 if len(names) <= 10 else 30
    labels = {"values": [index + 0.5 for index in range(len(names))], "labelExpr": "names[floor(datum.value)]"}
    y = {"field": "low", "type": "quantitative", "title": None, "axis": labels | {"grid": False, "labelLimit": 90}}
    y["scale"] = {"domain": [0, len(names)], "reverse": True, "nice": False}
    left, right = axis.encoding["scale"]["domain"]
    room = f"(datum.end - datum.start) / {right - left} * width"
    ground = {
        "data": {"values": [{"low": index + 0.05, "high": index + 0.95} for index in range(len(names))]},
        "mark": {"type": "rect", "color": GREY, "opacity": 0.1, "aria": False},
        "encoding": {"y": y, "y2": {"field": "high"}},
    }
    stays = {
        "mark": {"type": "rect", "stroke": "#ffffff", "strokeWidth": 0.6},
        "encoding": {
            "x": x,
            "x2": {"field": "end"},
            "y": y,
            "y2": {"field": "high"},
            "description": {"field": "tip"},
            "fill": {"field": "colour", "type": "nominal", "scale": None},
            **_TIP,
        },
    }
    words = {
        "transform": [
            {"filter": f"abs(datum.high - datum.low) * {row_height} >= 11 && {room} > 8 + 6 * length(datum.label)"},
            {"calculate": "(datum.low + datum.high) / 2", "as": "middle"},
        ],
        "mark": {"type": "text", "align": "left", "dx": 4, "fontSize": 10, "color": "#1f2328", "aria": False},
        "encoding": {"x": x, "y": y | {"field": "middle"}, "text": {"field": "label"}, **_TIP},
    }
    marks = {
        "data": {"values": [{"start": axis.place(at), "tip": tip} for at, tip in alarms.items()]},
        "mark": {"type": "rule", "color": ALARM, "strokeWidth": 2.5, "strokeDash": [5, 3]},
        "encoding": {"x": x, "description": {"field": "tip"}, **_TIP},
    }
    placed = [row | {"start": axis.place(row["start"]), "end": axis.place(row["end"])} for row in rows]
    layers = [ground, stays, words, *([marks] if alarms else [])]
    return {"data": {"values": placed}, "params": [_names(names)], "height": row_height * len(names), "layer": layers}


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
