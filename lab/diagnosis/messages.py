"""The sentences of `lab explain` for the rules that all schedulers share, and the parts to build others from."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from lab.diagnosis.other_pods import closed_by_pods
from lab.diagnosis.terminating_pods import held_by_terminating
from lab.diagnosis.watching import UNLIMITED, Held, PausedRun, Refusal, in_words
from lab.kernel.engine.state import Cluster
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Cause
from lab.model.node_wording import exclusions
from lab.model.units import counted, short_name
from lab.replay.arrays import Array

_STAGES = {Stage.ENQUEUE: "admission", Stage.ALLOCATE: "allocation", Stage.OPEN: "cycle"}


@dataclass(frozen=True)
class Message:
    """The sentence for one refusal, with the jobs that hold what is lacking."""

    text: str
    held: Held = field(default_factory=dict)
    resource: int = NONE
    """The resource, if the refusal names none."""
    rule: str | None = None
    """A better name for the rule than the refusal's own, such as a plugin's."""
    nodes: Array | None = None
    """For each node, whether it is one on which the resource is held."""


def stage_of(refusal: Refusal) -> str:
    return _STAGES.get(refusal.stage, refusal.stage.name.lower())


def reason_of(refusal: Refusal) -> str:
    return refusal.rule.name.lower().replace("_", "-")


def over(run: PausedRun, resource: int, terms: list[tuple[float, str]], asked: int, limit: float) -> str:
    """Writes a failed test as `6 allocated + 0 asked > 4`. Terms of 0 are left out, except for the first."""
    text = f"{run.amount(terms[0][0], resource)} {terms[0][1]}"
    for value, name in terms[1:]:
        text += f" {'+' if value > 0 else '-'} {run.amount(abs(value), resource)} {name}" if abs(value) > 1 else ""
    return f"{text} + {run.amount(asked, resource)} asked > {run.amount(limit, resource)}"


def of_queue(run: PausedRun, queue: int, stage: str, rule: str, resource: int, amount: float, text: str) -> Cause:
    """A line of a queue's explanation."""
    name, own = run.resources[resource], run.queues[queue]
    limit = None if amount >= UNLIMITED else run.natural(amount, resource)
    return Cause(
        stage=stage, rule=rule, reason=stage, resource=name, queue=own, message=f"{name}: {text}", available=limit
    )


@dataclass(frozen=True, kw_only=True)
class NodeSurvey:
    """Which nodes could take one pod of a task, and what the others lack."""

    up: Array
    suitable: Array
    lacking: dict[int, int]
    """By resource, how many of the suitable nodes have too little."""
    scarcest: int
    places: int
    free: Array
    room: Array


def survey(run: PausedRun, task: int, heeds_selectors: bool) -> NodeSurvey:
    cluster, request = _cluster(run).arrays, run.request(task)
    nodes, count = cluster["nodes"], run.batch.trace.nodes.height
    up = nodes["up"][:count]
    suitable = up & of_its_queue(run, run.inputs["tasks"]["job"][task])
    if heeds_selectors:
        suitable &= run.inputs["allowed"][_constraint(run, task)][nodes["profile"][:count]]
    room = cluster["room"][:count][suitable]
    asked = list(dict.fromkeys([*run.by_interest(request), *np.flatnonzero(request).tolist()]))
    fitting = {each: room[:, each] // request[each] for each in asked}
    lacking = {each: int((pods == 0).sum()) for each, pods in fitting.items() if not pods.all()}
    wanted = run.inputs["tasks"]["replicas"][task]
    scarcity = {each: (min(pods.sum(dtype=float), wanted), -lacking.get(each, 0)) for each, pods in fitting.items()}
    scarcest = min(scarcity, key=scarcity.__getitem__, default=NONE) if len(room) else NONE
    places = int(np.min(list(fitting.values()), axis=0).sum()) if fitting else len(room)
    free = cluster["free"][:count][suitable]
    return NodeSurvey(up=up, suitable=suitable, lacking=lacking, scarcest=scarcest, places=places, free=free, room=room)


def of_its_queue(run: PausedRun, job: int) -> Array:
    """For each node, whether the job's queue may use it."""
    specs = [run.spec(queue) for queue in run.lineage(run.queue_of(job))]
    constraint = next((each for each in specs if not each["inherits_nodes"]), specs[-1])["constraint"]
    profiles = run.sim.cluster.arrays["nodes"]["profile"][: run.batch.trace.nodes.height]
    allowed: Array = run.inputs["allowed"][constraint][profiles] | (constraint == 0)
    return allowed


def _constraint(run: PausedRun, task: int) -> int:
    """Its row of `allowed`, with the flavors that it was given."""
    own, flavor_sets = (
        run.inputs["shapes"]["constraint"][run.inputs["tasks"]["shape"][task]],
        run.sim.arrays["flavor_sets"],
    )
    return int(own + (flavor_sets[task] * len(run.batch.selectors.pods) if len(flavor_sets) else 0))


def _cluster(run: PausedRun) -> Cluster:
    """The nodes as they are now. For a rejected job they are empty, since rejection judges them so."""
    is_rejected = run.replay.job_state == "rejected"
    cluster: Cluster = run.state.admission.empty if is_rejected else run.sim.cluster
    return cluster


def no_node(
    run: PausedRun,
    refusal: Refusal,
    *,
    heeds_selectors: bool = True,
    heeds_pods: bool = True,
    keeps_placed_pods: bool = False,
    stops_at_first_failure: bool = False,
    rivals: str = "its other pods",
) -> Message:
    """Says why pods found no node, from what the nodes had free when the scheduler had finished.

    With `keeps_placed_pods`, the refusal also counts the pods that already run. With `stops_at_first_failure`, it
    counts the pods of all the job's tasks. `rivals` names what may have taken room that is free again by now.
    """
    seen, pod = survey(run, refusal.task, heeds_selectors), run.pod(refusal.task)
    if refusal.asked == 1:
        text = f"no node has room for a pod of {pod}"
    elif refusal.job == run.job and run.replay.job_state == "running" and refusal.asked == refusal.available + 1:
        text = f"no node has room for one more pod of {pod}"
    elif stops_at_first_failure and len(run.tasks_of(refusal.job)) > 1:
        text = f"there is room for {refusal.available:,} of {refusal.asked:,} pods, and then none for one of {pod}"
    else:
        text = f"there is room for {refusal.available:,} of {refusal.asked:,} pods of {pod}"
    placed = run.sim.arrays["task_pods"][refusal.task] if keeps_placed_pods else 0
    scarcity = _scarcity(run, seen)
    closed = closed_by_pods(run, refusal.task, _roomy(run, seen, refusal.task)) if heeds_pods else []
    if scarcity and not closed and seen.places + placed >= refusal.asked:
        scarcity += f", but during its turn that room went to {rivals}"
    parts = [text, _by_node(run, seen, refusal.task), *closed, scarcity]
    is_held = seen.scarcest != NONE and run.replay.job_state != "rejected"
    parts.append(held_by_terminating(run, seen.suitable, seen.scarcest) if is_held else "")
    held = run.held_on(seen.suitable, seen.scarcest) if is_held else {}
    return Message("; ".join(filter(None, parts)), held, seen.scarcest, nodes=seen.suitable if is_held else None)


def _roomy(run: PausedRun, seen: NodeSurvey, task: int) -> Array:
    roomy = seen.suitable.copy()
    roomy[seen.suitable] = (seen.room >= run.request(task)).all(axis=1)
    return roomy


def _by_node(run: PausedRun, seen: NodeSurvey, task: int) -> str:
    selectors, nodes = run.batch.selectors, int(seen.up.sum())
    flavor_set, own = divmod(_constraint(run, task), len(selectors.pods))
    own_nodes = of_its_queue(run, run.inputs["tasks"]["job"][task])
    profiles = run.sim.cluster.arrays["nodes"]["profile"][: len(seen.up)][seen.up & own_nodes & ~seen.suitable]
    counts = np.bincount(profiles, minlength=selectors.index.size)
    parts = exclusions(selectors.index, counts, selectors.pods[own], selectors.flavor_sets[flavor_set])
    if outside := int((seen.up & ~own_nodes).sum()):
        parts.append(f"{outside:,} {'is' if outside == 1 else 'are'} outside its queue's node groups")
    for resource, count in seen.lacking.items():
        parts.append(f"{count:,} {'lacks' if count == 1 else 'lack'} {short_name(run.resources[resource])}")
    if not nodes:
        return "no node is up"
    return f"of {counted(nodes, 'node')}, {in_words(parts)}" if parts else ""


def _scarcity(run: PausedRun, seen: NodeSurvey) -> str:
    if seen.scarcest == NONE:
        return ""
    resource, where = seen.scarcest, "" if (seen.up == seen.suitable).all() else " on the nodes that match"
    free, most = int(seen.free[:, resource].clip(0).sum()), int(seen.room[:, resource].max())
    text = f"{run.of(free, resource)} free{where}"
    return text + (f", at most {run.amount(most, resource)} in one place" if most < free else "")


def explain_common(run: PausedRun, refusal: Refusal) -> Message:
    match refusal.rule:
        case Reason.NO_NODE:
            return no_node(run, refusal)
        case Reason.OVER_CAPABILITY:
            text = over(
                run, refusal.resource, [(refusal.used, "in use")], refusal.asked, refusal.used + refusal.available
            )
            held = run.held(refusal.resource, run.below(refusal.queue)) if refusal.used else {}
            return Message(f"{text}, the queue's capability", held)
        case Reason.QUEUE_CLOSED:
            closed = next((each for each in run.lineage(refusal.queue) if run.spec(each)["closed"]), refusal.queue)
            return Message(f"queue {run.queues[closed]} is closed")
    return Message("it would fit now, and did not when its turn came in this pass")


def resources_to_describe(run: PausedRun) -> list[int]:
    totals = run.sim.arrays["total"]
    return run.by_interest(totals if totals.any() else run.inputs["requests"].max(axis=0))


def describe_ignored_queue(run: PausedRun, queue: int) -> Iterator[Cause]:
    rules = run.policy.rules
    for resource in resources_to_describe(run):
        yield describe_use(run, queue, resource)
        yield of_queue(run, queue, "ceiling", rules, resource, NEVER, f"no ceiling: {rules} ignores queues")


def describe_use(run: PausedRun, queue: int, resource: int) -> Cause:
    held = run.held(resource, run.below(queue))
    text = f"{run.amount(sum(held.values()), resource)} in use, by {counted(len(held), 'job')}"
    return of_queue(run, queue, "use", "use", resource, sum(held.values()), text)


def describe_capability(run: PausedRun, queue: int, resource: int) -> Cause:
    limit, owner = min((run.written("capability", each, resource), each) for each in run.lineage(queue))
    if limit == NEVER:
        text = f"no capability; the cluster has {run.amount(run.sim.arrays['total'][resource], resource)}"
    else:
        whose = "its capability" if owner == queue else f"the capability of {run.queues[owner]}, above it"
        text = f"the ceiling is {run.amount(limit, resource)}, {whose}"
    return of_queue(run, queue, "ceiling", "capability", resource, limit, text)
