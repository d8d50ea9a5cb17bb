"""A comparison's figures, from its summary and its profiles."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import polars as pl

from lab.model.comparison import IDLE_CAUSES, Profile
from lab.model.metrics import METRICS
from lab.model.slo import SIZES
from lab.model.units import format_seconds
from lab.replay.arrays import Array
from lab.report.conclusion import Entry
from lab.report.page import charts
from lab.report.page.blocks import (
    ALARM,
    GREY,
    IDLE_COLOURS,
    MOST_VARIANTS,
    QUEUE_COLOURS,
    Chart,
    Figure,
    Key,
    variant_keys,
)
from lab.report.screen import figure
from lab.report.text import printable

MOST_PANELS = 12
MOST_ROWS = 20
_POINTS, _SMALL_POINTS = 200, 100
_QUOTAS = {"deserved": Key("deserved", GREY, (1, 3)), "capability": Key("capability", GREY, (1, 0), is_band=True)}
_AVAILABLE = Key("GPUs in the cluster", GREY, (1, 0), is_band=True)
_PATH = re.compile(r"[^ ,=]+\.(?=[^ ,=.]+=)")
_OTHERS = "#d0d4da"


class Figures:
    def __init__(self, variants: Sequence[Entry], profiles: Sequence[Profile] = ()) -> None:
        self.variants, self.profiles = variants[:MOST_VARIANTS], profiles[:MOST_VARIANTS]
        self.keys = variant_keys([each["name"] for each in self.variants])
        began = min((each.began for each in profiles), default=0)
        self._span = began, max((each.ended for each in profiles), default=0)

    def waits(self) -> Figure:
        longest = max((each["waits"] for each in self.variants), key=len)
        marks = [each["seconds"] for each in longest] + ([10.0] if len(longest) < 2 else [])
        series = [
            [point["longer"] for point in each["waits"]] + [0.0] * (len(marks) - len(each["waits"]))
            for each in self.variants
        ]
        tips = _tips(marks, series, lambda at: f"waited over {format_seconds(at)}", lambda share: f"{share:.1%}")
        top = min(max(max(map(max, series)) * 1.08, 0.01), 1)
        axes = charts.wait_axis("wait", marks[-1]), charts.plain_axis("jobs that waited longer", top, format="~%")
        return Figure("waits", [Chart("", charts.lines(self.keys, axes, tips, series))])

    def groups(self) -> Figure:
        queues = self._gravest({name: None for each in self.variants for name in each["queues"]}, MOST_ROWS)
        sizes = [size.title for size in SIZES if any(size.title in each["sizes"] for each in self.variants)]
        figures = [one for each in self.variants for key in ("queues", "sizes") for one in each[key].values()]
        metric = "wait_p95" if any(each["wait_p95"] for each in figures) else "wait_mean"
        axis = charts.wait_axis(METRICS[metric].title, max((each[metric] or 0 for each in figures), default=0), 0.6)
        panels = []
        for title, key, names in (("By queue", "queues", queues), ("By job size", "sizes", sizes)):
            rows = [
                (row, v, own[metric], f"{printable(name)}, {figure(own['jobs'])} jobs\n{self._waits_tip(key, name)}")
                for row, name in enumerate(names)
                for v, each in enumerate(self.variants)
                if (own := each[key].get(name)) and own[metric] is not None
            ]
            panels.append(Chart(title, charts.dots(self.keys, axis, names, rows)))
        return Figure("groups", panels, columns=2)

    def _waits_tip(self, key: str, name: str) -> str:
        shown, figures = METRICS["wait_mean"].shown, (each[key].get(name) for each in self.variants)
        return "\n".join(
            f"{v}\tp95 {shown(own['wait_p95'])}, mean {shown(own['wait_mean'])}" for v, own in enumerate(figures) if own
        )

    def _gravest(self, queues: dict[str, None], most: int) -> list[str]:
        def gravity(name: str) -> tuple[float, float]:
            own = [each["queues"][name] for each in self.variants if name in each["queues"]]
            longest = max((one["wait_p95"] or 0 for one in own), default=0)
            return longest, max((one["gpu_hours"] for one in own), default=0)

        return sorted(queues, key=gravity, reverse=True)[:most]

    def gpus(self) -> Figure:
        tables = [each.levels for each in self.profiles]
        spec = self._over_time(tables, "used", "GPUs in use", {"available": _AVAILABLE}, _POINTS)
        return Figure("gpus", [Chart("", spec)], [_AVAILABLE])

    def backlog(self) -> Figure:
        spec = self._over_time([each.levels for each in self.profiles], "waiting", "jobs waiting", {}, _POINTS)
        return Figure("backlog", [Chart("", spec)])

    def queues(self) -> Figure:
        panels, quotas = [], set()
        for name in self._gravest({name: None for each in self.profiles for name in each.queues}, MOST_PANELS):
            tables = [each.queues.get(name) for each in self.profiles]
            quotas |= {quota for quota in _QUOTAS for each in tables if each is not None and each[quota].count()}
            panels.append(Chart(f"Queue {name}", self._over_time(tables, "used", "GPUs", _QUOTAS, _SMALL_POINTS)))
        keys = [key for quota, key in _QUOTAS.items() if quota in quotas]
        return Figure("queues", panels, keys, columns=2 if len(panels) in (1, 2, 4) else 3)

    def _over_time(
        self, tables: Sequence[pl.DataFrame | None], column: str, title: str, limits: dict[str, Key], points: int
    ) -> charts.Spec:
        edges = np.linspace(self._span[0], max(self._span[1], self._span[0] + 1), points + 1)
        times = ((edges[1:] + edges[:-1]) / 2).tolist()
        given = [(v, table, self.profiles[v]) for v, table in enumerate(tables) if table is not None]
        series: list[charts.Values] = [[None] * points for _ in tables]
        for v, table, profile in given:
            series[v] = _averaged(table[column].to_numpy(), profile, edges).tolist()
        tips = _tips(times, series, lambda at: f"{title} at {format_seconds(at)}", _rounded)
        held = []
        for name, key in limits.items():
            levels = {v: _sampled(table[name], profile, times) for v, table, profile in given}
            is_common = all(each == levels[given[0][0]] for each in levels.values())
            for v, values in list(levels.items())[: 1 if is_common else None]:
                if any(value is not None for value in values):
                    held.append(charts.Limit(values, key, None if is_common else v))
                    whose = "" if is_common else f" of {self.keys[v].label}"
                    for at, value in zip(times, values, strict=True):
                        tips[at] += "" if value is None else f"\n{name}{whose}: {figure(value)}"
        top = max(value or 0 for values in (*series, *(each.values for each in held)) for value in values)
        axes = charts.time_axis(*self._span), charts.plain_axis(title, max(top * 1.06, 1), format=",.9~r")
        return charts.lines(self.keys, axes, tips, series, held, 220 if points == _POINTS else 120)

    def idle(self) -> Figure:
        """Charts idle GPUs by cause. A second chart omits lack of jobs, which would dwarf the other causes."""
        keys = [Key(words, colour) for words, colour in zip(IDLE_CAUSES.values(), IDLE_COLOURS, strict=True)]
        rows = [
            (
                row,
                v,
                hours,
                f"{keys[v].label}\n{row}\t{_rounded(hours)} GPU-hours, {hours / sum(each.idle.values()):.1%}",
            )
            for row, each in enumerate(self.profiles)
            for v, hours in enumerate(each.idle[cause] for cause in IDLE_CAUSES)
            if hours
        ]
        panels = {"All idle time": rows, "While a job waited for them": [row for row in rows if row[1] < len(keys) - 1]}
        names = [_PATH.sub("", key.label) for key in self.keys]  # so that the values fit
        axis = charts.plain_axis("idle GPU-hours", format=",.9~r")
        drawn = [Chart(title, charts.stacks(keys, axis, names, own)) for title, own in panels.items() if own]
        return Figure("idle", drawn, keys, columns=len(drawn), has_variants=False)

    def gantt(self) -> Figure:
        drawn = [
            (key, each, each.gantt)
            for key, each in zip(self.keys, self.profiles, strict=True)
            if each.gantt is not None
        ]
        everything = pl.concat(boxes for _, _, boxes in drawn) if drawn else pl.DataFrame({"queue": [], "node": []})
        queues, nodes = (everything[column].unique(maintain_order=True).to_list() for column in ("queue", "node"))
        shades = dict(zip(queues, QUEUE_COLOURS, strict=False))
        keys = [Key(f"queue {printable(name)}", shade) for name, shade in shades.items()]
        if len(queues) > len(shades):
            keys.append(Key("other queues", _OTHERS))
        panels, axis = [], charts.time_axis(self._span[0], self._span[1] + (self._span[1] - self._span[0]) / 50)
        nodes.sort(key=lambda name: (len(name), name))
        for key, profile, boxes in drawn:
            alarms: dict[float, str] = {}
            for each in (each for each in profile.timelines if each["trace"] == profile.trace):
                told = f"{each['invariant']}\n{printable(each['message'])}"
                alarms[each["time"]] = "\n".join(filter(None, (alarms.get(each["time"]), told)))
            spec = charts.boxes(axis, nodes, list(_boxes(boxes, nodes, shades)), alarms)
            panels.append(Chart(key.label if len(self.keys) > 1 else "", spec))
        if any(profile.timelines for _, profile, _ in drawn):
            keys.append(Key("an invariant first breaks", ALARM, (5, 3)))
        return Figure("nodes", panels, keys, has_variants=False)


def _tips(
    xs: list[float], series: Sequence[charts.Values], head: Callable[[float], str], shown: Callable[[float], str]
) -> dict[float, str]:
    """A tooltip's line that starts with a number and a tab belongs to the variant of that number."""
    return {
        x: "\n".join([head(x), *(f"{v}\t{shown(value)}" for v, value in enumerate(values) if value is not None)])
        for x, *values in zip(xs, *series, strict=True)
        if x is not None
    }


def _boxes(boxes: pl.DataFrame, nodes: list[str], shades: dict[str, str]) -> Iterator[charts.Spec]:
    for box in boxes.iter_rows(named=True):
        low, high = (round(nodes.index(box["node"]) + 0.95 - 0.9 * box[edge], 4) for edge in ("low", "high"))
        when = f"{format_seconds(box['start'])} to {format_seconds(box['end'])}: {box['reason']}"
        tip = "\n".join(map(printable, (box["job"], f"queue {box['queue']}", f"{box['takes']} on {box['node']}", when)))
        place = {"start": box["start"], "end": box["end"], "low": low, "high": high}
        yield place | {"label": printable(box["job"]), "colour": shades.get(box["queue"], _OTHERS), "tip": tip}


def _rounded(value: float) -> str:
    return figure(round(value, 2))


def _averaged(means: Array, profile: Profile, edges: Array) -> Array:
    """Resamples a run's means to common intervals, as runs differ in length. A run counts as 0 after its end."""
    own = np.linspace(profile.began, profile.ended, len(means) + 1)
    so_far = np.append(0, np.cumsum(means * np.diff(own)))
    averaged: Array = (np.diff(np.interp(edges, own, so_far)) / np.diff(edges)).round(6)
    return averaged


def _sampled(levels: pl.Series, profile: Profile, times: list[float]) -> charts.Values:
    steps = (np.array(times) - profile.began) / max(profile.ended - profile.began, 1e-3) * len(levels)
    return levels.round(3).gather(steps.clip(0, len(levels) - 1).astype(int)).to_list()
