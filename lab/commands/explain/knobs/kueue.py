"""The knobs that Kueue's refusals suggest, on its own objects or on plain queues."""

from collections.abc import Iterator

from lab.commands.explain.knobs import queues
from lab.commands.explain.knobs.knob import MOST_OTHERS, Kind, Knob, amounts, choice
from lab.commands.explain.scene import UNLIMITED, Scene
from lab.commands.explain.words.kueue_books import Books
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE
from lab.model.kueue.plain import COHORT_PREFIX
from lab.model.units import short_name
from lab.replay.watching import Noted


def suggest(scene: Scene, note: Noted) -> Iterator[Knob]:
    books = Books(scene)
    if note.queue == NONE or books.member(note.queue) == NONE:
        return
    rules, is_plain = books.rules(note.queue), books.is_plain(note.queue)
    if note.rule in (Reason.QUOTA, Reason.CEILING):
        yield from _plain_quotas(scene, note) if is_plain else _quotas(books, note)
    if note.rule in (WaitReason.BEHIND, WaitReason.RESERVED):
        yield _rule(books, scene.queue_of(note.other), "queueingStrategy", "BestEffortFIFO")
    if note.rule in (Reason.QUOTA, WaitReason.RESERVED):
        queue = note.queue if note.other == NONE else scene.queue_of(note.other)
        if books.rules(queue).reclaim_within_cohort != "Any":
            yield _rule(books, queue, "preemption.reclaimWithinCohort", "LowerPriority", "Any")
    if note.rule == Reason.QUOTA and rules.within_cluster_queue == "Never":
        yield _rule(books, note.queue, "preemption.withinClusterQueue", "LowerPriority")
    if note.rule == Reason.QUEUE_CLOSED and rules.stop_policy != "None" and not is_plain:
        yield _rule(books, note.queue, "stopPolicy", "None")


def _rule(books: Books, queue: int, field: str, *values: str) -> Knob:
    name = books.scene.queues[queue]
    path, whose = ("policy.queue_defaults", "every queue") if books.is_plain(queue) else (f"queues.{name}", name)
    return choice(f"{path}.{field}", Kind.POLICY, f"give {whose} the {field}", *values)


def _plain_quotas(scene: Scene, note: Noted) -> Iterator[Knob]:
    for each in scene.lineage(note.queue):
        if scene.written("capability", each, note.resource) != NEVER:
            yield queues.quota(scene, "capability", each, note.resource, note)
    yield from queues.guarantees(scene, note.resource, note, scene.lineage(note.queue))
    if scene.written("deserved", note.queue, note.resource) != NEVER:
        yield queues.quota(scene, "deserved", note.queue, note.resource, note)
    else:
        yield queues.weight(scene, note.queue)


def _quotas(books: Books, note: Noted) -> Iterator[Knob]:
    scene, resource, own = books.scene, note.resource, books.member(note.queue)
    cell, flavor = books.cell(note.flavor, resource), scene.batch.flavors[note.flavor]
    fields = [(own, "nominal", "nominalQuota")]
    fields += [(each, "borrowing_limit", "borrowingLimit") for each in books.lineage(own)]
    fields += [(each, "lending_limit", "lendingLimit") for each in list(books.keepers(own, cell))[:MOST_OTHERS]]
    for member, grid, field in fields:
        name, base = books.names[member], books.written(grid, member, cell)
        is_queue = books.quotas["quota_nodes"]["is_queue"][books.members["spec"][member]]
        name = COHORT_PREFIX + name if not is_queue and name in books.objects.cluster_queues else name
        path = f"queues.{name}.flavors.{flavor}.{short_name(scene.resources[resource])}.{field}"
        if base < UNLIMITED:
            bound = base + queues.plenty(scene, resource, note)
            if field == "lendingLimit":
                bound = max(books.written("nominal", member, cell), base)
            what, by = f"the {field} of {name} in {flavor}", note.asked - note.available
            yield amounts(scene, path, Kind.QUOTA, what, resource, base, bound, by)
