"""The words for guarantees, shares and reclaiming under `strict`."""

from collections.abc import Iterator

import numpy as np

from lab.commands.explain.scene import Scene, in_words
from lab.commands.explain.words import common
from lab.commands.explain.words.said import Said, of_queue, over
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Ground
from lab.replay.watching import Noted
from lab.schedulers.strict.kernel.guarantees import set_ceiling
from lab.schedulers.strict.kernel.shares import divide_shares


def say(scene: Scene, note: Noted) -> Said:
    resource, terms = note.resource, [(float(note.used), "in use")]
    match note.rule:
        case Reason.GUARANTEES:
            text = over(scene, resource, terms, note.asked, note.used + note.available)
            return Said(f"{text}; {_held_back(scene, note.queue, resource)}", scene.held(resource))
        case Reason.DESERVED if resource != NONE:
            text = over(scene, resource, terms, note.asked, note.used + note.available)
            return Said(f"{text}, the queue's share, so it may take nothing back from borrowers")
        case Reason.DESERVED:
            return Said("the queue has no share of what the job asks for, so it may take nothing back from borrowers")
        case Reason.NO_VICTIMS:
            return Said(f"the job is within its queue's share, but {_borrowers(scene, note)}")
        case WaitReason.BARRED:
            return Said("it reclaimed and was evicted in the same instant, and may not reclaim again until the next")
    return common.say(scene, note)


def _held_back(scene: Scene, queue: int, resource: int) -> str:
    quotas, own = scene.state.quotas.arrays, set(scene.lineage(queue))
    parents = scene.sim.arrays["queues"]["parent"]
    idle = [
        f"{scene.amount(quotas['idle'][each, resource], resource)} to {name}"
        for each, name in enumerate(scene.queues)
        if each not in own and parents[each] in (*own, NONE) and quotas["idle"][each, resource]
    ]
    free = scene.sim.arrays["total"][resource] - quotas["used"][-1, resource]
    return f"{scene.amount(free, resource)} are free, and what is guaranteed and idle is held back: {in_words(idle)}"


def _borrowers(scene: Scene, note: Noted) -> str:
    usage, share = scene.sim.cluster.arrays["usage"], scene.state.quotas.arrays["share"]
    borrowers = []
    for queue in np.flatnonzero(scene.state.arrays["queues"]["is_borrowing"]).tolist():
        for resource in [each for each in scene.asked_by(note.job) if usage[queue, each] > share[queue, each]][:1]:
            uses = f"{scene.of(usage[queue, resource], resource)} of {scene.amount(share[queue, resource], resource)}"
            is_safe = not scene.spec(queue)["reclaimable"]
            borrowers.append(f"{scene.queues[queue]} ({uses}{', not reclaimable' if is_safe else ''})")
    if not borrowers:
        return "no queue is above its share in what it asks for"
    return f"nothing that may be taken from {in_words(borrowers)} would make it fit"


def describe_queue(scene: Scene, queue: int) -> Iterator[Ground]:
    parts = {note.resource: note for note in scene.overhear(queue, divide_shares)}
    scene.ask(lambda state: set_ceiling(state, queue))
    for resource in scene.by_interest(scene.sim.arrays["total"]):
        share, ceiling = scene.state.quotas.arrays["share"][queue, resource], scene.state.placer.arrays["ceiling"]
        yield common.use(scene, queue, resource)
        text = _share(scene, queue, resource, share, parts.get(resource))
        yield of_queue(scene, queue, "share", "strict", resource, share, text)
        yield common.capability(scene, queue, resource)
        if ceiling[resource] < NEVER:
            left = scene.amount(ceiling[resource], resource)
            text = f"guarantees leave it {left} now: {_held_back(scene, queue, resource)}"
            yield of_queue(scene, queue, "ceiling", "guarantees", resource, ceiling[resource], text)


def _share(scene: Scene, queue: int, resource: int, share: int, part: Noted | None) -> str:
    if share == NEVER:
        return "no share, since `deserved` leaves this resource out"
    text = f"the share is {scene.amount(share, resource)}: "
    if part is None:
        before = scene.written("deserved", queue, resource)
        text += f"its deserved of {scene.amount(before, resource)}"
    else:
        before, parent = part.asked, scene.sim.arrays["queues"]["parent"][queue]
        whole = scene.state.quotas.arrays["share"][parent, resource]
        source = "the cluster's" if parent == NONE else f"{scene.queues[parent]}'s"
        text += f"weight {scene.spec(queue)['weight']} of {part.used}, times {source} {scene.amount(whole, resource)}"
        if whole != part.available:
            text += f" less {scene.amount(whole - part.available, resource)} that is settled on other queues"
        text += f", is {scene.amount(before, resource)}" if before != share else ""
    if before != share:
        text += ", cut to its capability" if share < before else ", raised to what it or its children are promised"
    return text
