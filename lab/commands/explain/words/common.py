"""The words for `strict` and the textbook policies, and for rules that all schedulers have."""

from collections.abc import Iterator

from lab.commands.explain.scene import Scene
from lab.commands.explain.words.nodes import no_node
from lab.commands.explain.words.said import Said, of_queue, over
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Ground
from lab.model.units import SECOND, counted, format_seconds
from lab.replay.watching import Noted


def say(scene: Scene, note: Noted) -> Said:
    match note.rule:
        case Reason.NO_NODE:
            return no_node(scene, note)
        case Reason.OVER_CAPABILITY:
            text = over(scene, note.resource, [(note.used, "in use")], note.asked, note.used + note.available)
            held = scene.held(note.resource, scene.below(note.queue)) if note.used else {}
            return Said(f"{text}, the queue's capability", held)
        case Reason.QUEUE_CLOSED:
            closed = next((each for each in scene.lineage(note.queue) if scene.spec(each)["closed"]), note.queue)
            return Said(f"queue {scene.queues[closed]} is closed")
        case WaitReason.BEHIND:
            return Said(_behind(scene, note))
        case WaitReason.NOT_ADMITTED:
            return Said(f"the hook `admit` of {scene.policy.name} says no")
        case WaitReason.RESERVED:
            estimate, window = (_span(each) for each in (note.asked, note.available))
            return Said(
                f"it fits now, but its estimate of {estimate} > the {window} until {scene.name_of(note.other)} is "
                "expected to fit, and that job would not fit beside it"
            )
        case Reason.NO_VICTIMS if note.stage == Stage.PREEMPT:
            return Said(_no_victims(scene, note))
    return Said("it would fit now, and did not when its turn came in this pass")


def _span(milliseconds: int) -> str:
    return "for ever" if milliseconds >= NEVER // 2 else format_seconds(milliseconds / SECOND)


def _behind(scene: Scene, note: Noted) -> str:
    other, rules = scene.name_of(note.other), scene.policy.rules
    if scene.sim.arrays["jobs"]["pods"][note.job]:
        return f"no job grows while room is saved for {other}, at the head of the line"
    if rules == "drf":
        return f"only a queue's oldest job is tried, and that is {other}"
    if note.queue != NONE:
        return f"{other} is first in the queue and over a capability, which blocks the queue"
    if scene.policy.code and "order" in scene.policy.code.hooks:
        return f"{other} comes first by the hook `order` and does not fit, and {scene.policy.name} stops there"
    order = "has the least estimate" if rules == "sjf" else "is at the head of the line"
    return f"{other} {order} and does not fit" + ("" if rules == "easy" else f", and {rules} stops there")


def _no_victims(scene: Scene, note: Noted) -> str:
    if scene.policy.code and "victim" in scene.policy.code.hooks:
        return "the hook `victim` offers too few jobs that may be evicted in this pass"
    if scene.policy.rules == "las":
        place = f"it is on level {scene.state.levels.arrays['service']['level'][note.job]} of attained GPU time"
    else:
        place = f"it has {_span(scene.state.arrays['keys'][note.job])} left to run"
    if not note.available:
        return f"{place}, and no preemptible running job comes after it"
    return f"{place}, and evicting the {counted(note.available, 'running job')} after it would not make room"


def describe_queue(scene: Scene, queue: int) -> Iterator[Ground]:
    """For a scheduler that has no shares."""
    rules, totals = scene.policy.rules, scene.sim.arrays["total"]
    for resource in scene.by_interest(totals if totals.any() else scene.inputs["requests"].max(axis=0)):
        yield use(scene, queue, resource)
        if rules == "drf" and totals[resource]:
            used, total = scene.sim.cluster.arrays["usage"][queue, resource], scene.sim.arrays["total"][resource]
            weight = scene.spec(queue)["weight"]
            text = f"it holds {used / total:.1%} of the cluster, with weight {weight}"
            text += "; its largest such part, over its weight, sets its turn"
            yield of_queue(scene, queue, "share", rules, resource, NEVER, text)
        if scene.policy.scheduler == "classic":
            yield capability(scene, queue, resource)
        else:
            yield of_queue(scene, queue, "ceiling", rules, resource, NEVER, f"no ceiling: {rules} ignores queues")


def use(scene: Scene, queue: int, resource: int) -> Ground:
    held = scene.held(resource, scene.below(queue))
    text = f"{scene.amount(sum(held.values()), resource)} in use, by {counted(len(held), 'job')}"
    return of_queue(scene, queue, "use", "use", resource, sum(held.values()), text)


def capability(scene: Scene, queue: int, resource: int) -> Ground:
    limit, owner = min((scene.written("capability", each, resource), each) for each in scene.lineage(queue))
    if limit == NEVER:
        text = f"no capability; the cluster has {scene.amount(scene.sim.arrays['total'][resource], resource)}"
    else:
        whose = "its capability" if owner == queue else f"the capability of {scene.queues[owner]}, above it"
        text = f"the ceiling is {scene.amount(limit, resource)}, {whose}"
    return of_queue(scene, queue, "ceiling", "capability", resource, limit, text)
