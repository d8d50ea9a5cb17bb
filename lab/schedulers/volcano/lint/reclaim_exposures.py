"""Whether a configuration is open to a known cause in Volcano's choice of victims.

Each rule asks whether the user's queues or jobs have what the cause takes, and then shows it on a made-up cluster.
"""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from lab.diagnosis.candidates import LATER, Candidate, Reproducer, breaks, changed, evicts, unused
from lab.diagnosis.lint_context import LintContext, Queue
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.trace import amount
from lab.schedulers.volcano import causes
from lab.schedulers.volcano.conf import QUEUE_PLUGINS, Conf
from lab.schedulers.volcano.lint import probes
from lab.schedulers.volcano.lint.cause_candidates import candidate_for
from lab.schedulers.volcano.lint.conf_edits import gathered, location_of, replacing, slots

_LOOPS, _ROBS = breaks("no-livelock"), breaks("guarantee-kept")
_EVICTING = ("preempt", "reclaim")
_PORT: Entry = {"host_ports": [8080]}


def _reclaims(context: LintContext, *plugins: str) -> bool:
    conf = Conf.of(context.policy)
    return "reclaim" in conf.actions and any(map(conf.plugin, plugins)) and len(context.leaves) > 1


def _may_lose(queue: Queue, resource: str, own: int) -> bool:
    """Whether it has some of a resource as its own, can run above that, and can be reclaimed from."""
    return queue.reclaimable and 0 < own < queue.capability.get(resource, 2**63)


def _guaranteed_borrowers(context: LintContext) -> list[str]:
    leaves = context.leaves.items()
    return [name for name, queue in leaves if any(_may_lose(queue, *each) for each in queue.guarantee.items())]


def _jobs_kept_apart(context: LintContext) -> pl.DataFrame:
    jobs = context.trace.jobs
    rules = [pl.col(name).is_not_null() for name in ("host_ports", "pod_anti_affinity") if name in jobs.columns]
    return jobs.filter(pl.any_horizontal(rules)) if rules else jobs.clear()


def victims_refilled(context: LintContext) -> Iterator[Candidate]:
    conf, names = Conf.of(context.policy), ("conformance", "priority", "gang")
    voters = slots(conf, names, "enablePreemptable")
    if "preempt" not in conf.actions or len(voters) < len(names) or len({tier for tier, _ in voters.values()}) > 1:
        return
    late = probes.job("late", 1, priority=1, submit=LATER)
    jobs = [probes.job("gang", 1, 5), probes.job("elastic", 1, 5, 2, priority=1), late]
    story = "Priority offers only the gang's pods, and gang only those of the elastic job."
    repro = Reproducer(story, context.policy, nodes=probes.nodes(10), jobs=jobs)
    fixed = replace(repro, policy=gathered(context.policy, names, min(voters.values())))
    location, why = location_of(context, max(voters.values())), "priority, gang and conformance share a tier"
    yield candidate_for(causes.VICTIMS_REFILLED, location, why, breaks("gang-atomic"), repro, fixed)


def anti_affinity_loop(context: LintContext) -> Iterator[Candidate]:
    if not _reclaims(context, *QUEUE_PLUGINS) or (found := _jobs_kept_apart(context)).is_empty():
        return
    server = probes.job("server", 2, queue="a", submit=LATER) | _PORT
    jobs = [probes.job("holder", 1, queue="a") | _PORT, probes.job("batch", 1, 9, 1, queue="b")]
    story = "A pod reclaims on the only node, where a pod of its own queue has its host port."
    queues = [probes.queue(name, 5) for name in ("a", "b")]
    repro = Reproducer(story, context.policy, nodes=probes.nodes(10), queues=queues, jobs=[*jobs, server])
    fixed, name = replace(repro, jobs=[*jobs, server | {"preempts": False}]), str(found["job"][0])
    why = f"job {quoted(name)} has anti-affinity or a host port"
    yield candidate_for(causes.ANTI_AFFINITY_LOOP, context.job_location(name), why, _LOOPS, repro, fixed)


def victim_forgotten(context: LintContext) -> Iterator[Candidate]:
    actions = Conf.of(context.policy).actions
    if "preempt" not in actions or "backfill" not in actions[actions.index("preempt") :]:
        return
    found = _jobs_kept_apart(context)
    if found.is_empty() or (found := found.filter(amount(each) == 0 for each in context.resources)).is_empty():
        return
    tasks = [probes.job("base", 5), probes.job("surplus", 5) | _PORT]
    jobs: list[Entry] = [
        {"name": "low", "min_replicas": 1, "grace": probes.GRACE, "tasks": tasks},
        {"name": "best-effort", "submit": 1} | _PORT,
        probes.job("high", 1, priority=1, submit=LATER),
    ]
    repro = Reproducer("A pod waits for the host port of a victim.", context.policy, nodes=probes.nodes(10), jobs=jobs)
    reordered = changed(context.policy, actions=tuple(sorted(actions, key=lambda each: each in _EVICTING)))
    why = (
        f"backfill follows preempt, and job {quoted(str(found['job'][0]))} requests nothing and keeps apart from others"
    )
    location, fixed = context.chosen.location_of("actions"), replace(repro, policy=reordered)
    yield candidate_for(causes.VICTIM_FORGOTTEN, location, why, breaks("node-allowed"), repro, fixed)


def mutual_claims(context: LintContext) -> Iterator[Candidate]:
    names = [
        name
        for name, queue in (context.leaves.items() if _reclaims(context, "capacity") else ())
        if sum(_may_lose(queue, *each) for each in queue.deserved.items()) > 1
    ]
    if len(names) < 2:
        return
    queues: list[Entry] = [{"name": name, "deserved": {"cpu": 32, "gpu": 4}} for name in names[:2]]
    jobs: list[Entry] = [
        {"name": "gpu-heavy", "queue": names[0], "requests": {"cpu": 16, "gpu": 6}},
        {"name": "cpu-heavy", "queue": names[1], "submit": LATER, "requests": {"cpu": 48, "gpu": 3}},
    ]
    node: Entry = {"name": "node", "resources": {"cpu": 64, "gpu": 8}}
    story = "Each job is within what its queue deserves in one resource, and above it in the other."
    repro = Reproducer(story, context.policy, nodes=[node], queues=queues, jobs=jobs)
    fixed = replace(repro, queues=[each | {"capability": {"gpu": 4}} for each in queues])
    why = f"{quoted(names[0])} and {quoted(names[1])} can each borrow two resources"
    yield candidate_for(causes.MUTUAL_CLAIMS, context.queue_location(names[0]), why, _LOOPS, repro, fixed)


def gang_placed_anew(context: LintContext) -> Iterator[Candidate]:
    tasks = context.trace.jobs
    if not (_reclaims(context, *QUEUE_PLUGINS) and tasks.height and context.resources):
        return
    shapes = pl.struct(*map(amount, context.resources)).n_unique().over("ordinal")
    if (found := tasks.filter(pl.col("min_replicas") > 1).filter(shapes > 1)).is_empty():
        return

    def asking(name: str, cpu: int, gpu: int, **more: object) -> Entry:
        return {"name": name, **more, "requests": {"cpu": cpu, "gpu": gpu}}

    sizes = {"small": {"cpu": 32, "gpu": 4}, "large": {"cpu": 64, "gpu": 8}}
    jobs = [asking("batch", 32, 6, queue="b"), asking("notebook", 4, 1, queue="b", submit=1)]
    gang = {"name": "train", "queue": "a", "submit": LATER, "tasks": [asking("head", 8, 1), asking("worker", 8, 8)]}
    repro = Reproducer(
        "A gang frees the large node for its worker, and its head then goes there.",
        context.policy,
        nodes=[{"name": name, "resources": size} for name, size in sizes.items()],
        queues=[{"name": name, "weight": gpu, "deserved": {"gpu": gpu}} for name, gpu in (("a", 10), ("b", 2))],
        jobs=[*jobs, gang],
    )
    fixed, name = replace(repro, jobs=[*jobs, gang | {"preempts": False}]), str(found["job"][0])
    why, fix = (
        f"the gang {quoted(name)} has pods of several sizes",
        "give it a priority class with preemptionPolicy Never",
    )
    yield candidate_for(causes.GANG_PLACED_ANEW, context.job_location(name), why, _LOOPS, repro, fixed, fix)


def _has_contested_capability(context: LintContext, parent: str) -> bool:
    """Whether its children can together ask for more than it allows while the nodes have room, and one can reclaim."""
    children = [context.queues[each] for each in context.children.get(parent, ())]
    return len(children) > 1 and any(
        0 < most < context.hardware.get(resource, 2**63)
        and sum(each.capability.get(resource, most) for each in children) > most
        and any(each.deserved.get(resource) for each in children)
        for resource, most in context.queues[parent].capability.items()
    )


def parent_full(context: LintContext) -> Iterator[Candidate]:
    parents = context.queues if _reclaims(context, "capacity") and Conf.of(context.policy).is_tree else ()
    name = next((each for each in parents if each != context.root and _has_contested_capability(context, each)), None)
    if name is None:
        return
    shares = dict(zip(context.children[name], (2, 4), strict=False))
    (borrower, owner), parent = shares, probes.queue(name, 6, capability={"cpu": 6})
    children = [probes.queue(child, share, parent=name) for child, share in shares.items()]
    jobs = [probes.job("batch", 2, 3, 1, queue=borrower), probes.job("claim", 4, queue=owner, submit=LATER)]
    story = "One child uses all of the parent's capability, and the other reclaims. The small nodes hold no pod."
    repro = Reproducer(story, context.policy, nodes=probes.nodes(8, 2), queues=[parent, *children], jobs=jobs)
    fixed = replace(repro, queues=[parent, *(each | {"capability": each["deserved"]} for each in children)])
    why = f"the children of {quoted(name)} can use up its capability while the nodes have room"
    yield candidate_for(causes.PARENT_FULL, context.queue_location(name), why, _LOOPS, repro, fixed)


def _one_large_pod(context: LintContext, queues: list[Entry]) -> Reproducer:
    """The last of the queues runs the pod."""
    claimant = probes.queue(unused("other", [each["name"] for each in queues]), 5)
    jobs = [
        probes.job("owner", 10, queue=queues[-1]["name"]),
        probes.job("claim", 1, queue=claimant["name"], submit=LATER),
    ]
    story = "One pod holds a guarantee, and more. Then another queue asks for a little."
    return Reproducer(story, context.policy, nodes=probes.nodes(10), queues=[claimant, *queues], jobs=jobs)


def guarantee_reclaimed(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    for name in _guaranteed_borrowers(context)[:1] if _reclaims(context, "proportion") else ():
        repro = _one_large_pod(context, [probes.queue(name, 5, guarantee={"cpu": 5})])
        slot = slots(conf, ["proportion"])["proportion"]
        policy = replacing(context.policy, slot, replace(conf.tiers[slot[0]][slot[1]], name="capacity"))
        location, why = context.queue_location(name), f"queue {quoted(name)} can run above its guarantee"
        yield candidate_for(causes.GUARANTEE_RECLAIMED, location, why, _ROBS, repro, replace(repro, policy=policy))


def parent_unprotected(context: LintContext) -> Iterator[Candidate]:
    if not (_reclaims(context, "capacity") and Conf.of(context.policy).is_tree):
        return
    for name, queue in context.queues.items():
        children = [context.queues[each] for each in context.children.get(name, ())]
        is_kept_back = any(
            own > sum(each.guarantee.get(resource, 0) for each in children) for resource, own in queue.guarantee.items()
        )
        if name != context.root and is_kept_back and any(each.reclaimable for each in children):
            parent = probes.queue(name, 5, guarantee={"cpu": 5})
            child = probes.queue(context.children[name][0], 5, parent=name)
            repro, fixed = (_one_large_pod(context, [parent, child | own]) for own in ({}, {"guarantee": {"cpu": 5}}))
            why = f"queue {quoted(name)} is guaranteed more than its children are"
            yield candidate_for(causes.PARENT_UNPROTECTED, context.queue_location(name), why, _ROBS, repro, fixed)
            return


def promises_counted(context: LintContext) -> Iterator[Candidate]:
    lowest = min((each.priority for each in context.leaves.values() if any(each.deserved.values())), default=2**63)
    names = (name for name in _guaranteed_borrowers(context) if context.queues[name].priority > lowest)
    if not _reclaims(context, "capacity") or (name := next(names, None)) is None:
        return
    own, other = probes.queue(name, 4, guarantee={"cpu": 4}), probes.queue(unused("other", [name]), 4)
    jobs = [
        probes.job("own", 4, queue=name, count=3, duration=300, grace=probes.GRACE),
        probes.job("claim", 4, queue=other["name"], submit=LATER, duration=300),
    ]
    story = "The room that a victim frees is promised to a waiting pod of its own queue. The small nodes hold no pod."
    fixed = Reproducer(story, context.policy, nodes=probes.nodes(8, 4), queues=[other, own], jobs=jobs)
    repro = replace(fixed, queues=[other, own | {"priority": 1}])
    why = f"queue {quoted(name)} has a guarantee, can borrow, and has a higher priority than another"
    yield candidate_for(causes.PROMISES_COUNTED, context.queue_location(name, "priority"), why, _ROBS, repro, fixed)


def quota_not_asked(context: LintContext) -> Iterator[Candidate]:
    names = [name for name, queue in context.leaves.items() if queue.reclaimable and any(queue.guarantee.values())]
    ended = causes.QUOTA_NOT_ASKED.ended(context.policy)
    if names and ended and _reclaims(context, *QUEUE_PLUGINS):
        repro = probes.claim_on_owner(context.policy, names[0])
        slot = min(slots(Conf.of(context.policy), QUEUE_PLUGINS).values())
        why = f"an elastic job of {quoted(names[0])} can lose pods that are within its guarantee"
        fixed = replace(repro, policy=ended)
        yield candidate_for(causes.QUOTA_NOT_ASKED, location_of(context, slot), why, evicts("owner"), repro, fixed)


EXPOSURES = {
    causes.VICTIMS_REFILLED.name: victims_refilled,
    causes.ANTI_AFFINITY_LOOP.name: anti_affinity_loop,
    causes.VICTIM_FORGOTTEN.name: victim_forgotten,
    causes.MUTUAL_CLAIMS.name: mutual_claims,
    causes.GANG_PLACED_ANEW.name: gang_placed_anew,
    causes.PARENT_FULL.name: parent_full,
    causes.GUARANTEE_RECLAIMED.name: guarantee_reclaimed,
    causes.PARENT_UNPROTECTED.name: parent_unprotected,
    causes.PROMISES_COUNTED.name: promises_counted,
    causes.QUOTA_NOT_ASKED.name: quota_not_asked,
}
