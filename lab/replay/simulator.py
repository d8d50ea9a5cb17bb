"""What a replay needs of a scheduler, and whether its kernels run compiled."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from lab.kernel.audit.setup import AUDITOR
from lab.kernel.engine.setup import Tuning
from lab.kernel.jit.entry_point import EntryPoint, load
from lab.model.errors import InputError, quoted
from lab.model.policy import Policy
from lab.model.trace import Caveat, Trace
from lab.replay.evicted_work import with_its_work
from lab.replay.graces import with_grace
from lab.replay.pack import Batch, Packed
from lab.replay.progress import ProgressListener
from lab.replay.quota_layouts import Layouts
from lab.replay.task_rules import keeping_task_rules
from lab.replay.threads import all_cores


@dataclass(frozen=True, kw_only=True)
class Simulator:
    entry_point: EntryPoint[Any]
    new_state: Callable[[Packed, Policy, Tuning], Any]
    """Allocates the kernel's state, which holds the engine's as `sim`."""
    prepare: Callable[[Trace, Policy], Trace] = lambda trace, _: trace
    """Adjusts the trace to what the scheduler can express, before it is packed."""
    task_rules: Callable[[Policy], Collection[str]] = lambda _: ()
    """Those of `TASK_RULES` that it follows. The others are dropped, with a caveat."""
    layouts: Callable[[Trace, Policy], Layouts | None] = lambda *_: None
    """The quotas by flavor, for a scheduler that admits by them."""
    warnings: Callable[[Any], list[str]] = lambda _: []
    """Reads the state after the run."""
    caveats: Callable[[Any, Batch], list[Caveat]] = lambda *_: []
    """Reads it too, for what has happened that the model does not follow."""

    def prepared(self, trace: Trace, policy: Policy) -> Trace:
        trace = with_its_work(trace, policy)
        trace = with_grace(trace, policy.grace)
        return self.prepare(keeping_task_rules(trace, self.task_rules(policy), policy.name), policy)


# In pods: what the interpreter does while the kernels are loaded from the cache, and while they are compiled.
_WORTH_LOADING, _WORTH_COMPILING = 1_500, 20_000


def kernels_of(simulator: Simulator) -> list[EntryPoint[Any]]:
    return [simulator.entry_point, AUDITOR]


def load_kernels(entries: Sequence[EntryPoint[Any]], listener: ProgressListener) -> None:
    load(entries, all_cores(), listener.compiling)


def jit_mode() -> str:
    mode = os.environ.get("LAB_JIT") or "auto"
    if mode not in ("always", "never", "auto"):
        raise InputError(f"LAB_JIT: {quoted(mode)} is not known; use always, never or auto")
    return mode


def should_compile(batch: Batch, policy: Policy, scale: float, entries: Sequence[EntryPoint[Any]]) -> bool:
    mode = jit_mode()
    if mode != "auto" or all(entry.is_loaded for entry in entries):
        return mode != "never"
    nodes = int(batch.inputs.arrays["traces"]["nodes"].max())
    cost_a_pod = (2 + nodes / 20) * (1 if policy.rules in ("fifo", "greedy", "sjf", "drf") else 3)
    work = scale * (
        int(batch.inputs.arrays["jobs"]["replicas"].sum()) * cost_a_pod + nodes + batch.trace.changes.height
    )
    return work > (_WORTH_LOADING if all(entry.is_cached for entry in entries) else _WORTH_COMPILING)
