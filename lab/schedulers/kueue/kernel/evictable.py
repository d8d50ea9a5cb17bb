"""Fast path: how much of its own usage a queue could free for a job, without a walk through its admitted jobs.

Usage is summed by *bands* of priorities. Where a band has several priorities, the answer may be too high.
"""

import numpy as np
from numpy.typing import NDArray

from lab.kernel.jit import NONE, Table, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import first_to_evict, satisfies_policy
from lab.schedulers.kueue.kernel.quota_tree import booked_pods, queue_of, request_of, spec_of
from lab.schedulers.kueue.kernel.state import Kueue

MOST_BANDS = 16
SAMPLED_JOBS = 4096


def band_floors(priorities: NDArray[np.int32]) -> NDArray[np.int32]:
    """The lowest priority of each band but the first. Any choice gives the same decisions."""
    sample = np.sort(priorities[:: len(priorities) // SAMPLED_JOBS + 1])
    floors = np.unique(sample)
    return (floors if len(floors) <= MOST_BANDS else np.unique(sample[:: len(sample) // MOST_BANDS + 1]))[1:]


@kernel
def rows_of(s: Kueue, queue: int) -> int:
    """Where the queue's rows of `Kueue.evictable` begin. The nth of them is the usage of its n lowest bands."""
    return queue * (len(s.band_floors) + 2)


@kernel
def _row_up_to(s: Kueue, queue: int, priority: int) -> int:
    row = rows_of(s, queue) + 1
    for band in range(len(s.band_floors)):
        row += s.band_floors[band] <= priority
    return row


@kernel
def clear_evictable(s: Kueue) -> None:
    for row in range(rows_of(s, s.status.quota_nodes)):
        for fr in range(len(s.evictable[row])):
            s.evictable[row][fr] = 0


@kernel
def count_evictable(s: Kueue, job: int, sign: int) -> None:
    spec, queue, resources = s.sim.inputs.jobs[job], queue_of(s, job), len(s.sim.total)
    first = _row_up_to(s, queue, spec.priority)
    for task in range(spec.first_task, spec.end_task):
        request, flavors, pods = request_of(s, task), s.pod_sets.flavors[task], sign * booked_pods(s, task)
        for resource in range(resources):
            if flavors[resource] != NONE:
                for row in range(first, rows_of(s, queue + 1)):
                    s.evictable[row][flavors[resource] * resources + resource] += pods * request[resource]


@kernel
def evictable_for(s: Kueue, queue: int, priority: int) -> Table[int]:
    """By FlavorResource, the most that a job of this priority could take from the other jobs of its queue."""
    policy, first = spec_of(s, queue).within_queue, first_to_evict(s, queue)
    if (
        first == NONE
        or s.status.is_livelocked
        or not satisfies_policy(policy, priority, s.sim.inputs.jobs[first].priority)
    ):
        return s.evictable[rows_of(s, queue)]
    return s.evictable[_row_up_to(s, queue, priority - (policy == Victims.LOWER_PRIORITY))]
