"""The lint rule for ResourceQuotas that keep a queue from its own quota."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from lab.diagnosis.candidates import Candidate, Confirmation, Pool, Reproducer, amount_text, short_of
from lab.diagnosis.lint_context import LintContext
from lab.formats.kubernetes.namespaces import manifest_of
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.kueue.objects import Objects
from lab.model.kueue.plain import amounts_in
from lab.model.kueue.table import states_of
from lab.model.namespaces import DEFAULT_NAMESPACE, RESOURCE_QUOTA, ResourceQuota
from lab.model.resource_quotas import resource_counted_by
from lab.model.units import PODS, counted, is_boundless

Bound = tuple[int, str, str]
"""An amount, with the ResourceQuota and the key that state it."""


def below_a_queue(context: LintContext) -> Iterator[Candidate]:
    """Several namespaces may divide a queue among them, so it is their sum that must reach its quota."""
    objects = next(states_of(context.trace.objects.filter(pl.col("at").is_null()).to_dicts()))
    if not objects.resource_quotas:
        return
    namespaces, bounds = _namespaces_of_queues(context, objects), _bounds(objects)
    for row in context.trace.queues.filter(pl.col("name").is_in(list(namespaces))).to_dicts():
        for resource, deserved in amounts_in(row, "deserved").items():
            quota = max(deserved or 0, row[f"guarantee:{resource}"] or 0)
            own = [bounds[each, resource] for each in namespaces[row["name"]] if (each, resource) in bounds]
            is_bound = len(own) == len(namespaces[row["name"]]) and not is_boundless(quota, resource)
            if is_bound and sum(amount for amount, _, _ in own) < quota:
                yield _out_of_reach(context, row["name"], resource, quota, own)


def _namespaces_of_queues(context: LintContext, objects: Objects) -> Mapping[str, list[str]]:
    pairs = {(local.cluster_queue, name.partition("/")[0]) for name, local in objects.local_queues.items()}
    pairs |= {(each.volcano_queue, name) for name, each in objects.namespaces.items() if each.volcano_queue}
    jobs = context.trace.jobs
    namespace = pl.col("namespace") if "namespace" in jobs.columns else pl.lit(None, pl.String)
    used = jobs.select(number="queue", namespace=namespace.fill_null(DEFAULT_NAMESPACE)).unique()
    pairs |= set(used.join(context.trace.queues, "number").select("name", "namespace").rows())
    namespaces: dict[str, list[str]] = {}
    for queue, name in sorted(pairs):
        namespaces.setdefault(queue, []).append(name)
    return namespaces


def _bounds(objects: Objects) -> dict[tuple[str, str], Bound]:
    """By namespace and resource, the lowest amount that holds for all its pods."""
    bounds: dict[tuple[str, str], Bound] = {}
    for name, quota in objects.resource_quotas.items():
        for key, amount in () if quota.scopes else quota.hard.items():
            if (resource := resource_counted_by(key)) and resource != PODS:
                where, bound = (name.partition("/")[0], resource), (amount, name, key)
                bounds[where] = min(bounds.get(where, bound), bound)
    return bounds


def _out_of_reach(context: LintContext, queue: str, resource: str, quota: int, bounds: list[Bound]) -> Candidate:
    allowed, (_, name, key) = sum(amount for amount, _, _ in bounds), min(bounds)
    pool, namespace = Pool(resource, [quota, allowed]), name.partition("/")[0]

    def allowing(amount: int) -> list[Entry]:
        return [manifest_of(RESOURCE_QUOTA, name, ResourceQuota({f"requests.{pool.name}": pool.amount(amount)}))]

    repro = Reproducer(
        "A job asks for the whole quota of its idle queue." + pool.note,
        context.policy,
        nodes=[pool.node(quota)],
        queues=[{"name": queue, "deserved": pool.of(quota)}],
        jobs=[pool.job("work", queue, quota, namespace=namespace)],
        manifests=allowing(allowed),
    )
    who = f"the ResourceQuota {quoted(name)} allows"
    who = who if len(bounds) == 1 else f"the ResourceQuotas of its {counted(len(bounds), 'namespace')} allow"
    effect = "Kubernetes refuses pods that are within the queue's quota"
    effect += ", and their jobs hold that quota while they wait" if context.policy.traits.admits else ""
    fix = f"raise {key} by {amount_text(quota - allowed, resource)}, or lower the queue's quota"
    return Candidate(
        "resource-quota-below-queue",
        context.object_location(RESOURCE_QUOTA, name, "hard", key),
        f"queue {quoted(queue)} has a quota of {amount_text(quota, resource)}, "
        f"and {who} {amount_text(allowed, resource)}",
        Confirmation(repro, short_of("work"), effect, fix, replace(repro, manifests=allowing(quota))),
        topic=f"{queue} {resource}",
    )


RULES = (below_a_queue,)
