"""Knobs that make room on nodes: more of them, larger ones, another placement, or a job that is less choosy."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from lab.commands.explain.knobs.knob import MOST_OTHERS, Kind, Knob, amounts, choice, count, switch
from lab.commands.explain.scene import Scene
from lab.commands.explain.words.nodes import Survey, survey
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.jit import NONE
from lab.model.units import short_name
from lab.replay.watching import Noted
from lab.schedulers.volcano.conf import Conf

LEAST_MORE = 16  # nodes
_NO_MATTER_OF_NODES = (Reason.OVER_CAPABILITY, Reason.QUEUE_CLOSED, Reason.QUEUE_MISSING, WaitReason.BEHIND)


def suggest(scene: Scene, note: Noted, written: pl.DataFrame) -> Iterator[Knob]:
    """`written` are the nodes of the input. Those that the lab has made up cannot be edited."""
    if note.rule in _NO_MATTER_OF_NODES or note.is_about_victims or not written.height:
        return
    task = scene.tasks_of(note.job)[0] if note.task == NONE else note.task
    seen, request = survey(scene, task), scene.request(task)
    homes = scene.batch.trace.nodes["name"].filter(seen.suitable & (scene.inputs["capacity"] >= request).all(axis=1))
    groups = written.filter(pl.col("name").is_in(homes.implode()))["group"].drop_nulls().unique(maintain_order=True)
    for group in groups.head(MOST_OTHERS):
        base = written.filter(group=group).height
        more = max(2 * base, 2 * int(scene.inputs["jobs"]["replicas"][note.job]), LEAST_MORE)
        yield count(f"nodes.{group}.count", Kind.HARDWARE, f"the count of {group}", base, base + more)
    if not len(groups) and seen.suitable.any():
        yield from _larger_node(scene, note, task, seen)
    if note.rule != Reason.NO_NODE:
        return
    is_scattered = (seen.free.clip(0).sum(axis=0, dtype=float) >= request * (note.asked - note.available)).all()
    if is_scattered and not scene.policy.config_if(Conf) and scene.policy.placement != "best-fit":
        yield choice("policy.placement", Kind.POLICY, "place pods with", "best-fit")
    if note.job == scene.job and (seen.up != seen.suitable).any():
        for field in ("node_selector", "gpu_models"):
            yield switch(f"jobs.{scene.name_of(scene.job)}.{field}", Kind.JOB, f"drop the job's {field}", "null")


def _larger_node(scene: Scene, note: Noted, task: int, seen: Survey) -> Iterator[Knob]:
    """The one that lacks the fewest resources."""
    request, pods = scene.request(task), int(scene.inputs["jobs"]["replicas"][note.job])
    node = int(np.flatnonzero(seen.suitable)[(seen.room >= request).sum(axis=1).argmax()])
    name, first = scene.batch.trace.nodes["name"][node], seen.scarcest if note.resource == NONE else note.resource
    for resource in dict.fromkeys([first, *(seen.lacking if note.rule == Reason.NO_NODE else ())]):
        if resource != NONE:
            base, asked = int(scene.inputs["capacity"][node, resource]), int(request[resource])
            path = f"nodes.{name}.resources.{short_name(scene.resources[resource])}"
            bound = base + 2 * max(base, asked * pods)
            yield amounts(scene, path, Kind.HARDWARE, f"what {name} has", resource, base, bound, asked)
