"""Whether an edit of the quotas lets running jobs keep what another queue no longer lends."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from lab.diagnosis.candidates import LATER, Candidate, Confirmation, Pool, Reproducer, amount_text, short_of
from lab.diagnosis.lint_context import LintContext
from lab.formats.kueue.specs import manifests
from lab.formats.written import Entry
from lab.model.errors import quoted
from lab.model.kueue.objects import CLUSTER_QUEUE, Cell, Key, Objects
from lab.model.kueue.table import states_of
from lab.schedulers.kueue.causes import EDIT_EVICTS_NOTHING
from lab.schedulers.kueue.lint.cohorts import Quotas, pooled, with_rules

_MOST_EDITS = 50
_EDITED_AT = LATER // 2


def edit_evicts_nothing(context: LintContext) -> Iterator[Candidate]:
    for before, after in _edits(context):
        keys = [(CLUSTER_QUEUE, name) for name in after.active]
        owners: dict[Cell, list[Key]] = {}
        for key in keys:
            for cell in after.unlent(key):
                owners.setdefault(cell, []).append(key)
        for holder in (key for key in keys if owners and key[1] in before.active):
            for cell in before.bounded(holder):
                owner = next((key for key in owners.get(cell, ()) if key != holder), None)
                if owner and before.most(holder, cell) > _room(after, holder, cell):
                    yield _candidate(context, before, after, holder, owner, cell)


def _edits(context: LintContext) -> Iterator[tuple[Quotas, Quotas]]:
    """The change that the gate judges, and then the trace's own changes."""
    if context.base_objects and context.base_objects != context.objects:
        yield Quotas(context.base_objects), Quotas(context.objects)
    if context.policy.traits.uses_quota_objects and context.queues_change:
        yield from islice(pairwise(map(Quotas, states_of(context.trace.objects.to_dicts()))), _MOST_EDITS)


def _room(quotas: Quotas, key: Key, cell: Cell) -> int:
    """What a queue can hold without taking any quota that another does not lend."""
    *below, root = quotas.lineage(key)
    return quotas.held[root][cell] + sum(quotas.kept(each, cell) for each in below)


def _candidate(context: LintContext, before: Quotas, after: Quotas, holder: Key, owner: Key, cell: Cell) -> Candidate:
    resource, kept = cell[1], after.kept(owner, cell)
    promised = sum(quota.nominal for own in after.own.values() for each, quota in own.items() if each[1] == resource)
    total = _room(after, holder, cell) + kept + max(context.hardware.get(resource, 0) - promised, 0)
    held = min(before.most(holder, cell), total)
    pool, names = Pool(resource, [held, kept, total]), [holder[1], owner[1]]
    edited = pooled(after.excerpt(names), {cell: pool})
    repro = Reproducer(
        f"One queue runs all that it may, and then the quotas are edited. The other queues use theirs.{pool.note}",
        context.policy,
        nodes=[pool.node(total)],
        manifests=manifests(pooled(before.excerpt(names[:1]), {cell: pool})),
        jobs=[pool.job("holder", holder[1], held), pool.job("owner", owner[1], kept, submit=LATER)],
        changes=[_applying(edited, _EDITED_AT)],
    )
    drained = with_rules(edited, holder[1], stop_policy="HoldAndDrain")
    draining = [_applying(drained, _EDITED_AT), _applying(edited, _EDITED_AT + 1)]
    effect = f"{quoted(owner[1])} cannot use the {amount_text(kept, resource)} that it does not lend until they end"
    fix = f"give {quoted(holder[1])} the stopPolicy HoldAndDrain with the edit, and lift it once its jobs have stopped"
    return Candidate(
        EDIT_EVICTS_NOTHING.name,
        context.object_location(*holder),
        f"an edit takes quota from ClusterQueue {quoted(holder[1])}, and evicts none of its jobs",
        Confirmation(repro, short_of("owner"), effect, fix, replace(repro, changes=draining)),
    )


def _applying(objects: Objects, at: int) -> Entry:
    return {"at": at, "apply": manifests(objects)}
