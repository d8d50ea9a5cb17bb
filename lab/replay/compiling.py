"""Whether kernels run compiled, and loading them if so."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from lab.kernel.audit.setup import AUDITOR
from lab.kernel.jit.entry_point import EntryPoint
from lab.model.errors import InputError, quoted
from lab.model.policy import Policy
from lab.replay.pack import Batch
from lab.replay.progress import ProgressListener
from lab.replay.simulator import Simulator

# In pods: what the interpreter does while the kernels are loaded from the cache, and while they are compiled.
_WORTH_LOADING, _WORTH_COMPILING = 1_500, 20_000


def kernels_of(simulator: Simulator) -> list[EntryPoint[Any]]:
    return [simulator.entry_point, AUDITOR]


def load_kernels(entries: Sequence[EntryPoint[Any]], listener: ProgressListener) -> None:
    with listener.compiling() if not all(entry.is_cached for entry in entries) else nullcontext():
        for entry in entries:
            entry.load()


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
