"""The lint rules for plain queues under any scheduler: quotas that promise too much, or leave too little."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import starmap

from lab.diagnosis.candidates import (
    Candidate,
    Confirmation,
    Pool,
    Reproducer,
    amount_text,
    breaks,
    largest,
    short_of,
    unused,
)
from lab.diagnosis.lint_context import LintContext
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.units import CPU, MEMORY, SECOND, counted, format_seconds, unit_of

_VERBS = {"guarantee": "is guaranteed", "deserved": "deserves"}
_MOST_QUEUES = 4
USABLE_MEMORY = 4 * 2**20
"""No container runs in less."""


def oversubscribed_quotas(context: LintContext) -> Iterator[Candidate]:
    """Guarantees and `deserved` amounts that are above a capability, the parent's quota or the cluster.

    If both are too high, only the guarantee is named, since `deserved` often just repeats it.
    """
    named: set[tuple[str, str]] = set()
    stages = [(context, "guarantee"), (context, "deserved"), *((each, "guarantee") for each in context.after_changes())]
    for stage, quota in stages:
        when = f"from {format_seconds(stage.since / SECOND)} on, " if stage.since else ""
        for each in (*_above_capability(stage, quota), *_oversubscribed(stage, quota)):
            if (key := (each.topic, each.rule.rpartition("-")[2])) not in named:
                named.add(key)
                yield replace(each, cause=when + each.cause)


def _above_capability(context: LintContext, quota: str) -> Iterator[Candidate]:
    for name, queue in context.queues.items():
        promised = getattr(queue, quota)
        above = [each for each in context.resources if promised.get(each, 0) > queue.capability.get(each, 2**63)]
        if above:
            amounts, limits = (
                " and ".join(amount_text(of[each], each) for each in above) for of in (promised, queue.capability)
            )
            yield Candidate(
                f"{quota}-above-capability",
                context.queue_location(name, f"{quota}:{above[0]}"),
                f"queue {quoted(name)} {_VERBS[quota]} {amounts}, above its capability of {limits}",
                map(partial(_capped, context, name, quota), above),
                topic=name,
            )


def _capped(context: LintContext, name: str, quota: str, resource: str) -> list[Confirmation]:
    promised, most = getattr(context.queues[name], quota)[resource], context.queues[name].capability[resource]
    pool, fix = Pool(resource, [promised, most]), f"lower its {quota} to the capability, or raise that"
    queue = {"name": name, quota: pool.of(promised), "capability": pool.of(most)}
    story = f"The queue is alone on a node that has all it is promised, and a job asks for that.{pool.note}"
    job = pool.job("work", name, promised)
    whole = Reproducer(story, context.policy, nodes=[pool.node(promised)], queues=[queue], jobs=[job])
    tasks = [{"name": "within", "requests": pool.of(most)}, {"name": "beyond", "requests": pool.of(promised - most)}]
    elastic = replace(whole, jobs=[{"name": "work", "queue": name, "min_replicas": 1, "tasks": tasks}])
    lowered = replace(elastic, queues=[queue | {quota: pool.of(most)}])
    raised = replace(whole, queues=[queue | {"capability": pool.of(promised)}])
    amount = amount_text(promised, resource)
    return [
        Confirmation(
            elastic, breaks("no-queue-overuse"), f"an elastic job runs {amount}, past the capability", fix, lowered
        ),
        Confirmation(whole, short_of("work"), f"a job of {amount} never starts, even on an idle cluster", fix, raised),
    ]


def claims(context: LintContext, quota: str, resource: str) -> dict[str, int]:
    """What each queue is promised, directly or through its children, cut down to its capability."""
    found: dict[str, int] = {}
    for name, queue in reversed(context.queues.items()):
        below = sum(found[child] for child in context.children.get(name, ()))
        # The scheduler itself writes the root's.
        own = 0 if name == context.root else getattr(queue, quota).get(resource, 0)
        found[name] = min(max(own, below), queue.capability.get(resource, 2**63))
    return found


def _oversubscribed(context: LintContext, quota: str) -> Iterator[Candidate]:
    excesses: dict[str | None, list[tuple[str, dict[str, int], str, int]]] = {}
    for resource in context.resources:
        promised = claims(context, quota, resource)
        for parent, children in context.children.items():
            if parent is None and context.root:
                children = [name for name in children if name != context.root] + context.children[context.root]
            own = {name: promised[name] for name in children if promised[name]}
            for field, limit in _limits(context, parent, quota, resource):
                if sum(own.values()) > limit:
                    excesses.setdefault(parent, []).append((resource, own, field, limit))
                    break
    for parent, found in excesses.items():
        resource, own, field, _ = found[0]
        amounts = " and ".join(amount_text(sum(own.values()), resource) for resource, own, _, _ in found)
        limits = " and ".join(amount_text(limit, resource) for resource, _, _, limit in found)
        first = max(own, key=lambda name: own[name])
        who = f"queue {quoted(first)}" if len(own) == 1 else f"{counted(len(own), 'queue')} ({_some(own)})"
        what = f"the {quota} of {who} {'is' if len(own) == 1 else 'adds up to'} {amounts}"
        yield Candidate(
            f"{quota}-above-{'cluster' if parent is None else 'parent'}",
            context.queue_location(first, f"{quota}:{resource}"),
            f"{what}, and the nodes have {limits}"
            if parent is None
            else f"{what}, and the {field} of the parent {quoted(parent)} is {limits}",
            starmap(partial(_all_claim, context, parent, quota), found),
            topic=parent or "",
        )


def _some(amounts: Mapping[str, int]) -> str:
    names = sorted(amounts, key=lambda name: -amounts[name])
    return ", ".join(map(quoted, names[:_MOST_QUEUES])) + (", ..." if len(names) > _MOST_QUEUES else "")


def _limits(context: LintContext, parent: str | None, quota: str, resource: str) -> list[tuple[str, int]]:
    if parent is None:
        return [("nodes", context.hardware[resource])] if resource in context.hardware else []
    fields = ("capability",) if parent == "root" else ("capability", quota)
    stated = {field: getattr(context.queues[parent], field) for field in fields}
    return [(field, amounts[resource]) for field, amounts in stated.items() if resource in amounts]


def _all_claim(
    context: LintContext,
    parent: str | None,
    quota: str,
    resource: str,
    promised: Mapping[str, int],
    field: str,
    limit: int,
) -> list[Confirmation]:
    own, total = largest(promised, _MOST_QUEUES, {parent}), sum(promised.values())
    pool = Pool(resource, [*own.values(), total, limit])
    queues: list[Entry] = [
        {"name": name, quota: pool.of(amount)} | ({"parent": parent} if parent else {}) for name, amount in own.items()
    ]
    jobs = [pool.job(name, name, amount) for name, amount in own.items()]
    story = "Each queue asks for what it is promised, and no more. One node stands for the cluster."
    story += (" The smaller queues are taken as one." if len(promised) > len(own) else "") + pool.note
    fixed = Reproducer(story, context.policy, nodes=[pool.node(total)], queues=queues, jobs=jobs)
    if parent is None:
        repro = replace(fixed, nodes=[pool.node(limit)])
    else:
        fixed = replace(fixed, queues=[{"name": parent, field: pool.of(total)}, *queues])
        repro = replace(fixed, queues=[{"name": parent, field: pool.of(limit)}, *queues])
    if parent and field == quota:
        outsider = unused("outsider", [parent, *own])
        repro = replace(
            repro,
            story=f"{story} A queue beside the parent has, and uses, what the parent is not promised.",
            queues=[{"name": outsider, quota: pool.of(total - limit)}, *repro.queues],
            jobs=[pool.job(outsider, outsider, total - limit), *(job | {"submit": 1} for job in jobs)],
        )

    more = "add nodes" if parent is None else f"raise the parent's {field}"
    fix = f"take {amount_text(total - limit, resource)} off the queues' {quota}, or {more}"
    waits = "a job that is within what its queue is promised has to wait"
    overrun = "their jobs then run above that"
    confirmations = [
        Confirmation(repro, lambda seen: not all(seen.running.values()), waits, fix, fixed),
        Confirmation(repro, breaks("no-queue-overuse"), overrun, fix, fixed),
    ]
    # The audit of such a scheduler goes by the ClusterQueues that the queues become, and sees no overuse.
    if field == "capability" and context.policy.traits.uses_quota_objects:
        confirmations.append(Confirmation(repro, lambda seen: all(seen.running.values()), overrun, fix))
    return confirmations


def capability_without_unit(context: LintContext) -> Iterator[Candidate]:
    for name, queue in context.queues.items():
        if 0 < (most := queue.capability.get(MEMORY, 0)) < USABLE_MEMORY:
            pool, need = Pool(MEMORY, [most]), unit_of(MEMORY)
            entry = {"name": name, "capability": pool.of(most)}
            story, job = "A small job, on an idle node.", pool.job("work", name, need)
            repro = Reproducer(story, context.policy, nodes=[pool.node(need)], queues=[entry], jobs=[job])
            fixed = replace(repro, queues=[entry | {"capability": pool.of(need)}])
            yield Candidate(
                "quota-too-small",
                context.queue_location(name, f"capability:{MEMORY}"),
                f"the capability of queue {quoted(name)} is {counted(most, 'byte')} of memory",
                Confirmation(
                    repro, short_of("work"), "no job that asks for memory starts", "write a unit, like Gi", fixed
                ),
                topic=name,
            )


def nothing_left(context: LintContext) -> Iterator[Candidate]:
    """Queues to which the others' guarantees leave nothing. Having no GPUs counts only if the queue wants some."""
    for resource, total in context.hardware.items():
        promised = claims(context, "guarantee", resource)
        if not total or sum(promised[name] for name in context.children[None]) != total:
            continue
        for name, queue in context.leaves.items():
            is_wanted = queue.capability.get(resource) or queue.deserved.get(resource)
            if not any(promised[each] for each in context.lineage(name) if each != "root") and (
                is_wanted or (resource in (CPU, MEMORY) and name != "default")
            ):
                need = min(unit_of(resource), total)
                pool, others = Pool(resource, [total]), unused("others", [name])
                queues: list[Entry] = [{"name": name}, {"name": others, "guarantee": pool.of(total)}]
                story = f"One idle queue stands for all that have a guarantee, and one node for the cluster.{pool.note}"
                repro = Reproducer(
                    story, context.policy, nodes=[pool.node(total)], queues=queues, jobs=[pool.job("work", name, need)]
                )
                fixed = replace(repro, queues=[queues[0], queues[1] | {"guarantee": pool.of(total - need)}])
                effect = "it starts no job that needs any, even on an idle cluster"
                yield Candidate(
                    "nothing-left",
                    context.queue_location(name),
                    f"all {amount_text(total, resource)} are guaranteed to other queues than {quoted(name)}",
                    Confirmation(repro, short_of("work"), effect, "lower their guarantees, or give it one", fixed),
                    topic=name,
                )


RULES = (oversubscribed_quotas, capability_without_unit, nothing_left)
