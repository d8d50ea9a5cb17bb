"""Whether a conf and its queues are open to one of the known causes for which Volcano loops, or splits a gang."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from lab.diagnosis.candidates import LATER, Candidate, Confirmation, Pool, Reproducer, amount_text, breaks
from lab.diagnosis.lint_context import LintContext
from lab.formats.kubernetes.volcano import JOBS
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.job_namespaces import cells_of
from lab.model.trace import RESOURCE, amount
from lab.model.units import MILLI, PODS, unit_of
from lab.schedulers.causes import KnownCause
from lab.schedulers.volcano.causes import (
    BEST_EFFORT_GANG,
    FALSE_NOMINATION,
    GANG_NOT_ASKED,
    GANG_OVERRULED,
    POD_SLOT_LOOP,
    SLOT_NOT_HELD,
    STRANDED_GANG,
    VICTIM_RETURNS,
)
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.lint import probes
from lab.schedulers.volcano.lint.cause_candidates import candidate_for
from lab.schedulers.volcano.lint.conf_edits import location_of, replacing, slots

_LOOPS, _SPLITS = breaks("no-livelock"), breaks("gang-atomic")


def victim_returns(context: LintContext) -> Iterator[Candidate]:
    conf = Conf.of(context.policy)
    if not ("reclaim" in conf.actions and conf.plugin("capacity")):
        return
    for resource in context.resources:
        owners = {name: each.deserved[resource] for name, each in context.leaves.items() if each.deserved.get(resource)}
        borrowers = [
            name
            for name, each in context.leaves.items()
            if each.reclaimable and each.capability.get(resource, 2**63) > owners.get(name, 0)
        ]
        if owners and borrowers:
            yield from _by_priority(context, list(owners), borrowers)
            yield from _by_share(context, resource, owners, borrowers)


def _by_priority(context: LintContext, owners: list[str], borrowers: list[str]) -> Iterator[Candidate]:
    priorities = {name: queue.priority for name, queue in context.leaves.items()}
    owner, borrower = min(owners, key=lambda name: priorities[name]), max(borrowers, key=lambda name: priorities[name])
    if priorities[borrower] <= priorities[owner]:
        return
    queues = [probes.queue(name, 5, priority=priorities[name]) for name in (borrower, owner)]
    jobs = [
        probes.job("borrower", 1, 10, 1, queue=borrower, grace=probes.GRACE),
        probes.job("owner", 1, queue=owner, submit=LATER),
    ]
    story = f"Queue {quoted(borrower)} borrows a whole node. Then {quoted(owner)} asks for a part of what it deserves."
    repro = Reproducer(story, context.policy, nodes=probes.nodes(10), queues=queues, jobs=jobs)
    fixed = replace(repro, queues=[each | {"priority": priorities[owner]} for each in queues])
    effect = "the evicted pod's replacement gets the freed room, again and again"
    yield Candidate(
        VICTIM_RETURNS.name,
        context.queue_location(borrower, "priority"),
        f"queue {quoted(owner)} reclaims from {quoted(borrower)}, which has a higher priority",
        Confirmation(repro, _LOOPS, effect, "give the two queues the same priority", fixed),
    )


def _by_share(context: LintContext, resource: str, owners: dict[str, int], borrowers: list[str]) -> Iterator[Candidate]:
    """A queue that loses a pod larger than its `deserved` can be left with the lowest share, and so goes first."""
    unit, pods = unit_of(resource), _largest_pods(context, resource)
    borrower = next((name for name in borrowers if 0 < owners.get(name, 0) <= pods.get(name, 0) - unit), None)
    if borrower is None:
        return
    peers = (name for name in owners if context.queues[name].priority == context.queues[borrower].priority)
    owner = next((name for name in peers if name != borrower and owners[name] >= 2 * unit), None)
    if owner is None:
        return
    own, other = owners[borrower], owners[owner]
    pool = Pool(resource, [own, other, own + other])
    queues: list[Entry] = [{"name": name, "deserved": pool.of(owners[name])} for name in (borrower, owner)]
    jobs = [pool.job("large", borrower, own + unit, grace=probes.GRACE), pool.job("small", owner, unit)]
    repro = Reproducer(
        f"One pod is larger than its queue deserves. Then the other queue asks for the rest of its own.{pool.note}",
        context.policy,
        nodes=[pool.node(own + other)],
        queues=queues,
        jobs=[*jobs, pool.job("owner", owner, other - unit, submit=LATER)],
    )
    fixed = replace(repro, queues=[queues[0] | {"capability": pool.of(own)}, queues[1]])
    effect = f"when {quoted(owner)} evicts that pod, its replacement gets the freed room, again and again"
    yield Candidate(
        VICTIM_RETURNS.name,
        context.queue_location(borrower, f"deserved:{resource}"),
        f"queue {quoted(borrower)} can run a pod that is larger than the {amount_text(own, resource)} it deserves",
        Confirmation(repro, _LOOPS, effect, f"give {quoted(borrower)} a capability of no more than that", fixed),
    )


def _largest_pods(context: LintContext, resource: str) -> dict[str, int]:
    """By queue. Without jobs, a pod may fill the largest node."""
    if not context.trace.jobs.height:
        largest = context.nodes.select(amount(resource).max()).item() if resource in context.hardware else 0
        return dict.fromkeys(context.leaves, largest)
    most = context.trace.jobs.group_by(number="queue").agg(amount(resource).max())
    return dict(most.join(context.trace.queues, "number").select("name", amount(resource)).rows())


def pod_slot_loop(context: LintContext) -> Iterator[Candidate]:
    """It takes two queues with pods so small that the nodes run out of slots before anything else."""
    conf, total = Conf.of(context.policy), _slots(context)
    slot = slots(conf, ["proportion"], "enableReclaimable").get("proportion")
    if not (slot and total and context.trace.jobs.height and "reclaim" in conf.actions):
        return
    if _small_pods(context, total)["queue"].n_unique() < 2:
        return
    jobs = [probes.job(name, 1, queue=name, count=2) for name in ("a", "b")]
    node: Entry = {"name": "node", "resources": {"cpu": 8, PODS: 3}}
    queues = [probes.queue(name, 4) for name in ("a", "b")]
    repro = Reproducer(
        "Two queues each want two of three pod slots.", context.policy, nodes=[node], queues=queues, jobs=jobs
    )
    entry = replace(conf.tiers[slot[0]][slot[1]], name="capacity")
    fixed = replace(repro, policy=replacing(context.policy, slot, entry))
    effect = "when they are, two queues evict each other's pods for ever"
    yield Candidate(
        POD_SLOT_LOOP.name,
        location_of(context, slot),
        f"some pods are so small that the nodes' {total:,} pod slots can be used up before anything else",
        Confirmation(repro, _LOOPS, effect, "use capacity in place of proportion", fixed),
    )


def slot_not_held(context: LintContext) -> Iterator[Candidate]:
    """It takes a gang that can preempt, and pods so small that the nodes run out of slots before anything else."""
    jobs, total = context.trace.jobs, _slots(context)
    if not (total and jobs.height and "preempt" in Conf.of(context.policy).actions):
        return
    lowest = _small_pods(context, total).group_by("queue").agg(lowest=pl.col("priority").min())
    gangs = jobs.join(lowest, "queue", maintain_order="left")
    if (gangs := gangs.filter(pl.col("min_replicas") > 1, pl.col("priority") > pl.col("lowest"))).is_empty():
        return
    victims = [probes.job("quick", 1, grace=1), probes.job("slow", 1, grace=5)]
    repro = Reproducer(
        "A gang evicts for two pod slots, and one victim exits before the other.",
        context.policy,
        nodes=[{"name": "node", "resources": {"cpu": 8, PODS: 2}}],
        jobs=[*victims, probes.job("gang", 1, 2, priority=1, submit=LATER)],
    )
    fixed, name = replace(repro, nodes=probes.nodes(8)), str(gangs["job"][0])
    effect = "the victim that exits first takes its slot back, and is evicted again for ever"
    why = f"the gang {quoted(name)} can preempt pods that are small enough to use up the nodes' {total:,} pod slots"
    yield candidate_for(SLOT_NOT_HELD, context.job_location(name), why, _LOOPS, repro, fixed, effect=effect)


def false_nomination(context: LintContext) -> Iterator[Candidate]:
    """It takes a job of several tasks that can preempt, and needs only some of its pods."""
    tasks = context.trace.jobs
    if not (tasks.height and "preempt" in Conf.of(context.policy).actions):
        return
    found = tasks.filter(
        pl.len().over("ordinal") > 1,
        pl.col("min_replicas").is_between(2, pl.col("replicas").sum().over("ordinal") - 1),
        pl.col("priority") > pl.col("priority").min().over("queue"),
    )
    if found.is_empty():
        return
    large, small = {"name": "large", "requests": {"cpu": 8}}, {"name": "small", "replicas": 3, "requests": {"cpu": 4}}
    victim = {"name": "batch", "requests": {"cpu": 8}}
    cordoned = {"name": "cordoned", "resources": {"cpu": 64}, "unschedulable": True}
    gang = {"name": "train", "submit": LATER, "priority": 1, "min_replicas": 2, "tasks": [large, small]}
    repro = Reproducer(
        "A gang evicts for two small pods, and its large one takes the room. The cordoned node lets it be admitted.",
        context.policy,
        nodes=[{"name": "node", "resources": {"cpu": 8}}, cordoned],
        jobs=[victim, gang],
    )
    fixed, name = replace(repro, jobs=[victim, gang | {"preempts": False}]), str(found["job"][0])
    effect = "it can evict again and again for pods that allocate never starts"
    fix = "give it a priority class with preemptionPolicy Never"
    why = f"the gang {quoted(name)} can preempt, has several tasks, and needs only some of its pods"
    yield candidate_for(FALSE_NOMINATION, context.job_location(name), why, _LOOPS, repro, fixed, fix, effect)


def _small_pods(context: LintContext, total: int) -> pl.DataFrame:
    """The tasks with whose pods the nodes would run out of slots before anything else."""
    is_small = (amount(resource) <= there // total for resource, there in context.hardware.items())
    return context.trace.jobs.filter(True, *is_small)


def _slots(context: LintContext) -> int:
    """How many pods the nodes hold, or 0 if any has no limit."""
    if RESOURCE + PODS not in context.nodes.columns:
        return 0
    limits = context.nodes[RESOURCE + PODS]
    return int(limits.sum()) // MILLI if limits.is_between(1, 2**40).fill_null(False).all() else 0


def gang_overruled(context: LintContext) -> Iterator[Candidate]:
    return _cut_gangs(context, GANG_OVERRULED, "when gang refuses every victim of {action}, the next tier chooses")


def gang_not_asked(context: LintContext) -> Iterator[Candidate]:
    return _cut_gangs(context, GANG_NOT_ASKED, "with {flag}: false, gang has no say in {action}")


def _cut_gangs(context: LintContext, cause: KnownCause, words: str) -> Iterator[Candidate]:
    conf, policy = Conf.of(context.policy), context.policy
    gang, ended = conf.plugin("gang"), cause.ended(policy)
    if not (gang and ended and cause.workaround):
        return
    cases = [("preempt", "enablePreemptable", probes.high_after_low(policy))]
    if len(context.leaves) != 1:
        cases.append(("reclaim", "enableReclaimable", probes.claim_on_borrower(policy)))
    for action, flag, repro in cases:
        if action in conf.actions and gang.flags.get(flag, True) == (cause is GANG_OVERRULED):
            fix = f"{cause.workaround.words}; {action} then takes only the pods above a job's minimum"
            yield Candidate(
                cause.name,
                location_of(context, slots(conf, ["gang"])["gang"]),
                words.format(action=action, flag=flag),
                Confirmation(
                    repro, _SPLITS, "a running gang is cut below its minimum", fix, replace(repro, policy=ended)
                ),
            )


def best_effort_gang(context: LintContext) -> Iterator[Candidate]:
    if not (Conf.of(context.policy).plugin("gang") and context.trace.jobs.height and _slots(context)):
        return
    asks_nothing = (amount(resource) == 0 for resource in context.resources)
    names = context.trace.jobs.filter(pl.col("min_replicas") > 1, *asks_nothing)["job"]
    if names.is_empty():
        return
    name = str(names[0])
    job: Entry = {"name": name, "replicas": 2}
    node: Entry = {"name": "node", "resources": {"cpu": 8, PODS: 1}}
    repro = Reproducer("One of a gang's two pods finds a node.", context.policy, nodes=[node], jobs=[job])
    fixed = replace(repro, jobs=[job | {"requests": {"cpu": "100m"}}])
    yield Candidate(
        BEST_EFFORT_GANG.name,
        context.job_location(name),
        f"the gang {quoted(name)} has pods that request nothing, which count as ready while they are pending",
        Confirmation(repro, _SPLITS, "it can start in part", "let each of its pods request some CPU", fixed),
    )


def stranded_gang(context: LintContext) -> Iterator[Candidate]:
    """A table seldom tells a job's policies. So it takes a Volcano Job, or a trace in which a node is removed."""
    jobs = context.trace.jobs
    if not (Conf.of(context.policy).plugin("gang") and jobs.height and context.nodes.height != 1):
        return
    if "remove_node" not in context.trace.changes["kind"]:
        jobs = jobs.filter(cells_of(jobs, "manifest_kind").eq_missing(f"{JOBS}/job"))
    names = jobs.filter(pl.col("min_replicas") > 1, cells_of(jobs, "max_retry").is_null())["job"]
    if names.is_empty():
        return
    name, job = str(names[0]), probes.job("gang", 8, 2)
    repro = Reproducer(
        "A gang runs on two nodes, and one of them is removed.",
        context.policy,
        nodes=probes.nodes(8, count=2),
        jobs=[job],
        changes=[{"at": LATER, "remove_node": "node-1"}],
    )
    effect = "when it loses a node, its other pods keep running below its minimum"
    fix = "give it the policy RestartJob for the event PodEvicted, which is `max_retry` in the lab's own files"
    yield Candidate(
        STRANDED_GANG.name,
        context.job_location(name),
        f"no policy restarts the gang {quoted(name)} as soon as it loses a pod",
        Confirmation(repro, _SPLITS, effect, fix, replace(repro, jobs=[job | {"max_retry": 3}])),
    )
