"""Fills in the views that a hook takes, in seconds, GPUs, cores and GiB."""

import math

from lab.kernel.engine.hooks import (
    ClusterField,
    JobField,
    NodeField,
    PodField,
    QueueField,
    UserField,
    View,
    call_hook,
)
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NEVER, NONE, Table, kernel

MILLI, GIB = 1000.0, 2.0**30
OTHER = View.OTHER - View.JOB


@kernel
def ask(sim: Sim, hook: int, job: int, other: int) -> float:
    """Calls a hook about a job, and perhaps another."""
    views = sim.hooks.slots[hook].views
    _show(sim, views, job, 0)
    if other != NONE:
        _show(sim, views >> OTHER, other, OTHER)
    if views >> View.CLUSTER & 1:
        row = sim.hooks.views.cluster[0]
        row[ClusterField.NOW] = sim.clock.now / MILLI
        row[ClusterField.GPUS], row[ClusterField.CPUS] = sim.total[GPU] / MILLI, sim.total[CPU] / MILLI
    return call_hook(sim.hooks, hook)


@kernel
def user_of(sim: Sim, job: int) -> int:
    """The job's row of `Views.users`. The jobs of a queue that name no user share one row."""
    user = sim.hooks.user_of[job] if len(sim.hooks.user_of) > 0 else 0
    return sim.clock.queues + user - 1 if user > 0 else sim.inputs.jobs[job].queue


@kernel
def _show(sim: Sim, wanted: int, job: int, first: int) -> None:
    views, queue = sim.hooks.views, sim.inputs.jobs[job].queue
    if wanted >> View.JOB & 1:
        _show_job(sim, job, views.jobs[views.rows[first + View.JOB]])
    if wanted >> View.QUEUE & 1:
        views.rows[first + View.QUEUE] = queue
        _show_queue(sim, queue, views.queues[queue])
    if wanted >> View.USER & 1:
        user = views.rows[first + View.USER] = user_of(sim, job)
        views.users[user][UserField.NUMBER] = user


@kernel
def _in_units(amount: int) -> float:
    return math.inf if amount == NEVER else amount / MILLI


@kernel
def _show_job(sim: Sim, job: int, row: Table[float]) -> None:
    spec, gpus, cpus, memory = sim.inputs.jobs[job], 0, 0, 0
    for index in range(spec.first_task, spec.end_task):
        request, pods = sim.requests[sim.inputs.tasks[index].shape], sim.inputs.tasks[index].replicas
        gpus, cpus, memory = gpus + pods * request[GPU], cpus + pods * request[CPU], memory + pods * request[MEMORY]
    row[JobField.NUMBER] = job - sim.inputs.traces[sim.clock.trace].first_job
    row[JobField.SUBMIT], row[JobField.PRIORITY] = spec.submit / MILLI, spec.priority
    row[JobField.ESTIMATE], row[JobField.DURATION] = _in_units(spec.estimate), _in_units(spec.duration)
    row[JobField.PODS], row[JobField.MIN_PODS] = spec.replicas, spec.minimum
    row[JobField.GPUS], row[JobField.CPUS], row[JobField.MEMORY] = gpus / MILLI, cpus / MILLI, memory / GIB
    if len(sim.hooks.histories) > 0:
        history, is_running = sim.hooks.histories[job], sim.jobs[job].pods > 0
        held_for = sim.clock.now - history.since if is_running else 0
        row[JobField.RAN], row[JobField.HELD_FOR] = (history.ran + held_for) / MILLI, held_for / MILLI
        row[JobField.WAITED] = (sim.clock.now - spec.submit - history.ran - held_for) / MILLI
        row[JobField.HELD_GPUS] = history.held / MILLI if is_running else 0.0
        row[JobField.EVICTIONS], row[JobField.IS_DONE] = history.evictions, history.is_done


@kernel
def _show_queue(sim: Sim, queue: int, row: Table[float]) -> None:
    inputs, spec, usage = sim.inputs, sim.queues[queue].spec, sim.cluster.usage[queue]
    row[QueueField.NUMBER] = queue
    row[QueueField.WEIGHT], row[QueueField.PRIORITY] = inputs.queues[spec].weight, inputs.queues[spec].priority
    row[QueueField.HELD_GPUS], row[QueueField.HELD_CPUS] = usage[GPU] / MILLI, usage[CPU] / MILLI
    row[QueueField.GPU_CAPABILITY] = _in_units(inputs.capability[spec][GPU])
    row[QueueField.GPU_GUARANTEE] = _in_units(inputs.guarantee[spec][GPU])
    row[QueueField.GPU_DESERVED] = _in_units(inputs.deserved[spec][GPU])


@kernel
def show_place(sim: Sim, cluster: Cluster, shape: int, node: int) -> None:
    pod, request = sim.hooks.views.pods[0], sim.requests[shape]
    pod[PodField.GPUS], pod[PodField.CPUS] = request[GPU] / MILLI, request[CPU] / MILLI
    pod[PodField.MEMORY] = request[MEMORY] / GIB
    row, free = sim.hooks.views.nodes[0], cluster.free[node]
    size = sim.inputs.capacity[sim.inputs.traces[sim.clock.trace].first_node + node]
    row[NodeField.NUMBER] = node
    row[NodeField.GPUS], row[NodeField.FREE_GPUS] = size[GPU] / MILLI, free[GPU] / MILLI
    row[NodeField.CPUS], row[NodeField.FREE_CPUS] = size[CPU] / MILLI, free[CPU] / MILLI
    row[NodeField.MEMORY], row[NodeField.FREE_MEMORY] = size[MEMORY] / GIB, free[MEMORY] / GIB


@kernel
def open_views(sim: Sim) -> None:
    """Clears the views, so that a policy remembers nothing from one trace to the next."""
    views, trace, users = sim.hooks.views, sim.inputs.traces[sim.clock.trace], 0
    if len(sim.hooks.user_of) > 0:
        for job in range(trace.first_job, trace.end_job):
            users = max(users, sim.hooks.user_of[job])
    for table, rows in ((views.queues, trace.queues), (views.users, trace.queues + users), (views.cluster, 1)):
        for row in range(rows):
            for field in range(len(table[row])):
                table[row][field] = 0.0
