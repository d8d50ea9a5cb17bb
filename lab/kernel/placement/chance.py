"""Random numbers that depend only on the seed, the trace and what has been decided so far.

A failed try uses none up, so it does not matter how many tries a fast path saves.
"""

from lab.kernel.engine.state import Cluster
from lab.kernel.jit import kernel
from lab.kernel.placement.state import Placer

LOW_HALF = 0xFFFF_FFFF
FOR_NODE, FOR_DEVICE = 0, 1


@kernel
def draw(placer: Placer, cluster: Cluster, purpose: int, choices: int) -> int:
    """One of 0 … choices - 1."""
    trace = placer.sim.inputs.traces[placer.sim.clock.trace].id
    state = _stir(_stir(_stir(0, placer.placement.seed), trace), cluster.head.plans)
    return _stir(state, 2 * placer.placement.pods_planned + purpose) * choices >> 32


@kernel
def _stir(state: int, number: int) -> int:
    # Factors below 2**31 keep each product within 63 bits, where Python and the machine agree.
    state = (state + (number & LOW_HALF) + (number >> 32) + 0x3C6E_F372) & LOW_HALF
    state = (state ^ state >> 16) * 0x21F0_AAAD & LOW_HALF
    state = (state ^ state >> 15) * 0x735A_2D97 & LOW_HALF
    return state ^ state >> 15
