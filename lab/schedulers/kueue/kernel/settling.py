"""Runs cycles until they have nothing new to try."""

from lab.kernel.engine.watch import PRIME
from lab.kernel.jit import kernel
from lab.schedulers.kueue.kernel.cycle import Outcome, run_cycle
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def run_cycles(s: Kueue) -> None:
    """One idle cycle is not the end, since scan memory can make the next differ. One that comes back is."""
    idle = 0
    while idle < len(s.memories):
        outcome = run_cycle(s)
        if outcome == Outcome.SETTLED:
            return
        if outcome == Outcome.BUSY:
            idle = 0
            continue
        s.memories[idle] = _digest_memories(s)
        for earlier in range(idle):
            if s.memories[earlier] == s.memories[idle]:
                return
        idle += 1


@kernel
def _digest_memories(s: Kueue) -> int:
    digest = 0
    for index in range(s.status.heads):
        spec = s.sim.inputs.jobs[s.heads[s.order[index]].job]
        for task in range(spec.first_task, spec.end_task):
            for leader in range(len(s.sim.total)):
                digest = (digest * 100_003 + s.pod_sets.memory[task][leader]) % PRIME
    return digest
