"""Explains waits that no quota and no lack of room causes: dependencies, groups of nodes, and terminating pods."""

from typing import Any

from numpy.typing import NDArray

from lab.diagnosis.messages import Message, of_its_queue
from lab.diagnosis.watching import PausedRun, Refusal, in_words, seconds
from lab.model.errors import quoted
from lab.model.units import counted
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.kernel.state import Status
from lab.schedulers.volcano.node_groups import LABEL, Affinity, filters, is_inherited, is_strict


def dependencies(run: PausedRun, refusal: Refusal) -> Message:
    job, tasks = run.state.arrays["jobs"][run.state.arrays["row_of"][refusal.job]], run.tasks_of(refusal.job)
    specs, roles = run.inputs["tasks"][tasks], run.state.arrays["roles"][job["first_role"] : job["end_role"]]
    names = [quoted(run.batch.trace.jobs["task"][int(run.batch.task_rows[task])]) for task in tasks]
    held_back = next(place for place, role in enumerate(roles) if role["absent"])
    awaited = in_words(
        f"{names[place]} runs {role['held']:,} of the {spec['own_minimum']:,} that it must"
        for place, (role, spec) in enumerate(zip(roles, specs, strict=True))
        if specs["depends_on"][held_back] >> place & 1 and role["held"] < spec["own_minimum"]
    )
    text = f"the task {names[held_back]} gets no pods while {awaited or 'its pods cannot be created'}"
    if (existing := job["replicas"] - job["absent"]) < job["minimum"] and Conf.of(run.policy).plugin("gang"):
        text += f"; the gang needs {job['minimum']:,} pods and only {existing:,} can exist, so lower its minAvailable"
    return Message(text)


def awaited_room(run: PausedRun) -> Message:
    node, pods = int(run.state.record("cycle")["awaited_node"]), _terminating_pods(run)
    pods = pods[pods["node"] == node]
    owners = in_words(map(run.name_of, dict.fromkeys(run.state.arrays["jobs"]["number"][pods["job"]].tolist())))
    return Message(
        f"a pod is pipelined onto room on {run.batch.trace.nodes['name'][node]} that terminating pods of {owners} "
        f"still hold; the last of them exits {_last_exit(run, pods)}"
    )


def own_terminating_pods(run: PausedRun, refusal: Refusal) -> Message:
    row, pods = run.state.arrays["row_of"][refusal.job], _terminating_pods(run)
    job, last_exit = run.state.arrays["jobs"][row], _last_exit(run, pods[pods["job"] == row])
    text = f"it has {counted(refusal.used, 'terminating pod')}, and a pod is replaced only once it is gone"
    text += f"; the last exits {last_exit}"
    if (left := job["replicas"] - job["absent"]) < job["minimum"] and Conf.of(run.policy).plugin("gang"):
        text += f"; the gang needs {counted(job['minimum'], 'pod')} and has {left:,}, so no action looks at it"
    return Message(text)


def _terminating_pods(run: PausedRun) -> NDArray[Any]:
    pods = run.state.arrays["pods"][: run.state.pod_rows.arrays["used"][0]]
    terminating: NDArray[Any] = pods[pods["status"] == Status.TERMINATING]
    return terminating


def _last_exit(run: PausedRun, pods: NDArray[Any]) -> str:
    last = run.sim.termination.arrays["exits"]["at"][pods["allocation"]].max()
    return f"at {seconds(int(last))} s"


def outside_its_groups(run: PausedRun, refusal: Refusal) -> Message | None:
    """The message for a queue to which nodegroup leaves no node at all."""
    conf, own = Conf.of(run.policy), run.queue_of(refusal.job)
    up = run.sim.cluster.arrays["nodes"]["up"][: run.batch.trace.nodes.height]
    if not filters(conf) or not up.any() or (up & of_its_queue(run, refusal.job)).any():
        return None
    cells, specs = run.batch.trace.queue_states["affinity"], run.sim.arrays["queues"]["spec"]
    written = (cells[int(specs[queue])] for queue in (run.lineage(own) if is_inherited(conf) else [own]))
    affinity, name = Affinity.of(next(filter(None, written), None)), run.queues[own]
    if affinity.groups:
        text = f"queue {name} uses only nodes whose {LABEL} is one of {in_words(affinity.groups)}, and none is ready"
    elif not affinity.is_empty:
        text = f"the affinity of queue {name} allows no group, and a queue uses only the groups that it names"
    elif is_strict(conf):
        text = f"queue {name} has no affinity, and a queue uses only the groups that it names"
    else:
        text = f"queue {name} has no affinity, so it uses only nodes without the label {LABEL}, and none is ready"
    return Message(text, rule="nodegroup")
