"""What a report says, in order: the conclusion first, and then what it rests on."""

from collections.abc import Iterator, Sequence
from typing import Any

from lab.model.comparison import Profile
from lab.model.invariants import EFFICIENCY
from lab.model.metrics import METRICS
from lab.model.units import counted, format_seconds
from lab.report import tables
from lab.report.conclusion import Entry, conclusion
from lab.report.page.blocks import (
    MOST_VARIANTS,
    Block,
    Command,
    Folded,
    Heading,
    Item,
    Items,
    Lead,
    Legend,
    Note,
    Title,
)
from lab.report.page.figures import MOST_PANELS, MOST_ROWS, Figures
from lab.report.screen import figure
from lab.report.tables import Cell, Table

MOST_LISTED = 20
_SIDES = {"losers": "worse", "winners": "better"}
_IDLE = (
    "Policy's order: a job fitted, within its quota, and still waited for its turn or its share. Quota: a job was over "
    "a capability, or needed what is guaranteed to another queue. Fragmentation: enough GPUs were free, but not on "
    "nodes that could take the job. Waiting for a gang: the job needed more than were free. "
    "The shares are estimated from evenly spaced samples."
)
_MODEL = "Scheduling takes no time, a pod starts and stops at once, and a job's speed does not depend on where it runs."


def outline(summary: dict[str, Any], profiles: Sequence[Profile | None] | None) -> list[Block]:
    """Without profiles there are no charts."""
    variants, drawn = summary["variants"], [each for each in profiles or () if each]
    return [
        Title(_title(summary), f"{summary['trace']}: {tables.scope(summary)}"),
        Lead(conclusion(summary)),
        *_numbers(variants),
        *_winners_and_losers(summary),
        *(_charts(summary, Figures(variants, drawn)) if drawn else ()),
        *_violations(variants, drawn),
        *_unmodelled(summary),
        Heading("To repeat this"),
        Command(summary["command"]),
        Note(f"lab {variants[0]['version']}, seed {variants[0]['seed']}, input {variants[-1]['input_digest'][:19]}"),
    ]


def _title(summary: dict[str, Any]) -> str:
    names = [each["name"] for each in summary["variants"]]
    if names == ["base", "change"]:
        return "Before and after the change"
    if len(names) > 2 or len("".join(names)) > 50:
        what = "policies" if len({each["policy"] for each in summary["variants"]}) == len(names) else "settings"
        return f"{len(names)} {what} on the same jobs" if len(names) > 1 else "One run"
    return " against ".join(reversed(names)) if len(names) == 2 else f"A run under {names[0]}"


def _numbers(variants: Sequence[Entry]) -> Iterator[Block]:
    metrics = tables.metrics_table(variants, ["wait_p99"])
    yield metrics
    if len(variants) > 1:
        yield Note(f"The best value is in bold. {tables.changes_note(variants, metrics)}.")
    if intervals := tables.intervals_table(variants):
        yield Heading("Is it noise?")
        yield Note(f"{intervals[0]}.")
        yield intervals[1]


def _winners_and_losers(summary: dict[str, Any]) -> Iterator[Block]:
    changed = [each for each in summary["variants"] if each["baseline"]]
    if changed:
        yield Heading("Who wins and who loses")
    if len(changed) > MOST_LISTED:
        yield Note(f"These are the first {MOST_LISTED} of {len(changed):,}; the JSON has them all.")
    for variant in changed[:MOST_LISTED]:
        seed = f" (with seed {variant['seed']})" if summary["seeds"] > 1 else ""
        items = [Item(line, _SIDES[side], _SIDES[side]) for side, line in tables.sides(variant, 4)]
        items.append(Item(tables.harm_counts(variant["harms"]) + seed, "jobs"))
        cases = tables.cases(variant["harms"], 2 if len(changed) == 1 else 1)
        items += [Item(words, "case", command=command) for words, command in cases]
        counts = (
            f"{counted(count, 'queue')} {word}"
            for side, word in _SIDES.items()
            if (count := sum(each["by"] == "queue" for each in variant[side]))
        )
        otherwise = "waits are not known" if variant["harms"]["sooner"]["count"] is None else "no queue clearly moves"
        title = f"{variant['name']} against {variant['baseline']}: {', '.join(counts) or otherwise}"
        yield Items(items) if len(changed) == 1 else Folded(title, [Items(items)])
    yield Folded("The figures of each queue", [_queues_table(summary["variants"][:MOST_VARIANTS])])


def _queues_table(variants: Sequence[Entry]) -> Table:
    """The longest waits first."""
    names = dict.fromkeys(name for each in variants for name in each["queues"])
    by_name, metric, rows = {each["name"]: each for each in variants}, METRICS["wait_p95"], []

    def wait(variant: Entry, queue: str) -> float | None:
        value: float | None = variant["queues"].get(queue, {}).get("wait_p95")
        return value

    for queue in sorted(names, key=lambda name: -max(wait(each, name) or 0 for each in variants))[: 2 * MOST_LISTED]:
        cells = [Cell(queue), Cell(figure(max(each["queues"].get(queue, {}).get("jobs", 0) for each in variants)))]
        for each in variants:
            change = metric.change(wait(by_name.get(each["baseline"], each), queue), wait(each, queue))
            cells.append(Cell(metric.shown(wait(each, queue)), change))
        rows.append(cells)
    which = f"queue ({len(rows)} of {len(names):,})" if len(rows) < len(names) else "queue"
    return Table([which, "jobs", *(f"p95 wait, {each['name']}" for each in variants)], rows)


def _charts(summary: dict[str, Any], figures: Figures) -> Iterator[Block]:
    variants, first = summary["variants"], summary["variants"][0]
    which = [words for words, holds in (("trace", first["traces"] > 1), ("seed", summary["seeds"] > 1)) if holds]
    of_one = f" This is of the first {' and '.join(which)}." if which else ""
    warm = " It includes the warm-up." if summary["warmup"] else ""
    queues = len({name for each in variants for name in each["queues"]})
    yield Legend(figures.keys)
    if len(variants) > MOST_VARIANTS:
        yield Note(f"The charts show the first {MOST_VARIANTS} of the {len(variants)} variants.")
    yield Heading("How long jobs wait")
    yield Note("The share of the jobs that waited longer than a given time. Lower is better.")
    yield figures.waits()
    if any(each.levels["used"].sum() or each.levels["available"].sum() for each in figures.profiles):
        yield Heading("GPU use over time")
        yield Note(f"In the whole cluster.{of_one}{warm}")
        yield figures.gpus()
    if (by_queue := figures.queues()).charts and (len(by_queue.charts) > 1 or by_queue.keys):
        some = f", for the {MOST_PANELS} that wait longest" if queues > MOST_PANELS else ""
        yield Note(
            f"By queue, against its quota{some}. A quota that differs between variants has its variant's colour."
        )
        yield by_queue
    yield Heading("Backlog over time")
    yield Note(f"The jobs that are submitted, and run no pod or fewer than their minimum.{of_one}{warm}")
    yield figures.backlog()
    yield Heading("Waits by queue and job size")
    some = f" These are the {MOST_ROWS} of {queues:,} queues that wait longest." if queues > MOST_ROWS else ""
    yield Note(f"Further left is better. The scale is logarithmic.{some}")
    yield figures.groups()
    if (idle := figures.idle()).charts:
        yield Heading("Where idle GPUs went")
        yield Note(_IDLE + of_one)
        yield idle
    if (gantt := figures.gantt()).charts:
        yield Heading("Node by node")
        yield Note(
            f"A box is a job's stay on a node, as tall as its part of the GPUs. Pods without any lie below.{of_one}"
        )
        yield gantt


def _violations(variants: Sequence[Entry], profiles: Sequence[Profile]) -> Iterator[Block]:
    yield Heading("Violations")
    broken = list(dict.fromkeys(name for each in variants for name, count in each["violations"].items() if count))
    if not broken:
        yield Note("None: every invariant that applies, and was checked, held.")
        return
    broken.sort(key=lambda name: name in EFFICIENCY)
    yield Table(
        ["variant", *broken], [[Cell(each["name"]), *(_count(each, name) for name in broken)] for each in variants]
    )
    if waste := [name for name in broken if name in EFFICIENCY]:
        yield Note(f"These count waste, which a correct scheduler may accept by design: {', '.join(waste)}.")
    stories = [
        (name in EFFICIENCY, _story(each, name, profiles[index].timelines if profiles else []))
        for index, each in enumerate(variants)
        for name in broken
        if each["violations"].get(name)
    ]
    yield from [story for _, story in sorted(stories, key=lambda pair: pair[0])][:MOST_LISTED]


def _count(variant: Entry, name: str) -> Cell:
    count = variant["violations"].get(name)
    if count is None:
        return Cell("not checked" if name in variant["unchecked"] else "not applicable")
    if count and name in variant["waived"]:
        return Cell(f"{count:,}", "waived")
    if count and name not in EFFICIENCY:
        return Cell(f"{count:,}", "unsafe", "worse")
    return Cell(f"{count:,}")


def _story(variant: Entry, name: str, timelines: Sequence[dict[str, Any]]) -> Block:
    first = next(each for each in (*timelines, *variant["first_violations"]) if each["invariant"] == name)
    steps = [Item(words, f"{at:,.15g} s") for at, words in first.get("steps", ())]
    steps.append(Item(first["message"], f"{first['time']:,.15g} s", "worse"))
    trace = f" of trace {first['trace']}" if variant["traces"] > 1 else ""
    title = f"{name} under {variant['name']}, first at {format_seconds(first['time'])}{trace}"
    return Folded(title, [Items(steps)], is_open=name not in EFFICIENCY and name not in variant["waived"])


def _unmodelled(summary: dict[str, Any]) -> Iterator[Block]:
    yield Heading("What was not modelled")
    passed_over = {each["name"]: each for variant in summary["variants"] for each in variant["unmodelled"]}
    if passed_over:
        rows = [
            [Cell(name), Cell(figure(each["jobs"])), Cell(figure(each["gpu_hours"]))]
            for name, each in passed_over.items()
        ]
        yield Table(["passed over", "jobs", "GPU-hours"], rows[:MOST_LISTED])
    skipped = [f"{counted(rows, 'row')} skipped: {why}" for why, rows in summary["variants"][0]["skipped"].items()]
    remarks = [*skipped, *summary["warnings"]]
    if len(remarks) > MOST_LISTED:
        remarks[MOST_LISTED:] = [f"and {len(remarks) - MOST_LISTED:,} more; the JSON has them all"]
    if remarks:
        yield Items([Item(each) for each in remarks])
    yield Note(f"{'' if passed_over else 'No field or plugin of the input was passed over. '}{_MODEL}")
