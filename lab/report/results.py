"""What `lab run` and `lab compare` print in the terminal."""

from typing import Any

from rich.cells import cell_len

from lab.model.invariants import EFFICIENCY
from lab.model.trace import left_out
from lab.model.units import counted, times
from lab.report.conclusion import Name, conclusion
from lab.report.screen import NOTHING, Screen, duration, figure, percent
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
from lab.report.text import in_traces, printable, skipped_rows

MOST_QUEUES = 15

_REJECTIONS = {
    "too-big": "too big for the empty cluster",
    "over-capability": "above the queue's capability",
    "queue-closed": "submitted to a closed queue",
    "queue-missing": "submitted to a queue that does not exist",
    "out-of-retries": "failed after too many restarts",
    "queue-not-leaf": "submitted to a queue that has children",
}
_OUTCOMES = {"finished": "finished", "cancelled": "cancelled", "running": "still running", "waiting": "still waiting"}


def print_run(name: str, summary: dict[str, Any]) -> None:
    screen, seconds = Screen(), summary["seconds"]
    jobs = counted(summary["jobs"], "job") + in_traces(summary["traces"])
    took = f"replayed and audited in {duration(seconds['simulate'] + seconds['audit'])}"
    screen.line((name, "bold"), " under ", (summary["policy"], "bold"), f": {jobs}, {took}")
    screen.line()
    is_timed = not summary["lacks_end_times"]
    screen.table(None, _counts(summary, is_timed) + (_times(summary) if is_timed else []), numbers=False)
    screen.line()
    if summary["queues"] and is_timed:
        _print_queues(screen, summary["queues"], (summary["recorded_waits"] or {}).get("queues", {}))
        screen.line()
        _print_longest_wait(screen, summary["queues"])
    _print_violations(screen, summary)
    for line in left_out(summary["caveats"]):
        screen.line((line, "yellow"))


def _counts(summary: dict[str, Any], is_timed: bool) -> list[tuple[str, str]]:
    metrics, outcomes = summary["metrics"], summary["outcomes"]
    jobs = [f"{outcomes[outcome]:,} {words}" for outcome, words in _OUTCOMES.items() if outcomes[outcome]]
    jobs += [f"{metrics['never_started']:,} never started"] if metrics["never_started"] else []
    makespan = f"; makespan {duration(metrics['makespan'])}" if is_timed else ""
    lines = [("Jobs", f"{', '.join(jobs) or 'none ran'}{makespan}")]
    if metrics["rejected"]:
        reasons = (f"{count:,} {_REJECTIONS.get(reason, reason)}" for reason, count in summary["rejections"].items())
        lines.append(("Rejected", f"{counted(metrics['rejected'], 'job')}: {', '.join(reasons)}"))
    if summary["skipped"]:
        lines.append(("Skipped", skipped_rows(summary["skipped"])))
    return lines


def _times(summary: dict[str, Any]) -> list[tuple[str, str]]:
    metrics = summary["metrics"]
    waits = (f"{label} {duration(metrics[f'wait_{label}'])}" for label in ("mean", "p50", "p95", "p99"))
    lines = [("Wait", ", ".join(waits))]
    if close := summary["recorded_waits"]:
        real = (f"{label} {duration(close['recorded'][f'wait_{label}'])}" for label in ("mean", "p50", "p95"))
        off = f"{percent(close['within_a_minute'])} of {counted(close['jobs'], 'start')} within a minute of it"
        lines.append(("Recorded", f"{', '.join(real)}; {off}, off by {duration(close['error_mean'])} on average"))
    if metrics["jct_mean"] is not None:
        spread = f"slowdown {figure(metrics['slowdown_mean'])}; fairness between queues {metrics['fairness']:.2f}"
        lines.append(("To finish", f"mean {duration(metrics['jct_mean'])}, {spread}"))
    if metrics["gpu_utilization"] is not None:
        used = f"{percent(metrics['gpu_utilization'])} used ({figure(metrics['gpu_hours'])} GPU-hours)"
        lines.append(("GPUs", f"{used}; {percent(metrics['gpu_fragmentation'])} of idle time on partly used nodes"))
    if metrics["preemptions"] or metrics["lost_gpu_hours"]:
        preemptions = counted(metrics["preemptions"], "preemption")
        lines.append(("Evictions", f"{preemptions}, {figure(metrics['lost_gpu_hours'])} GPU-hours lost"))
    return lines


def _longest_first(queues: dict[str, dict[str, Any]]) -> list[tuple[str, dict[str, Any]]]:
    return sorted(queues.items(), key=lambda item: (-(item[1]["wait_p95"] or 0), -(item[1]["wait_mean"] or 0)))


def _print_longest_wait(screen: Screen, queues: dict[str, dict[str, Any]]) -> None:
    """Says so if the queue that waited longest sat at its cap beside idle GPUs."""
    name, queue = _longest_first(queues)[0]
    capped, idle = queue["at_capability"], queue["idle_gpus_at_capability"]
    if queue["wait_p95"] and capped >= queue["wait_mean"] and idle >= 1:
        gpus = counted(round(idle), "GPU")
        screen.line(
            ("Worth a look: ", "bold yellow"), (name, "bold"), " waited longest, beside GPUs that it may not use."
        )
        screen.line(f"  It sat at its capability for {duration(capped)}, with {gpus} idle on average.")


def _print_queues(screen: Screen, queues: dict[str, dict[str, Any]], recorded: dict[str, Any]) -> None:
    counts = {"never_started": "unstarted", "rejected": "rejected", "preemptions": "preempted"}
    counts = {key: title for key, title in counts.items() if any(queue[key] for queue in queues.values())}
    rows = [
        [
            name,
            *(figure(queue[key]) for key in ("jobs", "gpu_hours")),
            *(duration(queue[key]) for key in ("wait_mean", "wait_p95")),
            *(figure(queue[key]) for key in ("slowdown_mean", *counts)),
            *(_beside_the_record(recorded.get(name)) if recorded else ()),
        ]
        for name, queue in _longest_first(queues)[:MOST_QUEUES]
    ]
    titles = [*counts.values(), *(("real wait", "off by") if recorded else ())]
    screen.table(["queue", "jobs", "GPU-h", "mean wait", "p95 wait", "slowdown", *titles], rows)
    if len(queues) > MOST_QUEUES:
        screen.rest(f"{counted(len(queues) - MOST_QUEUES, 'queue')} with shorter waits")


def _beside_the_record(close: dict[str, Any] | None) -> tuple[str, str]:
    return (duration(close["recorded"]["wait_mean"]), duration(close["error_mean"])) if close else (NOTHING, NOTHING)


def _print_violations(screen: Screen, summary: dict[str, Any]) -> None:
    broken = {name: count for name, count in summary["violations"].items() if count}
    for name, count in broken.items():
        examples = [each for each in summary["first_violations"] if each["invariant"] == name]
        waiver = f" (waived: {summary['waived'][name]})" if name in summary["waived"] else ""
        if name in EFFICIENCY:
            screen.line((f"{name} finds waste {times(count)}", "yellow"), waiver)
        else:
            screen.line((f"{name} is broken {times(count)}", "yellow" if waiver else "bold red"), waiver)
        for each in examples[:1] if name in EFFICIENCY else examples:
            trace = f"trace {each['trace']}, " if summary["traces"] > 1 else ""
            screen.line(f"  {trace}at {each['time']:.15g} s: {each['message']}")
    held = len(summary["violations"]) - len(broken)
    which = "that were checked" if summary["unchecked"] else "that apply"
    opening = "The other" if broken else "No violations: all"
    screen.line((f"{opening} {held} invariants {which} held.", "green"))


STORY = "Four teams share 64 GPUs for a day. At night, speech borrows language's half; vision may not."
NEXT = {
    "lab run demo --set queues.vision.capability=null": "lift the cap: does anyone else suffer?",
    "lab run demo -p easy": "a scheduler that takes nothing back",
    "lab run TRACE --cluster FILE": "your own jobs; `lab --help` has more",
}


def print_demo(name: str, summary: dict[str, Any]) -> None:
    screen, width = Screen(), max(map(len, NEXT))
    screen.line(STORY)
    print_run(name, summary)
    screen.line()
    screen.line(("Try next", "bold"))
    for command, why in NEXT.items():
        screen.line((f"  {command:{width}}", "cyan"), (f"  # {why}", "dim"))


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
        screen.rest(f"{len(changed) - MOST_IN_DETAIL:,} more")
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
