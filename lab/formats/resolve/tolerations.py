"""The tolerations of jobs from a table or a log that says nothing of them."""

import json

import polars as pl

from lab.formats.raw_trace import SourceTable
from lab.model.taints import NO_SCHEDULE, taints_in
from lab.model.trace import Caveat, Notes, amount, resources_in
from lab.model.units import short_name


def with_assumed_tolerations(jobs: SourceTable, nodes: pl.DataFrame, notes: Notes) -> SourceTable:
    """If every node with a device has a taint named after it, the jobs that ask for the device tolerate that taint.

    They could not run at all otherwise. Kubernetes' admission plugin ExtendedResourceToleration does the same.
    """
    if "tolerations" in jobs.frame.columns or not nodes["taints"].count():
        return jobs
    tainted = [each for each in resources_in(nodes) if _is_always_tainted(nodes, each) and _is_asked(jobs, each)]
    if not tainted:
        return jobs
    names = " or ".join(map(short_name, tainted))
    message = (
        f"the jobs do not say what they tolerate, and every node with {names} has a taint of that name, so those that "
        "ask for it are taken to tolerate the taint; a column `tolerations` would settle it"
    )
    notes.warnings.append(message)
    notes.add_caveat(Caveat("assumed-tolerations", "what the jobs tolerate", message, is_assumption=True))
    own = (
        pl.when(amount(each) > 0).then(pl.lit(json.dumps({"key": each, "operator": "Exists", "effect": NO_SCHEDULE})))
        for each in tainted
    )
    listed = pl.concat_str(own, separator=", ", ignore_nulls=True)
    return jobs.with_columns(tolerations=pl.when(listed != "").then(pl.format("[{}]", listed)))


def _is_always_tainted(nodes: pl.DataFrame, resource: str) -> bool:
    cells = nodes.filter(amount(resource) > 0)["taints"].unique()
    has_it = [any((each.key, each.effect) == (resource, NO_SCHEDULE) for each in taints_in(cell)) for cell in cells]
    return "/" in resource and bool(has_it) and all(has_it)


def _is_asked(jobs: SourceTable, resource: str) -> bool:
    return bool(jobs.frame.select(amount(resource).max()).item())
