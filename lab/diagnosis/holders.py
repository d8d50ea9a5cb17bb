"""Who holds what a job lacks: other jobs, and in a snapshot also the pods that are no jobs."""

import json
from dataclasses import dataclass

import numpy as np

from lab.diagnosis.messages import Message
from lab.diagnosis.watching import PausedRun, Refusal
from lab.kernel.jit import NONE
from lab.model.explanation import Holder
from lab.model.observations import OTHER_PODS
from lab.replay.arrays import Array

MOST_HOLDERS = 10


@dataclass(frozen=True)
class Holders:
    largest: tuple[Holder, ...]
    count: int
    suffice: bool
    """Whether there would be enough without them."""
    supposed: list[str]
    """The jobs that hold some only in the model, since the snapshot has them pending."""
    are_needed: bool
    """Whether there is too little even without the supposed ones."""


def holders_of(run: PausedRun, refusal: Refusal, message: Message, resource: int) -> Holders:
    is_of_quota = message.nodes is None and run.policy.traits.uses_quota_objects
    only_here = run.replay.admitted_only_here if is_of_quota else run.replay.placed_only_here
    held = {job: amount for job, amount in message.held.items() if job not in only_here}
    found = [
        Holder(run.name_of(job), run.queues[run.queue_of(job)], run.natural(amount, resource))
        for job, amount in sorted(held.items(), key=lambda item: (-item[1], item[0]))[:MOST_HOLDERS]
    ]
    count, suffice = len(held), refusal.asked <= refusal.available + sum(message.held.values())
    supposed = {job: amount for job, amount in message.held.items() if job in only_here and job != refusal.job}
    are_needed = not supposed or refusal.asked > refusal.available + sum(supposed.values())
    if message.nodes is not None:
        pods, nodes = other_pods(run), np.flatnonzero(message.nodes)
        rows = np.flatnonzero(message.nodes[pods.nodes] & (pods.requests[:, resource] > 0))
        for row in rows[np.argsort(-pods.requests[rows, resource], kind="stable")[:MOST_HOLDERS]].tolist():
            node = run.batch.trace.nodes["name"][int(pods.nodes[row])]
            found.append(Holder(pods.names[row], None, run.natural(pods.requests[row, resource], resource), node))
        empty = run.inputs["capacity"].copy()
        np.add.at(empty, pods.nodes, pods.requests)
        count, suffice = count + len(rows), _fits(run, refusal, empty[nodes])
        are_needed = not (supposed and _fits(run, refusal, _free_without(run, {*supposed, refusal.job})[nodes]))
    largest = tuple(sorted(found, key=lambda each: -each.amount)[:MOST_HOLDERS])
    return Holders(largest, count, bool(count and suffice and are_needed), [*map(run.name_of, supposed)], are_needed)


@dataclass(frozen=True)
class OtherPods:
    names: list[str]
    nodes: Array
    requests: Array


def other_pods(run: PausedRun) -> OtherPods:
    """A node's resources are what these leave."""
    known = run.replay.loaded.derived
    if OtherPods not in known:
        cells = run.batch.trace.nodes[OTHER_PODS].to_list()
        pods = [(name, node, own) for node, text in enumerate(cells) for name, own in json.loads(text or "{}").items()]
        requests = np.array([[own.get(each, 0) for each in run.resources] for _, _, own in pods], np.int64)
        nodes = np.array([node for _, node, _ in pods], np.int64)
        known[OtherPods] = OtherPods([name for name, _, _ in pods], nodes, requests.reshape(-1, len(run.resources)))
    found: OtherPods = known[OtherPods]
    return found


def _free_without(run: PausedRun, jobs: set[int]) -> Array:
    free: Array = run.sim.cluster.arrays["free"].copy()
    allocations = run.sim.arrays["allocations"]
    for job in jobs:
        index = run.sim.arrays["jobs"]["allocations"][job]
        while index != NONE:
            each = allocations[index]
            free[each["node"]] += each["pods"] * run.request(each["task"])
            index = each["next"]
    return free


def _fits(run: PausedRun, refusal: Refusal, room: Array) -> bool:
    """Whether nodes with that room would take the pods of the refused task."""
    if refusal.task == NONE:
        return False
    request = run.request(refusal.task)
    places = (room.clip(0)[:, request > 0] // request[request > 0]).min(axis=1, initial=refusal.asked)
    return bool(places.sum() >= min(refusal.asked, run.inputs["tasks"]["replicas"][refusal.task]))
