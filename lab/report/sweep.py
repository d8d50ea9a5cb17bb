"""`lab sweep`: the answer and the front, for the terminal and as pages."""

import math
from collections.abc import Iterator, Sequence

from lab.model.metrics import METRICS, NO_VALUE, Metric
from lab.model.sweep import GPUS
from lab.model.trace import left_out
from lab.model.units import counted, joined
from lab.report.conclusion import Entry
from lab.report.page.blocks import (
    ALARM,
    GREY,
    Block,
    Chart,
    Command,
    Figure,
    Heading,
    Item,
    Items,
    Key,
    Lead,
    Note,
    Title,
    variant_keys,
)
from lab.report.page.charts import Axis, Spec, time_unit
from lab.report.screen import Screen
from lab.report.tables import Cell, Table
from lab.report.text import printable

_MOST_ON_SCREEN, _MOST_ON_A_PAGE, _MOST_DOTS, _MOST_MISSES = 12, 50, 2000, 3
_FURTHER = ("wait_p95", "gpu_utilization")
_UNSERVED = ("rejected", "never_started")
_KINDS = (Key("meets the SLOs", variant_keys([""])[0].colour), Key("misses them", GREY), Key("best", ALARM))


def conclusion(summary: Entry) -> list[str]:
    variants, best, measures = summary["variants"], summary["best"], summary["measures"]
    if best:
        figures = (f"{each['name']} is {_shown(each, best)}" for each in measures)
        lines = [f"Best: {best['name']}", f"There, {', '.join(figures)}."]
        if tied := summary["tied"]:
            lines[-1] += f" {counted(tied, 'other variant')} {'does' if tied == 1 else 'do'} just as well."
    else:
        nearest = min(variants, key=lambda each: each["rank"])
        aim = "is safe" if nearest["broken"] else "meets the SLOs"
        lines = [f"No variant{' that was tried' if len(variants) < summary['grid'] else ''} {aim}."]
        lines += [f"The nearest is {nearest['name']}: {'; '.join(nearest['misses'][:_MOST_MISSES])}."]
    lines += left_out(summary["caveats"])
    how = {
        "grid": "",
        "sample": f", drawn at random from {summary['grid']:,}",
        "bisect": f" of {summary['grid']:,}, by bisection",
    }[summary["search"]]
    counts = [f"Tried {counted(len(variants), 'variant')}{how}"]
    if summary["seeds"] > 1:
        counts.append(f"each with {summary['seeds']} seeds")
    if summary["slos"] and best:
        counts.append(f"{sum(each['ok'] for each in variants):,} met the SLOs")
    if unsafe := sum(bool(each["broken"]) for each in variants):
        counts.append(f"{unsafe:,} broke a safety invariant")
    if summary["failed"]:
        counts.append(f"{summary['failed']:,} failed")
    lines.append("; ".join(counts) + ".")
    if summary["search"] == "bisect":
        side = "more" if measures[0]["better"] == "less" else "less"
        lines.append(f"Bisection assumes that {side} of {measures[0]['name']} does no harm; --search grid tries all.")
    return lines


def print_sweep(summary: Entry) -> None:
    screen, (headline, *rest) = Screen(), summary["conclusion"]
    screen.line((headline, "bold" if summary["best"] else "bold red"))
    for line in rest:
        screen.line(line)
    if summary["reused"]:
        screen.line((f"Taken from an earlier run: {counted(summary['reused'], 'variant')}.", "dim"))
    table = _front(summary, _MOST_ON_SCREEN)
    screen.line()
    screen.line((_front_note(summary, len(table.rows)), "dim"))
    screen.table(list(map(printable, table.header)), ([cell.text for cell in row] for row in table.rows))
    screen.line()
    best = ", best/" if summary["files"] else ""
    screen.line(f"In {summary['out']}: variants.parquet, report.html, report.md{best}")
    if summary["repeat"]:
        screen.line("Run the best: ", (summary["repeat"], "cyan"))


def pages(summary: Entry) -> dict[str, str]:
    from lab.report.page import html, markdown

    blocks = list(_blocks(summary))
    plain = [each for each in blocks if not isinstance(each, Figure)]
    return {"report.html": html.render(blocks), "report.md": markdown.render(plain)[0]}


def _blocks(summary: Entry) -> Iterator[Block]:
    (goal, *others), slos = summary["measures"], summary["slos"]
    aim = f"{'Least' if goal['better'] == 'less' else 'Most'} {goal['name']}"
    yield Title(f"Sweep of {summary['trace']}", f"{aim}, with {' and '.join(slos)}" if slos else aim)
    yield Lead([[line] for line in summary["conclusion"]])
    yield Heading("The trade-off")
    charts = [Chart("", _scatter(summary, goal, each)) for each in others]
    keys = _KINDS if slos else (Key("variants", _KINDS[0].colour), _KINDS[2])
    yield Figure("front", charts, keys, min(max(len(charts), 1), 2), has_variants=False)
    table = _front(summary, _MOST_ON_A_PAGE)
    yield from (Note(_front_note(summary, len(table.rows))), table)
    if summary["best"]:
        yield Heading("The best variant")
        yield Items([Item(each) for each in (f"policy: {summary['best']['policy']}", *summary["best"]["set"])])
        if summary["files"]:
            yield Note(f"As files: {', '.join(summary['files'])}")
        if summary["repeat"]:
            yield Command(summary["repeat"])
    if failed := [each for each in summary["variants"] if each["error"] is not None]:
        yield Heading("Variants that failed")
        yield Items([Item(each["error"], each["name"]) for each in failed[:_MOST_ON_A_PAGE]])
    if summary["warnings"]:
        yield from (Heading("Warnings"), Items([Item(each) for each in summary["warnings"]]))
    yield from (Heading("To repeat the sweep"), Command(summary["command"]))


def _shown(measure: Entry, variant: Entry) -> str:
    value = variant["measures"][measure["name"]]
    if value is not None and measure["unit"] == "number" and measure["name"].rpartition(".")[2] not in METRICS:
        return f"{value:,.12g}"
    return Metric("", measure["unit"]).shown(value)


def _front_note(summary: Entry, shown: int) -> str:
    count = sum(each["front"] for each in summary["variants"])
    part = f" ({shown} of its {count:,}, around the best)" if shown < count else ""
    return f"The front{part}: nothing that was tried beats these in {joined(_names(summary))} at once."


def _names(summary: Entry) -> list[str]:
    return [each["name"] for each in summary["measures"]]


def _front(summary: Entry, most: int) -> Table:
    measures, goal = summary["measures"], summary["measures"][0]
    sign = 1 if goal["better"] == "less" else -1
    front = [each for each in summary["variants"] if each["front"] or each["rank"] == 1]

    def place(variant: Entry) -> tuple[float, int]:
        value = variant["measures"][goal["name"]]
        return math.inf if value is None else sign * value, variant["rank"]

    front.sort(key=place)
    middle = min(range(len(front)), key=lambda index: front[index]["rank"])
    first = max(min(middle - most // 2, len(front) - most), 0)
    shown = front[first : first + most]
    # A variant may be on the front only because it turns jobs away.
    unserved = [name for name in _UNSERVED if any(each["metrics"][name] for each in shown)]
    further = [name for name in (GPUS, *_FURTHER, *unserved) if name not in _names(summary)]

    def row(variant: Entry) -> list[Cell]:
        figures, is_best = variant["metrics"] | {GPUS: variant[GPUS]}, variant["ok"] and variant["rank"] == 1
        texts = [variant["name"], *(_shown(each, variant) for each in measures)]
        texts += [METRICS.get(name, Metric("", "number")).shown(figures[name]) for name in further]
        verdict = "meets" if summary["slos"] else NO_VALUE
        if not variant["ok"]:
            verdict = "unsafe" if variant["broken"] else "misses"
        texts.append("best" if is_best else verdict)
        return [Cell(text, is_best=is_best) for text in texts]

    header = ["variant", *_names(summary), *further, "SLOs" if summary["slos"] else ""]
    return Table(header, [row(each) for each in shown])


def _scatter(summary: Entry, across: Entry, up: Entry) -> Spec:
    """The front's dots are large, and are the last to be left out."""
    pair = (across, up)
    known = [each for each in summary["variants"] if all(each["measures"][one["name"]] is not None for one in pair)]
    known.sort(key=lambda each: (each["rank"] > 1, not each["front"]))
    kept = sum(each["front"] for each in known[: _MOST_DOTS // 2]) + 1
    drawn = known[:kept] + known[kept :: len(known) // _MOST_DOTS + 1]
    x, y = (_axis(each, [one["measures"][each["name"]] for one in drawn]) for each in pair)
    rows = [
        {
            "x": x.place(each["measures"][across["name"]]),
            "y": y.place(each["measures"][up["name"]]),
            **_dot(each),
            "tip": "\n".join(map(printable, [each["name"], *(f"{one['name']}: {_shown(one, each)}" for one in pair)])),
        }
        for each in reversed(drawn)
    ]
    encoding = {
        "x": {"field": "x", **x.encoding},
        "y": {"field": "y", **y.encoding},
        "color": {"field": "colour", "type": "nominal", "scale": None},
        "size": {"field": "size", "type": "quantitative", "scale": None},
        "tooltip": {"field": "tip"},
    }
    params = [{"name": "hidden", "value": []}]  # the page looks for it
    mark = {"type": "circle", "opacity": 0.85}
    return {"height": 300, "params": params, "data": {"values": rows}, "mark": mark, "encoding": encoding}


def _dot(variant: Entry) -> Entry:
    meets, misses, best = _KINDS
    if variant["rank"] == 1:
        return {"colour": (best if variant["ok"] else misses).colour, "size": 170}
    return {"colour": (meets if variant["ok"] else misses).colour, "size": 80 if variant["front"] else 18}


def _axis(measure: Entry, values: Sequence[float]) -> Axis:
    title, size = printable(measure["name"]), 1
    if measure["unit"] == "time":
        unit, size = time_unit(max(values, default=0))
        title += f", in {unit}"
    axis = {"tickCount": 6, "format": ".0%" if measure["unit"] == "share" else ",~r"}
    scale = {"zero": False, "nice": False, "padding": 14}
    return Axis({"type": "quantitative", "title": title, "scale": scale, "axis": axis}, lambda value: value / size)
