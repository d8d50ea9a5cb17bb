"""Tells when cycles go round in circles.

A cycle's outcome follows from the phases, pods and nominations that it opens with. A digest of those is kept as they
change, and one that comes back within an instant will come back for ever. Loops in many places at once can take very
long to line up, so a pod that is evicted `MOST_EVICTIONS` times in an instant counts as one too.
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
def note(s: Volcano, fact: int, job: int, pod: int, value: int) -> None:
    """For a fact that has become true, or is so no longer."""
    number = job - s.sim.inputs.traces[s.sim.clock.trace].first_job
    low = _mix(_mix(_mix(number) + pod) + 4 * (value + 1) + fact)
    high = _mix(_mix(_mix(4 * (value + 1) + fact) + number) + pod + low)
    s.cycle.digest ^= high << 31 | low
    s.cycle.changes += 1


@kernel
def _mix(number: int) -> int:
    number = ((number + 1) & MASK) * 0x61C8_8647 & MASK
    number = (number ^ number >> 15) * 0x2C1B_3C6D & MASK
    return number ^ number >> 13


@kernel
def note_eviction(s: Volcano, job: Job, pod: Pod) -> None:
    cycle = s.cycle
    note(s, Fact.RUNS, job.number, pod.row - job.first_pod, pod.node)
    pod.evictions = pod.evictions + 1 if pod.evicted_in == cycle.instant else 1
    pod.evicted_in, cycle.evicted_in = cycle.instant, cycle.number
    cycle.moves += 1
    if cycle.victim == NONE or pod.evictions >= s.pods[cycle.victim].evictions:
        cycle.victim, cycle.claimant = pod.row, pod.evicted_for


@kernel
def period(s: Volcano, cycles: int) -> int:
    """After so many cycles in this instant: how many ago the state was the same, or 0."""
    ring = len(s.digests)
    for ago in range(1, min(cycles, ring) + 1):
        if s.digests[(cycles - ago) % ring] == s.cycle.digest:
            return ago
    s.digests[cycles % ring] = s.cycle.digest
    return 0
