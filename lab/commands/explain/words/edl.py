"""The words for what EDL's planner made of a job."""

from lab.commands.explain.scene import Scene, in_words
from lab.commands.explain.words import common
from lab.commands.explain.words.said import Said, over
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NONE
from lab.model.units import counted
from lab.replay.watching import Noted
from lab.schedulers.edl.settings import Edl


def say(scene: Scene, note: Noted) -> Said:
    match note.rule:
        case WaitReason.BELOW_MINIMUM:
            text = f"the autoscaler has planned {counted(note.available, 'trainer')}, below its least of {note.asked}"
            refusal = f"; Kubernetes refuses that and keeps {note.used}, but the next plan starts from it"
            return Said(text + (refusal if note.used != note.available else ""))
        case Reason.ENDLESS_PLAN:
            return Said(f"the plan never ends, so no job is scaled: {_endless(scene, note)}")
        case WaitReason.WITHIN_LIMIT:
            return Said(f"no job is scaled down for it, since the cluster is not over: {_load(scene)}")
        case Reason.NO_VICTIMS:
            return Said(f"{_load(scene)}, but {_no_spare(scene)}")
        case WaitReason.MAKING_WAY:
            return Said("no job grows while another is short of its minimum")
        case WaitReason.NO_ROOM:
            return _no_room(scene, note)
        case Reason.NOT_ITS_TURN:
            return Said(
                f"the totals have room for one more trainer, but the plan kept none: {_load(scene)}"
                + (
                    "; a step up also needs a node with room"
                    if scene.policy.config_if(Edl) and Edl.of(scene.policy).node_check
                    else ""
                )
            )
    return common.say(scene, note)


def _load(scene: Scene) -> str:
    requested, draft = scene.state.record("requested"), scene.state.planner.record("plan")
    pairs = ((CPU, requested["cpu"], draft["cpu_limit"]), (GPU, requested["gpu"], draft["gpu_limit"]))
    return "all pods ask for " + in_words(
        f"{scene.of(asked, each)} {'>' if asked > limit else '<='} the limit of {scene.amount(limit, each)}"
        for each, asked, limit in pairs
        if asked or each == CPU
    )


def _endless(scene: Scene, note: Noted) -> str:
    planner, culprit = scene.state.planner, scene.name_of(note.other)
    if note.resource != NONE:
        return f"{_load(scene)}, and scaling {culprit} down for ever frees none of what is over"
    total, limit = planner.record("total")["gpu"], planner.record("plan")["gpu_limit"]
    if limit < total and scene.request(scene.tasks_of(note.other)[-1])[GPU]:
        return (
            f"{culprit} is scaled up while there is room within {scene.of(total, GPU)}, and down again while the "
            f"cluster is above the limit of {scene.amount(limit, GPU)}"
        )
    return f"it scales {culprit} for ever; {_load(scene)}"


def _no_spare(scene: Scene) -> str:
    planner = scene.state.planner
    planned = planner.arrays["candidates"][: planner.record("plan")["candidates"]]
    if len(negative := planned[planned["planned"] < 0]):
        counts = in_words(f"{each['planned']} for {scene.name_of(each['job'])}" for each in negative)
        return f"Kubernetes refuses the plan's count of {counts}"
    why = "no job in the plan has a trainer to spare" if len(planned) else "the plan has no job to scale down"
    return why + _left_out(scene, set(planned["job"].tolist()))


def _left_out(scene: Scene, planned: set[int]) -> str:
    """Jobs with a surplus that are not in the plan."""
    jobs = scene.inputs["jobs"]
    rich = (scene.sim.arrays["jobs"]["pods"] > jobs["minimum"]).nonzero()[0].tolist()
    pending = scene.state.arrays["pending"]["pods"]
    hidden = [scene.name_of(job) for job in rich if job not in planned and pending[jobs["end_task"][job] - 1]]
    return f"; a pending trainer keeps {in_words(hidden)} out of the plan" if hidden else ""


def _no_room(scene: Scene, note: Noted) -> Said:
    resource, limit, edl = note.resource, note.used + note.available, scene.policy.config_if(Edl)
    assert edl is not None and resource != NONE
    text = over(scene, resource, [(note.used, "requested")], note.asked, limit)
    total = scene.sim.arrays["total"][resource]
    if resource == MEMORY:
        text = text.replace(" > ", " >= ") + ", the cluster's memory"
    else:
        text += (
            ", the cluster's" if limit == total else f", which is {edl.max_load:g} of {scene.amount(total, resource)}"
        )
    return Said(f"{text}; no trainer is taken from one job to grow another", scene.held(resource))
