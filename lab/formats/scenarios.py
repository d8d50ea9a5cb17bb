"""Scenario files. All the scenarios of a file become one draft, numbered by their position."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats import draft
from lab.formats.documents import Key, Place, read_documents
from lab.formats.draft import Draft, PassedOver, Row, Schema, Sheet
from lab.formats.entries import AMOUNT_PREFIXES, ChangeEntry, JobEntry, NodeEntry, QueueEntry, cells
from lab.formats.expectations import ExpectEntry, expectation, policy_choice
from lab.formats.fields import Entry, Name, Text, read_entry
from lab.model.errors import InputError, quoted, suggestion
from lab.model.scenario import Scenario
from lab.model.trace import DEFAULT_QUEUE
from lab.model.units import short_name

_FIELD_OF_COLUMN = {"job": "name", "task": "name", "task_min_replicas": "min_replicas"}


class ScenarioEntry(Entry):
    name: Name | None = None
    about: Text | None = None
    source: Text | None = None
    policy: Any = None
    nodes: list[NodeEntry] | None = None
    queues: list[QueueEntry] | None = None
    jobs: list[JobEntry] | None = None
    changes: list[ChangeEntry] | None = None
    manifests: list[Any] | None = None
    expect: list[ExpectEntry] | None = None


class _Rows:
    """Rows of one table, each with the entries that it came from: a task's, then its job's."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.rows: list[Row] = []
        self.places: list[Sequence[Place]] = []

    def add(self, trace: int, row: Row, *places: Place) -> None:
        self.rows.append(row | {"trace": trace, "origin": len(self.rows)})
        self.places.append(places)

    def sheet(self, path: Path) -> Sheet:
        draft.check_resource_count({column for row in self.rows for column in row}, path)
        return Sheet(draft.frame_of(self.rows, self.schema), self._locate)

    def _locate(self, origin: int, column: str) -> str:
        places = self.places[origin][-1:] if column in ("job", "min_replicas") else self.places[origin]
        found = (place.at(*keys) for place in places for keys in _spellings(column))
        return str(next((place for place in found if place.value is not None), places[-1].at(*_spellings(column)[0])))


def _spellings(column: str) -> list[tuple[Key, ...]]:
    prefix, colon, resource = column.partition(":")
    if not colon:
        return [(_FIELD_OF_COLUMN.get(column, column),)]
    fields = [field for field, known in AMOUNT_PREFIXES.items() if known == prefix + colon]
    return [(field, name) for field in fields for name in (resource, short_name(resource))]


def read_scenarios(path: Path) -> tuple[list[Scenario], Draft]:
    documents = read_documents(path)
    if not documents:
        raise InputError(f"{path}: the file is empty; write a scenario with nodes, queues or jobs")
    jobs = _Rows({**draft.JOBS, "entry": pl.UInt32})
    nodes, queues, changes = _Rows(draft.NODES), _Rows(draft.QUEUES), _Rows(draft.CHANGES)
    scenarios = []
    unmodelled: dict[str, set[int]] = {}
    for trace, place in enumerate(documents):
        if isinstance(place.value, dict) and "apiVersion" in place.value:
            raise place.error("Kubernetes manifests are not read; write the nodes and queues as a scenario")
        entry = read_entry(ScenarioEntry, place)
        for rows, key, listed in ((nodes, "nodes", entry.nodes), (queues, "queues", entry.queues)):
            for index, each in enumerate(listed or ()):
                rows.add(trace, cells(each), place.at(key, index))
        for index, job in enumerate(entry.jobs or ()):
            _add_job(jobs, trace, job, place.at("jobs", index))
        for index, change in enumerate(entry.changes or ()):
            if change.apply is None or len(change.model_fields_set - {"at"}) > 1:
                changes.add(trace, cells(change), place.at("changes", index))
        _check_queues(entry, place)
        for name in _unmodelled(entry):
            unmodelled.setdefault(name, set()).add(trace)
        scenarios.append(_scenario(entry, place, path, path.stem if len(documents) == 1 else f"{path.stem}-{trace}"))
    passed_over = [PassedOver(name, traces=frozenset(traces)) for name, traces in unmodelled.items()]
    ids = draft.trace_ids(range(len(documents)))
    sheets = (jobs.sheet(path), nodes.sheet(path), queues.sheet(path), changes.sheet(path))
    return scenarios, Draft(ids, *sheets, passed_over=passed_over)


def _add_job(jobs: _Rows, trace: int, job: JobEntry, place: Place) -> None:
    row = {"submit": 0} | cells(job) | {"job": job.name, "entry": len(jobs.rows)}
    if job.name is None:
        raise place.at("name").error("this is required; add it")
    if job.tasks is None:
        jobs.add(trace, row, place)
        return
    if not job.tasks:
        raise place.at("tasks").error("this is empty; list a task, or leave `tasks` out")
    for field in job.model_fields_set & {"replicas", "requests"}:
        raise place.at(field).error("a job with `tasks` has none of its own; move this into a task")
    for index, task in enumerate(job.tasks):
        own = cells(task) | {"task": task.name or f"task-{index}", "task_min_replicas": task.min_replicas}
        own.pop("min_replicas", None)
        if job.node_selector and task.node_selector:
            own |= cells(JobEntry.model_construct(node_selector=job.node_selector | task.node_selector))
        jobs.add(trace, row | own, place.at("tasks", index), place)


def _check_queues(entry: ScenarioEntry, place: Place) -> None:
    """In a scenario that lists its queues, another name is a slip of the pen."""
    known = {queue.name or "": None for queue in entry.queues or ()}
    for index, job in enumerate(entry.jobs or () if known and not entry.manifests else ()):
        if job.queue not in (None, DEFAULT_QUEUE) and job.queue not in known:
            problem = f"there is no queue {quoted(job.queue)}; {suggestion(job.queue or '', known)}"
            raise place.at("jobs", index, "queue").error(problem)


def _scenario(entry: ScenarioEntry, place: Place, path: Path, default_name: str) -> Scenario:
    expectations = (
        expectation(each, place.at("expect", index), path.parent) for index, each in enumerate(entry.expect or ())
    )
    return Scenario(
        name=entry.name or default_name,
        about=entry.about,
        policy=policy_choice(place, path.parent),
        expectations=tuple(expectations),
    )


def _unmodelled(entry: ScenarioEntry) -> list[str]:
    applied = (each for change in entry.changes or () for each in change.apply or ())
    return [f"manifest {_kind(each)}" for each in entry.manifests or ()] + [
        f"applied {_kind(each)}" for each in applied
    ]


def _kind(manifest: Any) -> str:
    kind = manifest.get("kind") if isinstance(manifest, dict) else None
    return quoted(kind) if isinstance(kind, str) else "without a kind"
