"""What a lint rule reads: one cluster under one policy, with the file and line of each thing in it."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from lab.formats.documents import Key, Place
from lab.formats.raw_trace import ROOT_QUEUE, RawTrace, SourceTable, trace_ids
from lab.formats.rows import Located
from lab.model.fields import NODE_STATE
from lab.model.kueue.objects import FLAVOR, Objects
from lab.model.kueue.plain import PlainQueue, amounts_in
from lab.model.kueue.table import with_rows
from lab.model.node_matching import CONSTRAINT, Constraint, NodeIndex, index_nodes, with_labels
from lab.model.policy import Policy
from lab.model.trace import QUOTAS, RESOURCE, Row, Trace, amount
from lab.model.units import CPU, GPU, MEMORY, PODS

_MOST_CHANGES = 50


class SourceLocation(NamedTuple):
    file: str
    line: int

    @staticmethod
    def of(place: Place) -> "SourceLocation":
        return SourceLocation(place.file, place.line or 1)


@dataclass(frozen=True)
class Queue(PlainQueue):
    reclaimable: bool = True
    priority: int = 0


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    replicas: int
    min_replicas: int
    needed: int
    """The fewest of its pods with which the job could run."""
    requests: Mapping[str, int]
    constraint: Constraint


@dataclass(frozen=True)
class Job:
    name: str
    queue: str
    min_replicas: int
    tasks: tuple[Task, ...]

    def needs(self, resource: str) -> int:
        return sum(task.needed * task.requests.get(resource, 0) for task in self.tasks)


@dataclass(frozen=True)
class WrittenPolicy:
    policy: Policy
    location: SourceLocation
    places: Mapping[str, Place] = field(default_factory=dict)
    """Where each key that the user wrote is."""
    is_assumed: bool = False
    """Whether the policy is only the default for such files, and nothing names it."""

    def location_of(self, key: str, *keys: Key) -> SourceLocation:
        return SourceLocation.of(self.places[key].at(*keys)) if key in self.places else self.location


@dataclass(frozen=True, kw_only=True, eq=False)
class LintContext:
    chosen: WrittenPolicy
    trace: Trace
    written: RawTrace
    unlimited_at_zero: tuple[str, ...]
    since: int | None = None
    """The time of the cluster's state. None means the start, but with every node and flavor that is ever added."""
    base_objects: Objects | None = None
    """In a gate with a base, the `objects` before the change."""

    @property
    def policy(self) -> Policy:
        return self.chosen.policy

    def after_changes(self) -> Iterator["LintContext"]:
        times = (
            self.trace.changes.filter(pl.col("kind").is_in(["queue", "remove_node", "set_node"]))["at"].unique().sort()
        )
        return (replace(self, since=at) for at in times.tail(_MOST_CHANGES))

    @cached_property
    def queues_change(self) -> bool:
        return "queue" in self.trace.changes["kind"] or self.trace.objects["at"].is_not_null().any()

    @cached_property
    def nodes(self) -> pl.DataFrame:
        if self.since is None:  # a cordon, or a spell of not being ready, that the trace ends is no fault
            lifted = self.trace.changes.filter(kind="set_node").unique("target", keep="last")
            nodes = self.trace.nodes.unique("name", keep="last", maintain_order=True)
            return _with_states(nodes, lifted.filter("ready", ~pl.col("unschedulable")), ["ready", "unschedulable"])
        added, removed = (
            pl.col("number").is_in(self._changes(kind)["target"].implode()) for kind in ("add_node", "remove_node")
        )
        states = self._changes("set_node").unique("target", keep="last")
        return _with_states(self.trace.nodes.filter(pl.col("from_start") | added, ~removed), states, NODE_STATE)

    @cached_property
    def labels(self) -> list[dict[str, str]]:
        return [json.loads(text or "{}") for text in self.nodes["labels"]]

    def selected(self, selector: Mapping[str, str]) -> frozenset[int]:
        """The positions of the nodes that have all these labels."""
        return frozenset(np.flatnonzero(with_labels(self.node_index, selector)).tolist())

    @cached_property
    def node_index(self) -> NodeIndex:
        return index_nodes(self.nodes)

    @cached_property
    def resources(self) -> list[str]:
        """The resources other than `pods`, with GPUs first."""
        return sorted((each for each in self.trace.resources if each != PODS), key=lambda each: each != GPU)

    @cached_property
    def hardware(self) -> dict[str, int]:
        """The nodes' total of each resource. CPU and memory are left out if no node states them."""
        totals = {each: int(self.nodes[RESOURCE + each].sum()) for each in self.resources if self.nodes.height}
        return {each: total for each, total in totals.items() if total or each not in (CPU, MEMORY)}

    @cached_property
    def queues(self) -> dict[str, Queue]:
        """The plain queues, with parents before their children. Queues that are quota objects are left out."""
        rows = {row["number"]: row for table in (self.trace.queues, self._changes("queue")) for row in table.to_dicts()}
        of_objects = set(self.trace.objects["queue"]) if self.policy.traits.uses_quota_objects else set()
        queues = {
            row["name"]: self._queue(row, rows.get(row["parent"], {}).get("name"))
            for row in rows.values()
            if not row["missing"] and row["name"] not in of_objects
        }
        return dict(sorted(queues.items(), key=lambda each: len(_lineage(queues, each[0]))))

    def _queue(self, row: Row, parent: str | None) -> Queue:
        quotas = {
            quota: {key: cell for key, cell in amounts_in(row, quota).items() if cell is not None} for quota in QUOTAS
        }
        limits = quotas["capability"].items()
        quotas["capability"] = {key: cell for key, cell in limits if cell or key not in self.unlimited_at_zero}
        return Queue(
            parent, row["weight"], row["closed"], reclaimable=row["reclaimable"], priority=row["priority"], **quotas
        )

    def _changes(self, kind: str) -> pl.DataFrame:
        return self.trace.changes.filter(pl.col("kind") == kind, pl.col("at") <= (self.since or 0))

    def lineage(self, name: str) -> list[str]:
        """The queue and those above it."""
        return _lineage(self.queues, name)

    @cached_property
    def children(self) -> dict[str | None, list[str]]:
        """The children of each queue. The top queues are under the key None."""
        children: dict[str | None, list[str]] = {None: []}
        for name, queue in self.queues.items():
            children.setdefault(queue.parent, []).append(name)
        return children

    @property
    def root(self) -> str | None:
        """The name of the root queue, if the input declares one."""
        return ROOT_QUEUE if ROOT_QUEUE in self.children else None

    @cached_property
    def leaves(self) -> dict[str, Queue]:
        """The queues that accept jobs."""
        return {
            name: queue
            for name, queue in self.queues.items()
            if name not in self.children and name != "root" and not queue.closed
        }

    @cached_property
    def objects(self) -> Objects:
        """The ClusterQueues, cohorts and flavors. There are none unless the scheduler admits by them."""
        rows = self.trace.objects.filter((pl.col("at").fill_null(0) == 0) | (pl.col("kind") == FLAVOR))
        return with_rows(Objects(), 0, rows.to_dicts() if self.policy.traits.uses_quota_objects else ())

    @cached_property
    def jobs(self) -> list[Job]:
        return self.distinct_jobs(self.trace.jobs)

    def distinct_jobs(self, jobs: pl.DataFrame, *more_keys: str) -> list[Job]:
        """One job of each shape. Jobs that a snapshot has placed are left out, as they run under any policy."""
        jobs = jobs.filter(~pl.col("ordinal").is_in(jobs["ordinal"].gather(self.trace.placed["row"]).implode()))
        keys = ("queue", "replicas", "min_replicas", "task_min_replicas", *more_keys, *CONSTRAINT)
        shape = pl.struct(*(key for key in keys if key in jobs.columns), *map(amount, self.resources)).hash()
        firsts = jobs.group_by("ordinal", maintain_order=True).agg(kind=shape).unique("kind", keep="first")
        tasks: dict[int, list[Row]] = {}
        for row in jobs.join(firsts, "ordinal", "semi", maintain_order="left").to_dicts():
            tasks.setdefault(row["ordinal"], []).append(row)
        names = dict(self.trace.queues.select("number", "name").rows())
        return [_job(rows, names[rows[0]["queue"]]) for rows in tasks.values()]

    def asked(self, resource: str) -> dict[str, int]:
        """How much of a resource the jobs of each queue ask for in all."""
        sums = self.trace.jobs.group_by(number="queue").agg(
            (amount(resource).cast(pl.Float64) * pl.col("replicas")).sum()
        )
        return {
            name: int(total)
            for name, total in sums.join(self.trace.queues, "number").select("name", amount(resource)).rows()
        }

    def queue_location(self, name: str, column: str = "name") -> SourceLocation:
        """`column` is like `guarantee:cpu`."""
        if name in self._origins["queues"]:
            return _location(self.written.queues, self._origins["queues"][name], column)
        if standing_in := self.trace.objects.filter(queue=name).select("kind", "name").rows():
            return self.object_location(*standing_in[0])
        return next((self.job_location(job) for job in self.jobs if job.queue == name), self.chosen.location)

    def object_location(self, kind: str, name: str, *keys: Key) -> SourceLocation:
        """Where an object is written, or the field of its spec that the keys lead to."""
        if (kind, name) not in self._origins["objects"]:  # a cohort that is only named
            kind, name = self.written.objects.frame.filter(parent=name).select("kind", "name").row(0)
        return _location(
            self.written.objects, self._origins["objects"][kind, name], "parent" if keys else "name", *keys
        )

    def job_location(self, job: Job | str, column: str = "job") -> SourceLocation:
        name = job if isinstance(job, str) else job.name
        return _location(self.written.jobs, self._origins["jobs"].get(name, 0), column)

    @cached_property
    def _origins(self) -> dict[str, dict[object, int]]:
        def firsts(table: SourceTable, *columns: str) -> dict[object, int]:
            rows = table.frame.select("origin", pl.col(*columns).cast(pl.String)).reverse().rows()
            return {tuple(key) if len(key) > 1 else key[0]: origin for origin, *key in rows}

        written = self.written
        return {
            "queues": firsts(written.queues, "name"),
            "objects": firsts(written.objects, "kind", "name"),
            "jobs": firsts(written.jobs, "job"),
        }


class UnplacedContext(LintContext):
    """Of a trace that is already resolved, and no longer knows where each thing was written."""

    def queue_location(self, name: str, column: str = "name") -> SourceLocation:
        return self.chosen.location

    def object_location(self, kind: str, name: str, *keys: Key) -> SourceLocation:
        return self.chosen.location

    def job_location(self, job: Job | str, column: str = "job") -> SourceLocation:
        return self.chosen.location


def only_trace(trace: Trace, number: int) -> Trace:
    if len(trace.ids) == 1:
        return trace
    is_its = pl.col("trace").is_null() | (pl.col("trace") == number)
    first, count = (trace.jobs["trace"] < number).sum(), (trace.jobs["trace"] == number).sum()
    placed = trace.placed.with_columns(pl.col("row").cast(pl.Int64) - first).filter(
        pl.col("row").is_between(0, count - 1)
    )
    tables = {
        table: getattr(trace, table).filter(is_its) for table in ("jobs", "nodes", "queues", "changes", "objects")
    }
    return replace(trace, ids=trace_ids([number]), placed=placed, **tables)


def _lineage(queues: Mapping[str, Queue], name: str | None) -> list[str]:
    names = []
    while name is not None and name in queues:
        names.append(name)
        name = queues[name].parent
    return names


def _with_states(nodes: pl.DataFrame, changes: pl.DataFrame, columns: list[str]) -> pl.DataFrame:
    return nodes.update(changes.select(*columns, number="target"), on="number", include_nulls=True)


def _job(rows: list[Row], queue: str) -> Job:
    least, replicas = rows[0]["min_replicas"], sum(row["replicas"] for row in rows)
    has_minima = least >= sum(row["task_min_replicas"] for row in rows)
    tasks = (
        Task(
            name=row["task"] or "main",
            replicas=row["replicas"],
            min_replicas=row["task_min_replicas"],
            needed=max(least - replicas + row["replicas"], row["task_min_replicas"] if has_minima else 0),
            requests={resource: cell for resource, cell in amounts_in(row, "resource").items() if cell},
            constraint=Constraint.of(row),
        )
        for row in rows
    )
    return Job(str(rows[0]["job"]), queue, least, tuple(tasks))


def _location(table: SourceTable, origin: int, column: str, *keys: Key) -> SourceLocation:
    """The location of a cell. A table gives its line or row only as text, which is parsed here."""
    words = table.locate(origin, column)
    if isinstance(words, Located):
        return SourceLocation.of(words.place.at(*keys))
    match = re.match(r"(.*?)(?::|[:,] row )([0-9]+)\b", words)
    return SourceLocation(match[1], int(match[2])) if match else SourceLocation(words.partition(": ")[0], 1)
