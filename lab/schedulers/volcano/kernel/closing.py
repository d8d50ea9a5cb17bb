"""The end of a cycle: phases and nominations are set, evicted pods leave, placed pods run, and new pods are created."""

from lab.kernel.containers.heap import pop, push
from lab.kernel.engine.operations import admit, end_admission, start, stop_allocation
from lab.kernel.events import Reason
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.controller import create_pods
from lab.schedulers.volcano.kernel.session.accounts import rebook
from lab.schedulers.volcano.kernel.session.files import refile, watch
from lab.schedulers.volcano.kernel.session.jobs import end_pod, ready_pods
from lab.schedulers.volcano.kernel.session.nodes import see
from lab.schedulers.volcano.kernel.session.pods import set_status
from lab.schedulers.volcano.kernel.session.transactions import take_back
from lab.schedulers.volcano.kernel.settling import Fact, note, note_eviction
from lab.schedulers.volcano.kernel.state import Job, Phase, Pod, Status, Volcano


@kernel
def close_cycle(s: Volcano) -> bool:
    """A job that was not stirred would come out as it is. All evictions come before any start."""
    jobs, count, changes = s.scratch.jobs, s.restless.head.size, s.cycle.changes
    for index in range(count):
        jobs[index] = pop(s.restless)
    for index in range(count):
        job = s.jobs[jobs[index]]
        is_at_rest = job.held == job.running and job.releasing == job.pipelined == 0
        job.phase = _phase(s, job)
        if job.phase != job.phase_at_open or not is_at_rest:
            push(s.restless, job.row, job.number)
        if job.pipelined > 0 and job.number == s.sim.watch.head.job:
            s.cycle.lapsed_in = s.cycle.number
        _clear_pods(s, job)
    for index in range(count):
        job = s.jobs[jobs[index]]
        if job.phase != job.phase_at_open:
            _announce_phase(s, job)
        if job.held > job.running:
            _start_pods(s, job)
        rebook(s, job)
        refile(s, job)
    return s.cycle.changes != changes


@kernel
def abandon_cycle(s: Volcano) -> None:
    """After a crash in the middle of it."""
    s.cycle.freed += 1
    for slot in range(1, s.restless.head.size + 1):
        job = s.jobs[s.restless.slots[slot].item]
        job.phase = job.phase_at_open
        refile(s, job)
        for row in range(job.first_pod, end_pod(job)):
            pod = s.pods[row]
            pod.proposed = NONE
            if pod.status == Status.RELEASING:
                set_status(s, pod, Status.RUNNING, pod.node)
            elif Status.PIPELINED <= pod.status <= Status.BOUND:
                take_back(s, pod)
            see(s, pod, pod.node)


@kernel
def _phase(s: Volcano, job: Job) -> int:
    if s.switches.admission == Is.NONE:
        return Phase.INQUEUE
    if job.running > 0 and s.conf.listed.gang and ready_pods(s, job) < job.minimum:
        return Phase.UNKNOWN
    if (job.held if s.switches.running_phase == Is.AT_ONCE else job.running) >= job.minimum:
        return Phase.RUNNING
    return Phase.INQUEUE if job.phase == Phase.INQUEUE else Phase.PENDING


@kernel
def _announce_phase(s: Volcano, job: Job) -> None:
    note(s, Fact.PHASE, job.number, 0, job.phase_at_open)
    note(s, Fact.PHASE, job.number, 0, job.phase)
    if job.phase == Phase.PENDING:
        end_admission(s.sim, job.number, job.replicas, Reason.NO_REASON)
        watch(s, job, True)
    elif job.phase_at_open == Phase.PENDING:
        admit(s.sim, job.number, job.replicas, Reason.NO_REASON)
        watch(s, job, True)
        if job.first_pod == NONE:
            note(s, Fact.PODS, job.number, 0, 0)
            create_pods(s, job)


@kernel
def _clear_pods(s: Volcano, job: Job) -> None:
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.proposed != NONE:
            _nominate(s, job, pod, pod.proposed)
            pod.proposed = NONE
        s.cycle.freed += pod.seen_on != pod.node or Status.RELEASING <= pod.status <= Status.PLACED
        if pod.status == Status.RELEASING:
            note_eviction(s, job, pod)
            set_status(s, pod, Status.PENDING, NONE)
            stop_allocation(s.sim, job.number, pod.allocation, pod.reason, pod.evicted_for)
            watch(s, job, True)
        elif pod.status == Status.PIPELINED or pod.status == Status.PLACED:
            take_back(s, pod)
        see(s, pod, pod.node)


@kernel
def _start_pods(s: Volcano, job: Job) -> None:
    plan = NONE
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.status == Status.BOUND:
            s.sim.allocations[pod.allocation].next, plan = plan, pod.allocation
            set_status(s, pod, Status.RUNNING, pod.node)
            note(s, Fact.RUNS, job.number, row - job.first_pod, pod.node)
            _nominate(s, job, pod, NONE)
    s.cycle.moves += 1
    start(s.sim, job.number, plan, Reason.NO_REASON)


@kernel
def _nominate(s: Volcano, job: Job, pod: Pod, node: int) -> None:
    if node != pod.nominated:
        note(s, Fact.NOMINATION, job.number, pod.row - job.first_pod, pod.nominated)
        note(s, Fact.NOMINATION, job.number, pod.row - job.first_pod, node)
        job.nominated += int(node != NONE) - int(pod.nominated != NONE)
        pod.nominated = node
