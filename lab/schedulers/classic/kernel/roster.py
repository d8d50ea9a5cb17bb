"""For a policy in Python: the running jobs, and what each holds since when."""

from lab.kernel.engine.hooks import ClusterField, Hook, UserField, has_hook
from lab.kernel.engine.views import MILLI, ask, user_of
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.schedulers.classic.kernel.state import Classic


@kernel
def enrol(s: Classic, job: int) -> None:
    sim, roster, stint = s.sim, s.roster, s.sim.hooks.stints[job]
    stint.since, stint.held = sim.clock.now, 0
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        stint.held += sim.task_pods[task] * sim.requests[sim.inputs.tasks[task].shape][GPU]
    roster.running[roster.size.running], roster.jobs[job].place = job, roster.size.running
    roster.size.running += 1
    _count(s, job, 1)


@kernel
def strike_off(s: Classic, job: int) -> None:
    roster = s.roster
    settle_account(s, job)
    roster.size.running -= 1
    last, place = roster.running[roster.size.running], roster.jobs[job].place
    roster.running[place], roster.jobs[last].place = last, place
    _count(s, job, -1)


@kernel
def settle_account(s: Classic, job: int) -> None:
    stint = s.sim.hooks.stints[job]
    if has_hook(s.sim.hooks, Hook.ACCOUNT) and (stint.since < s.sim.clock.now or stint.is_done):
        ask(s.sim, Hook.ACCOUNT, job, NONE)
    stint.ran, stint.since = stint.ran + s.sim.clock.now - stint.since, s.sim.clock.now


@kernel
def _count(s: Classic, job: int, sign: int) -> None:
    views, held = s.sim.hooks.views, sign * s.sim.hooks.stints[job].held
    user, cluster = views.users[user_of(s.sim, job)], views.cluster[0]
    # By way of thousandths, so that shares of a GPU add up to exactly nothing again.
    user[UserField.HELD_GPUS] = (round(user[UserField.HELD_GPUS] * MILLI) + held) / MILLI
    cluster[ClusterField.HELD_GPUS] = (round(cluster[ClusterField.HELD_GPUS] * MILLI) + held) / MILLI
    user[UserField.RUNNING_JOBS] += sign
    cluster[ClusterField.RUNNING_JOBS] += sign
