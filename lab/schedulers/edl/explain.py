"""Explains what EDL's planner did with a job, and suggests the switches that might help."""

from collections.abc import Iterator

from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import Message, explain_common, no_node, over
from lab.diagnosis.remedies import CandidateEdit, EditKind, choice, switch
from lab.diagnosis.watching import PausedRun, Refusal, in_words
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import NONE
from lab.model.units import counted
from lab.schedulers.edl.settings import Edl


def explain_refusal(run: PausedRun, refusal: Refusal) -> Message:
    match refusal.rule:
        case WaitReason.BELOW_MINIMUM:
            planned = counted(refusal.available, "trainer")
            text = f"the autoscaler has planned {planned}, below its minimum of {refusal.asked}"
            kept = f"; Kubernetes refuses that and keeps {refusal.used}, but the next plan starts from it"
            return Message(text + (kept if refusal.used != refusal.available else ""))
        case Reason.ENDLESS_PLAN:
            return Message(f"the plan never ends, so no job is scaled: {_endless(run, refusal)}")
        case WaitReason.WITHIN_LIMIT:
            return Message(f"no job is scaled down for it, since the cluster is within its limits: {_load(run)}")
        case Reason.NO_VICTIMS:
            return Message(f"{_load(run)}, but {_no_spare(run)}")
        case WaitReason.MAKING_WAY:
            return Message("no job grows while another is short of its minimum")
        case WaitReason.NO_ROOM:
            return _no_room(run, refusal)
        case Reason.NOT_ITS_TURN:
            needs_node = "; a step up also needs a node with room" if Edl.of(run.policy).node_check else ""
            return Message(
                f"the totals have room for one more trainer, but the plan kept none: {_load(run)}{needs_node}"
            )
        case Reason.NO_NODE:
            return no_node(run, refusal, keeps_placed_pods=True)
    return explain_common(run, refusal)


def _load(run: PausedRun) -> str:
    requested, draft = run.state.record("requested"), run.state.planner.record("plan")
    pairs = ((CPU, requested["cpu"], draft["cpu_limit"]), (GPU, requested["gpu"], draft["gpu_limit"]))
    return "all pods ask for " + in_words(
        f"{run.of(asked, each)} {'>' if asked > limit else '<='} the limit of {run.amount(limit, each)}"
        for each, asked, limit in pairs
        if asked or each == CPU
    )


def _endless(run: PausedRun, refusal: Refusal) -> str:
    planner, culprit = run.state.planner, run.name_of(refusal.other)
    if refusal.resource != NONE:
        return f"{_load(run)}, and scaling {culprit} down for ever frees none of what is over"
    total, limit = planner.record("total")["gpu"], planner.record("plan")["gpu_limit"]
    if limit < total and run.request(run.tasks_of(refusal.other)[-1])[GPU]:
        return (
            f"{culprit} is scaled up while there is room within {run.of(total, GPU)}, and down again while the "
            f"cluster is above the limit of {run.amount(limit, GPU)}"
        )
    return f"it scales {culprit} for ever; {_load(run)}"


def _no_spare(run: PausedRun) -> str:
    planner = run.state.planner
    planned = planner.arrays["candidates"][: planner.record("plan")["candidates"]]
    if len(negative := planned[planned["planned"] < 0]):
        counts = in_words(f"{each['planned']} for {run.name_of(each['job'])}" for each in negative)
        return f"Kubernetes refuses the plan's count of {counts}"
    why = "no job in the plan has a trainer to spare" if len(planned) else "the plan has no job to scale down"
    return why + _left_out(run, set(planned["job"].tolist()))


def _left_out(run: PausedRun, planned: set[int]) -> str:
    """Names the jobs that have more than their minimum, and that a pending trainer keeps out of the plan."""
    jobs = run.inputs["jobs"]
    rich = (run.sim.arrays["jobs"]["pods"] > jobs["minimum"]).nonzero()[0].tolist()
    pending = run.state.arrays["pending"]["pods"]
    hidden = [run.name_of(job) for job in rich if job not in planned and pending[jobs["end_task"][job] - 1]]
    return f"; a pending trainer keeps {in_words(hidden)} out of the plan" if hidden else ""


def _no_room(run: PausedRun, refusal: Refusal) -> Message:
    resource, limit, edl = refusal.resource, refusal.used + refusal.available, Edl.of(run.policy)
    assert resource != NONE
    text = over(run, resource, [(refusal.used, "requested")], refusal.asked, limit)
    total = run.sim.arrays["total"][resource]
    if resource == MEMORY:
        text = text.replace(" > ", " >= ") + ", the cluster's memory"
    else:
        text += ", the cluster's" if limit == total else f", which is {edl.max_load:g} of {run.amount(total, resource)}"
    return Message(f"{text}; no trainer is taken from one job to grow another", run.held(resource))


def suggest_edits(run: PausedRun, refusal: Refusal) -> Iterator[CandidateEdit]:
    edl = Edl.of(run.policy)
    for name in ("floor", "one_way_sweeps", "pending_unlocks", "stays_within", "makes_way"):
        if not getattr(edl, name):
            yield switch(f"policy.switches.{name}", EditKind.POLICY, f"switch `{name}` on", "on")
    if refusal.rule == Reason.ENDLESS_PLAN and edl.max_load < 1:
        yield choice("policy.max_load", EditKind.POLICY, "raise max_load to", "1")


EXPLAINER = Explainer(explain_refusal=explain_refusal, suggest_edits=suggest_edits)
