"""Explains Volcano's refusals, and how proportion and capacity arrive at a queue's ceiling and share."""

from collections.abc import Iterator

import numpy as np

from lab.diagnosis.explainer import Explainer
from lab.diagnosis.messages import Message, describe_use, explain_common, no_node, of_queue, over
from lab.diagnosis.watching import Held, PausedRun, Refusal, in_words
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NEVER, NONE, State
from lab.model.explanation import Cause
from lab.model.units import counted
from lab.schedulers.volcano.conf import QUEUE_PLUGINS, Conf
from lab.schedulers.volcano.explain_rules import awaited_room, dependencies, outside_its_groups, own_terminating_pods
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Plugin
from lab.schedulers.volcano.kernel.diagnosis import Rule
from lab.schedulers.volcano.kernel.plugins.water_filling import divide_cluster
from lab.schedulers.volcano.kernel.state import Phase
from lab.schedulers.volcano.remedies import suggest_edits

MOST_ROUNDS = 4


def amount_in(run: PausedRun, part: State, name: str, queue: int, resource: int) -> float:
    """A queue's amount in one of a plugin's tables, in the engine's units. An absent amount is 0."""
    return min(max(float(part.arrays[name][queue, resource]), 0.0) * int(run.state.arrays["units"][resource]), NEVER)


def ceiling_of(run: PausedRun, plugin: str, queue: int, resource: int) -> str:
    conf, quota, written = Conf.of(run.policy), getattr(run.state, plugin), run.state.written
    ceiling, rows = amount_in(run, quota, "real_capability", queue, resource), run.state.arrays["queues"]
    has_capability = queue < len(run.queues) and run.written("capability", queue, resource) != NEVER
    if ceiling == NEVER:
        return "there is no ceiling"
    if has_capability and ceiling == amount_in(run, written, "capability", queue, resource):
        return f"the ceiling is its capability of {run.amount(ceiling, resource)}"
    is_tree = plugin == "capacity" and conf.is_tree
    if not ceiling and not has_capability and rows["has_capability"][queue] and conf.switches["ceiling"] != "min-inf":
        return "its capability leaves this resource out, which in this version allows none"
    parent, whole = rows["parent"][queue] if is_tree else -1, run.sim.arrays["total"][resource]
    guarantees = {
        each: amount_in(run, written, "guarantee", each, resource)
        for each in range(len(run.queues))
        if not is_tree or rows["parent"][each] == parent
    }
    own = guarantees.pop(queue, 0)
    source = ""
    if parent >= 0:
        whole, source = amount_in(run, quota, "real_capability", parent, resource), f"{run.queue_name(parent)}'s "
    others = {each: value for each, value in guarantees.items() if value and (parent >= 0 or not is_tree)}
    less = in_words(f"{run.amount(value, resource)} guaranteed to {run.queues[each]}" for each, value in others.items())
    if abs(whole - sum(others.values()) - ceiling) <= 1:
        source = source or ("" if others else "the cluster's ")
        return f"the ceiling is {source}{run.amount(whole, resource)}" + (f" less {less}" if others else "")
    if ceiling == own and whole < own + sum(others.values()):
        return f"the guarantees exceed {source}{run.amount(whole, resource)}, so the ceiling is its own guarantee"
    return f"the ceiling is {run.amount(ceiling, resource)}, which comes down from the capabilities above it"


def share_in_brief(run: PausedRun, plugin: str, queue: int, resource: int) -> str:
    share = amount_in(run, getattr(run.state, plugin), "deserved", queue, resource)
    text = f"the share is {run.amount(share, resource)}"
    if plugin == "capacity":
        written = amount_in(run, run.state.written, "deserved", queue, resource)
        if written == share > 0:
            return f"the share is its deserved of {run.amount(share, resource)}"
        own = f"its deserved is {run.amount(written, resource)}" if written else "it names no deserved"
        bound = _bound(run, plugin, queue, resource, share) if share != written else ""
        return f"{text}{bound}: {own}"
    rows, total = run.state.arrays["queues"][: len(run.queues)], run.sim.arrays["total"][resource]
    if not rows["jobs"][queue]:
        return "a queue with no job gets no share"
    weight, weights = rows["weight"][queue], rows["weight"][rows["jobs"] > 0].sum()
    by_weight = total * (weight / max(weights, 1))
    part = f"{run.amount(total, resource)} times its weight of {weight} in {weights}"
    if abs(share - by_weight) <= 1:
        return f"{text}: {part}"
    otherwise = "and more that other queues leave" if share > by_weight else "less what other queues are guaranteed"
    return text + (_bound(run, plugin, queue, resource, share) or f": {part}, {otherwise}")


def _bound(run: PausedRun, plugin: str, queue: int, resource: int, share: float) -> str:
    if share and share == amount_in(run, run.state.written, "guarantee", queue, resource):
        return ", its guarantee"
    if share == amount_in(run, getattr(run.state, plugin), "real_capability", queue, resource):
        return f", as {ceiling_of(run, plugin, queue, resource)}"
    if share == amount_in(run, run.state.accounts, "request", queue, resource):
        return ", all that its admitted jobs ask for"
    return ""


def share_of(run: PausedRun, plugin: str, queue: int) -> dict[int, str]:
    """For each resource, a sentence on the queue's share, with proportion's rounds."""
    is_divided = plugin == "proportion" and run.state.arrays["queues"]["jobs"][queue]
    refusals = run.trace_call(queue, divide_cluster) if is_divided else []
    return {
        resource: share_in_brief(run, plugin, queue, resource)
        + _rounds(run, resource, [refusal for refusal in refusals if refusal.resource == resource])
        for resource in range(len(run.resources))
    }


def _rounds(run: PausedRun, resource: int, refusals: list[Refusal]) -> str:
    """Describes the rounds of proportion that changed the share."""
    weight = run.state.arrays["queues"]["weight"][refusals[0].queue] if refusals else 0
    rounds = [
        f"round {number} hands out {run.amount(refusal.available, resource)}, "
        f"its weight is {weight} in {refusal.used}, and it then has {run.amount(refusal.asked, resource)}"
        for number, (refusal, before) in enumerate(zip(refusals, [None, *refusals], strict=False), 1)
        if before is None or before.asked != refusal.asked
    ]
    more = ["and so on"] if len(rounds) > MOST_ROUNDS else []
    return "".join(f"; {each}" for each in [*rounds[:MOST_ROUNDS], *more])


_QUOTAS = (Plugin.PROPORTION, Plugin.CAPACITY)
_CRASHES = {
    Reason.GUARANTEES: "the guarantees come to {asked}, and the cluster has {available}",
    Reason.OVERCOMMIT: "pods hold {asked}, and the overcommit budget is {available}",
    Reason.DESERVED: "proportion hands out {asked}, and {available} is left",
    Reason.ELASTIC: "it discounts {asked} of surplus from an account of {available}",
}


def explain_refusal(run: PausedRun, refusal: Refusal) -> Message:
    match refusal.rule:
        case WaitReason.LIVELOCK if run.sim.livelocks.record("head")["is_caught"]:
            return Message("evictions repeat after every grace; the lab has stopped them until something else happens")
        case WaitReason.LIVELOCK:
            return Message(
                "the cycles of this instant never settle; the lab stopped them, and these reasons are from the last"
            )
        case _ if refusal.stage == Stage.OPEN:
            asked, available = (run.amount(each, refusal.resource) for each in (refusal.asked, refusal.available))
            why = _CRASHES[Reason(refusal.rule)].format(asked=asked, available=available)
            return Message(f"the scheduler crashes, and decides nothing: {why}", rule="crash")
        case Reason.OVERCOMMIT:
            return _overcommit(run, refusal)
        case Reason.CEILING | Reason.DESERVED:
            return _over_quota(run, refusal)
        case Reason.OVERUSED:
            return _overused(run, refusal)
        case Reason.QUEUE_AHEAD if refusal.stage == Stage.BACKFILL:
            return Message(f"backfill stops at a pod of {run.queues[refusal.queue]} that comes first and finds no node")
        case Reason.QUEUE_AHEAD:
            return Message(f"allocate stops at {run.queues[refusal.queue]}, which comes first and has no job left")
        case Reason.QUEUE_TREE:
            is_faulty = run.state.record("cycle")["has_faulty_tree"]
            why = "children have more than their parent" if is_faulty else "a queue that has children has a job"
            if is_faulty and Conf.of(run.policy).switches["cut_to_request"] == "yes":
                why += "; this version first cuts each queue's deserved to what its admitted jobs ask for"
            return Message(f"capacity refuses every job while {why}", rule="capacity")
        case Reason.NO_VICTIMS:
            return _no_victims(run, refusal)
        case WaitReason.PIPELINED:
            return Message(
                "preempt or reclaim promises its pods nodes in each cycle; allocate places only pods that have no "
                "promise, and the promise lapses when the cycle closes"
            )
        case Reason.NOT_ITS_TURN:
            return _untried(run, refusal)
        case Rule.AWAITS_ROOM:
            return awaited_room(run)
        case Rule.TERMINATING:
            return own_terminating_pods(run, refusal)
        case Rule.DEPENDS_ON:
            return dependencies(run, refusal)
        case Reason.NO_NODE if outside := outside_its_groups(run, refusal):
            return outside
        case Reason.NO_NODE:
            return no_node(
                run,
                refusal,
                heeds_selectors=_heeds_selectors(run),
                heeds_pods=_heeds_pods(run),
                stops_at_first_failure=True,
                rivals="its other pods or to other gangs that fell short",
            )
    return explain_common(run, refusal)


def _chain(run: PausedRun, point: ExtensionPoint) -> list[Plugin]:
    return [Plugin(each) for each in run.state.conf.arrays["chains"][point] if each > Plugin.END_OF_TIER]


def plugin_behind(run: PausedRun, refusal: Refusal) -> str:
    """The plugin that refused. Where either could have, it is the one whose figures match the refusal's."""
    if refusal.stage == Stage.ALLOCATE or (refusal.stage == Stage.RECLAIM and refusal.rule == Reason.CEILING):
        return "capacity" if refusal.rule == Reason.CEILING else "proportion"
    if refusal.resource == NONE:
        return "capacity"
    points = [ExtensionPoint.ALLOCATABLE, ExtensionPoint.PREEMPTIVE]
    if refusal.stage == Stage.ENQUEUE:
        points = [ExtensionPoint.JOB_ENQUEUEABLE]
    asked = [each.name.lower() for point in points for each in _chain(run, point) if each in _QUOTAS]
    return min(asked, key=lambda plugin: abs(_terms(run, refusal, plugin)[1][-1][0]))


def _terms(run: PausedRun, refusal: Refusal, plugin: str) -> tuple[float, list[tuple[float, str]]]:
    """The limit, and what counts against it. The last term is what the cycle itself had added by then."""
    quota, accounts = getattr(run.state, plugin), run.state.accounts
    table = "real_capability" if refusal.rule == Reason.CEILING else refusal.rule.name.lower()
    limit = amount_in(run, quota, table, refusal.queue, refusal.resource)
    allocated, inqueue, elastic = (
        amount_in(run, accounts, name, refusal.queue, refusal.resource) for name in ("allocated", "inqueue", "elastic")
    )
    terms = [(allocated, "allocated")]
    if refusal.stage == Stage.ENQUEUE:
        terms += [(inqueue, "admitted"), (-elastic, "elastic")]
    rest = limit - refusal.available - sum(value for value, _ in terms)
    return limit, [*terms, (rest, "counted in this cycle" if refusal.stage == Stage.ENQUEUE else "placed on trial")]


def _over_quota(run: PausedRun, refusal: Refusal) -> Message:
    plugin, queue, resource = plugin_behind(run, refusal), refusal.queue, refusal.resource
    if resource == NONE:
        return Message(f"the queue may not reclaim: {_against_share(run, refusal, plugin)}", rule=plugin)
    limit, terms = _terms(run, refusal, plugin)
    why = (ceiling_of if refusal.rule == Reason.CEILING else share_in_brief)(run, plugin, queue, resource)
    text = f"{over(run, resource, terms, refusal.asked, limit)}; {why}"
    if resource not in run.asked_by(refusal.job) and run.inputs["divisible"][resource]:
        text += "; this version tests even what the job does not ask for"
    is_tree = plugin == "capacity" and Conf.of(run.policy).is_tree
    queues = None if queue >= len(run.queues) else run.below(queue) if is_tree else [queue]
    held = run.held(resource, queues)
    if refusal.stage == Stage.ENQUEUE:
        held = _admitted(run, resource, queues) | held
    return Message(text, held, rule=plugin)


def _admitted(run: PausedRun, resource: int, queues: list[int] | None) -> Held:
    """The minimums of the jobs that are admitted and do not run."""
    rows = run.state.job_rows.arrays["used"][0]
    jobs, minimums = run.state.arrays["jobs"][:rows], run.state.arrays["min_resources"][:rows, resource]
    waits = jobs["is_live"] & (jobs["phase"] == Phase.INQUEUE) & (minimums > 0)
    waits &= queues is None or np.isin(jobs["queue"], queues)
    amounts = minimums[waits] * run.state.arrays["units"][resource]
    return dict(zip(jobs["number"][waits].tolist(), amounts.tolist(), strict=True))


def _overcommit(run: PausedRun, refusal: Refusal) -> Message:
    resource, factor = refusal.resource, run.state.conf.record("arguments")["overcommit_factor"]
    if resource == NONE:
        return Message(f"the cluster has no room left, even counted {factor:g} times")
    total, used = (
        run.state.accounts.arrays[name][resource] * run.state.arrays["units"][resource] for name in ("total", "used")
    )
    terminating = run.state.accounts.arrays["terminating"][resource] * run.state.arrays["units"][resource]
    terms = [(used - terminating, "in use"), (terminating, "terminating")]
    terms.append((total * factor - refusal.available - used, "admitted"))
    text = over(run, resource, terms, refusal.asked, total * factor)
    held = _admitted(run, resource, None) | run.held(resource)
    return Message(f"{text}, which is {factor:g} times the cluster's {run.amount(total, resource)}", held)


def _allocated_and_deserved(run: PausedRun, refusal: Refusal, plugin: str, resource: int) -> tuple[float, float]:
    allocated = amount_in(run, run.state.accounts, "allocated", refusal.queue, resource)
    return allocated, amount_in(run, getattr(run.state, plugin), "deserved", refusal.queue, resource)


def _against_share(run: PausedRun, refusal: Refusal, plugin: str) -> str:
    pairs = ((each, *_allocated_and_deserved(run, refusal, plugin, each)) for each in run.asked_by(refusal.job))
    return "it has " + in_words(
        f"{run.of(allocated, each)} of a deserved {run.amount(share, each)}" for each, allocated, share in pairs
    )


def _overused(run: PausedRun, refusal: Refusal) -> Message:
    resources = run.by_interest(run.sim.arrays["total"])
    if Conf.of(run.policy).switches["overused"] == "exceeded":
        resource = max(
            resources, key=lambda each: np.subtract(*_allocated_and_deserved(run, refusal, "proportion", each)) > 0
        )
        sign, when = ">", "it is above its share"
    else:
        resource, sign, when = [*run.asked_by(refusal.job), *resources, 0][0], ">=", "it has its share of everything"
    allocated, share = (
        run.amount(each, resource) for each in _allocated_and_deserved(run, refusal, "proportion", resource)
    )
    text = f"{allocated} allocated {sign} {share}, and a queue gets no turn once {when}"
    why = share_in_brief(run, "proportion", refusal.queue, resource)
    return Message(f"{text}; {why}", run.held(resource, [refusal.queue]), resource, "proportion")


def _no_victims(run: PausedRun, refusal: Refusal) -> Message:
    is_reclaim = refusal.stage == Stage.RECLAIM
    chain = _chain(run, ExtensionPoint.RECLAIMABLE if is_reclaim else ExtensionPoint.PREEMPTABLE)
    judges = in_words(each.name.lower() for each in chain)
    if not chain:
        return Message(f"no plugin is set to offer victims to {refusal.stage.name.lower()}")
    whose = "other, reclaimable queues" if is_reclaim else "its own queue"
    text = f"on no node do the victims that {judges} would allow in {whose} make room for a pod"
    return Message(
        text + (f", after {refusal.available:,} of {counted(refusal.asked, 'pod')}" if refusal.available else "")
    )


def _untried(run: PausedRun, refusal: Refusal) -> Message:
    action = refusal.stage.name.lower()
    if refusal.stage not in run.state.conf.arrays["actions"]:
        return Message(f"it waits for the action {action}, which the configuration does not list", rule="no-action")
    return Message(f"{action} passed over it, or gave back what it had placed, with no test failed")


def describe_queue(run: PausedRun, queue: int) -> Iterator[Cause]:
    plugins = [each for each in QUEUE_PLUGINS if Conf.of(run.policy).plugin(each)]
    has_crashed = run.state.record("crash")["rule"] != Reason.NO_REASON
    shares = {each: share_of(run, each, queue) for each in plugins if not has_crashed}
    for resource in run.by_interest(run.sim.arrays["total"]):
        yield describe_use(run, queue, resource)
        if not shares:
            why = "the scheduler crashes" if has_crashed else "neither proportion nor capacity is listed"
            yield of_queue(run, queue, "ceiling", "volcano", resource, NEVER, f"no share and no ceiling: {why}")
        for plugin, words in shares.items():
            quota = getattr(run.state, plugin)
            share, ceiling = (amount_in(run, quota, name, queue, resource) for name in ("deserved", "real_capability"))
            yield of_queue(run, queue, "share", plugin, resource, share, words[resource])
            yield of_queue(run, queue, "ceiling", plugin, resource, ceiling, ceiling_of(run, plugin, queue, resource))


def _heeds_pods(run: PausedRun) -> bool:
    arguments = run.state.conf.record("arguments")
    return bool(_chain(run, ExtensionPoint.PREDICATE) and (arguments["pod_affinity"] or arguments["host_ports"]))


def _heeds_selectors(run: PausedRun) -> bool:
    plugin = Conf.of(run.policy).plugin("predicates")
    return bool(
        plugin and plugin.flags.get("enablePredicate", True) and run.state.conf.record("arguments")["selectors"]
    )


EXPLAINER = Explainer(
    explain_refusal=explain_refusal,
    suggest_edits=suggest_edits,
    describe_queue=describe_queue,
    heeds_selectors=_heeds_selectors,
    own_rules=Rule,
    uses_priority=True,
)
