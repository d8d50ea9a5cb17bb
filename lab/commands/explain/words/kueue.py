"""The words for Kueue's refusals, and for a ClusterQueue's quotas."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.commands.explain.scene import Scene
from lab.commands.explain.words import common
from lab.commands.explain.words.kueue_books import Books
from lab.commands.explain.words.said import Said, of_queue
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NONE
from lab.model.explanation import Ground
from lab.model.kueue.plain import COHORT_PREFIX
from lab.model.units import SECOND, counted, format_seconds
from lab.replay.watching import Noted
from lab.schedulers.kueue.kernel import quota_tree
from lab.schedulers.kueue.kernel.state import WorkloadState
from lab.schedulers.kueue.settings import Configuration


def say(scene: Scene, note: Noted) -> Said:
    books = Books(scene)
    match note.rule:
        case Reason.QUOTA | Reason.CEILING:
            return _over_quota(books, note)
        case Reason.UNCOVERED:
            return Said("no resource group of the ClusterQueue covers this resource")
        case Reason.NO_FLAVOR:
            return Said("no flavor of the ClusterQueue suits its pods' selector, affinity and tolerations")
        case Reason.QUEUE_MISSING:
            return Said("its queue is no ClusterQueue, so Kueue never admits it")
        case Reason.QUEUE_CLOSED:
            return Said(_stopped(books, note))
        case Reason.NO_VICTIMS:
            return Said(_no_victims(books, note))
        case WaitReason.BEHIND:
            return Said(f"under StrictFIFO only the queue's head is tried, and that is {scene.name_of(note.other)}")
        case WaitReason.RESERVED:
            other, queue = scene.name_of(note.other), scene.queues[scene.queue_of(note.other)]
            return Said(f"it would fit, but in each cycle {other}, the head of {queue}, reserves the cohort's quota")
        case WaitReason.BACKING_OFF:
            return Said(_backing_off(scene, note))
        case WaitReason.PARTLY_ADMITTED:
            return Said(f"it was admitted with {note.available:,} of {counted(note.asked, 'pod')}, and never grows")
        case Reason.NOT_ITS_TURN:
            return Said("it would be admitted, but is parked until a job of its cohort ends or an object is edited")
    return common.say(scene, note)


def _over_quota(books: Books, note: Noted) -> Said:
    scene, member, resource = books.scene, books.member(note.queue), note.resource
    what = "available" if note.rule == Reason.QUOTA else "that the queue can ever have"
    text = f"{scene.amount(note.asked, resource)} asked > {scene.amount(note.available, resource)} {what}"
    text += f" in flavor {scene.batch.flavors[note.flavor]}; {books.levels(member, books.cell(note.flavor, resource))}"
    return Said(text, books.held(member, note.flavor, resource) if note.rule == Reason.QUOTA else {})


def _stopped(books: Books, note: Noted) -> str:
    if books.scene.state.arrays["jobs"]["state"][note.job] == WorkloadState.HELD:
        return "its LocalQueue is stopped, or is not there"
    if books.scene.queues[note.queue] not in books.objects.cluster_queues:
        return "the ClusterQueue is not there yet"
    if (stop := books.rules(note.queue).stop_policy) != "None":
        return f"the ClusterQueue has the stopPolicy {stop}"
    return "the ClusterQueue is inactive: one of its flavors is missing, or its cohorts form a loop"


def _no_victims(books: Books, note: Noted) -> str:
    rules, policy = books.rules(note.queue), books.scene.policy.config_if(Configuration)
    borrowing = "fair sharing" if policy and policy.strategies else f"borrowWithinCohort {rules.borrow_within_cohort}"
    return (
        f"no set of victims makes room for priority {books.scene.inputs['jobs']['priority'][note.job]}, under "
        f"withinClusterQueue {rules.within_cluster_queue}, reclaimWithinCohort {rules.reclaim_within_cohort} "
        f"and {borrowing}"
    )


def _backing_off(scene: Scene, note: Noted) -> str:
    timers = scene.state.timers.arrays
    text = "its pods found no nodes within the timeout of waitForPodsReady, so it was evicted"
    if not (slot := timers["position"][note.job]):
        return f"{text}; that would go on for ever, and the lab has stopped trying"
    return f"{text}, and is queued again in {format_seconds((timers['slots']['key'][slot] - scene.run.now) / SECOND)}"


def describe_queue(scene: Scene, queue: int) -> Iterator[Ground]:
    books = Books(scene)
    member = books.member(queue)
    if member == NONE:
        name = scene.queues[queue].removeprefix(COHORT_PREFIX)
        member = books.names.index(name) if name in books.names else NONE
    if member == NONE:
        yield Ground("ceiling", "quota", "ceiling", None, scene.queues[queue], "it is no ClusterQueue and no cohort")
        return
    most = books.tree["potential_available"][member].reshape(-1, len(scene.resources))
    for resource in scene.by_interest(most.sum(axis=0, dtype=float)):
        for flavor in np.flatnonzero(most[:, resource]).tolist():
            yield from _describe_cell(books, queue, member, flavor, resource)
    if (
        scene.policy.config_if(Configuration)
        and Configuration.of(scene.policy).strategies
        and books.members["parent"][member] != NONE
    ):
        share, weight = (
            scene.ask(lambda s: quota_tree.share(s, member)),
            scene.ask(lambda s: quota_tree.spec_of(s, member).weight),
        )
        text = f"its fair share is {share:.4g}: the thousandths of its cohort's quota that it borrows, in the resource "
        text += f"where those are most, over its weight of {weight:g}"
        yield Ground("share", "fair-sharing", "share", None, scene.queues[queue], text)


def _describe_cell(books: Books, queue: int, member: int, flavor: int, resource: int) -> Iterator[Ground]:
    scene, cell, name = books.scene, books.cell(flavor, resource), books.scene.batch.flavors[flavor]
    usage, quota, kept, most = (
        books.tree[each][member, cell] for each in ("usage", "subtree_quota", "local_quota", "potential_available")
    )
    parent, limit = books.members["parent"][member], books.written("borrowing_limit", member, cell)
    share = f"its nominalQuota is {scene.amount(books.written('nominal', member, cell), resource)}"
    if quota != books.written("nominal", member, cell):
        share += f", and {scene.amount(quota, resource)} with what its members lend"
    if books.is_plain(queue):
        share += ", mapped from the plain queue's deserved or weight"
    share += f"; a lendingLimit keeps {scene.amount(kept, resource)}" if kept else ""
    if parent == NONE:
        why = "its own quota, with no cohort above it"
    elif most == quota + limit:
        why = f"its quota and a borrowingLimit of {scene.amount(limit, resource)}"
    else:
        why = f"all that cohort {books.names[parent]} can have" + (", and what it keeps" if kept else "")
    available = scene.ask(lambda s: quota_tree.available(s, member, cell))
    for stage, amount, text in (
        ("use", usage, f"{scene.amount(usage, resource)} admitted"),
        ("share", quota, share),
        ("ceiling", most, f"the ceiling is {scene.amount(most, resource)}: {why}"),
        ("available", available, f"{scene.amount(available, resource)} available now: {books.levels(member, cell)}"),
    ):
        yield replace(of_queue(scene, queue, stage, "quota", resource, amount, f"in {name}, {text}"), flavor=name)
