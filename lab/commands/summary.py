"""What `summary.json` holds, from the batches of one run."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from lab.commands.inputs import Inputs
from lab.model.invariants import SAFETY
from lab.model.metrics import NO_END_TIMES
from lab.model.policy import Policy
from lab.model.result import FORMAT_VERSION
from lab.model.trace import Notes
from lab.replay.driver import Replayed
from lab.replay.metrics import Tally, summarise, tally
from lab.replay.stopwatch import Stopwatch

STAGES = ("load", "compile", "simulate", "audit")


@dataclass(frozen=True)
class Done:
    tally: Tally
    notes: Notes
    seconds: Stopwatch
    compiled: bool

    @staticmethod
    def of(replayed: Replayed) -> "Done":
        return Done(tally(replayed), replayed.trace.notes, replayed.seconds, replayed.compiled)


def summary_of(
    inputs: Inputs, used: list[Policy], batches: Sequence[Done], seed: int, named: Sequence[str]
) -> dict[str, Any]:
    policies, notes = list(dict.fromkeys(used)), Notes()
    for batch in batches:
        notes.add(batch.notes)
    figures = summarise([batch.tally for batch in batches])
    if figures["unchecked"]:
        names = ", ".join(figures["unchecked"])
        notes.warnings.append(f"not checked in full, to save time on a trace this long: {names}; ask with --invariant")
    notes.warnings += [f"{name} is not applicable here" for name in named if name not in figures["violations"]]
    if figures["lacks_end_times"]:
        notes.warnings.append(NO_END_TIMES)
    resolved = [policy.as_written() for policy in policies]
    return {
        "policy": ", ".join(dict.fromkeys(policy.name for policy in policies)),
        **figures,
        "waived": {
            name: why for name, why in policies[0].waive.items() if all(name in each.waive for each in policies)
        },
        "not_applicable": [name for name in SAFETY if name not in figures["violations"]],
        "unmodelled": [asdict(each) for each in notes.unmodelled],
        "caveats": [each.as_json() for each in notes.caveats.values()],
        "skipped": notes.skipped,
        "warnings": notes.warnings,
        "seconds": {stage: sum(batch.seconds[stage] for batch in batches) for stage in STAGES},
        "compiled": any(batch.compiled for batch in batches),
        "version": version("gpu-policy-lab"),
        "format_version": FORMAT_VERSION,
        "resolved_policy": resolved[0] if len(resolved) == 1 else resolved,
        "seed": seed,
        "set": [setting.written for setting in inputs.settings],
        "input_digest": inputs.digest(),
    }
