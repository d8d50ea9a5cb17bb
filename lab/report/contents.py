"""What `lab show`, `lab list` and `lab generate` print."""

import shlex
from typing import Any

import yaml

from lab.model.units import counted
from lab.report.mapping import print_mapping
from lab.report.screen import Screen, duration, figure
from lab.report.text import skipped_rows

MOST_QUEUES = 20
_SIZES = {"nodes": "node", "gpus": "GPU", "cores": "core"}
_NOT_KEYS = (
    *("kind", "text", "about", "compared_with", "differences", "has_other_defaults", "all_switches", "warnings"),
    *("changed_switches", "speeds"),
)


def print_bundled(bundled: dict[str, dict[str, str]]) -> None:
    screen = Screen()
    uses = {
        "policies": "lab run TRACE -p NAME",
        "placements": "--set policy.placement=NAME",
        "speedups": "--set 'policy.speedup=CURVE'",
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
    if shown.get("changed_switches"):
        _print_changed_switches(screen, shown["changed_switches"])
    if "speeds" in shown:
        screen.line()
        screen.line(("Speed-up", "bold underline"), ("  on n of its N pods, a job runs at speed(n) / speed(N)", "dim"))
        screen.table(("pods", *shown["speeds"]), [("speed", *map(figure, shown["speeds"].values()))])


def _print_changed_switches(screen: Screen, changed: dict[str, dict[str, bool | float]]) -> None:
    def word(value: bool | float) -> str:
        return ("off", "on")[value] if isinstance(value, bool) else f"{value:g}"

    screen.line()
    upstream = "edl"
    screen.line((f"How it differs from {upstream}", "bold underline"), ("  --set policy.switches.NAME=VALUE", "dim"))
    rows = [(name, word(each["value"]), word(each["in_edl"])) for name, each in changed.items()]
    screen.table(("switch", "here", upstream), rows)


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
    screen.line((shown["name"], "bold"), f": {counted(shown['traces'], 'trace')} ({shown['format']})")
    if shown["about"]:
        screen.line(" ".join(shown["about"].split()))
    print_figures(screen, shown)


def print_figures(screen: Screen, shown: dict[str, Any]) -> None:
    each = " a trace" if shown["traces"] > 1 else ""
    endless = (
        f", without {counted(shown['endless_jobs'], 'job')} that run until cancelled" if shown["endless_jobs"] else ""
    )
    cluster = ", ".join(_counted(shown[key], unit) for key, unit in _SIZES.items()) + each
    first, last = shown["first_submit"], shown["last_submit"]
    arrivals = f"arriving over {duration(shown['arrival_seconds'])}{each}"
    lines = {
        "Jobs": f"{shown['jobs']:,} with {counted(shown['pods'], 'pod')}, {arrivals}",
        "Period": isinstance(first, str) and f"{first} to {last} UTC, from first to last submit",
        "Work": f"{figure(shown['gpu_hours'])} GPU-hours, {figure(shown['core_hours'])} core-hours{endless}",
        "Cluster": cluster if shown["nodes"] else "none; give one with --cluster",
        "Load": _load(shown),
        "Changes": shown["changes"] and f"{shown['changes']:,}",
        "Recorded": shown["recorded_wait_mean"] is not None and f"mean wait {duration(shown['recorded_wait_mean'])}",
        "Skipped": skipped_rows(shown["skipped"]),
    }
    screen.line()
    screen.table(None, [(label, str(words)) for label, words in lines.items() if words], numbers=False)
    queues = sorted(shown["queues"].items(), key=lambda item: (-item[1]["gpu_hours"], -item[1]["jobs"]))
    if queues:
        screen.line()
        rows = [(name, figure(queue["jobs"]), figure(queue["gpu_hours"])) for name, queue in queues[:MOST_QUEUES]]
        screen.table(("queue", "jobs", "GPU-h"), rows)
    if len(queues) > MOST_QUEUES:
        screen.line((f"and {counted(len(queues) - MOST_QUEUES, 'smaller queue')}; --format json has them all", "dim"))


def _load(shown: dict[str, Any]) -> str | None:
    """Without a cluster, what would carry it."""
    load, work, what = ("load", "gpu_hours", "GPUs") if shown["gpu_hours"] else ("core_load", "core_hours", "cores")
    if shown[load]:
        return f"{shown[load]:.3g} of the {what}, from first to last submit"
    hours = shown["arrival_seconds"] * shown["traces"] / 3600
    return (
        f"{figure(shown[work] / hours)} {what} on average, from first to last submit" if hours and shown[work] else None
    )


def _counted(mean: float, unit: str) -> str:
    return f"1 {unit}" if mean == 1 else f"{figure(mean)} {unit}s"


def print_generated(made: dict[str, Any]) -> None:
    screen = Screen()
    traces = f" in {counted(made['traces'], 'trace')}" if made["traces"] > 1 else ""
    load = "" if made["load"] is None else f", a load of {made['load']:g}"
    work = f"{figure(made['gpu_hours'])} GPU-hours{load} on {figure(made['gpus'])} GPUs"
    screen.line(
        f"Wrote {counted(made['jobs'], 'job')}{traces} of the recipe {made['recipe']} to ",
        (made["out"], "bold"),
        f": {work}.",
    )
    screen.line("Next: ", (f"lab run {shlex.quote(made['out'])} -p easy", "bold"))
