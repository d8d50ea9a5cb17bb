"""Rebuilds fuzzing.md, the scenarios in fuzzing/, and those in traces/findings/: uv run python reports/fuzzing.py"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from rebuild import table

import lab
from lab.model.invariants import EFFICIENCY, INVARIANTS, SAFETY
from lab.model.policy import DISCIPLINES
from lab.model.result import FuzzFinding
from lab.schedulers.edl import settings as edl
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.volcano.versions import VERSIONS, policy_name

TRACES = 1_000_000
HERE = Path(__file__).parent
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
POLICIES |= {name: name for name in edl.VERSIONS}


def waived_by(name: str) -> set[str]:
    return set(read_policy(named_choice(POLICIES[name])).waive)


def is_news(name: str, finding: FuzzFinding) -> bool:
    return name in NEWEST and finding.invariant in SAFETY and finding.invariant not in waived_by(name)


def file_of(name: str, finding: FuzzFinding) -> Path:
    if is_news(name, finding):
        return FINDINGS / f"{name}-{Path(finding.scenario).name}"
    return HERE / "fuzzing" / f"{name}.yaml"


def link(name: str, finding: FuzzFinding, words: str) -> str:
    return f"[{words}]({'../traces/findings' if is_news(name, finding) else 'fuzzing'}/{file_of(name, finding).name})"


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
        "the capacity plugin. Rebuilt by `uv run python reports/fuzzing.py`, in about 20 minutes."
    )
    for title, invariants in (("Safety", SAFETY), ("Efficiency", EFFICIENCY)):
        yield f"## {title}"
        rows = ([f"`{name}`", *(cell(name, result, each) for each in invariants)] for name, result in results.items())
        yield table(["policy", *invariants], rows)
    yield "## The newest Volcano and Kueue"
    yield "These come from the lab's model, and none has been tried on the real scheduler. `lab export` helps to."
    news = ((name, each) for name, result in results.items() for each in result.found if is_news(name, each))
    yield table(
        ["policy", "invariant", "jobs", "what happens", "it takes"],
        ([f"`{name}`", link(name, each, each.invariant), *story(each)] for name, each in news),
    )
    yield (
        "A count of 0 is no proof: `kueue` can "
        "[overrun a cohort](../traces/findings/kueue-negative-reservation.yaml) after a borrowing limit is cut, "
        "which none of these traces shows."
    )
    yield "## All other findings"
    yield "Each policy's file has a shrunk scenario for each, and `lab check` repeats them."
    for name, result in results.items():
        if rows := [
            [link(name, each, each.invariant), *story(each), mend(each)]
            for each in result.found
            if not is_news(name, each)
        ]:
            yield f"### {name}"
            yield table(["invariant", "jobs", "what happens", "it takes", "mended"], rows)


def story(finding: FuzzFinding) -> list[str]:
    return [str(finding.jobs), finding.message, ", ".join(finding.needs)]


def mend(finding: FuzzFinding) -> str:
    switches = ", ".join(f"`{each.removeprefix('policy.switches.')}`" for each in finding.switches)
    return f"in `{finding.mended_in}`{f', by {switches}' * bool(switches)}" if finding.mended_in else ""


def rebuild() -> None:
    results, texts = {}, dict[Path, list[str]]()
    for name, policy in POLICIES.items():
        with tempfile.TemporaryDirectory() as folder:
            results[name] = lab.fuzz(policy, invariant=INVARIANTS, traces=TRACES, out=folder)
        for finding in results[name].found:
            texts.setdefault(file_of(name, finding), []).append(finding.scenario_text)
        print(f"{name}: {len(results[name].found)} findings", flush=True)
    for path in (*FINDINGS.iterdir(), *(HERE / "fuzzing").iterdir()):
        if path.read_text().startswith("# Found by `lab fuzz`"):
            path.unlink()
    for path, own in texts.items():
        path.write_text("---\n".join(own))
    (HERE / "fuzzing.md").write_text("\n\n".join(page(results)) + "\n")


if __name__ == "__main__":
    rebuild()
