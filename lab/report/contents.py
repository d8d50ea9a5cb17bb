"""What `lab show`, `list`, `import`, `generate` and `export` print in the terminal."""

import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml

from lab.model.kube_scheduler import WEIGHTS
from lab.model.units import counted, short_name
from lab.report.screen import NOTHING, Screen, duration, figure, percent
from lab.report.text import in_traces, skipped_rows

_MOST_ROWS = 60
_LIMITS = ("nominalQuota", "borrowingLimit", "lendingLimit")
_QUOTAS = ("deserved", "guarantee", "capability")


def print_mapping(screen: Screen, mapping: dict[str, Any], is_one_of_many: bool) -> None:
    which = f", in trace {mapping['trace']}" if is_one_of_many else ""
    objects, plain = mapping["objects"], mapping["plain_queues"]
    screen.title(f"Under Kueue{which}")
    _table(screen, ("name", "kind", "cohort", "weight", "flavor", "resource", *_LIMITS), list(_quota_rows(objects)))
    rules = [(each["name"], *_rules(each)) for each in objects if "preemption" in each]
    header = ("queueingStrategy", "withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort", "stopPolicy")
    _table(screen, ("ClusterQueue", *header), rules)
    _table(screen, ("LocalQueue", "ClusterQueue"), list(mapping["local_queues"].items()))
    if plain:
        screen.title(f"Under other schedulers{which}")
        _table(screen, ("queue", "parent", "weight", "state", *_QUOTAS), [_plain_row(each) for each in plain])
    if mapping["not_carried_over"]:
        screen.title("What does not carry over to them")
    for line in mapping["not_carried_over"]:
        screen.line(line)


def _table(screen: Screen, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if rows:
        screen.line()
        screen.table(header, rows[:_MOST_ROWS], numbers=False)
    if len(rows) > _MOST_ROWS:
        screen.rest(counted(len(rows) - _MOST_ROWS, "more row"))


def _quota_rows(objects: Sequence[dict[str, Any]]) -> Iterator[list[str]]:
    for each in objects:
        head = [each["name"], each["kind"], each["cohort"] or NOTHING, f"{each['weight']:g}"]
        for quota in each["quotas"] or [{}]:
            yield head + [quota.get(key) or NOTHING for key in ("flavor", "resource", *_LIMITS)]
            head = [""] * len(head)


def _rules(queue: dict[str, Any]) -> list[str]:
    preemption = queue["preemption"]
    policies = (preemption[key] for key in ("withinClusterQueue", "reclaimWithinCohort"))
    return [queue["queueingStrategy"], *policies, preemption["borrowWithinCohort"]["policy"], queue["stopPolicy"]]


def _plain_row(queue: dict[str, Any]) -> list[str]:
    amounts = (", ".join(f"{amount} {name}" for name, amount in queue[quota].items()) or NOTHING for quota in _QUOTAS)
    return [queue["name"], queue["parent"] or NOTHING, str(queue["weight"]), queue["state"], *amounts]


MOST_QUEUES = 20
_SIZES = {"nodes": "node", "gpus": "GPU", "cores": "core"}
_SET_SWITCH = "--set policy.switches.NAME=VALUE"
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
        return
    text = shown["text"]
    if shown["kind"] == "policy":
        resolved = {key: value for key, value in shown.items() if key not in _NOT_KEYS}
        lines = yaml.safe_dump(resolved, sort_keys=False, default_flow_style=None, width=110).splitlines()
        text = text.rstrip() + "\n\n# With its defaults, and all that it extends:\n"
        text += "\n".join(f"#   {line}" for line in lines)
    for line in text.splitlines():
        screen.line((line, "dim" if line.lstrip().startswith("#") else ""))
    if "differences" in shown:
        _print_differences(screen, shown)
    if shown.get("changed_switches"):
        _print_changed_switches(screen, shown["changed_switches"], shown["compared_with"])
    if "speeds" in shown:
        screen.title("Speed-up", "on n of its N pods, a job runs at speed(n) / speed(N)")
        screen.table(("pods", *shown["speeds"]), [("speed", *map(figure, shown["speeds"].values()))])


def _print_changed_switches(screen: Screen, changed: dict[str, dict[str, bool | float]], other: str) -> None:
    def word(value: bool | float) -> str:
        return ("off", "on")[value] if isinstance(value, bool) else f"{value:g}"

    screen.title(f"How it differs from {other}", _SET_SWITCH)
    rows = [(name, word(each["value"]), word(each[f"in_{other}"])) for name, each in changed.items()]
    screen.table(("switch", "here", other), rows)


def _print_differences(screen: Screen, shown: dict[str, Any]) -> None:
    own, other = shown["version"], shown["compared_with"]
    screen.title(f"How {own} differs from {other}", _SET_SWITCH)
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
    if shown["mapping"]:
        print_mapping(screen, shown["mapping"], shown["traces"] > 1)
    if shown["kube_scheduler"]:
        screen.title("Under the placement kube-scheduler")
        header = ("profile", "strategy", "resources", "balanced", "plugins", "nodes scored")
        _table(screen, header, [_profile_row(*each) for each in shown["kube_scheduler"].items()])


def _profile_row(name: str, profile: dict[str, Any]) -> list[str]:
    def listed(weights: dict[str, int]) -> str:
        return ", ".join(f"{short_name(key)}: {weight}" for key, weight in weights.items())

    shape = f" ({listed(profile['shape'])})" if profile["shape"] else ""
    changed = {plugin: weight for plugin, weight in profile["weights"].items() if weight != WEIGHTS[plugin]}
    balanced = ", ".join(map(short_name, profile["balanced"])) or NOTHING
    scored = f"{profile['percentage']} %" if profile["percentage"] else "default"
    return [
        name,
        profile["strategy"] + shape,
        listed(profile["resources"]),
        balanced,
        listed(changed) or "default",
        scored,
    ]


def print_figures(screen: Screen, shown: dict[str, Any]) -> None:
    each = " a trace" if shown["traces"] > 1 else ""
    endless = shown["endless_jobs"]
    without = f", without {counted(endless, 'job')} that run until cancelled" if endless else ""
    cluster = ", ".join(_counted(shown[key], unit) for key, unit in _SIZES.items()) + each
    first, last = shown["first_submit"], shown["last_submit"]
    arrivals = f"arriving over {duration(shown['arrival_seconds'])}{each}"
    lines = {
        "Jobs": f"{shown['jobs']:,} with {counted(shown['pods'], 'pod')}, {arrivals}",
        "Period": isinstance(first, str) and f"{first} to {last} UTC, from first to last submit",
        "Work": f"{figure(shown['gpu_hours'])} GPU-hours, {figure(shown['core_hours'])} core-hours{without}",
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
        screen.rest(counted(len(queues) - MOST_QUEUES, "smaller queue"))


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
    load = "" if made["load"] is None else f", a load of {made['load']:g}"
    _print_written(screen, made, f"of the recipe {made['recipe']}", f"{load} on {figure(made['gpus'])} GPUs")
    screen.line("Next: ", (f"lab run {shlex.quote(made['out'])} -p easy", "bold"))


def _print_written(screen: Screen, made: dict[str, Any], origin: str, load: str) -> None:
    jobs = counted(made["jobs"], "job") + in_traces(made["traces"])
    screen.line(f"Wrote {jobs} {origin} to ", (made["out"], "bold"), f": {figure(made['gpu_hours'])} GPU-hours{load}.")


MOST_FILES = 3


def print_imported(summary: dict[str, Any]) -> None:
    screen, files = Screen(), summary["files"]
    names = ", ".join(files) if len(files) <= MOST_FILES else counted(len(files), "file")
    traces = in_traces(summary["traces"])
    screen.line(f"Read {counted(summary['rows'], 'row')}{traces} as ", (summary["format"], "bold"), f" from {names}")
    print_figures(screen, summary)
    screen.line()
    if summary["out"] is None:
        screen.line("Nothing was written; --out DIR writes the trace.")
        return
    out = shlex.quote(summary["out"])
    screen.line("Wrote ", (summary["out"], "bold"), ". Next: ", (f"lab run {_arguments(summary, out)}", "bold"))


def _arguments(summary: dict[str, Any], out: str) -> str:
    if not summary["jobs"]:
        return f"TRACE --cluster {out}"
    return out if summary["policy"] else f"{out} -p easy"


_MOST_COMPARED_QUEUES = 10


def print_lookalike(made: dict[str, Any]) -> None:
    screen, close = Screen(), made["closeness"]
    load = f", a load of {made['load']:.3g}" if made["load"] else ""
    _print_written(screen, made, f"like {made['like']}", load)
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
    largest = sorted(queues.items(), key=lambda item: -item[1]["source"]["share"])[:_MOST_COMPARED_QUEUES]
    rows = []
    for name, queue in largest:
        shares = (percent(queue[side]["share"]) for side in ("source", "generated"))
        rows.append((name, *shares, *map(_decimal, queue["distances"].values())))
    screen.table(("queue", "of jobs", "generated", "gaps", "sizes", "durations"), rows)
    if len(queues) > _MOST_COMPARED_QUEUES:
        screen.rest(counted(len(queues) - _MOST_COMPARED_QUEUES, "smaller queue"))


def _decimal(number: float | None, otherwise: str = NOTHING) -> str:
    return otherwise if number is None else f"{number:.3f}"


def print_exported(made: dict[str, Any]) -> None:
    if "manifests" in made:
        sys.stdout.write(made["manifests"])
        return
    screen, scenarios = Screen(), made["scenarios"]
    objects = counted(sum(each["objects"] for each in scenarios), "object")
    screen.line(f"Wrote {counted(len(scenarios), 'scenario')} as {objects} to ", (made["out"], "bold"), ".")
    folder = shlex.quote(scenarios[0]["folder"])
    screen.line("In the lab:   ", (f"lab run {folder}", "bold"))
    screen.line("On a cluster: ", (f"sh {folder}/steps.sh CONTEXT", "bold"), "; read its head first")
