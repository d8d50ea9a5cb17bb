"""Rebuilds the pages beside this file: uv run python reports/rebuild.py"""

import itertools
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

import lab
from lab.model.invariants import EFFICIENCY
from lab.model.policy import DISCIPLINES
from lab.model.units import format_seconds
from lab.model.volcano.versions import SWITCHES, VERSIONS, differences, policy_name

JOBS, LOAD = 10_000, 0.95
BUGS = {
    "deserved-cut-short": "fair-share-complete",
    "capability-after-a-job-ends": "no-queue-overuse",
    "capability-replicas-above-minimum": "no-queue-overuse",
    "guarantee-raised": "no-false-rejection",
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


def volcano_bugs() -> Iterator[str]:
    yield "# Four bugs against ten versions of Volcano"
    yield (
        "Each bug is a bundled scenario: `lab run NAME -p VERSION` repeats a cell. The switches are the fewest, of "
        f"those that the next version without the bug has changed, that mend the last version with it. {REBUILT}"
    )
    rows = [
        [f"`{policy_name(version)}`", *(_verdict(name, version, invariant) for name, invariant in BUGS.items())]
        for version in VERSIONS
    ]
    yield table(["version", *(f"[{name}](#{name})" for name in BUGS)], rows)
    for column, (name, invariant) in enumerate(BUGS.items(), 1):
        last = max(index for index, row in enumerate(rows) if row[column] == BROKEN)
        broken, mended = VERSIONS[last : last + 2]
        scenario = yaml.safe_load((Path(__file__).parents[1] / "traces" / f"{name}.yaml").read_text())
        found = lab.run(name, policy_name(broken)).violations.filter(invariant=invariant)["message"][0]
        yield f"## {name}"
        yield f"{scenario['about']} Reported in <{scenario['source']}>."
        yield f"Under `{policy_name(broken)}` it breaks `{invariant}`: {found}."
        changes = [
            [
                f"`{switch}`",
                *(f"`{value}`: {SWITCHES[switch].words[value]}" for value in differences(broken, mended)[switch]),
            ]
            for switch in _responsible(name, invariant, broken, mended)
        ]
        yield table(["switch", broken, mended], changes)


def _verdict(scenario: str, version: str, invariant: str, flipped: Iterable[str] = ()) -> str:
    summary = lab.run(scenario, policy_name(version), set=flipped).summary
    if invariant in summary["waived"] or invariant not in summary["violations"]:
        return "not applicable"
    return BROKEN if summary["violations"][invariant] else "kept"


def _responsible(scenario: str, invariant: str, broken: str, mended: str) -> tuple[str, ...]:
    changed = differences(broken, mended)
    for size in range(1, len(changed) + 1):
        for names in itertools.combinations(changed, size):
            flipped = [f"policy.switches.{name}={changed[name][1]}" for name in names]
            if _verdict(scenario, broken, invariant, flipped) == "kept":
                return names
    raise ValueError(f"no switch mends {scenario}")


PAGES = {"waste.md": waste, "volcano-bugs.md": volcano_bugs}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text("\n\n".join(page()) + "\n")
