"""The sentences of `lab explain` for room that terminating pods hold."""

import numpy as np

from lab.diagnosis.watching import PausedRun, Refusal, in_words, seconds
from lab.model.units import counted
from lab.replay.arrays import Array


def held_by_terminating(run: PausedRun, nodes: Array, resource: int) -> str:
    """Empty if none on these nodes holds the resource."""
    rows = run.on_nodes(nodes, "terminating")
    pods = run.sim.arrays["allocations"][rows]
    amounts = run.inputs["requests"][run.inputs["tasks"]["shape"][pods["task"]], resource] * pods["pods"]
    if not amounts.any():
        return ""
    return f"{run.of(amounts.sum(), resource)} will be freed by {_described(run, rows[amounts > 0])}"


def kept_room(run: PausedRun, refusal: Refusal) -> str:
    """A pod may also wait for those on other nodes, because of a ResourceQuota or its anti-affinity."""
    names = run.batch.trace.nodes["name"]
    own = [each.used for each in run.replay.refusals if each.rule == refusal.rule]
    rows = run.on_nodes(np.isin(np.arange(len(names)), own), "terminating")
    rows = rows if len(rows) else run.on_nodes(np.ones(len(names), bool), "terminating")
    kept = in_words(names[node] for node in sorted(set(own)))
    return f"room is kept for it on {kept}, and it waits for {_described(run, rows)}"


def own_terminating(run: PausedRun, refusal: Refusal) -> str:
    rows = run.on_nodes(np.ones(run.batch.trace.nodes.height, bool), "terminating")
    own = rows[run.inputs["tasks"]["job"][run.sim.arrays["allocations"]["task"][rows]] == refusal.job]
    return f"the autoscaler leaves a job alone until all its pods run, and so waits for {_described(run, own)}"


def _described(run: PausedRun, rows: Array) -> str:
    pods, last = run.sim.arrays["allocations"][rows], run.sim.termination.arrays["exits"]["at"][rows].max()
    owners = in_words(map(run.name_of, np.unique(run.inputs["tasks"]["job"][pods["task"]]).tolist()))
    count = int(pods["pods"].sum())
    which = "which exits" if count == 1 else "the last of which exits"
    return f"{counted(count, 'terminating pod')} of {owners}, {which} at {seconds(int(last))} s"
