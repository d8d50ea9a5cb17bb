"""Rebuilds the pages beside this file: uv run python reports/rebuild.py"""

import itertools
import runpy
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

import lab
from lab.commands.fuzz.versions import switches_of, versions_of
from lab.model.invariants import EFFICIENCY
from lab.model.policy import DISCIPLINES
from lab.model.units import format_seconds
from lab.schedulers.edl import settings as edl
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.volcano.versions import VERSIONS, policy_name

JOBS, LOAD = 10_000, 0.95
VOLCANO_BUGS = {
    "deserved-cut-short": "fair-share-complete",
    "capability-after-a-job-ends": "no-queue-overuse",
    "capability-replicas-above-minimum": "no-queue-overuse",
    "guarantee-raised": "no-false-rejection",
}
EDL_BUGS = {
    "edl-negative-scale": "no-negative-scale",
    "edl-below-minimum": "replica-bounds",
    "edl-pending-pod-hides-job": "elastic-floor-first",
    "edl-pending-below-total": "elastic-floor-first",
    "edl-ten-jobs": "elastic-floor-first",
    "edl-memory-never-shrinks": "elastic-floor-first",
    "edl-gpu-plan-never-ends": "no-livelock",
    "edl-gpu-queue-hangs-cpu-job": "no-livelock",
}
BROKEN = "**broken**"
REBUILT = "Rebuilt by `uv run python reports/rebuild.py`."


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, ["---"] * len(header), *rows))


def waste() -> Iterator[str]:
    yield "# What each policy wastes"
    yield (
        f"Each bundled recipe, with {JOBS:,} jobs at a load of {LOAD} and seed 0. The last column counts the findings "
        f"of the [efficiency invariants](../docs/invariants.md). {REBUILT}"
    )
    for recipe in lab.list()["recipes"]:
        with tempfile.TemporaryDirectory() as folder:
            lab.generate(recipe, jobs=JOBS, load=LOAD, out=folder)
            rows = [_waste_under(policy, folder) for policy in ("strict", *DISCIPLINES)]
        yield f"## {recipe}"
        yield table(["policy", "mean wait", "p95 wait", "preemptions", "findings"], rows)


def _waste_under(policy: str, folder: str) -> list[str]:
    summary = lab.run(folder, policy, invariant="all").summary
    metrics, counts = summary["metrics"], summary["violations"]
    found = ", ".join(f"{name} {counts[name]:,}" for name in EFFICIENCY if counts[name])
    waits = (format_seconds(metrics[name]) for name in ("wait_mean", "wait_p95"))
    return [f"`{policy}`", *waits, f"{metrics['preemptions']:,}", found or "none"]


def bugs() -> Iterator[str]:
    yield "# Bugs by version"
    yield (
        "Each bug is a bundled scenario: `lab run NAME -p VERSION` repeats a cell. The switches are the fewest, of "
        f"those that the next version without the bug has changed, that mend the last version with it. {REBUILT}"
    )
    yield "The bugs that no release has fixed have [pages of their own](README.md#bugs-in-the-newest-releases)."
    yield from _family("Volcano", [policy_name(version) for version in VERSIONS], VOLCANO_BUGS)
    yield from _family("EDL", list(edl.VERSIONS), EDL_BUGS)


def _family(title: str, versions: list[str], bugs: dict[str, str]) -> Iterator[str]:
    rows = [[f"`{version}`", *(_verdict(name, version, each) for name, each in bugs.items())] for version in versions]
    yield f"## {title}"
    yield table(["version", *(f"[{name}](#{name})" for name in bugs)], rows)
    for column, (name, invariant) in enumerate(bugs.items(), 1):
        last = max(index for index, row in enumerate(rows) if row[column] == BROKEN)
        yield from _story(name, invariant, *versions[last : last + 2])


def _story(name: str, invariant: str, broken: str, mended: str) -> Iterator[str]:
    scenario = yaml.safe_load((Path(__file__).parents[1] / "traces" / f"{name}.yaml").read_text())
    found = lab.run(name, broken).violations.filter(invariant=invariant)["message"]
    yield f"### {name}"
    yield scenario["about"] + (f" Reported in <{scenario['source']}>." if "source" in scenario else "")
    yield f"Under `{broken}` it breaks `{invariant}`: {found[-1 if invariant == 'no-negative-scale' else 0]}."
    meaning = versions_of(read_policy(named_choice(broken))).meaning
    before, after = (switches_of(read_policy(named_choice(each))) for each in (broken, mended))
    changed = {switch: value for switch, value in after.items() if value != before[switch]}
    rows = [
        [f"`{switch}`", *(f"`{each[switch]}`: {meaning(switch, each[switch])}" for each in (before, after))]
        for switch in _responsible(name, invariant, broken, changed)
    ]
    yield table(["switch", f"`{broken}`", f"`{mended}`"], rows)


def _verdict(scenario: str, policy: str, invariant: str, flipped: Iterable[str] = ()) -> str:
    summary = lab.run(scenario, policy, set=flipped).summary
    if invariant in summary["waived"] or invariant not in summary["violations"]:
        return "not applicable"
    return BROKEN if summary["violations"][invariant] else "kept"


def _responsible(scenario: str, invariant: str, broken: str, changed: dict[str, str]) -> tuple[str, ...]:
    for size in range(1, len(changed) + 1):
        for names in itertools.combinations(changed, size):
            flipped = [f"policy.switches.{name}={changed[name]}" for name in names]
            if _verdict(scenario, broken, invariant, flipped) == "kept":
                return names
    raise ValueError(f"no switch mends {scenario}")


PAGES = {"waste.md": waste, "bugs.md": bugs}
STUDIES = ("policies", "venus", "placements", "volcano_kueue", "borrowing")

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text("\n\n".join(page()) + "\n")
    for name in STUDIES:
        runpy.run_path(str(Path(__file__).with_name(f"{name}.py")), run_name="__main__")
