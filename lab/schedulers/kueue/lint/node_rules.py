"""The lint rule for a ClusterQueue whose pods can use none of a flavor's nodes."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.diagnosis.candidates import Candidate, Confirmation, Reproducer, job_of
from lab.diagnosis.job_rules import plain_node
from lab.diagnosis.lint_context import LintContext
from lab.formats.kueue.specs import manifests
from lab.formats.written import constraint_entry, quantities
from lab.model.errors import quoted
from lab.model.kueue.objects import CLUSTER_QUEUE, FLAVOR, ClusterQueue, Flavor, Objects, Quota
from lab.model.node_matching import Constraint, Mask, suits, tolerates, with_labels
from lab.model.node_wording import why_closed
from lab.model.units import CPU, MILLI
from lab.schedulers.kueue.lint.cohorts import groups_of, quota_tree

_A_WHILE = 60


def unreachable_nodes(context: LintContext) -> Iterator[Candidate]:
    """One finding for each flavor, with the queues that it leaves without a node."""
    stranded: dict[str, dict[str, Constraint]] = {}
    for name, queue in quota_tree(context).active.items() if context.nodes.height else ():
        for flavor in _with_quota(context, name):
            if pod := _stranded_pod(context, name, queue, flavor):
                stranded.setdefault(flavor, {})[name] = pod[0]
    return (_candidate(context, flavor, pods) for flavor, pods in stranded.items())


def _with_quota(context: LintContext, queue: str) -> list[str]:
    cells = quota_tree(context).own[CLUSTER_QUEUE, queue]
    return list(dict.fromkeys(flavor for flavor, _ in cells if flavor in context.objects.flavors))


def _stranded_pod(context: LintContext, name: str, queue: ClusterQueue, flavor_name: str) -> list[Constraint]:
    """A pod that the queue would admit to the flavor, if no such pod can use a node of it."""
    flavors, index = context.objects.flavors, context.node_index
    flavor = flavors[flavor_name]
    others = [flavors[each] for group in queue.groups if flavor_name not in group for each in group if each in flavors]
    own = [task.constraint for job in context.jobs if job.queue == name for task in job.tasks]
    needed = json.dumps([taint.as_written() for taint in flavor.taints]) if flavor.taints else None
    pods = [each for each in own if suits(flavor, each)] if own else [Constraint(tolerations=needed)]
    labelled = _labelled(context, flavor)
    if not labelled.any() or any((labelled & tolerates(index, each, [flavor, *others])).any() for each in pods):
        return []
    return [Constraint(tolerations=each.tolerations) for each in pods[:1]]


def _labelled(context: LintContext, flavor: Flavor) -> Mask:
    return with_labels(context.node_index, dict(flavor.labels))


def _candidate(context: LintContext, flavor_name: str, pods: dict[str, Constraint]) -> Candidate:
    flavor, (name, pod) = context.objects.flavors[flavor_name], next(iter(pods.items()))
    labelled, size = _labelled(context, flavor), {"resources": quantities({CPU: MILLI})}
    node = plain_node(context.nodes.row(int(np.argmax(labelled)), named=True), [], dict(flavor.labels)) | size
    queue = ClusterQueue(None, groups_of({(flavor_name, CPU): Quota(MILLI)}))
    repro = Reproducer(
        "A small job, in an idle queue, and one of the flavor's nodes.",
        context.policy,
        nodes=[node],
        jobs=[job_of("work", name, {CPU: MILLI}, duration=_A_WHILE, **constraint_entry(pod))],
        manifests=manifests(Objects(0, {flavor_name: flavor}, {}, {name: queue})),
    )
    open_node = {key: value for key, value in node.items() if key not in ("taints", "ready", "unschedulable")}
    confirmation = Confirmation(
        repro,
        lambda seen: seen.admitted["work"] and not seen.running["work"],
        "jobs are admitted to it, and their pods never find a node",
        "give the flavor or the pods a toleration, or open the nodes",
        replace(repro, nodes=[open_node]),
    )
    queues = f"ClusterQueue {quoted(name)}" + (f", like {len(pods) - 1:,} more," if len(pods) > 1 else "")
    closed = why_closed(context.node_index, labelled, pod, [flavor])
    cause = f"{queues} can reach no node of the flavor {quoted(flavor_name)}: each {closed}"
    location = context.object_location(FLAVOR, flavor_name)
    return Candidate("queue-reaches-no-node", location, cause, confirmation, topic=flavor_name)


RULES = (unreachable_nodes,)
