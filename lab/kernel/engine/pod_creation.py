"""The API server's part in a model of a real scheduler: it refuses to create a pod that would exceed a ResourceQuota.

A pod counts from its creation, also while it is pending. Controllers try again until their pods exist; here they do so
as soon as there may be room, the longest waiting first. A pod that loses its node is replaced at once. A
terminating pod counts until it exits, and its replacement needs room beside it.
"""

from collections.abc import Callable
from typing import TypeVar

from lab.kernel.containers.linked_lists import append, clear_list, unlink
from lab.kernel.engine.resource_quotas import charge_limits, is_charged, pods_within_limits, record_limits
from lab.kernel.engine.state import Sim
from lab.kernel.events import Stage
from lab.kernel.jit import NONE, kernel

Scheduler = TypeVar("Scheduler")


@kernel
def open_pod_creation(sim: Sim) -> None:
    state = sim.resource_quotas
    clear_list(state.lacking, 0)
    state.head.untried = NONE
    if len(state.created) > 0:
        state.head.revision = sim.inputs.resource_quotas.first_revisions[sim.clock.trace]
        for limit in range(len(state.created)):
            state.created[limit] = 0


@kernel
def want_pods(sim: Sim, task: int, pods: int) -> None:
    """Sets how many pods the task should have. Any more are deleted, and `create_pods` creates those that it lacks.

    Pods that already run, as those of a snapshot do, exist whatever the quotas say.
    """
    state, shape = sim.resource_quotas, sim.inputs.tasks[task].shape
    if not is_charged(sim, shape):
        return
    own = state.tasks[task]
    existing = min(max(own.existing, sim.task_pods[task]), pods)
    charge_limits(sim, state.created, shape, existing - own.existing)
    state.head.has_more_room |= existing < own.existing
    _set_pods(sim, task, existing, pods - existing)


@kernel
def _set_pods(sim: Sim, task: int, existing: int, refused: int) -> None:
    head, lacking, own = sim.resource_quotas.head, sim.resource_quotas.lacking, sim.resource_quotas.tasks[task]
    if refused > 0 and own.refused == 0:
        append(lacking, 0, task)
        head.untried = task if head.untried == NONE else head.untried
    elif refused == 0 and own.refused > 0:
        head.untried = lacking.neighbours[task].next if head.untried == task else head.untried
        unlink(lacking, 0, task)
    own.existing, own.refused = existing, refused


@kernel
def delete_pods(sim: Sim, task: int, pods: int) -> None:
    """Takes pods that have succeeded out of the quotas. They are not replaced."""
    state, shape = sim.resource_quotas, sim.inputs.tasks[task].shape
    if is_charged(sim, shape) and state.tasks[task].existing > 0:
        charge_limits(sim, state.created, shape, -pods)
        state.tasks[task].existing -= pods
        state.head.has_more_room = True


@kernel
def charge_terminating(sim: Sim, task: int, pods: int) -> None:
    """Terminating pods stay charged until they exit. A task that still wants them lacks their replacements."""
    state, shape = sim.resource_quotas, sim.inputs.tasks[task].shape
    if is_charged(sim, shape):
        own = state.tasks[task]
        wanted = min(pods, max(own.existing - sim.task_pods[task], 0))
        charge_limits(sim, state.created, shape, pods - wanted)
        _set_pods(sim, task, own.existing - wanted, own.refused + wanted)


@kernel
def refund_terminating(sim: Sim, task: int, pods: int) -> None:
    state, shape = sim.resource_quotas, sim.inputs.tasks[task].shape
    if is_charged(sim, shape):
        charge_limits(sim, state.created, shape, -pods)
        state.head.has_more_room = True


@kernel
def want_no_pods(sim: Sim, job: int) -> None:
    if len(sim.resource_quotas.tasks) > 0:
        for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
            want_pods(sim, task, 0)


@kernel
def refused_pods(sim: Sim, task: int) -> int:
    """How many of the pods that the task should have do not exist."""
    return sim.resource_quotas.tasks[task].refused if len(sim.resource_quotas.tasks) > 0 else 0


@kernel
def has_refused_pods(sim: Sim, job: int) -> bool:
    if len(sim.resource_quotas.tasks) > 0:
        for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
            if refused_pods(sim, task) > 0:
                return True
    return False


@kernel
def create_pods(sim: Sim, s: Scheduler, on_created: Callable[[Scheduler, int], None]) -> None:
    """Creates the wanted pods that the quotas allow, and calls `on_created` with each task that has gained some."""
    state = sim.resource_quotas
    if state.head.has_more_room or not sim.settings.fast_paths:
        state.head.untried, state.head.has_more_room = state.lacking.ends[0].first, False
    while state.head.untried != NONE:
        task = state.head.untried
        own, shape = state.tasks[task], sim.inputs.tasks[task].shape
        state.head.untried = state.lacking.neighbours[task].next
        pods = pods_within_limits(sim, state.created, shape, own.refused)
        if pods > 0:
            charge_limits(sim, state.created, shape, pods)
            _set_pods(sim, task, own.existing + pods, own.refused - pods)
            on_created(s, task)


@kernel
def no_follow_up(s: object, task: int) -> None:
    pass


@kernel
def record_refused_pods(sim: Sim, job: int) -> None:
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        if refused_pods(sim, task) > 0:
            record_limits(sim, sim.resource_quotas.created, Stage.CREATION, task, 1)
