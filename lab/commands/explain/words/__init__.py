"""From a scheduler's notes and books to sentences. Nothing here decides whether a rule holds."""

from collections.abc import Callable, Iterator

from lab.commands.explain.scene import Scene
from lab.commands.explain.words import common, edl, kueue, strict, volcano
from lab.commands.explain.words.said import Said, reason_of, stage_of
from lab.commands.explain.words.volcano_quotas import queue_name
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE
from lab.model.explanation import Ground, Holder
from lab.replay.watching import Noted

MOST_HOLDERS = 10

_SAY: dict[str, Callable[[Scene, Noted], Said]] = {
    "strict": strict.say,
    "volcano": volcano.say,
    "kueue": kueue.say,
    "edl": edl.say,
}
_DESCRIBE: dict[str, Callable[[Scene, int], Iterator[Ground]]] = {
    "strict": strict.describe_queue,
    "volcano": volcano.describe_queue,
    "kueue": kueue.describe_queue,
}
_REJECTIONS = {
    Reason.QUEUE_CLOSED: "its queue is closed",
    Reason.QUEUE_MISSING: "its queue is not declared",
    Reason.QUEUE_NOT_LEAF: "its queue has children",
}


def describe_queue(scene: Scene, queue: int) -> tuple[Ground, ...]:
    return tuple(_DESCRIBE.get(scene.policy.scheduler, common.describe_queue)(scene, queue))


def grounds_of(scene: Scene) -> tuple[Ground, ...]:
    standing = scene.run.standing
    if standing not in ("waiting", "running", "rejected"):
        return ()
    grounds = tuple(_ground(scene, note) for note in scene.notes)
    return grounds if grounds or standing == "running" else (_without_notes(scene),)


def _without_notes(scene: Scene) -> Ground:
    queue, job = scene.queues[scene.queue_of(scene.job)], scene.name_of(scene.job)
    if scene.run.standing == "rejected":
        reason = Reason(scene.run.events["reason"][-1])
        stage, rule = "admission", reason.name.lower().replace("_", "-")
        text = _REJECTIONS.get(reason, "it could never run")
    elif scene.policy.scheduler == "recorded":
        stage, rule, text = (
            "allocation",
            "recorded",
            "the real cluster had not started it, and its log does not say why",
        )
    else:
        stage, rule, text = "allocation", scene.policy.rules, "the scheduler has not started it, and noted no refusal"
    return Ground(stage, rule, rule, None, queue, f"{stage}, {rule}, queue {queue}: {text}", job)


def _ground(scene: Scene, note: Noted) -> Ground:
    said = _SAY.get(scene.policy.scheduler, common.say)(scene, note)
    resource = said.resource if note.resource == NONE else note.resource
    is_rejected, name = scene.run.standing == "rejected", scene.name_of(note.job)
    stage, reason = "admission" if is_rejected else stage_of(note), reason_of(note)
    if is_rejected and note.rule == Reason.NO_NODE:
        reason = "too-big"
    rule, queue = said.rule or reason, None if note.queue == NONE else queue_name(scene, note.queue)
    resource_name = None if resource == NONE else scene.resources[resource]
    heading = ", ".join(filter(None, (stage, rule, queue and f"queue {queue}", resource_name)))
    preface = "even on the empty cluster, " if is_rejected and resource != NONE else ""
    asked, available = _figures(scene, note)
    largest = sorted(said.held.items(), key=lambda item: (-item[1], item[0]))[:MOST_HOLDERS]
    return Ground(
        stage=stage,
        rule=rule,
        reason=reason,
        resource=resource_name,
        queue=queue or scene.queues[scene.queue_of(note.job)],
        message=f"{'' if note.job == scene.job else f'for {name}: '}{heading}: {preface}{said.text}",
        job=name,
        other=None if note.other == NONE else scene.name_of(note.other),
        flavor=None if note.flavor == NONE else scene.batch.flavors[note.flavor],
        asked=asked,
        available=available,
        holders=tuple(
            Holder(scene.name_of(job), scene.queues[scene.queue_of(job)], scene.natural(amount, resource))
            for job, amount in largest
        ),
        held_by=len(said.held),
    )


def _figures(scene: Scene, note: Noted) -> tuple[float | None, float | None]:
    """Amounts of the note's resource; or pods, where it has none."""
    if note.resource != NONE and note.rule != Reason.ENDLESS_PLAN:
        return scene.natural(note.asked, note.resource), scene.natural(note.available, note.resource)
    counts_pods = note.rule in (Reason.NO_NODE, Reason.NO_VICTIMS, WaitReason.PARTLY_ADMITTED, WaitReason.BELOW_MINIMUM)
    if counts_pods and note.asked and note.stage != Stage.OPEN:
        return float(note.asked), float(note.available)
    return None, None
