"""The lint rules for Kueue's quotas: those that exceed the nodes, and those that are too small for a job."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from lab.diagnosis.candidates import (
    LATER,
    Candidate,
    Confirmation,
    Pool,
    Reproducer,
    RunOutcome,
    amount_text,
    job_of,
    largest,
    short_of,
    unused,
)
from lab.diagnosis.job_rules import job_entry, suits_flavor
from lab.diagnosis.lint_context import Job, LintContext
from lab.diagnosis.queue_rules import USABLE_MEMORY
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry, quantities
from lab.model.errors import nearest, quoted
from lab.model.kueue.objects import (
    CLUSTER_QUEUE,
    COHORT,
    FLAVOR,
    Cell,
    ClusterQueue,
    Cohort,
    Flavor,
    Key,
    Objects,
    Quota,
)
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MEMORY, MILLI, PODS, counted, is_boundless, short_name, unit_of
from lab.schedulers.kueue.lint.cohorts import Quotas, groups_of, quota_tree, untainted
from lab.schedulers.kueue.settings import Configuration

_MOST_QUEUES = 3
_A_WHILE = 100


def _is_stranded(seen: RunOutcome) -> bool:
    return seen.admitted["last"] and not seen.running["last"]


def _usable(quotas: Quotas) -> Counter[Cell]:
    """What all the active queues together can be admitted."""
    wanted: dict[Key, Counter[Cell]] = {key: Counter() for key in quotas.nodes}
    usable = Counter[Cell]()
    for key in reversed(quotas.depths):
        if key[0] == CLUSTER_QUEUE and key[1] in quotas.active:
            wanted[key].update({cell: quotas.most(key, cell) for cell in quotas.own[key]})
        for cell, amount in wanted[key].items():
            limit = quotas.own[key].get(cell, Quota(0)).borrowing_limit if key in quotas.parents else 0
            own = amount if limit is None else min(amount, quotas.totals[key][cell] + limit)
            (wanted[quotas.parents[key]] if key in quotas.parents else usable)[cell] += own
    return +usable


def above_the_nodes(context: LintContext) -> Iterator[Candidate]:
    if not context.nodes.height:
        return
    usable, flavors = _usable(quota_tree(context)), context.objects.flavors
    nodes = {flavor: context.selected(dict(flavors[flavor].labels)) for flavor, _ in usable if flavor in flavors}
    for flavor in (flavor for flavor in nodes if not nodes[flavor]):
        yield _without_nodes(context, flavor, next(cell for cell in usable if cell[0] == flavor), usable)
    named: set[str] = set()
    # Flavors may share nodes, so each set of nodes has to hold all the flavors that lie within it.
    for among in sorted(
        {*filter(None, nodes.values()), context.selected({})}, key=lambda each: (len(each), sorted(each))
    ):
        within = [flavor for flavor, own in nodes.items() if own and own <= among]
        excesses: dict[str, tuple[list[Cell], int, int]] = {}
        for resource in filter(lambda each: _is_hardware(context, each), context.hardware):
            cells = [(flavor, resource) for flavor in within if usable[flavor, resource]]
            total = sum(usable[cell] for cell in cells)
            if cells and named.isdisjoint(flavor for flavor, _ in cells):
                there = int(context.nodes[RESOURCE + resource].gather(sorted(among)).sum())
                # A quota that is meant as no limit leaves the decision to the nodes, or to an autoscaler.
                if total > there and not any(is_boundless(usable[cell], resource) for cell in cells):
                    excesses[resource] = cells, total, there
        if excesses:
            named.update(flavor for cells, _, _ in excesses.values() for flavor, _ in cells)
            yield _overbooked(context, len(among), excesses)


def _is_hardware(context: LintContext, resource: str) -> bool:
    """Whether nodes should have the resource, or one that it is a typo of. A quota may also count credits."""
    offered = [each for each, total in context.hardware.items() if total]
    resources = Configuration.of(context.policy).resources
    if resource in resources.outputs or resources.counted({resource: MILLI}).get(resource) != MILLI:
        return False  # its quota does not count what the nodes have
    return resource in (GPU, *offered) or ("/" in resource and nearest(resource, offered) is not None)


def _without_nodes(context: LintContext, flavor: str, cell: Cell, usable: Mapping[Cell, int]) -> Candidate:
    name = next(name for name in quota_tree(context).active if cell in quota_tree(context).own[CLUSTER_QUEUE, name])
    labels, need = dict(context.objects.flavors[flavor].labels), unit_of(CPU)
    queue = ClusterQueue(None, groups_of({(flavor, CPU): Quota(need)}))
    objects = untainted(Objects(0, {flavor: context.objects.flavors[flavor]}, {}, {name: queue}))
    closest = max(context.labels, key=lambda each: len(each.items() & labels.items()) + len(each.keys() & labels))
    node = {"name": "node", "resources": quantities({CPU: need})}
    own = {key: closest[key] for key in labels if key in closest}
    job = job_of("last", name, {CPU: need}, duration=_A_WHILE)
    story = "The node has the labels of the one that comes nearest to the flavor's."
    repro = Reproducer(
        story, context.policy, nodes=[node | ({"labels": own} if own else {})], jobs=[job], manifests=manifests(objects)
    )
    effect = "jobs are admitted to it, and their pods never find a node"
    fix = "correct its nodeLabels, or label or add the nodes"
    words = ", ".join(f"{key}={value}" for key, value in labels.items())
    return Candidate(
        "flavor-without-nodes",
        context.object_location(FLAVOR, flavor, "nodeLabels"),
        f"the flavor {quoted(flavor)} has a quota of {amount_text(usable[cell], cell[1])}, and no node has {words}",
        Confirmation(repro, _is_stranded, effect, fix, replace(repro, nodes=[node | {"labels": labels}])),
        topic=flavor,
    )


def _overbooked(context: LintContext, nodes: int, excesses: Mapping[str, tuple[list[Cell], int, int]]) -> Candidate:
    quotas, (resource, (cells, total, there)) = quota_tree(context), next(iter(excesses.items()))
    owners = {key: sum(own[cell].nominal for cell in cells if cell in own) for key, own in quotas.own.items()}
    owners = {key: amount for key, amount in owners.items() if amount}
    shares = {
        name: amount for (kind, name), amount in owners.items() if kind == CLUSTER_QUEUE and name in quotas.active
    }
    shares = largest(shares, _MOST_QUEUES) or {next(iter(quotas.active)): 0}
    shared = total - sum(shares.values())
    cohort = next((name for kind, name in owners if kind == COHORT), "lenders") if shared > 0 else None
    pool, flavor = Pool(resource, [total, there, *shares.values()]), cells[0][0]
    need, room, jobs = min(unit_of(resource), total - there), there, []
    reach = shares | {list(shares)[-1]: list(shares.values())[-1] + shared}
    for name, amount in reach.items():
        if used := min(amount, room):
            jobs.append(pool.job(f"in-{name}", name, used, duration=_A_WHILE))
        room, reach[name] = room - used, amount - used
    last = max(reach, key=lambda name: reach[name])
    jobs.append(pool.job("last", last, min(need, reach[last]), submit=LATER, priority=100, duration=_A_WHILE))

    def written(amounts: Mapping[str, int], lent: int) -> list[Entry]:
        def groups(amount: int) -> list[Mapping[str, Mapping[str, Quota]]]:
            return groups_of({(flavor, pool.name): Quota(pool.amount(amount))})

        queues = {name: ClusterQueue(cohort, groups(amount)) for name, amount in amounts.items()}
        return manifests(Objects(0, {flavor: Flavor()}, {cohort: Cohort(None, groups(lent))} if cohort else {}, queues))

    story = "Jobs within their quotas fill the nodes, which stand here as one. Then an urgent job comes."
    story += (" The flavors are taken as one." if len(cells) > 1 else "") + pool.note
    repro = Reproducer(story, context.policy, nodes=[pool.node(there)], jobs=jobs, manifests=written(shares, shared))
    flavors = " and ".join(quoted(flavor) for flavor, _ in cells[:4]) + (", ..." if len(cells) > 4 else "")
    totals = " and ".join(amount_text(amount, key) for key, (_, amount, _) in excesses.items())
    limits = " and ".join(amount_text(amount, key) for key, (_, _, amount) in excesses.items())
    on_top = f" (a cohort's own quota, as that of {quoted(cohort)}, comes on top)" if (COHORT, cohort) in owners else ""
    first = max(owners, key=lambda key: owners[key])
    cell = next(cell for cell in cells if quotas.own[first].get(cell, Quota(0)).nominal)
    effect = "a job is admitted though the nodes are full, so its pods wait and it preempts nothing"
    fix = f"take {amount_text(total - there, resource)} off the quotas, or add nodes"
    return Candidate(
        "quota-above-hardware",
        context.object_location(*first, *quotas.path_to(first, cell)),
        f"the quotas in {flavors} add up to {totals}{on_top}, on {counted(nodes, 'node')} with {limits}",
        Confirmation(repro, _is_stranded, effect, fix, replace(repro, nodes=[pool.node(total)])),
        topic=flavor,
    )


def cohort_meant_as_total(context: LintContext) -> Iterator[Candidate]:
    """A cohort's quota that equals its members' sum. With nodes, `above_the_nodes` judges it instead."""
    quotas = quota_tree(context)
    for key in (key for key in quotas.nodes if key[0] == COHORT and not context.nodes.height):
        own = {cell: each.nominal for cell, each in quotas.own[key].items() if each.nominal and cell[1] != PODS}
        below = quotas.below(key) if own else {}
        if not own or any(below[cell] != amount for cell, amount in own.items()) or len(quotas.children[key]) < 2:
            continue
        cell = min(own, key=lambda each: each[1] != GPU)
        able = (
            name
            for name in quotas.active
            if key in quotas.lineage((CLUSTER_QUEUE, name)) and cell in quotas.own[CLUSTER_QUEUE, name]
        )
        name = max(able, key=lambda each: quotas.most((CLUSTER_QUEUE, each), cell), default=None)
        if name is None or quotas.most((CLUSTER_QUEUE, name), cell) <= quotas.held[CLUSTER_QUEUE, name][cell]:
            continue
        members, others = {name: quotas.held[CLUSTER_QUEUE, name][cell]}, unused("others", [name])
        members[others] = own[cell] - members[name]
        queues = {each: ClusterQueue(key[1], groups_of({cell: Quota(amount)})) for each, amount in members.items()}
        objects = Objects(0, {cell[0]: Flavor()}, {key[1]: Cohort(None, groups_of({cell: Quota(own[cell])}))}, queues)
        whole = {cell[1]: own[cell]}
        jobs = [job_of("all", name, whole), job_of("more", others, whole, submit=LATER)]
        story = "Two jobs each ask for all of the cohort's quota."
        repro = Reproducer(story, context.policy, jobs=jobs, manifests=manifests(objects))
        fixed = replace(repro, manifests=manifests(replace(objects, cohorts={})))
        effect = f"it comes on top of theirs, so {amount_text(2 * own[cell], cell[1])} are admitted"
        fix = "if it is meant as their total, remove it"
        yield Candidate(
            "cohort-quota-adds-up",
            context.object_location(*key, *quotas.path_to(key, cell)),
            f"the quota of cohort {quoted(key[1])} is just the sum of its members', {amount_text(own[cell], cell[1])}",
            Confirmation(repro, lambda seen: all(seen.running.values()), effect, fix, fixed),
            topic=key[1],
        )


def too_small(context: LintContext) -> Iterator[Candidate]:
    """Queues that can have no CPU, no memory or nothing at all. A quota of 0 GPUs alone is a way to deny GPUs."""
    quotas = quota_tree(context)
    for name in quotas.active if not context.queues_change else ():
        key, most = (CLUSTER_QUEUE, name), dict[str, tuple[int, Cell]]()
        for cell in (cell for cell in quotas.own[key] if cell[1] != PODS):
            most[cell[1]] = max(most.get(cell[1], (-1, cell)), (quotas.most(key, cell), cell))
        is_empty = not any(amount for amount, _ in most.values())
        for resource, (amount, cell) in most.items():
            if is_empty or amount < {CPU: 1, MEMORY: USABLE_MEMORY}.get(resource, 0):
                yield _starved(context, name, cell, amount)
                break


def _starved(context: LintContext, name: str, cell: Cell, most: int) -> Candidate:
    objects, need = untainted(quota_tree(context).excerpt([name])), unit_of(cell[1])
    queue, job = objects.cluster_queues[name], job_of("work", name, {cell[1]: need})
    story = "A small job, in an idle queue. What other queues could lend it is written as their cohort's quota."
    repro = Reproducer(story, context.policy, jobs=[job], manifests=manifests(objects))
    groups = groups_of(quota_tree(context).own[CLUSTER_QUEUE, name] | {cell: Quota(need)})
    fixed = replace(repro, manifests=manifests(replace(objects, cluster_queues={name: replace(queue, groups=groups)})))
    amount = f"{counted(most, 'byte')} of memory" if most else f"no {short_name(cell[1])}"
    fix = "write a unit, like Gi" if most else "give it a nominalQuota, or a cohort that lends it some"
    return Candidate(
        "quota-too-small",
        context.object_location(CLUSTER_QUEUE, name, *quota_tree(context).path_to((CLUSTER_QUEUE, name), cell)),
        f"ClusterQueue {quoted(name)} can have {amount}, with all that it may borrow",
        Confirmation(repro, short_of("work"), "no job that asks for any is admitted", fix, fixed),
        topic=name,
    )


def job_above_quota(context: LintContext) -> Iterator[Candidate]:
    for job in (job for job in context.jobs if job.queue in quota_tree(context).active and not context.queues_change):
        if refusal := next(_refusals(context, job, quota_tree(context).active[job.queue]), None):
            rule, cause, fix = refusal
            yield Candidate(rule, context.job_location(job), cause, _in_its_queue(context, job, fix), topic=job.name)


def _refusals(context: LintContext, job: Job, queue: ClusterQueue) -> Iterator[tuple[str, str, str]]:
    name, where, key = f"job {quoted(job.name)}", f"ClusterQueue {quoted(job.queue)}", (CLUSTER_QUEUE, job.queue)
    groups = {resource: group for group in queue.groups for resource in next(iter(group.values()))}
    resources = Configuration.of(context.policy).resources
    job = replace(job, tasks=tuple(replace(task, requests=resources.counted(task.requests)) for task in job.tasks))
    for task in (task for task in job.tasks if task.needed):
        for resource, request in ({**task.requests} | ({PODS: MILLI} if PODS in groups else {})).items():
            if resource not in groups:
                cause = f"{name} asks for {short_name(resource)}, which {where} does not cover"
                yield "job-fits-no-flavor", cause, "add it to coveredResources, with a quota"
                continue
            flavors = [each for each in groups[resource] if suits_flavor(context, each, task)]
            if not flavors:
                cause = (
                    f"every flavor of {short_name(resource)} in {where} has a taint or a label that rules out {name}"
                )
                yield "job-fits-no-flavor", cause, "correct the job's selector or tolerations, or add a flavor"
                continue
            most = max(quota_tree(context).most(key, (each, resource)) for each in flavors)
            need = max(task.needed * request, job.needs(resource) if len(groups[resource]) == 1 else 0)
            if need > most:
                asked, there = amount_text(need, resource), amount_text(most, resource)
                cause = f"{name} needs {asked} of one flavor, and {where} can have {there} at most"
                yield "job-above-quota", cause, "ask for less, or raise the quota or the borrowingLimit"


def _in_its_queue(context: LintContext, job: Job, fix: str) -> Iterator[list[Confirmation]]:
    objects = quota_tree(context).excerpt([job.queue])
    story = "The job is alone in its queue. What other queues could lend it is written as their cohort's quota."
    repro = Reproducer(story, context.policy, jobs=[job_entry(job, queue=job.queue)], manifests=manifests(objects))
    yield [Confirmation(repro, short_of(job.name), "it is never admitted", fix)]


RULES = (job_above_quota, above_the_nodes, cohort_meant_as_total, too_small)
