"""What a replay needs of a scheduler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit.entry_point import EntryPoint
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.pack import Packed
from lab.replay.quota_layouts import Layouts


@dataclass(frozen=True, kw_only=True)
class Simulator:
    entry_point: EntryPoint[Any]
    new_state: Callable[[Packed, Policy, Tuning], Any]
    """Allocates the kernel's state, which holds the engine's as `sim`."""
    prepare: Callable[[Trace, Policy], Trace] = lambda trace, _: trace
    """Adjusts the trace to what the scheduler can express, before it is packed."""
    layouts: Callable[[Trace, Policy], Layouts | None] = lambda *_: None
    """The quotas by flavor, for a scheduler that admits by them."""
    warnings: Callable[[Any], list[str]] = lambda _: []
    """Reads the state after the run."""
