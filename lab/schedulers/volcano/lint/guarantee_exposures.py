"""Whether the queues are open to one of the known causes for which Volcano does not keep a guarantee."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from lab.diagnosis.candidates import (
    LATER,
    Candidate,
    Confirmation,
    Pool,
    Reproducer,
    amount_text,
    breaks,
    listing,
    short_of,
    unused,
)
from lab.diagnosis.lint_context import LintContext
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.units import CPU, MEMORY, SECOND, format_seconds
from lab.schedulers.volcano.causes import EMPTY_GUARANTEE, LOST_CAPABILITY, SHARED_GUARANTEE
from lab.schedulers.volcano.conf import QUEUE_PLUGINS, Conf


def lost_capability(context: LintContext) -> Iterator[Candidate]:
    if not (Conf.of(context.policy).plugin("proportion") and _has_guarantees(context)):
        return
    for stage in (context, *context.after_changes()):
        for resource, total in stage.hardware.items():
            promised = sum(queue.guarantee.get(resource, 0) for queue in stage.queues.values())
            without = [name for name, queue in stage.leaves.items() if resource not in queue.guarantee]
            if without and 0 < total <= promised and resource not in (CPU, MEMORY):
                yield _unlimited(stage, resource, promised, without)


def _has_guarantees(context: LintContext) -> bool:
    return context.queues_change or any(any(queue.guarantee.values()) for queue in context.queues.values())


def _unlimited(context: LintContext, resource: str, promised: int, names: list[str]) -> Candidate:
    total = context.hardware[resource]
    limits = {name: min(context.queues[name].capability.get(resource, total), total) for name in names}
    names = sorted(names, key=lambda name: (limits[name] == total, name == "default"))
    name, most = names[0], limits[names[0]]
    pool, others = Pool(resource, [total, promised, most]), unused("others", [name])
    own: Entry = {"name": name} | ({"capability": pool.of(most)} if most < total else {})
    tasks = [{"name": "head", "requests": {CPU: 1}}, {"name": "workers", "requests": pool.of(total)}]
    repro = Reproducer(
        "One idle queue stands for all that have a guarantee, and one node for the cluster. The job is admitted for "
        f"its head, which asks only for CPU.{pool.note}",
        context.policy,
        nodes=[{"name": "cluster", "resources": {CPU: 1} | pool.of(total)}],
        queues=[own, _guaranteed(others, pool, promised)],
        jobs=[{"name": "work", "queue": name, "min_replicas": 1, "tasks": tasks}],
    )
    fixed = replace(repro, queues=[own | {"guarantee": pool.of(0), "deserved": pool.of(0)}, repro.queues[1]])
    when = f"from {format_seconds(context.since / SECOND)} on, " if context.since else ""
    above = f", above its capability of {amount_text(most, resource)}" if most < total else ""
    effect = f"an elastic job of {quoted(name)} runs all {amount_text(total, resource)}{above}"
    fix = f"write `{resource}: 0` under both guarantee and deserved of {listing(names)}"
    return Candidate(
        LOST_CAPABILITY.name,
        context.queue_location(name, f"capability:{resource}" if most < total else "name"),
        f"{when}guarantees add up to {amount_text(promised, resource)} and leave nothing, so proportion drops the "
        "limit of a queue without one",
        Confirmation(repro, lambda seen: seen.running["work"] == len(tasks), effect, fix, fixed),
    )


def _guaranteed(name: str, pool: Pool, amount: int) -> Entry:
    """The webhook wants a `deserved` that covers the guarantee."""
    return {"name": name} | ({"guarantee": pool.of(amount), "deserved": pool.of(amount)} if amount else {})


@dataclass(frozen=True)
class _Siblings:
    """The queues below one parent, or at the top, in one resource."""

    context: LintContext
    resource: str
    promised: Mapping[str, int]
    limit: int
    """What there really is for them."""
    assumed: float
    """What Volcano subtracts their guarantees from."""
    is_made_up: bool
    """The files have no nodes, so `limit` is only an example."""

    @cached_property
    def spare(self) -> int:
        return self.limit - sum(self.promised.values())

    @cached_property
    def excesses(self) -> dict[str, int]:
        """How far Volcano lets each go above its guarantee, the furthest first."""
        room, found = self.assumed - sum(self.promised.values()), {}
        for name, own in self.promised.items():
            reach = _reach(self.context, name, self.resource)
            is_known = math.isinf(reach) or not self.is_made_up
            found[name] = int(max(min(min(reach, self.limit) - own, room), 0)) if is_known else 0
        return dict(sorted(found.items(), key=lambda each: (-each[1], each[0] == "default")))

    @cached_property
    def owner(self) -> str:
        """The guaranteed queue whose siblings can take the most."""
        owners = (name for name, own in self.promised.items() if own)
        return min(owners, key=lambda name: (self.excesses[name], -self.promised[name]))

    @cached_property
    def takers(self) -> list[str]:
        """The fewest siblings that can together take some of the owner's guarantee. Empty if not even all can."""
        names, taken = [], 0
        for name in (name for name in self.excesses if name != self.owner):
            names.append(name)
            if (taken := taken + self.excesses[name]) > self.spare:
                return names
        return []


def _reach(context: LintContext, name: str, resource: str) -> float:
    """The most that a queue's own capability, and those below it, allow."""
    queue = context.queues[name]
    below = sum(_reach(context, child, resource) for child in context.children.get(name, ()))
    most = below if name in context.children else math.inf if name in context.leaves else 0
    return min(most, queue.capability.get(resource, math.inf))


def _families(context: LintContext) -> Iterator[_Siblings]:
    """The sets of siblings in which a guarantee can be taken."""
    conf = Conf.of(context.policy)
    if not any(map(conf.plugin, QUEUE_PLUGINS)):
        return
    is_unlimited = conf.is_tree and conf.switches["root_quota"] == "written"
    top = [name for parent in (None, "root") for name in context.children.get(parent, ()) if name != "root"]
    families = {**context.children, None: [], "root": top} if conf.is_tree else {None: list(context.leaves)}
    for resource in context.resources:
        for parent, names in families.items():
            promised = {name: context.queues[name].guarantee.get(resource, 0) for name in names}
            if not any(promised.values()):
                continue
            above = [*context.lineage(parent), *context.lineage("root")] if parent else []
            capability = min(
                (context.queues[name].capability.get(resource, math.inf) for name in above), default=math.inf
            )
            there = min(capability, context.hardware.get(resource, math.inf))
            limit = 2 * sum(promised.values()) if math.isinf(there) else int(there)
            siblings = _Siblings(
                context, resource, promised, limit, capability if is_unlimited else limit, math.isinf(there)
            )
            if siblings.spare >= 0 and siblings.takers:
                yield siblings


def empty_guarantee(context: LintContext) -> Iterator[Candidate]:
    for siblings in (each for each in _families(context) if len(each.takers) == 1):
        root = "has no limit" if math.isinf(siblings.assumed) else "allows more than the nodes have"
        yield _taken(siblings, EMPTY_GUARANTEE.name, f"with enableHierarchy the queue root {root}")


def shared_guarantee(context: LintContext) -> Iterator[Candidate]:
    for siblings in (each for each in _families(context) if len(each.takers) > 1):
        yield _taken(siblings, SHARED_GUARANTEE.name, "each queue is tested alone against what guarantees leave")


def _taken(siblings: _Siblings, rule: str, why: str) -> Candidate:
    context, resource, owner, limit = siblings.context, siblings.resource, siblings.owner, siblings.limit
    *firsts, last = siblings.takers
    rest = [name for name, own in siblings.promised.items() if (own or name in firsts) and name not in (owner, last)]
    merged = rest[0] if len(rest) == 1 else unused("others", siblings.promised)
    promised = {merged: sum(siblings.promised[name] for name in rest), last: siblings.promised[last]}
    taken = {merged: promised[merged] + sum(siblings.excesses[name] for name in firsts)}
    taken[last] = min(promised[last] + siblings.excesses[last], limit - taken[merged])
    taken, own = {name: amount for name, amount in taken.items() if amount}, siblings.promised[owner]
    pool = Pool(resource, [limit, own, *promised.values(), *taken.values()])
    has_parent = Conf.of(context.policy).is_tree and siblings.assumed == limit
    parent = unused("parent", [owner, *taken])
    is_reclaimable = all(context.queues[name].reclaimable for name in siblings.takers)

    def queues(capabilities: Mapping[str, int]) -> list[Entry]:
        more: Entry = {} if is_reclaimable else {"reclaimable": False}
        takers = [
            _guaranteed(name, pool, promised[name]) | {"capability": pool.of(capabilities[name])} | more
            for name in taken
        ]
        listed = [*takers, _guaranteed(owner, pool, own)]
        above = _guaranteed(parent, pool, limit - siblings.spare) | {"capability": pool.of(limit)}
        return [above, *(each | {"parent": parent} for each in listed)] if has_parent else listed

    story = f"Other queues take what they may, and then {quoted(owner)} asks for its guarantee."
    story += f" Queue {quoted(merged)} stands for several." if len(rest) > 1 else ""
    repro = Reproducer(
        f"{story} One node stands for the cluster.{pool.note}",
        context.policy,
        nodes=[pool.node(limit)],
        queues=queues(taken),
        jobs=[*(pool.job(name, name, each) for name, each in taken.items()), pool.job(owner, owner, own, submit=LATER)],
    )
    excess = sum(taken.values()) - (limit - own)
    # A capability of 0 CPU or memory would be no limit.
    fixed = replace(repro, queues=queues(taken | {last: taken[last] - excess or int(resource in (CPU, MEMORY))}))
    fix = f"give the siblings of {quoted(owner)} capabilities that add up to at most "
    fix += (
        f"the cluster less {amount_text(own, resource)}" if siblings.is_made_up else amount_text(limit - own, resource)
    )
    effects = (
        (short_of(owner), "a job within that guarantee then waits"),
        (breaks("guarantee-kept"), "a job within that guarantee then has to evict others"),
    )
    return Candidate(
        rule,
        context.queue_location(owner, f"guarantee:{resource}"),
        f"{why}, so {listing(siblings.takers)} can take from the {amount_text(own, resource)} that "
        f"{quoted(owner)} is guaranteed",
        [[Confirmation(repro, harm, effect, fix, fixed) for harm, effect in effects]],
    )
