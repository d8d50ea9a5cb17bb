"""How many pods the ResourceQuotas allow, beside those that a table `used` has counted by limit.

The lab's own policies count the pods that run. A model of a real scheduler counts those that exist: see
`pod_creation.py`.
"""

from lab.kernel.engine.state import Sim
from lab.kernel.engine.watch import record_refusal
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.resource_quotas import Charge


@kernel
def is_charged(sim: Sim, shape: int) -> bool:
    """Whether a ResourceQuota ever counts pods of the shape. None counts a shape that a scheduler has made up."""
    of_shape = sim.inputs.resource_quotas.of_shape
    return shape < len(of_shape) and of_shape[shape].end > of_shape[shape].first


@kernel
def hard_limit(sim: Sim, limit: int) -> int:
    return sim.inputs.resource_quotas.hard[sim.resource_quotas.head.revision][limit]


@kernel
def charge_limits(sim: Sim, used: Table[int], shape: int, pods: int) -> None:
    quotas = sim.inputs.resource_quotas
    if is_charged(sim, shape):
        for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
            charge = quotas.charges[index]
            used[charge.limit] += pods * charge.amount if charge.is_in_scope else 0


@kernel
def pods_within_limits(sim: Sim, used: Table[int], shape: int, pods: int) -> int:
    quotas = sim.inputs.resource_quotas
    if is_charged(sim, shape):
        for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
            pods = _pods_within(sim, used, quotas.charges[index], pods)
    return pods


@kernel
def _pods_within(sim: Sim, used: Table[int], charge: Charge, pods: int) -> int:
    hard = hard_limit(sim, charge.limit)
    if hard == NEVER or not charge.is_in_scope:
        return pods
    return 0 if charge.is_unspecified else min(pods, max(hard - used[charge.limit], 0) // charge.amount)


@kernel
def copy_limits(sim: Sim, job: int, source: Table[int], target: Table[int]) -> None:
    """Copies what is used of the limits that count the job's pods."""
    quotas = sim.inputs.resource_quotas
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        shape = sim.inputs.tasks[task].shape
        if is_charged(sim, shape):
            for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
                target[quotas.charges[index].limit] = source[quotas.charges[index].limit]


@kernel
def record_limits(sim: Sim, used: Table[int], stage: int, task: int, pods: int) -> None:
    """Records each limit that refuses the pods of a watched job."""
    quotas, shape = sim.inputs.resource_quotas, sim.inputs.tasks[task].shape
    if is_charged(sim, shape):
        for index in range(quotas.of_shape[shape].first, quotas.of_shape[shape].end):
            charge = quotas.charges[index]
            if _pods_within(sim, used, charge, pods) < pods:
                asked = 0 if charge.is_unspecified else pods * charge.amount
                record_limit(sim, stage, task, charge.limit, asked, used[charge.limit])


@kernel
def record_limit(sim: Sim, stage: int, task: int, limit: int, asked: int, used: int) -> None:
    row = record_refusal(sim.watch, stage, Reason.RESOURCE_QUOTA, NONE, sim.inputs.resource_quotas.resources[limit])
    row.task, row.limit, row.asked, row.used, row.available = task, limit, asked, used, hard_limit(sim, limit) - used
