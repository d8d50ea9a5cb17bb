"""Rebuilds the pages beside this file: uv run python reports/rebuild.py"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import lab
from lab.model.invariants import EFFICIENCY
from lab.model.policy import DISCIPLINES
from lab.model.units import format_seconds

JOBS, LOAD = 10_000, 0.95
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


PAGES = {"waste.md": waste}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text("\n\n".join(page()) + "\n")
