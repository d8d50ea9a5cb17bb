"""Plain queues that are promised, by `guarantee` or `deserved`, more than they can have."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import starmap

from lab.commands.lint.demo import Demo, Pool, largest, spelt, unused
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial, breaks, short_of
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.units import SECOND, counted, format_seconds
from lab.schedulers.kueue.settings import Configuration

_VERBS = {"guarantee": "is guaranteed", "deserved": "deserves"}
_MOST_QUEUES = 4


def broken_promises(subject: Subject) -> Iterator[Suspicion]:
    """Volcano wants `deserved` to be at least the guarantee, so where both are too high only the guarantee is named."""
    named: set[tuple[str, str]] = set()
    stages = [(subject, "guarantee"), (subject, "deserved"), *((each, "guarantee") for each in subject.after_changes())]
    for stage, quota in stages:
        when = f"from {format_seconds(stage.since / SECOND)} on, " if stage.since else ""
        for each in (*_above_capability(stage, quota), *_oversubscribed(stage, quota)):
            if (key := (each.topic, each.rule.rpartition("-")[2])) not in named:
                named.add(key)
                yield replace(each, cause=when + each.cause)


def _above_capability(subject: Subject, quota: str) -> Iterator[Suspicion]:
    for name, queue in subject.queues.items():
        promised = getattr(queue, quota)
        above = [each for each in subject.resources if promised.get(each, 0) > queue.capability.get(each, 2**63)]
        if above:
            amounts, limits = (
                " and ".join(spelt(of[each], each) for each in above) for of in (promised, queue.capability)
            )
            yield Suspicion(
                f"{quota}-above-capability",
                subject.queue_site(name, f"{quota}:{above[0]}"),
                f"queue {quoted(name)} {_VERBS[quota]} {amounts}, above its capability of {limits}",
                map(partial(_capped, subject, name, quota), above),
                topic=name,
            )


def _capped(subject: Subject, name: str, quota: str, resource: str) -> list[Trial]:
    promised, most = getattr(subject.queues[name], quota)[resource], subject.queues[name].capability[resource]
    pool, mend = Pool(resource, [promised, most]), f"lower its {quota} to the capability, or raise that"
    queue = {"name": name, quota: pool.of(promised), "capability": pool.of(most)}
    whole = Demo(
        f"The queue is alone on a node that has all it is promised, and a job asks for that.{pool.note}",
        subject.policy,
        [pool.node(promised)],
        [queue],
        [pool.job("work", name, promised)],
    )
    tasks = [{"name": "within", "requests": pool.of(most)}, {"name": "beyond", "requests": pool.of(promised - most)}]
    elastic = replace(whole, jobs=[{"name": "work", "queue": name, "min_replicas": 1, "tasks": tasks}])
    lowered = replace(elastic, queues=[queue | {quota: pool.of(most)}])
    raised = replace(whole, queues=[queue | {"capability": pool.of(promised)}])
    amount = spelt(promised, resource)
    return [
        Trial(elastic, breaks("no-queue-overuse"), f"an elastic job runs {amount}, past the capability", mend, lowered),
        Trial(whole, short_of("work"), f"a job of {amount} never starts, even on an idle cluster", mend, raised),
    ]


def claims(subject: Subject, quota: str, resource: str) -> dict[str, int]:
    """What each queue is promised, itself or through those below it, and may have."""
    found: dict[str, int] = {}
    for name, queue in reversed(subject.queues.items()):
        below = sum(found[child] for child in subject.children.get(name, ()))
        own = 0 if name == subject.root else getattr(queue, quota).get(resource, 0)  # Volcano itself writes the root's
        found[name] = min(max(own, below), queue.capability.get(resource, 2**63))
    return found


def _oversubscribed(subject: Subject, quota: str) -> Iterator[Suspicion]:
    excesses: dict[str | None, list[tuple[str, dict[str, int], str, int]]] = {}
    for resource in subject.resources:
        promised = claims(subject, quota, resource)
        for parent, children in subject.children.items():
            if parent is None and subject.root:
                children = [name for name in children if name != subject.root] + subject.children[subject.root]
            own = {name: promised[name] for name in children if promised[name]}
            for field, limit in _limits(subject, parent, quota, resource):
                if sum(own.values()) > limit:
                    excesses.setdefault(parent, []).append((resource, own, field, limit))
                    break
    for parent, found in excesses.items():
        resource, own, field, _ = found[0]
        amounts = " and ".join(spelt(sum(own.values()), resource) for resource, own, _, _ in found)
        limits = " and ".join(spelt(limit, resource) for resource, _, _, limit in found)
        first = max(own, key=lambda name: own[name])
        who = f"queue {quoted(first)}" if len(own) == 1 else f"{counted(len(own), 'queue')} ({_some(own)})"
        what = f"the {quota} of {who} {'is' if len(own) == 1 else 'adds up to'} {amounts}"
        yield Suspicion(
            f"{quota}-above-{'cluster' if parent is None else 'parent'}",
            subject.queue_site(first, f"{quota}:{resource}"),
            f"{what}, and the nodes have {limits}"
            if parent is None
            else f"{what}, and the {field} of the parent {quoted(parent)} is {limits}",
            starmap(partial(_all_claim, subject, parent, quota), found),
            topic=parent or "",
        )


def _some(amounts: Mapping[str, int]) -> str:
    names = sorted(amounts, key=lambda name: -amounts[name])
    return ", ".join(map(quoted, names[:_MOST_QUEUES])) + (", ..." if len(names) > _MOST_QUEUES else "")


def _limits(subject: Subject, parent: str | None, quota: str, resource: str) -> list[tuple[str, int]]:
    if parent is None:
        return [("nodes", subject.hardware[resource])] if resource in subject.hardware else []
    fields = ("capability",) if parent == "root" else ("capability", quota)
    stated = {field: getattr(subject.queues[parent], field) for field in fields}
    return [(field, amounts[resource]) for field, amounts in stated.items() if resource in amounts]


def _all_claim(
    subject: Subject, parent: str | None, quota: str, resource: str, promised: Mapping[str, int], field: str, limit: int
) -> list[Trial]:
    own, total = largest(promised, _MOST_QUEUES, {parent}), sum(promised.values())
    pool = Pool(resource, [*own.values(), total, limit])
    queues: list[Entry] = [
        {"name": name, quota: pool.of(amount)} | ({"parent": parent} if parent else {}) for name, amount in own.items()
    ]
    jobs = [pool.job(name, name, amount) for name, amount in own.items()]
    story = "Each queue asks for what it is promised, and no more. One node stands for the cluster."
    story += (" The smaller queues are taken as one." if len(promised) > len(own) else "") + pool.note
    mended = Demo(story, subject.policy, [pool.node(total)], queues, jobs)
    if parent is None:
        demo = replace(mended, nodes=[pool.node(limit)])
    else:
        mended = replace(mended, queues=[{"name": parent, field: pool.of(total)}, *queues])
        demo = replace(mended, queues=[{"name": parent, field: pool.of(limit)}, *queues])
    if parent and field == quota:
        outsider = unused("outsider", [parent, *own])
        demo = replace(
            demo,
            story=f"{story} A queue beside the parent has, and uses, what the parent is not promised.",
            queues=[{"name": outsider, quota: pool.of(total - limit)}, *demo.queues],
            jobs=[pool.job(outsider, outsider, total - limit), *(job | {"submit": 1} for job in jobs)],
        )

    more = "add nodes" if parent is None else f"raise the parent's {field}"
    mend = f"take {spelt(total - limit, resource)} off the queues' {quota}, or {more}"
    waits = "a job that is within what its queue is promised has to wait"
    overrun = "their jobs then run above that"
    trials = [
        Trial(demo, lambda seen: not all(seen.running.values()), waits, mend, mended),
        Trial(demo, breaks("no-queue-overuse"), overrun, mend, mended),
    ]
    if field == "capability" and subject.policy.config_if(
        Configuration
    ):  # whose audit goes by the quotas that the queues become
        trials.append(Trial(demo, lambda seen: all(seen.running.values()), overrun, mend))
    return trials


RULES = [broken_promises]
