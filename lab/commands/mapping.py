"""For `lab show`: the queues of a trace as Kueue's objects and as plain queues, at the start."""

from typing import Any

import polars as pl

from lab.formats.kueue.specs import QUOTA_FIELDS
from lab.model import limits
from lab.model.kueue.objects import ClusterQueue, Objects
from lab.model.kueue.plain import amounts_in
from lab.model.kueue.table import with_rows
from lab.model.kueue.to_plain import lost
from lab.model.kueue.tree import Tree, quotas_of
from lab.model.policy import Policy
from lab.model.trace import QUOTAS, Trace
from lab.model.units import format_amount, short_name
from lab.schedulers.registry import scheduler_named


def mapping_of(trace: Trace, policy: Policy | None) -> dict[str, Any] | None:
    """Of the first trace. There is none for plain queues under another scheduler."""
    is_first = pl.col("trace") == trace.ids[0]
    rows = trace.objects.filter(is_first, pl.col("at").is_null())
    given = with_rows(Objects(), 0, rows.iter_rows(named=True))
    seen = given
    if policy and (quota_objects := scheduler_named(policy.scheduler).quota_objects):
        seen = quota_objects(trace, policy)
    if not (seen.cluster_queues or seen.cohorts):
        return None
    queues = trace.queues.filter(is_first)
    names = dict(queues.select("number", "name").rows())
    standing_in = queues.join(rows.select(name="queue"), "name", "semi", maintain_order="left")
    return {
        "trace": trace.ids[0],
        "objects": _objects(seen),
        "local_queues": {name: each.cluster_queue for name, each in seen.local_queues.items()},
        "plain_queues": [_plain(row, names) for row in standing_in.iter_rows(named=True)],
        "not_carried_over": [f"{name}: {instead}" for name, instead in lost(given, Tree(given))],
    }


def _amount(amount: int | None, resource: str) -> str | None:
    if amount is None:
        return None
    return "unlimited" if amount >= limits.AMOUNT else format_amount(amount, resource)


def _objects(objects: Objects) -> list[dict[str, Any]]:
    tree = Tree(objects)
    described = []
    for kind, name in tree.depths:
        node = tree.nodes[kind, name]
        quotas = [
            {"flavor": flavor, "resource": short_name(resource)}
            | {key: _amount(getattr(quota, field), resource) for key, field in QUOTA_FIELDS.items()}
            for (flavor, resource), quota in quotas_of(node).items()
        ]
        rules = node.rules.as_written() if isinstance(node, ClusterQueue) else {}
        described.append(
            {"kind": kind, "name": name, "cohort": node.parent, "weight": node.weight, "quotas": quotas, **rules}
        )
    return described


def _plain(row: dict[str, Any], names: dict[int, str]) -> dict[str, Any]:
    quotas = {
        quota: {
            short_name(each): _amount(cell, each) for each, cell in amounts_in(row, quota).items() if cell is not None
        }
        for quota in QUOTAS
    }
    state = "closed" if row["closed"] else "open"
    return {"name": row["name"], "parent": names.get(row["parent"]), "weight": row["weight"], "state": state, **quotas}
