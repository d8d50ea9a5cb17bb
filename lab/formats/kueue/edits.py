"""What a change's `set`, or `--set`, does to a ClusterQueue or a cohort. Each refuses with a `ValueError`."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from lab.formats import fields, raw_trace
from lab.formats.documents import Place
from lab.formats.flags import EVERY, Setting, nested
from lab.formats.kubernetes.sections import Section
from lab.formats.kubernetes.selectors import read_selector
from lab.formats.kueue import specs
from lab.formats.raw_trace import SourceTable
from lab.model.errors import InputError, quoted, suggestion
from lab.model.kueue.objects import CLUSTER_QUEUE, COHORT, LOCAL_QUEUE, Cell, ClusterQueue, Cohort, Quota, quotas_of
from lab.model.kueue.plain import COHORT_PREFIX, amounts_in, rounded_down, rounded_up
from lab.model.trace import DEFAULT_QUEUE
from lab.model.units import format_amount, short_name


def queue_names(objects: pl.DataFrame) -> pl.DataFrame:
    """Each `name` by which a ClusterQueue or a cohort goes, with its `kind`, and when it first appears."""
    nodes = objects.filter(pl.col("kind").is_in([CLUSTER_QUEUE, COHORT]))
    above = nodes.drop_nulls("parent").with_columns(name="parent", kind=pl.lit(COHORT))
    named = pl.concat([nodes, above]).select("trace", "at", "entry", "kind", "name")
    is_cohort = pl.col("kind") == COHORT
    prefixed = named.filter(is_cohort).with_columns(name=COHORT_PREFIX + pl.col("name"))
    every = pl.concat([named.filter(~is_cohort | (pl.col("name") != DEFAULT_QUEUE)), prefixed])
    return every.sort("at", "entry", maintain_order=True).unique(["trace", "name"], keep="first", maintain_order=True)


def taken_names(objects: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """The names that Kueue's objects use. A job that names one of them does not create a plain queue."""
    objects = raw_trace.for_each_trace(objects, ids)
    pointers, name = objects.filter(kind=LOCAL_QUEUE), pl.col("name")
    local = [pointers.select("trace", name=each) for each in (name, name.str.replace("^[^/]*/", ""), "parent")]
    return pl.concat([queue_names(objects).select("trace", "name"), *local])


def with_edit(objects: SourceTable, setting: Setting, name: str, edit: dict[str, Any]) -> SourceTable | None:
    """Adds an edit of the named object, or returns None if there is none. `*` is every ClusterQueue."""
    known = queue_names(objects.frame)
    named = known.filter(kind=CLUSTER_QUEUE) if name == EVERY else known.filter(name=name)
    if not named.height:
        return None
    edits = named.drop("kind").with_columns(set=pl.lit(json.dumps(edit))).with_row_index("origin")
    return SourceTable.joined([objects, SourceTable(edits, lambda *_: setting.where)])


_SELECTOR = "namespaceSelector"
_PARENTS = ("cohortName", "cohort", "parentName")
_PATHS = (*specs.RULES, "fairSharing.weight", _SELECTOR, *_PARENTS, "flavors.FLAVOR.RESOURCE.nominalQuota")
OWN_FIELDS = tuple(dict.fromkeys(path.partition(".")[0] for path in _PATHS))
"""With which Kueue's own paths start."""


def edited(node: Cohort, below: Mapping[Cell, int], text: str) -> Cohort:
    """The text is JSON: one of Kueue's own `path`s with its `value`, or else the cells of a plain queue.

    `below` is the nominal quota of a cohort's members.
    """
    edit = json.loads(text)
    node = _with_own(node, edit["path"], edit["value"]) if "path" in edit else _with_plain(node, edit, below)
    for _, problem in specs.bad_limits(node):
        raise ValueError(problem)
    return node


def _with_own(node: Cohort, path: str, value: Any) -> Cohort:
    if path in _PARENTS:
        return replace(node, parent=None if value is None else fields.name(value))
    if path == "fairSharing.weight":
        return replace(node, weight=1.0 if value is None else specs.weight(value))
    if path.partition(".")[0] == _SELECTOR:
        return _with_selector(node, path, value)
    if path.startswith("flavors."):
        return _with_quota_field(node, path.removeprefix("flavors."), value)
    if not any(f"{known}.".startswith(f"{path}.") for known in specs.RULES):
        raise ValueError(f"unknown field {quoted(path)}; {suggestion(path, _PATHS)}")
    if not isinstance(node, ClusterQueue):
        raise ValueError(f"a cohort has no {quoted(path)}; name a ClusterQueue")
    if value is None:
        cleared = [field for known, (field, _) in specs.RULES.items() if f"{known}.".startswith(f"{path}.")]
        node = replace(node, rules=replace(node.rules, **{each: getattr(ClusterQueue.rules, each) for each in cleared}))
    spec = Section(Place(nested(path, value), ""), [])
    try:
        rules = specs.read_rules(spec, node.rules)
    except InputError as error:
        raise ValueError(str(error).removeprefix(": ")) from None
    for unknown in spec.omissions:
        raise ValueError(f"unknown {unknown.name}{unknown.hint or '; remove it'}")
    return replace(node, rules=rules)


def _with_selector(node: Cohort, path: str, value: Any) -> Cohort:
    if not isinstance(node, ClusterQueue):
        raise ValueError(f"a cohort has no {_SELECTOR}; name a ClusterQueue")
    if path != _SELECTOR:
        raise ValueError(f"set the whole {_SELECTOR}, like {{matchLabels: {{team: a}}}}")
    try:
        return replace(node, namespace_selector=read_selector(Section(Place({path: value}, ""), []), path))
    except InputError as error:
        raise ValueError(str(error).removeprefix(": ")) from None


def _with_quota_field(node: Cohort, path: str, value: Any) -> Cohort:
    """Sets the quota at FLAVOR.RESOURCE.FIELD. The flavor and the resource may contain dots."""
    written, _, key = path.rpartition(".")
    if key not in specs.QUOTA_FIELDS:
        raise ValueError(f"write flavors.FLAVOR.RESOURCE.FIELD, with one of: {', '.join(specs.QUOTA_FIELDS)}")
    quotas = quotas_of(node)
    cells = {f"{cell[0]}.{name}": cell for cell in quotas for name in (short_name(cell[1]), cell[1])}
    if written not in cells:
        raise ValueError(f"there is no quota for {quoted(written)}; {suggestion(written, cells)}")
    cell = cells[written]
    amount: Any = None if value is None and key != "nominalQuota" else specs.quota_amount(value, cell[1])
    return _with_quota(node, cell, replace(quotas[cell], **{specs.QUOTA_FIELDS[key]: amount}))


def _with_quota(node: Cohort, cell: Cell, quota: Quota) -> Cohort:
    """Sets a quota. A cohort that lacks it gets a new resource group; only a ClusterQueue's groups matter."""
    flavor, resource = cell
    if cell not in quotas_of(node):
        return replace(node, groups=[*node.groups, {flavor: {resource: quota}}])
    groups = [
        {**group, flavor: {**group[flavor], resource: quota}} if resource in group.get(flavor, ()) else group
        for group in node.groups
    ]
    return replace(node, groups=groups)


def _with_plain(node: Cohort, cells: Mapping[str, Any], below: Mapping[Cell, int]) -> Cohort:
    """Applies a plain queue's fields. Those in `fields` are replaced whole, but `deserved` only adds amounts."""
    named = {*cells, *cells["fields"]}
    for field in sorted(named & {"reclaimable", "priority", "affinity"}):
        raise ValueError(f"Kueue has no counterpart of a queue's `{field}`; leave it out")
    if "parent" in named:
        node = replace(node, parent=(cells.get("parent") or "").removeprefix(COHORT_PREFIX) or None)
    if "weight" in named:
        node = replace(node, weight=float(cells.get("weight", 1)))
    if "state" in named:
        node = _with_own(node, "stopPolicy", "Hold" if cells.get("state") == "closed" else "None")
    below = {**dict.fromkeys(quotas_of(node), 0), **below}
    for field, limit in (("guarantee", "lending_limit"), ("capability", "borrowing_limit")):
        unset: dict[str, Any] = {limit: None}
        gone = {resource for resource, amount in amounts_in(cells, field).items() if amount is None}
        for cell, quota in quotas_of(node).items():
            if field in named or cell[1] in gone:
                node = _with_quota(node, cell, replace(quota, **unset))
    for field in ("deserved", "guarantee", "capability"):
        for resource, amount in amounts_in(cells, field).items():
            if amount is None and field == "deserved":
                raise ValueError("a nominalQuota cannot be removed; write 0")
            if amount is not None:
                cell = _only_cell(below, resource)
                node = _with_quota(node, cell, _holding(node, cell, below[cell], field, amount))
    return node


def _only_cell(known: Mapping[Cell, int], resource: str) -> Cell:
    cells = [cell for cell in known if cell[1] == resource]
    name = short_name(resource)
    if not cells:
        raise ValueError(f"there is no quota for {quoted(name)}; {suggestion(name, (short_name(r) for _, r in known))}")
    if len(cells) > 1:
        raise ValueError(
            f"{quoted(name)} comes in {len(cells)} flavors; say which, with `apply` or a path like "
            f"{quoted(f'flavors.{cells[0][0]}.{name}.nominalQuota')}"
        )
    return cells[0]


def _holding(node: Cohort, cell: Cell, below: int, field: str, amount: int) -> Quota:
    """Sets one of capability, guarantee and deserved. The other two change only if they would conflict."""
    resource, quota = cell[1], quotas_of(node).get(cell, Quota(0))
    total = quota.nominal + below
    most = None if quota.borrowing_limit is None else total + quota.borrowing_limit
    least = None if quota.lending_limit is None else max(total - quota.lending_limit, 0)
    amount = rounded_up(amount, resource) if field == "guarantee" else rounded_down(amount, resource)
    if field == "guarantee":
        total, least = max(total, amount), amount or None
    elif field == "capability" and node.parent:
        total, most = min(total, amount), amount
    else:
        total = amount
    if total < below:
        raise ValueError(
            f"{quoted(format_amount(amount, resource))} is less than the {format_amount(below, resource)} "
            f"{short_name(resource)} that the cohort's members have as nominalQuota; lower theirs first"
        )
    return Quota(
        nominal=total - below,
        borrowing_limit=None if most is None else max(most - total, 0),
        lending_limit=None if least is None else max(total - least, 0),
    )
