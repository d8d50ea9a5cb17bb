"""Knobs on plain queues, and those that `strict` and the textbook policies suggest."""

from collections.abc import Iterable, Iterator

from lab.commands.explain.knobs.knob import MOST_OTHERS, Kind, Knob, amounts, choice, count, switch
from lab.commands.explain.scene import Scene
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.units import short_name
from lab.replay.watching import Noted

MOST_WEIGHT = 1024


def suggest(scene: Scene, note: Noted) -> Iterator[Knob]:
    if note.rule == Reason.OVER_CAPABILITY:
        yield quota(scene, "capability", note.queue, note.resource, note)
    elif note.rule == Reason.GUARANTEES:
        yield from guarantees(scene, note.resource, note, scene.lineage(note.queue))
    elif note.rule == Reason.DESERVED and scene.spec(note.queue)["names_deserved"]:
        yield from (quota(scene, "deserved", note.queue, each, note) for each in at_stake(scene, note))
    elif note.rule == Reason.DESERVED:
        yield weight(scene, note.queue)
    elif note.stage == Stage.RECLAIM:
        yield from reclaimable(scene)
    elif note.rule in (WaitReason.BEHIND, WaitReason.RESERVED):
        others = ("easy", "greedy") if scene.policy.rules == "fifo" else ("greedy",)
        yield choice("policy.discipline", Kind.POLICY, "let jobs pass one that does not fit, with", *others)


def at_stake(scene: Scene, note: Noted) -> list[int]:
    return [note.resource] if note.resource != NONE else scene.asked_by(note.job)[:1]


def plenty(scene: Scene, resource: int, note: Noted) -> int:
    """As much as anything could use: what the nodes have, or with none, what all jobs ask for."""
    tasks = scene.inputs["tasks"]
    asked = float((scene.inputs["requests"][tasks["shape"], resource] * tasks["replicas"].astype(float)).sum())
    return max(int(scene.sim.arrays["total"][resource]) or int(min(asked, 2**40)), note.asked)


def quota(scene: Scene, field: str, queue: int, resource: int, note: Noted) -> Knob:
    base, name = scene.written(field, queue, resource) % NEVER, scene.queues[queue]
    path = f"queues.{name}.{field}.{short_name(scene.resources[resource])}"
    bound = max(plenty(scene, resource, note) + (base if field == "capability" else 0), base)
    return amounts(
        scene, path, Kind.QUOTA, f"the {field} of {name}", resource, base, bound, note.asked - note.available
    )


def guarantees(scene: Scene, resource: int, note: Noted, spared: Iterable[int]) -> Iterator[Knob]:
    """The largest."""
    others = sorted(set(range(len(scene.queues))) - set(spared))
    given = {each: scene.written("guarantee", each, resource) for each in others}
    for other in sorted(given, key=lambda each: -given[each])[:MOST_OTHERS]:
        name, by = scene.queues[other], note.asked - note.available
        path = f"queues.{name}.guarantee.{short_name(scene.resources[resource])}"
        yield amounts(scene, path, Kind.QUOTA, f"the guarantee of {name}", resource, given[other], 0, by)


def weight(scene: Scene, queue: int) -> Knob:
    name, base = scene.queues[queue], int(scene.spec(queue)["weight"])
    return count(f"queues.{name}.weight", Kind.QUOTA, f"the weight of {name}", base, base + MOST_WEIGHT)


def reclaimable(scene: Scene) -> Iterator[Knob]:
    usage, own = scene.sim.cluster.arrays["usage"], scene.queue_of(scene.job)
    safe = [
        name
        for each, name in enumerate(scene.queues)
        if each != own and usage[each].any() and not scene.spec(each)["reclaimable"]
    ]
    for name in safe[:MOST_OTHERS]:
        yield switch(f"queues.{name}.reclaimable", Kind.QUOTA, f"make {name} reclaimable", "true")


def reopening(scene: Scene) -> Iterator[Knob]:
    for queue in scene.lineage(scene.queue_of(scene.job)):
        name = scene.queues[queue]
        if scene.spec(queue)["closed"] or (scene.spec(queue)["missing"] and scene.run.standing == "rejected"):
            yield switch(f"queues.{name}.state", Kind.QUOTA, f"have an open queue {name}", "open")
