"""Why pods found no node: what the nodes had free when the scheduler had done."""

from dataclasses import dataclass

import numpy as np

from lab.commands.explain.scene import Scene, in_words
from lab.commands.explain.words.said import Said
from lab.kernel.engine.state import Cluster
from lab.kernel.jit import NONE
from lab.model.units import counted, short_name
from lab.replay.pack import Array
from lab.replay.watching import Noted
from lab.schedulers.kueue.settings import Configuration
from lab.schedulers.volcano.conf import Conf


@dataclass(frozen=True)
class Survey:
    """Of the nodes, for one pod."""

    up: Array
    suitable: Array
    lacking: dict[int, int]
    """By resource, how many of the suitable nodes have too little."""
    scarcest: int
    places: int
    free: Array
    room: Array


def survey(scene: Scene, task: int) -> Survey:
    cluster, request = _cluster(scene).arrays, scene.request(task)
    nodes, count = cluster["nodes"], scene.batch.trace.nodes.height
    suitable = up = nodes["up"][:count]
    if _heeds_selectors(scene):
        constraint = scene.inputs["shapes"]["constraint"][scene.inputs["tasks"]["shape"][task]]
        suitable = (
            up
            & (scene.inputs["allowed"][constraint] & ~scene.sim.arrays["excluded_profiles"])[nodes["profile"][:count]]
        )
    room = cluster["room"][:count][suitable]
    asked = list(dict.fromkeys([*scene.by_interest(request), *np.flatnonzero(request).tolist()]))
    fitting = {each: room[:, each] // request[each] for each in asked}
    lacking = {each: int((pods == 0).sum()) for each, pods in fitting.items() if not pods.all()}
    wanted = scene.inputs["tasks"]["replicas"][task]
    scarcity = {each: (min(pods.sum(dtype=float), wanted), -lacking.get(each, 0)) for each, pods in fitting.items()}
    scarcest = min(scarcity, key=scarcity.__getitem__, default=NONE) if len(room) else NONE
    places = int(np.min(list(fitting.values()), axis=0).sum()) if fitting else len(room)
    return Survey(up, suitable, lacking, scarcest, places, cluster["free"][:count][suitable], room)


def _cluster(scene: Scene) -> Cluster:
    """A job is rejected by what the nodes would have were they empty."""
    is_rejected = scene.run.standing == "rejected"
    cluster: Cluster = scene.state.admission.empty if is_rejected else scene.sim.cluster
    return cluster


def _heeds_selectors(scene: Scene) -> bool:
    conf = scene.policy.config_if(Conf)
    plugin = conf and conf.plugin("predicates")
    return not conf or bool(
        plugin and plugin.flags.get("enablePredicate", True) and scene.state.conf.record("arguments")["selectors"]
    )


def no_node(scene: Scene, note: Noted) -> Said:
    seen, pod = survey(scene, note.task), scene.pod(note.task)
    if note.asked == 1:
        text = f"no node has room for a pod of {pod}"
    elif note.job == scene.job and scene.run.standing == "running" and note.asked == note.available + 1:
        text = f"no node has room for one more pod of {pod}"
    elif scene.policy.config_if(Conf) and len(scene.tasks_of(note.job)) > 1:
        text = f"there is room for {note.available:,} of {note.asked:,} pods, and then none for one of {pod}"
    else:
        text = f"there is room for {note.available:,} of {note.asked:,} pods of {pod}"
    parts = [text, _by_node(scene, seen), _scarcity(scene, note, seen)]
    is_held = seen.scarcest != NONE and scene.run.standing != "rejected"
    held = scene.held_on(seen.suitable, seen.scarcest) if is_held else {}
    return Said("; ".join(filter(None, parts)), held, seen.scarcest)


def _by_node(scene: Scene, seen: Survey) -> str:
    nodes, others = int(seen.up.sum()), int((seen.up & ~seen.suitable).sum())
    what = "selector, GPU models or flavor" if scene.policy.config_if(Configuration) else "selector or GPU models"
    parts = [f"{others:,} {'does' if others == 1 else 'do'} not match its {what}"] if others else []
    for resource, count in seen.lacking.items():
        parts.append(f"{count:,} {'lacks' if count == 1 else 'lack'} {short_name(scene.resources[resource])}")
    if not nodes:
        return "no node is up"
    return f"of {counted(nodes, 'node')}, {in_words(parts)}" if parts else ""


def _scarcity(scene: Scene, note: Noted, seen: Survey) -> str:
    if seen.scarcest == NONE:
        return ""
    resource, where = seen.scarcest, "" if (seen.up == seen.suitable).all() else " on the nodes that match"
    free, most = int(seen.free[:, resource].clip(0).sum()), int(seen.room[:, resource].max())
    has = scene.sim.arrays["task_pods"][note.task] if scene.policy.scheduler in ("kueue", "edl") else 0
    text = f"{scene.of(free, resource)} free{where}"
    text += f", at most {scene.amount(most, resource)} in one place" if most < free else ""
    if seen.places + has >= note.asked:
        others = " or to other gangs that fell short" if scene.policy.config_if(Conf) else ""
        text += f", but in its turn room went to its other pods{others}"
    return text
