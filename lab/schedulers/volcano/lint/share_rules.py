"""The lint rules for queues whose share is too small to use, or whose guarantee is not kept free for them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from lab.diagnosis.candidates import (
    LATER,
    Candidate,
    Confirmation,
    Pool,
    Reproducer,
    amount_text,
    largest,
    short_of,
    unused,
)
from lab.diagnosis.lint_context import LintContext
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.units import GPU, MILLI, counted, format_amount
from lab.schedulers.volcano.conf import Conf

_MOST_QUEUES = 6


def share_below_a_gang(context: LintContext) -> Iterator[Candidate]:
    """Under proportion a share is a hard limit. Without jobs, each queue is assumed to run pods of one GPU."""
    total, conf = context.hardware.get(GPU, 0), Conf.of(context.policy)
    if not (conf.plugin("proportion") and total):
        return
    most = {name: min(queue.capability.get(GPU, total), total) for name, queue in context.leaves.items()}
    gangs = {name: MILLI for name in most if most[name] >= MILLI}
    if context.jobs:
        gangs, asked = _smallest_gangs(context, GPU), context.asked(GPU)
        most = {name: min(most[name], asked[name]) for name in gangs}
    weights = {name: context.queues[name].weight for name in gangs}
    level = _level(total, weights, most)
    starved = [name for name in _neediest(context, GPU, gangs) if weights[name] * level < gangs[name] * (1 - 1e-9)]
    if not starved or len(gangs) < 2:
        return
    name, others = starved[0], unused("others", starved)
    need, rest = gangs[name], max(round(total / level) - weights[name], 1)
    pool, held = Pool(GPU, [total, need]), max(total - need, min(MILLI, total))
    tasks = [{"name": "held", "requests": pool.of(held)}, {"name": "wanted", "requests": pool.of(total - held)}]
    repro = Reproducer(
        f"One queue stands for all the others. Its job wants the whole cluster, and gets a part.{pool.note}",
        context.policy,
        nodes=[pool.node(total)],
        queues=[{"name": name, "weight": weights[name]}, {"name": others, "weight": rest}],
        jobs=[{"name": "large", "queue": others, "min_replicas": 1, "tasks": tasks}, pool.job("small", name, need)],
    )
    fixed = replace(repro, queues=[repro.queues[0] | {"guarantee": pool.of(need)}, repro.queues[1]])
    more = f", and {counted(len(starved) - 1, 'more queue')} too little" if len(starved) > 1 else ""
    effect = f"it cannot start {'its smallest gang,' if context.jobs else 'a pod'} of {amount_text(need, GPU)}"
    fix = f"guarantee it {amount_text(need, GPU)}, raise its weight, or merge queues"
    yield Candidate(
        "share-too-small",
        context.queue_location(name, "weight"),
        f"while all queues ask for GPUs, a weight of {weights[name]} in {sum(weights.values()):,} gives queue "
        f"{quoted(name)} {format_amount(round(weights[name] * level), GPU)} of the {amount_text(total, GPU)}{more}",
        Confirmation(repro, short_of("small"), f"{effect}, even while GPUs are idle", fix, fixed),
    )


def _smallest_gangs(context: LintContext, resource: str) -> dict[str, int]:
    """What each queue's smallest job needs. Jobs that could never start are left to other rules."""
    gangs: dict[str, int] = {}
    for job in (job for job in context.jobs if job.queue in context.leaves):
        total = context.hardware[resource]
        most = min(total, context.queues[job.queue].capability.get(resource, total))
        if 0 < job.needs(resource) <= most:
            gangs[job.queue] = min(job.needs(resource), gangs.get(job.queue, most))
    return gangs


def _neediest(context: LintContext, resource: str, gangs: Mapping[str, int]) -> list[str]:
    """The queues whose guarantee is below their gang, sorted by what they need for each unit of weight."""
    queues = {name: context.queues[name] for name in gangs}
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


def gangs_starve_each_other(context: LintContext) -> Iterator[Candidate]:
    """Queues of which none can start even its smallest job, for as long as all of them wait."""
    conf = Conf.of(context.policy)
    for resource, total in context.hardware.items() if conf.plugin("proportion") else ():
        gangs = _smallest_gangs(context, resource)
        ranked, weights = _neediest(context, resource, gangs), {name: context.queues[name].weight for name in gangs}
        for count in range(2, min(len(ranked), _MOST_QUEUES) + 1):
            last = ranked[count - 1]
            if gangs[last] * sum(weights[name] for name in ranked[:count]) > total * weights[last]:
                yield _deadlock(context, resource, {name: gangs[name] for name in ranked[:count]})
                return


def _deadlock(context: LintContext, resource: str, gangs: Mapping[str, int]) -> Candidate:
    total, weights = context.hardware[resource], {name: context.queues[name].weight for name in gangs}
    pool, first = Pool(resource, [total, *gangs.values()]), next(iter(gangs))
    repro = Reproducer(
        f"Each queue waits with its smallest gang, as one pod. One node stands for the cluster.{pool.note}",
        context.policy,
        nodes=[pool.node(total)],
        queues=[{"name": name, "weight": weight} for name, weight in weights.items()],
        jobs=[pool.job(name, name, amount) for name, amount in gangs.items()],
    )
    fixed = replace(repro, queues=[repro.queues[0] | {"guarantee": pool.of(gangs[first])}, *repro.queues[1:]])
    shares = {name: amount_text(total * weight // sum(weights.values()), resource) for name, weight in weights.items()}
    figures = ", ".join(
        f"{quoted(name)} gets {shares[name]} and needs {amount_text(need, resource)}" for name, need in gangs.items()
    )
    fix = f"guarantee {quoted(first)} {amount_text(gangs[first], resource)}, or use capacity in place of proportion"
    effect = f"none ever starts, and all {amount_text(total, resource)} stay idle"
    return Candidate(
        "share-too-small",
        context.queue_location(first, "weight"),
        f"when these queues wait at once, no share holds the queue's smallest gang ({figures})",
        Confirmation(repro, lambda seen: not any(seen.running.values()), effect, fix, fixed),
    )


def guarantee_not_held(context: LintContext) -> Iterator[Candidate]:
    """Capacity's ceilings subtract the siblings' guarantees and not their use, so only reclaim enforces one."""
    conf = Conf.of(context.policy)
    if not conf.plugin("capacity"):
        return
    for parent, children in context.children.items() if conf.is_tree else [(None, list(context.leaves))]:
        for resource in context.resources:
            limit = context.hardware.get(resource)
            capability = context.queues[parent].capability.get(resource) if parent else None
            limit = min(each for each in (limit, capability, 2**63) if each is not None)
            promised = {name: context.queues[name].guarantee.get(resource, 0) for name in children}
            spare, owner = limit - sum(promised.values()), max(promised, key=lambda name: promised[name], default="")
            if limit == 2**63 or spare < 0 or not promised.get(owner):
                continue
            is_held_back = capability is not None or not conf.is_tree  # a root without a capability has no end
            ceilings = {
                name: min(promised[name] + spare if is_held_back else limit, queue.capability.get(resource, limit))
                for name in children
                if name != owner and not (queue := context.queues[name]).closed
                if not (queue.reclaimable and "reclaim" in conf.actions)
            }
            takers = dict(sorted(ceilings.items(), key=lambda each: -each[1])[:_MOST_QUEUES])
            if sum(takers.values()) > limit - promised[owner]:
                yield _guarantee_taken(
                    context, parent if capability is not None else None, resource, limit, owner, promised, takers
                )
                break


def _guarantee_taken(
    context: LintContext,
    parent: str | None,
    resource: str,
    limit: int,
    owner: str,
    promised: Mapping[str, int],
    ceilings: Mapping[str, int],
) -> Candidate:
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
            | ({"reclaimable": False} if name in taken and not context.queues[name].reclaimable else {})
            for name, amount in guarantees.items()
        ]

    jobs = [pool.job(name, name, amount) for name, amount in taken.items()]
    repro = Reproducer(
        f"Siblings take what they may, and then {quoted(owner)} asks for its guarantee.{pool.note}",
        context.policy,
        nodes=[pool.node(limit)],
        queues=queues({name: ceilings[name] for name in taken}),
        jobs=[*jobs, pool.job(owner, owner, promised[owner], submit=LATER)],
    )
    room = limit - promised[owner]
    spare = (room - sum(promised[name] for name in taken)) // len(taken)
    fixed = replace(repro, queues=queues({name: max(promised[name] + spare, 1) for name in taken}))
    siblings = " and ".join(map(quoted, taken))
    fix = f"cap its siblings at {amount_text(room, resource)} in all, or let the action reclaim take from them"
    return Candidate(
        "guarantee-not-held",
        context.queue_location(owner, f"guarantee:{resource}"),
        f"queue {quoted(owner)} is guaranteed {amount_text(promised[owner], resource)}, but {siblings} "
        f"may take {amount_text(sum(taken.values()), resource)} of {amount_text(limit, resource)}, "
        "and nothing takes that back",
        Confirmation(repro, short_of(owner), "a job within the guarantee then waits", fix, fixed),
        topic=owner,
    )


RULES = (gangs_starve_each_other, share_below_a_gang, guarantee_not_held)
