"""Rebuilds fuzzing.md, the scenarios in fuzzing/, and those that traces/findings/ lacks.

uv run python reports/fuzzing.py          # every policy against every invariant
uv run python reports/fuzzing.py hunt     # the long search, which goes on from the last slice in fuzzing/hunt.jsonl
uv run python reports/fuzzing.py explain  # labels its unexplained traces again, with the causes that are known by now
"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rebuild import table

import lab
from lab.commands.fuzz.campaign import Campaign
from lab.commands.fuzz.known import UNKNOWN, Catalogue
from lab.model.invariants import EFFICIENCY, INVARIANTS, SAFETY
from lab.model.policy import DISCIPLINES
from lab.model.result import FuzzFinding
from lab.schedulers.causes import KnownCause
from lab.schedulers.edl import settings as edl
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import NAMES, scheduler_named
from lab.schedulers.volcano.versions import VERSIONS, policy_name

TRACES = 100_000
SLICE, SLICES, BATCH = 1_000_000, 10, 4096
TRIED, NEW = "traces", "new"
HERE = Path(__file__).parent
PAGE, HUNT = HERE / "fuzzing.md", HERE / "fuzzing" / "hunt.jsonl"
UNEXPLAINED = HERE / "fuzzing" / "unexplained.yaml"
HUNT_TITLE = "## The newest Volcano and Kueue"
CAUSES = [cause for name in NAMES for cause in scheduler_named(name).causes]
FINDINGS = HERE.parent / "traces" / "findings"
EVICTING = {"extends": "volcano", "actions": "enqueue, allocate, preempt, reclaim, backfill"}
CAPACITY_TIERS = [
    {"plugins": [{"name": "priority"}, {"name": "gang", "enablePreemptable": False}, {"name": "conformance"}]},
    {"plugins": [{"name": "predicates"}, {"name": "capacity", "enableHierarchy": True}, {"name": "nodeorder"}]},
]
NEWEST = {
    "volcano": "volcano",
    "volcano-evicting": EVICTING | {"name": "volcano-evicting"},
    "volcano-capacity": EVICTING | {"name": "volcano-capacity", "tiers": CAPACITY_TIERS},
    "kueue": "kueue",
    "kueue-fair": "kueue-fair",
}
POLICIES = {name: name for name in ("strict", *DISCIPLINES, *map(policy_name, VERSIONS[:-1]))} | NEWEST
GANG_ASKED = "volcano-gang-asked"
ASKING_TIERS = [
    {"plugins": [{"name": name} for name in ("priority", "gang", "conformance")]},
    {"plugins": [{"name": "predicates"}]},
]
POLICIES[GANG_ASKED] = EVICTING | {"name": GANG_ASKED, "tiers": ASKING_TIERS}
POLICIES |= {name: name for name in edl.VERSIONS}


def waived_by(name: str) -> set[str]:
    return set(read_policy(named_choice(POLICIES[name])).waive)


def search(name: str, **arguments: Any) -> lab.FuzzResult:
    with tempfile.TemporaryDirectory() as folder:
        return lab.fuzz(POLICIES[name], out=folder, **arguments)


def keep_simplest(findings: list[FuzzFinding]) -> None:
    """Writes the file of each known cause that has none, if possible from a finding that rests on no tie."""
    for each in sorted(findings, key=lambda each: (not each.survives_ties, len(each.scenario_text))):
        if each.cause and not (path := FINDINGS / f"{each.cause}.yaml").exists():
            path.write_text(each.scenario_text)


def cell(name: str, result: lab.FuzzResult, invariant: str) -> str:
    if invariant not in result.broken:
        return "n/a"
    count = f"{result.broken[invariant]:,}"
    if invariant in waived_by(name):
        return f"({count})"
    return f"**{count}**" if result.broken[invariant] else count


def page(results: dict[str, lab.FuzzResult]) -> Iterator[str]:
    yield "# Every policy against every invariant"
    yield (
        f"Of {TRACES:,} traces of [`lab fuzz`](../docs/fuzz.md) with seed 0, those that break each "
        "[invariant](../docs/invariants.md). A count in brackets is of one that the policy waives. Traces are drawn "
        "near the limits, so a count says that a thing can happen, and not how often it does in production. "
        "`volcano-evicting` is 1.15 with `preempt` and `reclaim`; `volcano-capacity` also has a tree of queues under "
        "the capacity plugin; `volcano-gang-asked` has no quota plugin, and lets `gang` choose victims in `preempt` "
        "too. Rebuilt by `uv run python reports/fuzzing.py`."
    )
    for title, invariants in (("Safety", SAFETY), ("Efficiency", EFFICIENCY)):
        yield f"## {title}"
        rows = ([f"`{name}`", *(cell(name, result, each) for each in invariants)] for name, result in results.items())
        yield table(["policy", *invariants], rows)
    yield from hunt_section()
    yield "## All other findings"
    yield "Each policy's file has a shrunk scenario for each, and `lab check` repeats them."
    for name, result in results.items():
        if rows := [
            [
                f"[{each.invariant}](fuzzing/{name}.yaml)",
                str(each.jobs),
                each.message,
                ", ".join(each.needs),
                mend(each),
            ]
            for each in result.found
            if not each.cause
        ]:
            yield f"### {name}"
            yield table(["invariant", "jobs", "what happens", "it takes", "mended"], rows)


def hunt_section() -> Iterator[str]:
    counts = {name: Counter[str]() for name in NEWEST}
    for each in slices():
        counts[each["policy"]].update(each["counts"] | {TRIED: SLICE, NEW: len(each["unexplained"])})
    yield HUNT_TITLE
    yield (
        "A longer search for the safety invariants alone, by `uv run python reports/fuzzing.py hunt`. It runs "
        f"slices of {SLICE:,} traces with the seeds from 1 on, and [keeps the counts of each](fuzzing/{HUNT.name}). "
        "A trace counts for [each cause](../docs/fuzz.md#causes) that it shows."
    )
    yield (
        "A trace with a violation that no known cause explains counts in the last row alone, and its number is kept. "
        "`uv run python reports/fuzzing.py explain` runs each such trace again with the causes that are known by then, "
        "and shrinks those that are still unexplained. The pages on the returning victim, under "
        "[Volcano](volcano-victim-returns.md#proposed-fix) and [Kueue](kueue-victim-returns.md#proposed-fix), describe "
        "the loops that their fixes leave, which count here."
    )
    labels = {TRIED: TRIED, **{each.name: f"`{each.name}`" for each in CAUSES}}
    labels[NEW] = f"[no known cause](fuzzing/{UNEXPLAINED.name})"
    rows = ([label, *(f"{own[key]:,}" for own in counts.values())] for key, label in labels.items())
    yield table(["", *(f"`{name}`" for name in NEWEST)], rows)
    yield "A cause that is unconfirmed comes from the lab's model, and has not been tried on the real scheduler."
    yield table(["cause", "verdict", "what happens", "real code", "thread"], map(cause_row, CAUSES))


def cause_row(cause: KnownCause) -> list[str]:
    verdict = f"[bug]({cause.name}.md)" if cause.verdict == "bug" else cause.verdict
    thread = f"[{cause.thread.rpartition('/')[2]}]({cause.thread})" if cause.thread else ""
    name = f"[`{cause.name}`](../traces/findings/{cause.name}.yaml)"
    return [name, verdict, cause.about, cause.confirmed_on or "**unconfirmed**", thread]


def mend(finding: FuzzFinding) -> str:
    switches = ", ".join(f"`{each.removeprefix('policy.switches.')}`" for each in finding.switches)
    return f"in `{finding.mended_in}`{f', by {switches}' * bool(switches)}" if finding.mended_in else ""


def rebuild() -> None:
    results = {}
    for name in POLICIES:
        results[name] = search(name, invariant=INVARIANTS, traces=TRACES)
        print(f"{name}: {len(results[name].found)} findings", flush=True)
    for path in set((HERE / "fuzzing").glob("*.yaml")) - {UNEXPLAINED}:
        path.unlink()
    for name, result in results.items():
        if texts := [each.scenario_text for each in result.found if not each.cause]:
            (HERE / "fuzzing" / f"{name}.yaml").write_text("---\n".join(texts))
    keep_simplest([each for name in (*NEWEST, GANG_ASKED) for each in results[name].found])
    PAGE.write_text("\n\n".join(page(results)) + "\n")


def slices() -> list[dict[str, Any]]:
    return [json.loads(line) for line in HUNT.read_text().splitlines()] if HUNT.exists() else []


def count_causes(name: str, seed: int, numbers: Sequence[int]) -> tuple[Counter[str], list[int]]:
    """Counts the causes of the traces that known causes explain in full, and returns the numbers of the others."""
    campaign, counts, unexplained = Campaign(policy=POLICIES[name], seed=seed), Counter[str](), []
    space, _ = campaign.space()
    catalogue, sought = Catalogue.of(space.runner, space.policies[0]), campaign.sought(space)
    for batch in (np.array(numbers[first : first + BATCH]) for first in range(0, len(numbers), BATCH)):
        labels = catalogue.labels(batch, sought)
        is_new = (labels == UNKNOWN).any(axis=0)
        unexplained += batch[is_new].tolist()
        for label, cause in enumerate(catalogue.causes):
            counts[cause.name] += int(((labels == label).any(axis=0) & ~is_new).sum())
    return +counts, unexplained


def slice_line(name: str, seed: int, counts: Counter[str], unexplained: list[int]) -> str:
    return json.dumps({"policy": name, "seed": seed, "counts": counts, "unexplained": unexplained}) + "\n"


def hunt() -> None:
    done = {(each["policy"], each["seed"]) for each in slices()}
    for name, seed in ((name, seed) for seed in range(1, SLICES + 1) for name in NEWEST if (name, seed) not in done):
        line = slice_line(name, seed, *count_causes(name, seed, range(SLICE)))
        with HUNT.open("a") as file:
            file.write(line)
    explain()


def explain() -> None:
    """Labels the unexplained traces again, shrinks those that are left, and writes the hunt's section anew."""
    lines, texts = [], []
    for each in slices():
        name, seed = each["policy"], each["seed"]
        counts, unexplained = count_causes(name, seed, each["unexplained"])
        lines.append(slice_line(name, seed, Counter(each["counts"]) + counts, unexplained))
        found = (finding for number in unexplained for finding in search(name, only=number, seed=seed).found)
        texts += [finding.scenario_text for finding in found if not finding.cause]
    HUNT.write_text("".join(lines))
    UNEXPLAINED.write_text("---\n".join(texts))
    before, _, after = PAGE.read_text().partition(HUNT_TITLE)
    PAGE.write_text(before + "\n\n".join(hunt_section()) + after[after.index("\n\n## ") :])


if __name__ == "__main__":
    {(): rebuild, ("hunt",): hunt, ("explain",): explain}[tuple(sys.argv[1:])]()
