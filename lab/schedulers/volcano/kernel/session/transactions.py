"""Steps that an action takes on pods, and their commit or discard. There is one transaction at a time."""

from lab.kernel.engine.allocations import drop_plan, plan_pods
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.devices import is_sharing, measure_devices, tightest_device
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.session.files import stir
from lab.schedulers.volcano.kernel.session.nodes import see
from lab.schedulers.volcano.kernel.session.pods import set_status
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def place(s: Volcano, pod: Pod, node: int) -> None:
    sim, device = s.sim, NONE
    if is_sharing(sim.requests[pod.shape][GPU]):
        device = tightest_device(s.placer, measure_devices(s.placer, sim.cluster, node), sim.requests[pod.shape][GPU])
    if device != NONE:
        device += sim.cluster.nodes[node].first_device
    pod.allocation = plan_pods(sim, sim.cluster, NONE, s.roles[pod.role].task, node, 1, device)
    _step(s, pod, Status.PLACED, node, False)


@kernel
def pipeline(s: Volcano, pod: Pod, node: int, nominates: bool) -> None:
    _step(s, pod, Status.PIPELINED, node, nominates)


@kernel
def evict(s: Volcano, pod: Pod, claimant: Job, reason: int) -> None:
    pod.evicted_for, pod.reason = claimant.number, reason
    s.cycle.freed += 1
    s.queues[s.jobs[pod.job].queue].is_disordered = s.cycle.has_evicted = True
    _step(s, pod, Status.RELEASING, pod.node, False)


@kernel
def _step(s: Volcano, pod: Pod, status: int, node: int, nominates: bool) -> None:
    stir(s, s.jobs[pod.job])
    step = s.steps[s.cycle.steps]
    step.pod, step.nominates = pod.row, nominates
    s.cycle.steps += 1
    set_status(s, pod, status, node)
    _show(s, pod)


@kernel
def _show(s: Volcano, pod: Pod) -> None:
    if s.conf.listed.predicates or s.switches.scores_follow == Is.ALWAYS:
        see(s, pod, pod.node if pod.status >= Status.PIPELINED else NONE)


@kernel
def commit(s: Volcano) -> None:
    _propose(s)
    for index in range(s.cycle.steps):
        pod = s.pods[s.steps[index].pod]
        if pod.status == Status.PLACED:
            pod.status = Status.BOUND
    leave_open(s)


@kernel
def leave_open(s: Volcano) -> None:
    """What it holds stays held until the cycle ends. Evictions are real."""
    s.cycle.marks += s.cycle.steps
    s.cycle.steps = 0


@kernel
def discard(s: Volcano) -> None:
    _propose(s)
    undo_from(s, 0)


@kernel
def _propose(s: Volcano) -> None:
    for index in range(s.cycle.steps):
        step = s.steps[index]
        pod = s.pods[step.pod]
        pod.proposed = pod.node if step.nominates else NONE
        s.cycle.marks += step.nominates


@kernel
def undo_from(s: Volcano, first: int) -> None:
    while s.cycle.steps > first:
        s.cycle.steps -= 1
        pod = s.pods[s.steps[s.cycle.steps].pod]
        if pod.status == Status.RELEASING:
            set_status(s, pod, Status.RUNNING, pod.node)
            _show(s, pod)
        else:
            is_stale = pod.status == Status.PLACED and s.switches.undo == Is.STALE_POD
            s.cycle.marks += is_stale
            take_back(s, pod)
            if not is_stale:
                _show(s, pod)


@kernel
def unpipeline(s: Volcano, pod: Pod) -> None:
    s.cycle.freed += 1
    take_back(s, pod)
    _show(s, pod)


@kernel
def take_back(s: Volcano, pod: Pod) -> None:
    """A placed or pipelined pod is pending again."""
    if pod.status != Status.PIPELINED:
        drop_plan(s.sim, s.sim.cluster, pod.allocation)
    set_status(s, pod, Status.PENDING, NONE)
