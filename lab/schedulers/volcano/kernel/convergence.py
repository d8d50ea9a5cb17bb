"""Detects cycles that repeat for ever within one instant.

A cycle's outcome depends only on the phases, pods and nominations that it opens with. We keep a digest of those, and if
a digest recurs within an instant, the cycles are in a loop. Several independent loops can take very long to repeat
together, so a pod that is evicted `MOST_EVICTIONS` times in one instant also counts as a loop.
"""

from lab.kernel.jit import NONE, KernelEnum, kernel
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano

MOST_EVICTIONS = 50
MOST_IDLE_CYCLES = 64  # in a row, in which no pod is created, started or evicted
MASK = 2**31 - 1


class Fact(KernelEnum):
    PHASE = 0
    PODS = 1
    RUNS = 2
    NOMINATION = 3


@kernel
def toggle_fact(s: Volcano, fact: int, job: int, pod: int, value: int) -> None:
    """Updates the digest for a fact that has become true, or has stopped being true."""
    number = job - s.sim.inputs.traces[s.sim.clock.trace].first_job
    low = _mix(_mix(_mix(number) + pod) + 4 * (value + 1) + fact)
    high = _mix(_mix(_mix(4 * (value + 1) + fact) + number) + pod + low)
    s.convergence.digest ^= high << 31 | low
    s.convergence.changes += 1


@kernel
def _mix(number: int) -> int:
    number = ((number + 1) & MASK) * 0x61C8_8647 & MASK
    number = (number ^ number >> 15) * 0x2C1B_3C6D & MASK
    return number ^ number >> 13


@kernel
def note_eviction(s: Volcano, job: Job, pod: Pod) -> None:
    history = s.convergence
    toggle_fact(s, Fact.RUNS, job.number, pod.row - job.first_pod, pod.node)
    pod.evictions = pod.evictions + 1 if pod.evicted_in == history.instant else 1
    if job.restarted_in == history.instant:  # its pods are new, and have forgotten
        pod.evictions = max(pod.evictions, job.retries_at_once + 1)
    pod.evicted_in, history.evicted_in = history.instant, s.cycle.number
    history.moves += 1
    if history.victim == NONE or pod.evictions >= s.pods[history.victim].evictions:
        history.victim, history.preemptor = pod.row, pod.evicted_for


@kernel
def period(s: Volcano, cycles: int) -> int:
    """Records the digest after this many cycles. Returns how many cycles ago it was the same, or 0."""
    ring = len(s.digests)
    for ago in range(1, min(cycles, ring) + 1):
        if s.digests[(cycles - ago) % ring] == s.convergence.digest:
            return ago
    s.digests[cycles % ring] = s.convergence.digest
    return 0
