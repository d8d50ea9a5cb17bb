"""What `lab generate --like` prints."""

import shlex
from collections.abc import Callable
from typing import Any

from lab.model.units import counted
from lab.report.screen import NOTHING, Screen, duration, figure, percent

MOST_QUEUES = 10


def print_lookalike(made: dict[str, Any]) -> None:
    screen, close = Screen(), made["closeness"]
    traces = f" in {counted(made['traces'], 'trace')}" if made["traces"] > 1 else ""
    load = f", a load of {made['load']:.3g}" if made["load"] else ""
    screen.line(
        f"Wrote {counted(made['jobs'], 'job')}{traces} like {made['like']} to ",
        (made["out"], "bold"),
        f": {figure(made['gpu_hours'])} GPU-hours{load}.",
    )
    unit, distances = close["size_in"], close["distances"]
    lines: list[tuple[str, str, Callable[[Any], str], str]] = [
        ("jobs a day", "jobs_a_day", figure, "gap"),
        (f"{unit} a job", "size_mean", figure, "size"),
        ("median duration", "duration_p50", duration, "duration"),
        ("mean duration", "duration_mean", duration, ""),
        (f"{unit} kept busy", "demand", figure, ""),
        ("size with duration", "size_duration_correlation", _decimal, ""),
    ]
    rows = [
        (label, shown(close["source"][key]), shown(close["generated"][key]), _decimal(distances.get(of), ""))
        for label, key, shown, of in lines
    ]
    rows += [(label, "", "", _decimal(distances[label.replace(" ", "_")])) for label in ("queue", "hour of day")]
    screen.line()
    screen.table(("", "source", "generated", "distance"), rows)
    screen.line()
    _print_queues(screen, close["queues"])
    screen.line(("A distance is 0 between equal distributions, and at most 1.", "dim"))
    screen.line("Next: ", (f"lab run {shlex.quote(made['out'])} -p easy", "bold"))


def _print_queues(screen: Screen, queues: dict[str, dict[str, Any]]) -> None:
    largest = sorted(queues.items(), key=lambda item: -item[1]["source"]["share"])[:MOST_QUEUES]
    rows = [
        (
            name,
            *(percent(queue[side]["share"]) for side in ("source", "generated")),
            *map(_decimal, queue["distances"].values()),
        )
        for name, queue in largest
    ]
    screen.table(("queue", "of jobs", "generated", "gaps", "sizes", "durations"), rows)
    if len(queues) > MOST_QUEUES:
        screen.line((f"and {counted(len(queues) - MOST_QUEUES, 'smaller queue')}; --format json has them all", "dim"))


def _decimal(number: float | None, otherwise: str = NOTHING) -> str:
    return otherwise if number is None else f"{number:.3f}"
