"""What `lab show`, `lab list` and `lab generate` print."""

import shlex
from typing import Any

import yaml

from lab.model.units import counted
from lab.report.mapping import print_mapping
from lab.report.screen import Screen, duration, figure

MOST_QUEUES = 20
_NOT_KEYS = ("kind", "text", "about", "compared_with", "differences", "has_other_defaults", "all_switches", "warnings")


def print_bundled(bundled: dict[str, dict[str, str]]) -> None:
    screen = Screen()
    uses = {
        "policies": "lab run TRACE -p NAME",
        "placements": "--set policy.placement=NAME",
        "traces": "lab run NAME",
        "recipes": "lab generate NAME --out DIR",
    }
    for kind, entries in bundled.items():
        screen.line((kind.capitalize(), "bold underline"), (f"  {uses[kind]}", "dim"))
        screen.table(None, entries.items(), numbers=False)
        screen.line()
    screen.line("`lab show NAME` says more about a policy, a trace or a recipe.")


def print_shown(shown: dict[str, Any]) -> None:
    screen = Screen()
    if shown["kind"] == "trace":
        _print_trace(screen, shown)
        if shown["mapping"]:
            print_mapping(screen, shown["mapping"], shown["traces"] > 1)
        return
    text = shown["text"]
    if shown["kind"] == "policy":
        resolved = {key: value for key, value in shown.items() if key not in _NOT_KEYS}
        lines = yaml.safe_dump(resolved, sort_keys=False, default_flow_style=None, width=110).splitlines()
        text = "\n".join(
            [text.rstrip(), "", "# With its defaults, and all that it extends:", *(f"#   {line}" for line in lines)]
        )
    for line in text.splitlines():
        screen.line((line, "dim" if line.lstrip().startswith("#") else ""))
    if "differences" in shown:
        _print_differences(screen, shown)


def _print_differences(screen: Screen, shown: dict[str, Any]) -> None:
    own, other = shown["version"], shown["compared_with"]
    screen.line()
    screen.line((f"How {own} differs from {other}", "bold underline"), ("  --set policy.switches.NAME=VALUE", "dim"))
    for each in shown["differences"]:
        screen.line((each["switch"], "bold"))
        screen.line(f"  {own} ({each['value']}): {each['does']}")
        screen.line((f"  {other} ({each['other_value']}): {each['other_does']}", "dim"))
    if shown["has_other_defaults"]:
        screen.line(("The default configuration", "bold"), " differs too.")


def _print_trace(screen: Screen, shown: dict[str, Any]) -> None:
    each = " a trace" if shown["traces"] > 1 else ""
    screen.line((shown["name"], "bold"), f": {counted(shown['traces'], 'trace')} ({shown['format']})")
    if shown["about"]:
        screen.line(" ".join(shown["about"].split()))
    endless = (
        f", without {counted(shown['endless_jobs'], 'job')} that run until cancelled" if shown["endless_jobs"] else ""
    )
    cluster = f"{figure(shown['nodes'])} nodes, {figure(shown['gpus'])} GPUs{each}"
    arrivals = f"arriving over {duration(shown['arrival_seconds'])}{each}"
    lines = {
        "Jobs": f"{shown['jobs']:,} with {counted(shown['pods'], 'pod')}, {arrivals}",
        "Work": f"{figure(shown['gpu_hours'])} GPU-hours, {figure(shown['core_hours'])} core-hours{endless}",
        "Cluster": cluster if shown["nodes"] else "none; give one with --cluster",
        "Load": shown["load"] and f"{shown['load']:.3g} of the GPUs, from first to last submit",
        "Changes": shown["changes"] and f"{shown['changes']:,}",
        "Recorded": shown["recorded_wait_mean"] is not None and f"mean wait {duration(shown['recorded_wait_mean'])}",
        "Skipped": ", ".join(f"{counted(rows, 'row')} {reason}" for reason, rows in shown["skipped"].items()),
    }
    screen.line()
    screen.table(None, [(label, str(words)) for label, words in lines.items() if words], numbers=False)
    queues = sorted(shown["queues"].items(), key=lambda item: -item[1]["gpu_hours"])
    if queues:
        screen.line()
        rows = [(name, figure(queue["jobs"]), figure(queue["gpu_hours"])) for name, queue in queues[:MOST_QUEUES]]
        screen.table(("queue", "jobs", "GPU-h"), rows)
    if len(queues) > MOST_QUEUES:
        screen.line((f"and {counted(len(queues) - MOST_QUEUES, 'smaller queue')}; --format json has them all", "dim"))


def print_generated(made: dict[str, Any]) -> None:
    screen = Screen()
    traces = f" in {counted(made['traces'], 'trace')}" if made["traces"] > 1 else ""
    work = f"{figure(made['gpu_hours'])} GPU-hours, a load of {made['load']:g} on {figure(made['gpus'])} GPUs"
    screen.line(
        f"Wrote {counted(made['jobs'], 'job')}{traces} of the recipe {made['recipe']} to ",
        (made["out"], "bold"),
        f": {work}.",
    )
    screen.line("Next: ", (f"lab run {shlex.quote(made['out'])} -p easy", "bold"))
