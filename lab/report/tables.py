"""A comparison's tables, for the terminal and the pages alike."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from lab.model.comparison import HARMS
from lab.model.metrics import METRICS, NO_VALUE, is_same
from lab.model.units import counted, format_seconds, times
from lab.report.conclusion import Entry, moved, waiting_less
from lab.report.text import in_traces

_ALWAYS = ("wait_mean", "wait_p95", "jct_mean")
_IF_ANY = ("gpu_utilization", "fairness", "preemptions", "never_started", "rejected")
_SAMPLED = ("wait_mean", "wait_p95", "gpu_utilization")
_SHORT_TITLES = {"jct_mean": "to finish"}
_DOUBTS = {"noise": "noise", "too-few": "too few to tell"}


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    verdict: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    """The first cell of each is a name."""
    numbers: bool = True


def metrics_table(variants: Sequence[Entry], further: Sequence[str] = ()) -> Table:
    names = [
        name
        for name in METRICS
        if name in _ALWAYS or (name in (*_IF_ANY, *further) and any(each["metrics"][name] for each in variants))
    ]
    rows = [[Cell(each["name"]), *(_cell(each, name, variants) for name in names)] for each in variants]
    return Table(["variant", *(_SHORT_TITLES.get(name, METRICS[name].title) for name in names)], rows)


def _cell(variant: Entry, name: str, variants: Sequence[Entry]) -> Cell:
    metric, value, found = METRICS[name], variant["metrics"][name], variant["differences"].get(name)
    merits = [each["metrics"][name] * metric.better for each in variants if each["metrics"][name] is not None]
    is_best = (
        value is not None and is_same(value * metric.better, max(merits)) and not is_same(min(merits), max(merits))
    )
    note = metric.change(found["before"], value) if found else ""
    verdict = found["verdict"] if found else ""
    return Cell(metric.shown(value), f"~{note}" if note and verdict in _DOUBTS else note, verdict, is_best)


def changes_note(variants: Sequence[Entry], metrics: Table) -> str:
    baselines = {each["baseline"] for each in variants} - {None}
    has_doubts = any(cell.note.startswith("~") for row in metrics.rows for cell in row)
    noise = "; ~ marks one that may be noise" if has_doubts else ""
    return f"Changes are from {baselines.pop() if len(baselines) == 1 else 'each base'}{noise}"


def intervals_table(variants: Sequence[Entry]) -> tuple[str, Table] | None:
    """The caption and the table of confidence intervals, if there are any."""
    found = {each["name"]: [each["differences"][name] for name in _SAMPLED] for each in variants if each["baseline"]}
    intervals = [one["interval"] for each in found.values() for one in each if one["interval"]]
    if not intervals:
        return None
    rows = [[Cell(name), *map(_interval, _SAMPLED, each)] for name, each in found.items()]
    samples = counted(intervals[0]["samples"], "trace" if variants[0]["traces"] > 1 else "seed")
    spread = "its range" if intervals[0]["method"] == "range" else "its 95% interval"
    caption = f"The mean difference from the baseline over {samples}, and {spread}"
    return caption, Table(["variant", *(METRICS[name].title for name in _SAMPLED)], rows)


def _interval(name: str, found: Entry) -> Cell:
    spread, step = found["interval"], METRICS[name].step
    if not spread or found["verdict"] == "same":
        return Cell("same" if found["verdict"] == "same" else NO_VALUE)
    doubt = f": {_DOUBTS[found['verdict']]}" if found["verdict"] in _DOUBTS else ""
    return Cell(step(spread["mean"]), f"{step(spread['low'])} to {step(spread['high'])}{doubt}", found["verdict"])


def group_name(group: Entry) -> str:
    return f"queue {group['name']}" if group["by"] == "queue" else f"jobs of {group['name']}"


def sides(variant: Entry, most: int) -> Iterator[tuple[str, str]]:
    """`losers` or `winners`, and a line: one for the queues and one for the sizes."""
    for side in ("losers", "winners"):
        for by in ("queue", "size"):
            groups = [f"{group_name(each)} ({moved(each)})" for each in variant[side] if each["by"] == by]
            if len(groups) > most:
                groups[most:] = [f"and {counted(len(groups) - most, f'more {by}')}"]
            if groups:
                yield side, "; ".join(groups)


def harm_counts(harms: dict[str, Any]) -> str:
    counts = [f"{harms[harm]['count']:,} {words}" for harm, words in HARMS.items() if harms[harm]["count"]]
    if harms["sooner"]["count"] is None:
        return ", ".join([*counts, "waits are not known"])
    return ", ".join(counts or ["none fares worse"]) + waiting_less(harms["sooner"]["count"])


def cases(harms: dict[str, Any], most: int) -> Iterator[tuple[str, str | None]]:
    """The worst of each harm in words, with the command that explains it. No job comes twice."""
    seen = set()
    for harm in HARMS:
        for example in [each for each in harms[harm]["examples"] if (each["trace"], each["job"]) not in seen][:most]:
            seen.add((example["trace"], example["job"]))
            yield case(harm, example), example["explain"]


def case(harm: str, example: Entry) -> str:
    trace = f" in trace {example['trace']}" if example["trace"] else ""
    who = f"job {example['job']} of queue {example['queue']}{trace}"
    before = format_seconds(example["wait_before"] or 0)
    if harm == "rejected":
        return f"{who} is rejected ({example['reason']}), and was not"
    if example["wait_before"] is None or example["wait"] is None:  # in a snapshot without end times
        what = "stays pending" if harm == "never_started" else f"is evicted {times(example['preemptions'])}"
        return f"{who} {what}, and used to run"
    if harm == "never_started":
        return f"{who} never starts, and used to wait {before}"
    waits = f"waits {format_seconds(example['wait'])}, and used to wait {before}"
    if harm == "delayed":
        return f"{who} {waits}"
    if harm == "slowed":
        return f"{who} {_runs(example)}"
    # An elastic job that loses some of its pods need not wait at all.
    waits_no_longer = example["wait"] <= example["wait_before"]
    is_slowed = waits_no_longer and (example["ran"] or 0) > (example["ran_before"] or math.inf)
    return f"{who} is evicted {times(example['preemptions'])} and {_runs(example) if is_slowed else waits}"


def _runs(example: Entry) -> str:
    return f"runs for {format_seconds(example['ran'])}, and used to run for {format_seconds(example['ran_before'])}"


def scope(summary: dict[str, Any]) -> str:
    """Describes the jobs, traces and seeds that the figures cover."""
    first = summary["variants"][0]
    parts = [counted(round(first["jobs"]), "job") + in_traces(first["traces"])]
    if summary["warmup"]:
        parts.append(f"after a warm-up of {format_seconds(summary['warmup'])}")
    if len(summary["variants"]) > 1:
        parts.append(counted(len(summary["variants"]), "variant"))
    if summary["seeds"] > 1:
        parts.append(f"means of {summary['seeds']:,} seeds")
    return ", ".join(parts)
