"""Draws a sketch's jobs for a site, each with a size near one of its queue's limits. It knows of no bugs."""

from lab.kernel.generator.dice import below, below_if, has, near, one_in
from lab.kernel.generator.genes import JOBS, OTHER, TASKS_A_JOB, Feature, JobGene, TaskGene
from lab.kernel.generator.rows import clear, copy, job_at, task_at
from lab.kernel.generator.state import Limit, Sketcher, Team
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import Table, kernel

TRIES = 4
FEW_PODS = 32  # more only where one node cannot hold a larger pod


@kernel
def choose_focus(s: Sketcher) -> None:
    """On the user's cluster: a resource in which there is some limit, and most often GPUs."""
    for _ in range(2):
        s.dice.focus = s.site.limits[below(s, s.site.size.limits)].resource
        if s.dice.focus == GPU:
            return


@kernel
def draw_jobs(s: Sketcher) -> None:
    """Of many queues, a few neighbours get them."""
    jobs, teams = 2 + below(s, JOBS - 1 if one_in(s, 4) else 4), s.site.size.teams
    first, stride = below(s, teams), 1 + below(s, teams) if teams > TRIES and one_in(s, 2) else 1
    for slot in range(JOBS):
        job = job_at(s, slot)
        if slot >= jobs and not job[JobGene.PRESENT]:
            continue
        clear(job)
        for task in range(TASKS_A_JOB):
            clear(task_at(s, slot, task))
        if slot >= jobs:
            continue
        if slot > 0 and one_in(s, 4):
            _repeat(s, slot, below(s, slot))
        else:
            _draw_job(s, slot, s.site.teams[(first + stride * below(s, min(teams, TRIES))) % teams])
        _draw_times(s, job)


@kernel
def _repeat(s: Sketcher, slot: int, earlier: int) -> None:
    copy(job_at(s, earlier), job_at(s, slot))
    for task in range(TASKS_A_JOB):
        copy(task_at(s, earlier, task), task_at(s, slot, task))


@kernel
def _draw_times(s: Sketcher, job: Table[int]) -> None:
    job[JobGene.SUBMIT] = below_if(s, Feature.LATE_JOBS, 6)
    job[JobGene.DURATION] = below_if(s, Feature.DURATIONS, 8)
    job[JobGene.ESTIMATE] = below_if(s, Feature.ESTIMATES, 8)
    job[JobGene.CANCELLED_AFTER] = max(below_if(s, Feature.CANCELS, 12) - 7, 0)


@kernel
def _draw_job(s: Sketcher, slot: int, team: Team) -> None:
    job = job_at(s, slot)
    job[JobGene.PRESENT], job[JobGene.QUEUE] = 1, team.queue
    job[JobGene.PRIORITY] = below_if(s, Feature.PRIORITIES, 3)
    job[JobGene.PINNED] = below_if(s, Feature.PINNED, 3) == 1
    resource = CPU if has(s, Feature.CPU_ONLY) and one_in(s, 3) else s.dice.focus
    tasks = 1 + below_if(s, Feature.TASKS, TASKS_A_JOB)
    for task in range(tasks):
        _draw_task(s, task_at(s, slot, task), _choose_limit(s, team, resource), tasks)
    job[JobGene.LOOSE] = below_if(s, Feature.LOOSE_GANGS, 3) if tasks > 1 else 0


@kernel
def _choose_limit(s: Sketcher, team: Team, resource: int) -> Limit:
    """One in that resource, if the team has any."""
    limits = team.end_limit - team.first_limit
    first = below(s, limits)
    for offset in range(limits):
        limit = s.site.limits[team.first_limit + (first + offset) % limits]
        if limit.resource == resource:
            return limit
    return s.site.limits[team.first_limit + first]


@kernel
def _draw_task(s: Sketcher, task: Table[int], limit: Limit, tasks: int) -> None:
    kind, resource = below(s, s.site.size.kinds), limit.resource
    for _ in range(TRIES):
        kind = kind if s.site.kinds[kind][resource] > 0 else below(s, s.site.size.kinds)
    node, total = max(s.site.kinds[kind][resource], 1), near(s, limit.amount // tasks)
    size, pods = min(total, node), 1
    if has(s, Feature.GANGS) or has(s, Feature.ELASTIC):
        size = max((1, 1, 2, node // 2, node // 2 + 1, node)[below(s, 6)], total // FEW_PODS, 1)
        size = min(size, node, total)
        pods = min((total + size - 1) // size, s.rules.most_pods)
    task[TaskGene.PRESENT], task[TaskGene.MORE] = 1, pods - 1
    task[TaskGene.SLACK] = below_if(s, Feature.ELASTIC, pods) if has(s, Feature.GANGS) else pods - 1
    task[TaskGene.SELECTOR] = s.site.selectors[kind] * (below_if(s, Feature.SELECTORS, 3) == 1)
    task[TaskGene.AMOUNTS + CPU] = below_if(s, Feature.SIDE_REQUESTS, 3)
    task[TaskGene.AMOUNTS + MEMORY] = below_if(s, Feature.SIDE_REQUESTS, 3)
    if not s.rules.has_cluster:
        task[TaskGene.AMOUNTS + OTHER] = below_if(s, Feature.EXTENDED, 4) == 1
    task[TaskGene.AMOUNTS + min(resource, OTHER)] = size
    task[TaskGene.OTHER_KIND] = max(resource - OTHER, 0)
    if resource == GPU and size == 1:
        task[TaskGene.QUARTERS] = below_if(s, Feature.SHARING, 4)
