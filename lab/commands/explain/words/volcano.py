"""The words for Volcano's refusals. A refusal has what was asked and available; the accounts give the terms."""

from collections.abc import Iterator

import numpy as np

from lab.commands.explain.scene import Held, Scene, in_words
from lab.commands.explain.words import common
from lab.commands.explain.words.said import Said, of_queue, over
from lab.commands.explain.words.volcano_quotas import books, ceiling_of, share_in_brief, share_of
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.explanation import Ground
from lab.model.units import counted
from lab.replay.watching import Noted
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.kernel.conf import Plugin, Question
from lab.schedulers.volcano.kernel.state import Phase

_QUOTAS = (Plugin.PROPORTION, Plugin.CAPACITY)
_CRASHES = {
    Reason.GUARANTEES: "the guarantees come to {asked}, and the cluster has {available}",
    Reason.OVERCOMMIT: "pods hold {asked}, and the overcommit budget is {available}",
    Reason.DESERVED: "proportion hands out {asked}, and {available} is left",
    Reason.ELASTIC: "it discounts {asked} of surplus from an account of {available}",
}


def say(scene: Scene, note: Noted) -> Said:
    match note.rule:
        case WaitReason.LIVELOCK:
            return Said("the cycles of this instant never settle; the lab stopped them, and these are the last one's")
        case _ if note.stage == Stage.OPEN:
            asked, available = (scene.amount(each, note.resource) for each in (note.asked, note.available))
            why = _CRASHES[Reason(note.rule)].format(asked=asked, available=available)
            return Said(f"the scheduler crashes, and decides nothing: {why}", rule="crash")
        case Reason.OVERCOMMIT:
            return _overcommit(scene, note)
        case Reason.CEILING | Reason.DESERVED:
            return _over_quota(scene, note)
        case Reason.OVERUSED:
            return _overused(scene, note)
        case Reason.QUEUE_AHEAD:
            return Said(f"allocate ends for all at {scene.queues[note.queue]}, which is first and has no job left")
        case Reason.QUEUE_TREE:
            is_faulty = scene.state.record("cycle")["has_faulty_tree"]
            why = "children have more than their parent" if is_faulty else "a queue that has children has a job"
            return Said(f"capacity refuses every job while {why}", rule="capacity")
        case Reason.NO_VICTIMS:
            return _no_victims(scene, note)
        case WaitReason.PIPELINED:
            return Said(
                "preempt or reclaim promises its pods nodes in each cycle; allocate places only pods that have no "
                "promise, and the promise lapses when the cycle closes"
            )
        case Reason.NOT_ITS_TURN:
            return _untried(scene, note)
    return common.say(scene, note)


def _panel(scene: Scene, question: Question) -> list[Plugin]:
    return [Plugin(each) for each in scene.state.conf.arrays["panels"][question] if each > Plugin.END_OF_TIER]


def plugin_behind(scene: Scene, note: Noted) -> str:
    """Only admission's ceiling, and reclaim's share, can be either plugin's. Then it is the one whose figures fit."""
    if note.stage == Stage.ALLOCATE or (note.stage == Stage.RECLAIM and note.rule == Reason.CEILING):
        return "capacity" if note.rule == Reason.CEILING else "proportion"
    if note.resource == NONE:
        return "capacity"
    questions = [Question.ENQUEUEABLE] if note.stage == Stage.ENQUEUE else [Question.ALLOCATABLE, Question.MAY_RECLAIM]
    asked = [each.name.lower() for question in questions for each in _panel(scene, question) if each in _QUOTAS]
    return min(asked, key=lambda plugin: abs(_terms(scene, note, plugin)[1][-1][0]))


def _terms(scene: Scene, note: Noted, plugin: str) -> tuple[float, list[tuple[float, str]]]:
    """The limit, and what counts against it. The last term is what the cycle itself had added by then."""
    quota, accounts = getattr(scene.state, plugin), scene.state.accounts
    limit = books(scene, quota, note.rule.name.lower(), note.queue, note.resource)
    allocated, inqueue, elastic = (
        books(scene, accounts, name, note.queue, note.resource) for name in ("allocated", "inqueue", "elastic")
    )
    terms = [(allocated, "allocated")]
    if note.stage == Stage.ENQUEUE:
        terms += [(inqueue, "admitted"), (-elastic, "elastic")]
    rest = limit - note.available - sum(value for value, _ in terms)
    return limit, [*terms, (rest, "counted in this cycle" if note.stage == Stage.ENQUEUE else "placed on trial")]


def _over_quota(scene: Scene, note: Noted) -> Said:
    plugin, queue, resource = plugin_behind(scene, note), note.queue, note.resource
    if resource == NONE:
        return Said(f"the queue may not reclaim: {_against_share(scene, note, plugin)}", rule=plugin)
    limit, terms = _terms(scene, note, plugin)
    why = (ceiling_of if note.rule == Reason.CEILING else share_in_brief)(scene, plugin, queue, resource)
    text = f"{over(scene, resource, terms, note.asked, limit)}; {why}"
    if resource not in scene.asked_by(note.job) and scene.inputs["divisible"][resource]:
        text += "; this version tests even what the job does not ask for"
    is_tree = plugin == "capacity" and Conf.of(scene.policy).is_tree
    queues = None if queue >= len(scene.queues) else scene.below(queue) if is_tree else [queue]
    held = scene.held(resource, queues)
    if note.stage == Stage.ENQUEUE:
        held = _admitted(scene, resource, queues) | held
    return Said(text, held, rule=plugin)


def _admitted(scene: Scene, resource: int, queues: list[int] | None) -> Held:
    """The minimums of the jobs that are admitted and do not run."""
    rows = scene.state.job_rows.arrays["used"][0]
    jobs, minimums = scene.state.arrays["jobs"][:rows], scene.state.arrays["min_resources"][:rows, resource]
    waits = jobs["is_live"] & (jobs["phase"] == Phase.INQUEUE) & (minimums > 0)
    waits &= queues is None or np.isin(jobs["queue"], queues)
    amounts = minimums[waits] * scene.state.arrays["units"][resource]
    return dict(zip(jobs["number"][waits].tolist(), amounts.tolist(), strict=True))


def _overcommit(scene: Scene, note: Noted) -> Said:
    resource, factor = note.resource, scene.state.conf.record("arguments")["overcommit_factor"]
    if resource == NONE:
        return Said(f"the cluster has no room left, even counted {factor:g} times")
    total, used = (
        scene.state.accounts.arrays[name][resource] * scene.state.arrays["units"][resource]
        for name in ("total", "used")
    )
    terms = [(used, "in use"), (total * factor - note.available - used, "admitted")]
    text = over(scene, resource, terms, note.asked, total * factor)
    held = _admitted(scene, resource, None) | scene.held(resource)
    return Said(f"{text}, which is {factor:g} times the cluster's {scene.amount(total, resource)}", held)


def _standing(scene: Scene, note: Noted, plugin: str, resource: int) -> tuple[float, float]:
    allocated = books(scene, scene.state.accounts, "allocated", note.queue, resource)
    return allocated, books(scene, getattr(scene.state, plugin), "deserved", note.queue, resource)


def _against_share(scene: Scene, note: Noted, plugin: str) -> str:
    pairs = ((each, *_standing(scene, note, plugin, each)) for each in scene.asked_by(note.job))
    return "it has " + in_words(
        f"{scene.of(allocated, each)} of a deserved {scene.amount(share, each)}" for each, allocated, share in pairs
    )


def _overused(scene: Scene, note: Noted) -> Said:
    resources = scene.by_interest(scene.sim.arrays["total"])
    if Conf.of(scene.policy).switches["overused"] == "exceeded":
        resource = max(resources, key=lambda each: np.subtract(*_standing(scene, note, "proportion", each)) > 0)
        sign, when = ">", "it is above its share"
    else:
        resource, sign, when = [*scene.asked_by(note.job), *resources, 0][0], ">=", "it has its share of everything"
    allocated, share = (scene.amount(each, resource) for each in _standing(scene, note, "proportion", resource))
    text = f"{allocated} allocated {sign} {share}, and a queue gets no turn once {when}"
    why = share_in_brief(scene, "proportion", note.queue, resource)
    return Said(f"{text}; {why}", scene.held(resource, [note.queue]), resource, "proportion")


def _no_victims(scene: Scene, note: Noted) -> Said:
    is_reclaim = note.stage == Stage.RECLAIM
    panel = _panel(scene, Question.RECLAIM_VICTIMS if is_reclaim else Question.PREEMPT_VICTIMS)
    judges = in_words(each.name.lower() for each in panel)
    if not panel:
        return Said(f"no plugin is set to offer victims to {note.stage.name.lower()}")
    whose = "other, reclaimable queues" if is_reclaim else "its own queue"
    text = f"on no node do the victims that {judges} would allow in {whose} make room for a pod"
    return Said(text + (f", after {note.available:,} of {counted(note.asked, 'pod')}" if note.available else ""))


def _untried(scene: Scene, note: Noted) -> Said:
    action = note.stage.name.lower()
    if note.stage not in scene.state.conf.arrays["actions"]:
        return Said(f"it waits for the action {action}, which the configuration does not list", rule="no-action")
    return Said(f"{action} passed over it, or gave back what it had placed, with no test failed")


def describe_queue(scene: Scene, queue: int) -> Iterator[Ground]:
    plugins = [each for each in ("proportion", "capacity") if Conf.of(scene.policy).plugin(each)]
    has_crashed = scene.state.record("crash")["rule"] != Reason.NO_REASON
    shares = {each: share_of(scene, each, queue) for each in plugins if not has_crashed}
    for resource in scene.by_interest(scene.sim.arrays["total"]):
        yield common.use(scene, queue, resource)
        if not shares:
            why = "the scheduler crashes" if has_crashed else "neither proportion nor capacity is listed"
            yield of_queue(scene, queue, "ceiling", "volcano", resource, NEVER, f"no share and no ceiling: {why}")
        for plugin, words in shares.items():
            quota = getattr(scene.state, plugin)
            share, ceiling = (books(scene, quota, name, queue, resource) for name in ("deserved", "ceiling"))
            yield of_queue(scene, queue, "share", plugin, resource, share, words[resource])
            yield of_queue(
                scene, queue, "ceiling", plugin, resource, ceiling, ceiling_of(scene, plugin, queue, resource)
            )
