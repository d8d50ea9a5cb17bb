"""`--keep`: sketches as the tables of a trace folder, each under its number."""

import json
from collections.abc import Iterator

import polars as pl

from lab.commands.fuzz.world import World
from lab.formats.output import Output
from lab.formats.written import Entry
from lab.kernel.generator.setup import Array
from lab.model.trace import QUOTAS, Row

MOST_KEPT = 100_000
_AT_ONCE = 4096
_REQUIRED = {"submit": 0, "duration": None}


def keep_traces(world: World, numbers: Array, output: Output) -> None:
    """The user's cluster is written once, and serves every trace."""
    tables: dict[str, list[Row]] = {}
    for first in range(0, len(numbers), _AT_ONCE):
        own = numbers[first : first + _AT_ONCE]
        for number, sketch in zip(own.tolist(), world.genes(own), strict=True):
            for table, row in _rows(world.scenario(sketch), with_cluster=not world.given):
                tables.setdefault(table, []).append({"trace": number} | row)
    for table, row in _rows(world.given.entries if world.given else {}, with_cluster=True):
        tables.setdefault(table, []).append(row)
    for table, rows in tables.items():
        names = dict.fromkeys(name for row in rows for name in row)
        output.append(table, pl.DataFrame([_column(name, rows) for name in names]))


def _column(name: str, rows: list[Row]) -> pl.Series:
    """Amounts that have units are text, as a table may have them."""
    values = [row.get(name) for row in rows]
    kinds = set(map(type, values)) - {type(None)}
    if kinds & {str, dict}:
        values = [json.dumps(each) if isinstance(each, dict | int | float) else each for each in values]
    return pl.Series(name, values, pl.Float64 if kinds <= {int, float} and kinds != {int} else None, strict=False)


def _rows(scenario: Entry, with_cluster: bool) -> Iterator[tuple[str, Row]]:
    for job in scenario.get("jobs", ()):
        yield from (("jobs", row) for row in _job_rows(job))
    for change in scenario.get("changes", ()):
        if not (with_cluster or "cancel" in change):
            continue
        if "apply" in change:
            yield from (("objects", {"at": change["at"], "manifest": each}) for each in change["apply"])
        else:
            yield "changes", change
    if with_cluster:
        yield from (("nodes", _spread(node, resources="resource:")) for node in scenario.get("nodes", ()))
        prefixes = {quota: f"{quota}:" for quota in QUOTAS}
        yield from (("queues", _spread(queue, **prefixes)) for queue in scenario.get("queues", ()))
        yield from (("objects", {"manifest": manifest}) for manifest in scenario.get("manifests", ()))


def _job_rows(job: Entry) -> Iterator[Row]:
    own = _REQUIRED | {"job" if key == "name" else key: value for key, value in job.items() if key != "tasks"}
    if "tasks" not in job:
        yield _spread(own, requests="resource:")
        return
    minima = [task.get("min_replicas", task.get("replicas", 1)) for task in job["tasks"]]
    for task, least in zip(job["tasks"], minima, strict=True):
        fields = {key: value for key, value in task.items() if key not in ("name", "min_replicas")}
        row = {"min_replicas": sum(minima)} | own | {"task": task["name"], "task_min_replicas": least} | fields
        yield _spread(row, requests="resource:")


def _spread(entry: Entry, **prefixes: str) -> Row:
    """Each mapping of amounts becomes columns."""
    row = {key: value for key, value in entry.items() if key not in prefixes}
    for key, prefix in prefixes.items():
        for resource, amount in entry.get(key, {}).items():
            is_plain = prefix == "resource:" and resource in ("cpu", "memory", "gpu")
            row[resource if is_plain else prefix + resource] = amount
    return row
