"""Plain queues whose share is too small to use, or is not kept free for them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from lab.commands.lint.demo import LATER, Demo, Pool, largest, spelt, unused
from lab.commands.lint.rules.promises import claims
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial, short_of
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.units import CPU, GPU, MEMORY, MILLI, counted, format_amount, unit_of
from lab.schedulers.volcano.conf import Conf

USABLE_MEMORY = 4 * 2**20
"""No container runs in less."""
_MOST_QUEUES = 6


def share_below_a_gang(subject: Subject) -> Iterator[Suspicion]:
    """Under proportion a share is a hard limit. Without jobs, every queue may want all GPUs, one at a time."""
    total, conf = subject.hardware.get(GPU, 0), subject.policy.config_if(Conf)
    if not (conf and conf.plugin("proportion") and total):
        return
    most = {name: min(queue.capability.get(GPU, total), total) for name, queue in subject.leaves.items()}
    gangs = {name: MILLI for name in most if most[name] >= MILLI}
    if subject.jobs:
        gangs, asked = _smallest_gangs(subject, GPU), subject.asked(GPU)
        most = {name: min(most[name], asked[name]) for name in gangs}
    weights = {name: subject.queues[name].weight for name in gangs}
    level = _level(total, weights, most)
    starved = [name for name in _neediest(subject, GPU, gangs) if weights[name] * level < gangs[name] * (1 - 1e-9)]
    if not starved or len(gangs) < 2:
        return
    name, others = starved[0], unused("others", starved)
    need, rest = gangs[name], max(round(total / level) - weights[name], 1)
    pool, held = Pool(GPU, [total, need]), max(total - need, min(MILLI, total))
    tasks = [{"name": "held", "requests": pool.of(held)}, {"name": "wanted", "requests": pool.of(total - held)}]
    demo = Demo(
        f"One queue stands for all the others. Its job wants the whole cluster, and gets a part.{pool.note}",
        subject.policy,
        [pool.node(total)],
        [{"name": name, "weight": weights[name]}, {"name": others, "weight": rest}],
        [{"name": "large", "queue": others, "min_replicas": 1, "tasks": tasks}, pool.job("small", name, need)],
    )
    mended = replace(demo, queues=[demo.queues[0] | {"guarantee": pool.of(need)}, demo.queues[1]])
    more = f", and {counted(len(starved) - 1, 'more queue')} too little" if len(starved) > 1 else ""
    effect = f"it cannot start {'its smallest gang,' if subject.jobs else 'a pod'} of {spelt(need, GPU)}"
    mend = f"guarantee it {spelt(need, GPU)}, raise its weight, or merge queues"
    yield Suspicion(
        "share-too-small",
        subject.queue_site(name, "weight"),
        f"while all queues ask for GPUs, a weight of {weights[name]} in {sum(weights.values()):,} gives queue "
        f"{quoted(name)} {format_amount(round(weights[name] * level), GPU)} of the {spelt(total, GPU)}{more}",
        Trial(demo, short_of("small"), f"{effect}, even while GPUs are idle", mend, mended),
    )


def _smallest_gangs(subject: Subject, resource: str) -> dict[str, int]:
    """By queue. A job that could never start has rules of its own."""
    gangs: dict[str, int] = {}
    for job in (job for job in subject.jobs if job.queue in subject.leaves):
        total = subject.hardware[resource]
        most = min(total, subject.queues[job.queue].capability.get(resource, total))
        if 0 < job.needs(resource) <= most:
            gangs[job.queue] = min(job.needs(resource), gangs.get(job.queue, most))
    return gangs


def _neediest(subject: Subject, resource: str, gangs: Mapping[str, int]) -> list[str]:
    """The queues whose guarantee does not hold their gang, with those first that need most for their weight."""
    queues = {name: subject.queues[name] for name in gangs}
    names = (name for name, each in queues.items() if each.weight and gangs[name] > each.guarantee.get(resource, 0))
    return sorted(names, key=lambda name: -gangs[name] / queues[name].weight)


def _level(total: int, weights: Mapping[str, int], most: Mapping[str, int]) -> float:
    """What a unit of weight gets when all ask for all they may have."""
    left, weight = total, sum(weights.values())
    for name in sorted((each for each in weights if weights[each]), key=lambda each: most[each] / weights[each]):
        if most[name] * weight >= left * weights[name]:
            return left / weight
        left, weight = left - most[name], weight - weights[name]
    return total


def gangs_starve_each_other(subject: Subject) -> Iterator[Suspicion]:
    """Queues of which none can start even its smallest job, for as long as all of them wait."""
    conf = subject.policy.config_if(Conf)
    for resource, total in subject.hardware.items() if conf and conf.plugin("proportion") else ():
        gangs = _smallest_gangs(subject, resource)
        ranked, weights = _neediest(subject, resource, gangs), {name: subject.queues[name].weight for name in gangs}
        for count in range(2, min(len(ranked), _MOST_QUEUES) + 1):
            last = ranked[count - 1]
            if gangs[last] * sum(weights[name] for name in ranked[:count]) > total * weights[last]:
                yield _deadlock(subject, resource, {name: gangs[name] for name in ranked[:count]})
                return


def _deadlock(subject: Subject, resource: str, gangs: Mapping[str, int]) -> Suspicion:
    total, weights = subject.hardware[resource], {name: subject.queues[name].weight for name in gangs}
    pool, first = Pool(resource, [total, *gangs.values()]), next(iter(gangs))
    demo = Demo(
        f"Each queue waits with its smallest gang, as one pod. One node stands for the cluster.{pool.note}",
        subject.policy,
        [pool.node(total)],
        [{"name": name, "weight": weight} for name, weight in weights.items()],
        [pool.job(name, name, amount) for name, amount in gangs.items()],
    )
    mended = replace(demo, queues=[demo.queues[0] | {"guarantee": pool.of(gangs[first])}, *demo.queues[1:]])
    shares = {name: spelt(total * weight // sum(weights.values()), resource) for name, weight in weights.items()}
    figures = ", ".join(
        f"{quoted(name)} gets {shares[name]} and needs {spelt(need, resource)}" for name, need in gangs.items()
    )
    mend = f"guarantee {quoted(first)} {spelt(gangs[first], resource)}, or use capacity in place of proportion"
    effect = f"none ever starts, and all {spelt(total, resource)} stay idle"
    return Suspicion(
        "share-too-small",
        subject.queue_site(first, "weight"),
        f"when these queues wait at once, no share holds the queue's smallest gang ({figures})",
        Trial(demo, lambda seen: not any(seen.running.values()), effect, mend, mended),
    )


def capability_without_unit(subject: Subject) -> Iterator[Suspicion]:
    for name, queue in subject.queues.items():
        if 0 < (most := queue.capability.get(MEMORY, 0)) < USABLE_MEMORY:
            pool, need = Pool(MEMORY, [most]), unit_of(MEMORY)
            entry = {"name": name, "capability": pool.of(most)}
            demo = Demo(
                "A small job, on an idle node.",
                subject.policy,
                [pool.node(need)],
                [entry],
                [pool.job("work", name, need)],
            )
            mended = replace(demo, queues=[entry | {"capability": pool.of(need)}])
            yield Suspicion(
                "quota-too-small",
                subject.queue_site(name, f"capability:{MEMORY}"),
                f"the capability of queue {quoted(name)} is {counted(most, 'byte')} of memory",
                Trial(
                    demo,
                    short_of("work"),
                    "no job that asks for memory starts",
                    "write a unit, like Gi",
                    mended,
                ),
                topic=name,
            )


def nothing_left(subject: Subject) -> Iterator[Suspicion]:
    """A queue without GPUs is ordinary, unless it says that it wants some. Beyond the cluster is another rule's."""
    for resource, total in subject.hardware.items():
        promised = claims(subject, "guarantee", resource)
        if not total or sum(promised[name] for name in subject.children[None]) != total:
            continue
        for name, queue in subject.leaves.items():
            is_wanted = queue.capability.get(resource) or queue.deserved.get(resource)
            if not any(promised[each] for each in subject.lineage(name) if each != "root") and (
                is_wanted or (resource in (CPU, MEMORY) and name != "default")
            ):
                need = min(unit_of(resource), total)
                pool, others = Pool(resource, [total]), unused("others", [name])
                queues: list[Entry] = [{"name": name}, {"name": others, "guarantee": pool.of(total)}]
                story = f"One idle queue stands for all that have a guarantee, and one node for the cluster.{pool.note}"
                demo = Demo(story, subject.policy, [pool.node(total)], queues, [pool.job("work", name, need)])
                mended = replace(demo, queues=[queues[0], queues[1] | {"guarantee": pool.of(total - need)}])
                effect = "it starts no job that needs any, even on an idle cluster"
                yield Suspicion(
                    "nothing-left",
                    subject.queue_site(name),
                    f"all {spelt(total, resource)} are guaranteed to other queues than {quoted(name)}",
                    Trial(demo, short_of("work"), effect, "lower their guarantees, or give it one", mended),
                    topic=name,
                )


def guarantee_not_held(subject: Subject) -> Iterator[Suspicion]:
    """Capacity's ceilings count the siblings' guarantees, but not what they use. Only reclaim makes that good."""
    conf = subject.policy.config_if(Conf)
    if not (conf and conf.plugin("capacity")):
        return
    for parent, children in subject.children.items() if conf.is_tree else [(None, list(subject.leaves))]:
        for resource in subject.resources:
            limit = subject.hardware.get(resource)
            capability = subject.queues[parent].capability.get(resource) if parent else None
            limit = min(each for each in (limit, capability, 2**63) if each is not None)
            promised = {name: subject.queues[name].guarantee.get(resource, 0) for name in children}
            spare, owner = limit - sum(promised.values()), max(promised, key=lambda name: promised[name], default="")
            if limit == 2**63 or spare < 0 or not promised.get(owner):
                continue
            is_held_back = capability is not None or not conf.is_tree  # a root without a capability has no end
            ceilings = {
                name: min(promised[name] + spare if is_held_back else limit, queue.capability.get(resource, limit))
                for name in children
                if name != owner and not (queue := subject.queues[name]).closed
                if not (queue.reclaimable and "reclaim" in conf.actions)
            }
            takers = dict(sorted(ceilings.items(), key=lambda each: -each[1])[:_MOST_QUEUES])
            if sum(takers.values()) > limit - promised[owner]:
                yield _eaten(
                    subject, parent if capability is not None else None, resource, limit, owner, promised, takers
                )
                break


def _eaten(
    subject: Subject,
    parent: str | None,
    resource: str,
    limit: int,
    owner: str,
    promised: Mapping[str, int],
    ceilings: Mapping[str, int],
) -> Suspicion:
    taken: dict[str, int] = {}
    for name, ceiling in ceilings.items():
        if ceiling and sum(taken.values()) <= limit - promised[owner]:
            taken[name] = min(ceiling, limit - sum(taken.values()))
    idle = largest({name: each for name, each in promised.items() if each and name not in (owner, *taken)}, 1, promised)
    guarantees = {name: promised[name] for name in (owner, *taken)} | idle
    pool = Pool(resource, [limit, *guarantees.values(), *taken.values()])

    def queues(capabilities: Mapping[str, int]) -> list[Entry]:
        above = [{"name": parent, "capability": pool.of(limit)}] if parent else []
        return above + [
            {"name": name, "guarantee": pool.of(amount)}
            | ({"parent": parent} if parent else {})
            | ({"capability": pool.of(capabilities[name])} if name in capabilities else {})
            | ({"reclaimable": False} if name in taken and not subject.queues[name].reclaimable else {})
            for name, amount in guarantees.items()
        ]

    jobs = [pool.job(name, name, amount) for name, amount in taken.items()]
    demo = Demo(
        f"Siblings take what they may, and then {quoted(owner)} asks for its guarantee.{pool.note}",
        subject.policy,
        [pool.node(limit)],
        queues({name: ceilings[name] for name in taken}),
        [*jobs, pool.job(owner, owner, promised[owner], submit=LATER)],
    )
    room = limit - promised[owner]
    spare = (room - sum(promised[name] for name in taken)) // len(taken)
    mended = replace(demo, queues=queues({name: max(promised[name] + spare, 1) for name in taken}))
    siblings = " and ".join(map(quoted, taken))
    mend = f"cap its siblings at {spelt(room, resource)} in all, or let the action reclaim take from them"
    return Suspicion(
        "guarantee-not-held",
        subject.queue_site(owner, f"guarantee:{resource}"),
        f"queue {quoted(owner)} is guaranteed {spelt(promised[owner], resource)}, but {siblings} "
        f"may take {spelt(sum(taken.values()), resource)} of {spelt(limit, resource)}, and nothing takes that back",
        Trial(demo, short_of(owner), "a job within the guarantee then waits", mend, mended),
        topic=owner,
    )


RULES = [gangs_starve_each_other, share_below_a_gang, capability_without_unit, nothing_left, guarantee_not_held]
