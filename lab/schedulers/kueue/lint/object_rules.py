"""The lint rules for Kueue's objects: undefined names, and settings that do not have the effect they suggest."""

from collections.abc import Iterator
from dataclasses import replace

from lab.diagnosis.candidates import (
    LATER,
    Candidate,
    Confirmation,
    Reproducer,
    amount_text,
    changed,
    job_of,
    short_of,
    unused,
)
from lab.diagnosis.lint_context import LintContext
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry
from lab.model.errors import nearest, quoted
from lab.model.kueue.checks import fault_of_checks
from lab.model.kueue.objects import (
    CLUSTER_QUEUE,
    COHORT,
    LOCAL_QUEUE,
    Cell,
    ClusterQueue,
    Flavor,
    Objects,
    Quota,
    Rules,
)
from lab.model.units import CPU, GPU, MEMORY, MILLI, PODS, counted, short_name, unit_of
from lab.schedulers.kueue.lint.cohorts import groups_of, quota_tree
from lab.schedulers.kueue.settings import Configuration

_IDLE = "A small job, in an idle queue."


def _queue(cell: Cell, nominal: int, cohort: str | None = None, rules: Rules | None = None) -> ClusterQueue:
    return ClusterQueue(cohort, groups_of({cell: Quota(nominal)}), rules=rules or Rules())


def _small_job(
    context: LintContext, story: str, queue: str, faulty: Objects, mended: Objects, effect: str, fix: str
) -> Confirmation:
    repro = Reproducer(story, context.policy, jobs=[job_of("work", queue, {CPU: MILLI})], manifests=manifests(faulty))
    return Confirmation(repro, short_of("work"), effect, fix, replace(repro, manifests=manifests(mended)))


def undefined_flavors(context: LintContext) -> Iterator[Candidate]:
    """Skipped if there is no flavor, node or job at all, since the input is then only some of the files."""
    objects, quotas, named = context.objects, quota_tree(context), set()
    for name in objects.cluster_queues if objects.flavors or context.jobs or context.nodes.height else ():
        for cell in quotas.own[CLUSTER_QUEUE, name]:
            if cell[0] in objects.flavors or cell[0] in named:
                continue
            named.add(cell[0])
            fixed = Objects(0, {cell[0]: Flavor()}, {}, {name: _queue((cell[0], CPU), MILLI)})
            like = nearest(cell[0], objects.flavors)
            fix = "define that ResourceFlavor" + (f", or write {quoted(like)}" if like else "")
            effect = "the queue is inactive, and admits nothing in any flavor"
            yield Candidate(
                "flavor-undefined",
                context.object_location(CLUSTER_QUEUE, name, *quotas.path_to((CLUSTER_QUEUE, name), cell)[:4]),
                f"ClusterQueue {quoted(name)} names the flavor {quoted(cell[0])}, which is not defined",
                _small_job(context, _IDLE, name, replace(fixed, flavors={}), fixed, effect, fix),
                topic=cell[0],
            )


def faulty_checks(context: LintContext) -> Iterator[Candidate]:
    """Skipped for the same partial input as `undefined_flavors`."""
    objects, cell = context.objects, ("default", CPU)
    for name, queue in (
        objects.cluster_queues.items() if objects.flavors or context.jobs or context.nodes.height else ()
    ):
        if not (fault := fault_of_checks(queue, objects)):
            continue
        fixed = Objects(0, {cell[0]: Flavor()}, {}, {name: _queue(cell, MILLI)})
        checked = replace(_queue(cell, MILLI), admission_checks=tuple((each, ()) for each, _ in queue.admission_checks))
        faulty = replace(fixed, cluster_queues={name: checked}, admission_checks=objects.admission_checks)
        fix = "define that AdmissionCheck and have its controller activate it, or take it off the queue"
        yield Candidate(
            "admission-check-inactive",
            context.object_location(CLUSTER_QUEUE, name),
            f"ClusterQueue {quoted(name)} is inactive, because {fault}",
            _small_job(context, _IDLE, name, faulty, fixed, "it admits nothing", fix),
            topic=name,
        )


def cohort_loops(context: LintContext) -> Iterator[Candidate]:
    cohorts, named = context.objects.cohorts, set[str]()
    for _, first in quota_tree(context).looped:
        if first in named:
            continue
        loop = [first]
        while (parent := cohorts[loop[-1]].parent) and parent != first:
            loop.append(parent)
        named.update(loop)
        own = {name: replace(cohorts[name], groups=()) for name in loop}
        queue = unused("member", loop)
        objects = Objects(0, {"default": Flavor()}, own, {queue: _queue(("default", CPU), MILLI, first)})
        fixed = replace(objects, cohorts=own | {first: replace(own[first], parent=None)})
        effect, fix = "no queue below them admits anything", "remove one parentName"
        yield Candidate(
            "cohort-loop",
            context.object_location(COHORT, first, "parentName"),
            f"the cohorts form a loop, {' -> '.join([*loop[:10], first])}",
            _small_job(context, _IDLE, queue, objects, fixed, effect, fix),
        )


def dangling_local_queues(context: LintContext) -> Iterator[Candidate]:
    known = context.objects.cluster_queues
    applied = set(context.trace.objects["queue"]) | context.queues.keys()
    for name, local in context.objects.local_queues.items() if known else ():
        if local.cluster_queue not in applied:
            like = nearest(local.cluster_queue, known)
            there = like or next(iter(known))
            objects = Objects(0, {"default": Flavor()}, {}, {there: _queue(("default", CPU), MILLI)}, {name: local})
            fixed = replace(objects, local_queues={name: replace(local, cluster_queue=there)})
            story, effect = "A small job is sent to the LocalQueue.", "its jobs are never admitted"
            fix = "define that ClusterQueue, or name " + (quoted(like) if like else "another")
            yield Candidate(
                "queue-undefined",
                context.object_location(LOCAL_QUEUE, name, "clusterQueue"),
                f"LocalQueue {quoted(name)} names {quoted(local.cluster_queue)}, and there is no such ClusterQueue",
                _small_job(context, story, name, objects, fixed, effect, fix),
                topic=name,
            )


def _neighbours(context: LintContext) -> Iterator[tuple[str, ClusterQueue, list[str]]]:
    """Each active queue that shares its tree, with all the active queues of that tree."""
    quotas, trees = quota_tree(context), dict[object, list[str]]()
    for name in quotas.active:
        trees.setdefault(quotas.lineage((CLUSTER_QUEUE, name))[-1], []).append(name)
    return ((name, quotas.active[name], names) for names in trees.values() if len(names) > 1 for name in names)


def _pair(context: LintContext, story: str, queues: dict[str, ClusterQueue], jobs: list[Entry]) -> Reproducer:
    flavors = {flavor: Flavor() for queue in queues.values() for group in queue.groups for flavor in group}
    return Reproducer(story, context.policy, jobs=jobs, manifests=manifests(Objects(0, flavors, {}, queues)))


def reclaim_needs_borrowing(context: LintContext) -> Iterator[Candidate]:
    quotas = quota_tree(context)
    for name, queue, names in _neighbours(context):
        key = CLUSTER_QUEUE, name
        owned = [
            cell for cell, each in quotas.own[key].items() if cell[1] == GPU and each.nominal and quotas.lent(key, cell)
        ]
        for resource in (CPU, MEMORY) if owned and queue.rules.reclaim_within_cohort != "Never" else ():
            cells = [cell for cell in quotas.own[key] if cell[1] == resource and quotas.most(key, cell)]
            guests = (each for each in names if each != name and owned[0] in quotas.own[CLUSTER_QUEUE, each])
            if cells and not any(quotas.own[key][cell].nominal for cell in cells) and (guest := next(guests, None)):
                yield _cannot_reclaim(context, name, guest, owned[0], cells[0])
                break


def _cannot_reclaim(context: LintContext, name: str, guest: str, owned: Cell, borrowed: Cell) -> Candidate:
    queue, gpus = quota_tree(context).active[name], quota_tree(context).own[CLUSTER_QUEUE, name][owned].nominal
    need, pool = unit_of(borrowed[1]), unused("pool", [name, guest])
    requests = {GPU: MILLI, borrowed[1]: need}

    def repro(own: int) -> Reproducer:
        queues = {
            name: replace(queue, groups=groups_of({owned: Quota(MILLI), borrowed: Quota(own)})),
            guest: ClusterQueue(queue.parent, groups_of({owned: Quota(0), borrowed: Quota(0)})),
            pool: _queue(borrowed, need - own, queue.parent),
        }
        jobs = [
            job_of("borrower", guest, requests),
            job_of("owner", name, requests, submit=LATER, priority=owner_priority),
        ]
        return _pair(
            context, "Cut down to one GPU. Another queue borrows it, and then its owner asks for it.", queues, jobs
        )

    owner_priority = int(queue.rules.reclaim_within_cohort == "LowerPriority")
    fix = f"give it a nominalQuota of the {borrowed[1]} that its GPU jobs need"
    effect = "a job that would still borrow cannot take back the queue's own GPUs"
    return Candidate(
        "reclaim-needs-borrowing",
        context.object_location(CLUSTER_QUEUE, name, *quota_tree(context).path_to((CLUSTER_QUEUE, name), borrowed)),
        f"ClusterQueue {quoted(name)} owns {amount_text(gpus, GPU)} and may reclaim them, "
        f"but borrows all its {borrowed[1]}",
        Confirmation(repro(0), short_of("owner"), effect, fix, repro(need)),
        topic=name,
    )


def head_blocks_borrowers(context: LintContext) -> Iterator[Candidate]:
    """Kueue does this by design, so it is reported only if the blocked queue has no quota of its own."""
    quotas = quota_tree(context)
    poor = {
        name for name in quotas.active if not any(each.nominal for each in quotas.own[CLUSTER_QUEUE, name].values())
    }
    for name, queue, names in _neighbours(context) if poor else ():
        key = CLUSTER_QUEUE, name
        if queue.rules.queueing_strategy != "StrictFIFO" or queue.rules.reclaim_within_cohort == "Any":
            continue
        lent = (cell for cell in quotas.own[key] if cell[1] != PODS and quotas.lent(key, cell))
        pairs = (
            (cell, each) for cell in lent for each in names if each in poor and cell in quotas.own[CLUSTER_QUEUE, each]
        )
        if found := next(pairs, None):
            cell, guest = found
            unit = unit_of(cell[1])
            jobs = [
                job_of("first", name, {cell[1]: unit}),
                job_of("head", name, {cell[1]: 2 * unit}, submit=1),
                job_of("borrower", guest, {cell[1]: unit}, submit=LATER),
            ]
            story = "Cut down to a quota of two. The owner uses half, and the head of its queue needs all."
            borrower = {guest: _queue(cell, 0, queue.parent)}
            repro, fixed = (
                _pair(context, story, {name: _queue(cell, 2 * unit, queue.parent, rules)} | borrower, jobs)
                for rules in (queue.rules, replace(queue.rules, reclaim_within_cohort="Any"))
            )
            effect = f"while its head waits, its idle quota is not lent to {quoted(guest)}, which has none of its own"
            yield Candidate(
                "strict-fifo-blocks-borrowers",
                context.object_location(CLUSTER_QUEUE, name, "queueingStrategy"),
                f"ClusterQueue {quoted(name)} is StrictFIFO, and its reclaimWithinCohort is not Any",
                Confirmation(
                    repro, short_of("borrower"), effect, "set reclaimWithinCohort: Any, or use BestEffortFIFO", fixed
                ),
                topic=name,
            )


def borrowing_under_fair_sharing(context: LintContext) -> Iterator[Candidate]:
    conf = Configuration.of(context.policy)
    queues = {name: queue for name, queue, _ in _neighbours(context) if queue.rules.borrow_within_cohort != "Never"}
    if not (conf.strategies and queues):
        return
    (name, queue), cell = next(iter(queues.items())), ("default", CPU)
    guest, pool, low = unused("guest", [name]), unused("pool", [name]), min(queue.rules.max_priority_threshold or 0, 0)
    members = {
        name: _queue(cell, 0, queue.parent, queue.rules),
        guest: _queue(cell, 0, queue.parent),
        pool: _queue(cell, 3 * MILLI, queue.parent),
    }
    jobs = [
        job_of("first", name, {CPU: 2 * MILLI}, priority=100),
        job_of("spare", guest, {CPU: MILLI}, priority=low),
        job_of("urgent", name, {CPU: MILLI}, priority=100, submit=LATER),
    ]
    repro = _pair(context, "Two queues borrow all of a pool. The one that has more gets an urgent job.", members, jobs)
    fixed = replace(repro, policy=changed(context.policy, strategies=()))
    more = f" and {counted(len(queues) - 1, 'more')}".removesuffix("s") if len(queues) > 1 else ""
    effect = "a borrowing job of high priority does not evict one of low priority"
    yield Candidate(
        "borrow-within-cohort-ignored",
        context.object_location(CLUSTER_QUEUE, name, "preemption", "borrowWithinCohort"),
        f"fair sharing ignores the borrowWithinCohort of ClusterQueue {quoted(name)}{more}",
        Confirmation(
            repro, short_of("urgent"), effect, "turn fair sharing off, or remove the field and go by weights", fixed
        ),
    )


def preference_blocks_queue(context: LintContext) -> Iterator[Candidate]:
    """Kueue grades a flavor by its worst resource, and this preference makes a borrowed one the worst."""
    quotas = quota_tree(context)
    for name, queue in quotas.active.items():
        key, rules = (CLUSTER_QUEUE, name), queue.rules
        if rules.preference != "PreemptionOverBorrowing":
            continue
        own = {cell: each.nominal for cell, each in quotas.own[key].items() if cell[1] != PODS}
        pairs = (
            (owned, borrowed)
            for owned in sorted(own, key=lambda cell: cell[1] != GPU)
            for borrowed in own
            if own[owned]
            and owned != borrowed
            and owned[0] == borrowed[0]
            and quotas.most(key, borrowed) > own[borrowed]
        )
        if pair := next(pairs, None):
            yield _taken_to_fit(context, name, *pair)


def _taken_to_fit(context: LintContext, name: str, owned: Cell, borrowed: Cell) -> Candidate:
    queue, guest = quota_tree(context).active[name], unused("guest", [name])
    held, need = unit_of(owned[1]), unit_of(borrowed[1])

    def repro(holder: str, rules: Rules) -> Reproducer:
        queues = {
            name: replace(queue, groups=groups_of({owned: Quota(held), borrowed: Quota(need)}), rules=rules),
            guest: ClusterQueue(queue.parent, groups_of({owned: Quota(0), borrowed: Quota(2 * need)})),
        }
        jobs = [
            job_of("holder", holder, {owned[1]: held}),
            job_of("head", name, {owned[1]: held, borrowed[1]: 2 * need}, submit=LATER, priority=2),
            job_of("behind", name, {borrowed[1]: need}, submit=LATER + 1, priority=1),
        ]
        story = "Cut down to the least amounts. A job has to preempt for one resource, and to borrow another."
        return _pair(context, story, queues, jobs)

    effect = (
        f"a job that needs to preempt for {short_name(owned[1])} and to borrow {short_name(borrowed[1])} is taken to "
        "fit, so it neither starts nor preempts, and blocks the jobs behind it"
    )
    usual = replace(queue.rules, preference=Rules().preference)
    confirmations = [
        Confirmation(
            repro(holder, queue.rules), short_of("behind"), effect, "remove the preference", repro(holder, usual)
        )
        for holder in (name, guest)
    ]
    return Candidate(
        "preference-blocks-queue",
        context.object_location(CLUSTER_QUEUE, name, "flavorFungibility", "preference"),
        f"ClusterQueue {quoted(name)} prefers PreemptionOverBorrowing",
        [confirmations],
        topic=name,
    )


RULES = (
    undefined_flavors,
    faulty_checks,
    cohort_loops,
    dangling_local_queues,
    reclaim_needs_borrowing,
    head_blocks_borrowers,
    borrowing_under_fair_sharing,
    preference_blocks_queue,
)
