"""Reads files of scenarios and manifests. A file's scenarios become one raw trace, numbered by position."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import polars as pl

from lab.formats import fields, json_schema
from lab.formats.column_maps import AS_IT_IS, Reading
from lab.formats.documents import Key, Place, read_documents
from lab.formats.entries import AMOUNT_PREFIXES, ChangeEntry, JobEntry, NodeEntry, QueueEntry, cells
from lab.formats.fields import Entry, KubernetesObject, Name, PolicyOrName, Text, optional, read_entry
from lab.formats.kubernetes.annotations import Timeline, timeline
from lab.formats.kubernetes.dumps import HISTORY
from lab.formats.kubernetes.loader import Loader
from lab.formats.kubernetes.manifests import is_manifest, items_of
from lab.formats.kubernetes.sections import pod_count
from lab.formats.raw_trace import BadRows, PriorityClasses, RawTrace, SourceTable
from lab.formats.resolve.changes import no_such
from lab.formats.resolve.jobs import without_bad_jobs
from lab.formats.rows import Locate, Rows, Tables
from lab.model import limits, units
from lab.model.errors import InputError, quoted, suggestion
from lab.model.fields import JOB_FIELDS
from lab.model.invariants import INVARIANTS
from lab.model.scenario import Expectation, PolicyChoice, Scenario
from lab.model.trace import DEFAULT_QUEUE, Trace
from lab.model.units import LEAST_BYTES, scale_of, short_name

STATE_KEYS = ("running", "queue_running", "admitted", "deserved", "evictions", "planned", "flavor", "nodes")
_OF_QUEUES = ("queue_running", "deserved")


_Counts = Annotated[dict[str, int], fields.wholes_by_name(0, limits.AMOUNT)]
_Plans = Annotated[dict[str, int], fields.wholes_by_name(-(2**62), 2**62)]
_Flags = Annotated[dict[str, bool], fields.scalars_by_name(units.parse_boolean, json_schema.BOOLEAN)]
_Shares = Annotated[
    dict[str, Any],
    fields.parser(fields.by_key(lambda _, value: fields.amounts(value)), json_schema.by_name(json_schema.AMOUNTS)),
]
_Flavors = Annotated[
    dict[str, Any],
    fields.parser(fields.by_key(lambda _, value: fields.mapping(value)), json_schema.by_name({"type": "object"})),
]
_Places = Annotated[
    dict[str, Any],
    fields.parser(
        fields.by_key(lambda _, pods: fields.by_key(lambda _, count: pod_count(count))(pods)),
        json_schema.by_name(json_schema.by_name(json_schema.whole(0, limits.REPLICAS))),
    ),
]
_Invariant = Annotated[
    str, fields.scalar(partial(units.parse_choice, choices=tuple(INVARIANTS)), json_schema.one_of(INVARIANTS))
]


class ExpectEntry(fields.Entry):
    at: fields.Time | None = optional("The instant to look at, after everything that happens in it.")
    policy: fields.PolicyOrName | None = optional("The policy under which this holds. Default: the scenario's own.")
    running: _Counts | None = optional("Running pods, by job.")
    queue_running: _Counts | None = optional("Running pods by queue, with those of the queues below.")
    evictions: _Counts | None = optional("By job, the pods lost so far to preemption or with a node.")
    admitted: _Flags | None = optional("By job, whether it is past admission.")
    planned: _Plans | None = optional("By job, the trainers that EDL asks for.")
    deserved: _Shares | None = optional("By queue, the share that the policy works out, within 0.1 %.")
    flavor: _Flavors | None = optional("By job, the flavor that Kueue gives each resource.")
    nodes: _Places | None = optional("By job, its running pods on each node. A node that is left out has none.")
    violates: list[_Invariant] | None = optional("Invariants that the run breaks.")
    holds: list[_Invariant] | None = optional("Invariants that the run keeps.")


def expectation(entry: ExpectEntry, place: Place, folder: Path) -> Expectation:
    state = {key: getattr(entry, key) for key in STATE_KEYS if getattr(entry, key) is not None}
    if state and entry.at is None:
        raise place.at("at").error(f"`{next(iter(state))}` looks at one instant; add `at`")
    if not state and entry.violates is None and entry.holds is None:
        raise place.error(f"this expects nothing; add one of: {', '.join(STATE_KEYS)}, violates, holds")
    return Expectation(
        policy=policy_choice(place, folder),
        at=entry.at,
        state=state,
        violates=tuple(entry.violates or ()),
        holds=tuple(entry.holds or ()),
        places={key: str(place.at(key)) for key in state},
    )


def check_names(scenarios: Mapping[int, Scenario], trace: Trace) -> None:
    """Refuses an expectation that names no job or queue."""
    named = [
        (number, name, key in _OF_QUEUES, each.places[key])
        for number in trace.ids
        for each in scenarios[number].expectations
        for key, expected in each.state.items()
        for name in expected
    ]
    if not named:
        return
    schema = {"trace": pl.Int64, "name": pl.String, "is_queue": pl.Boolean, "place": pl.String}
    table = pl.DataFrame(named, schema, orient="row").with_row_index("origin")
    for what, known in (("job", trace.jobs.select("trace", name="job")), ("queue", trace.queues)):
        unknown = table.filter(is_queue=what == "queue").join(known, ["trace", "name"], "anti", maintain_order="left")
        source = SourceTable(unknown, lambda origin, _: named[origin][-1])
        source.refuse(pl.col("name").is_not_null(), "name", no_such(what, "name", known, "name"))


def policy_choice(parent: Place, folder: Path) -> PolicyChoice | None:
    place = parent.at("policy")
    return None if place.value is None else PolicyChoice(place.value, place.file, place.line, place.keys, folder)


_KEY_OF_COLUMN = {each.name: each.key for each in JOB_FIELDS if each.key}


class ScenarioEntry(Entry):
    name: Name | None = optional("The scenario's name. Default: the file's.")
    about: Text | None = optional("What it shows.")
    source: Text | None = optional("Where it comes from.")
    policy: PolicyOrName | None = optional("A bundled name, a path from this file, or a policy written in place.")
    nodes: list[NodeEntry] | None = optional("The cluster.")
    queues: list[QueueEntry] | None = optional("The queues, with their quotas.")
    jobs: list[JobEntry] | None = optional("The jobs.")
    changes: list[ChangeEntry] | None = optional("What happens to queues, jobs and nodes on the way.")
    manifests: list[KubernetesObject] | None = optional("Kubernetes objects that are there from the start.")
    expect: list[ExpectEntry] | None = optional("What `lab check` holds the run to.")


def _locator(*places: Place) -> Locate:
    """Locates a row's column in the entries that it came from: first the task's, then the job's."""

    def locate(column: str) -> Place:
        entries = places[-1:] if column in ("job", "min_replicas") else places
        found = (place.at(*keys) for place in entries for keys in _spellings(column))
        return next((place for place in found if place.value is not None), entries[-1].at(*_spellings(column)[0]))

    return locate


def _spellings(column: str) -> list[tuple[Key, ...]]:
    prefix, colon, resource = column.partition(":")
    if not colon:
        return [(_KEY_OF_COLUMN.get(column, column),), (column,)]
    fields = [field for field, known in AMOUNT_PREFIXES.items() if known == prefix + colon]
    return [(field, name) for field in fields for name in (resource, short_name(resource))]


def read_scenarios(path: Path, how: Reading = AS_IT_IS) -> tuple[list[Scenario], RawTrace]:
    return scenarios_in(read_documents(path), path, {}, how)


def scenarios_in(
    documents: Sequence[Place], path: Path, classes: PriorityClasses, how: Reading = AS_IT_IS
) -> tuple[list[Scenario], RawTrace]:
    """Reads a file's scenarios. Manifests form one scenario, or join the file's. `classes` are the cluster's."""
    if not documents:
        raise InputError(f"{path}: the file is empty; write a scenario with nodes, queues or jobs")
    manifests = [each for each in documents if is_manifest(each)]
    places = [each for each in documents if not is_manifest(each)] or [Place({}, str(path))]
    for place in (each for each in places if isinstance(each.value, str)):  # it may be a key or a token
        raise place.error("write a mapping here, like {key: value}, not plain text")
    if manifests and len(places) > 1:
        raise manifests[0].error(f"the file has {len(places)} scenarios; move this under the `manifests` of one")
    tables, scenarios = Tables(), []
    for trace, place in enumerate(places):
        entry = _read_scenario(place)
        for rows, key in ((tables.nodes, "nodes"), (tables.queues, "queues")):
            for index, each in enumerate(getattr(entry, key) or ()):
                rows.add(trace, cells(each), _locator(place.at(key, index)))
        for index, job in enumerate(entry.jobs or ()):
            _add_job(tables.jobs, trace, job, place.at("jobs", index))
        timed = timeline([*items_of(place.at("manifests")), *manifests])
        # An exported scenario has its own times, whatever its pods did on the cluster.
        loader = Loader(tables, trace, classes, replace(how, format=HISTORY) if timed.is_exported else how)
        loader.load(timed.start)
        _add_changes(loader, entry.changes or (), place.at("changes"))
        _add_timed(loader, timed, len(entry.changes or ()))
        if not manifests and not entry.manifests:
            _check_queues(entry, place, loader.queues)
        scenario = _scenario(entry, place, path, path.stem if len(places) == 1 else f"{path.stem}-{trace}")
        implied = loader.finish(max((each.at or 0 for each in scenario.expectations), default=0))
        policy = scenario.policy or implied
        scenarios.append(replace(scenario, policy=policy, has_manifests=bool(timed.start), configuration=implied))
    written = tables.raw(len(places), path)
    if how.skip_bad_rows:
        written = replace(written, jobs=without_bad_jobs(replace(written.jobs, bad=BadRows()), written.notes))
    return scenarios, written


def _read_scenario(place: Place) -> ScenarioEntry:
    """Reads a scenario. Tiny sizes are refused as lacking a unit, unless both nodes and jobs use them."""
    try:
        return read_entry(ScenarioEntry, place)
    except InputError:
        entry = read_entry(ScenarioEntry, place, is_literal=True)
        pods = [each for job in entry.jobs or () for each in (job, *(job.tasks or ()))]
        sides = [each.resources for each in entry.nodes or ()], [each.requests for each in pods]
        most = [max((size for each in side for size in _bytes(each)), default=0) for side in sides]
        if not all(0 < each < LEAST_BYTES for each in most):
            raise
        return entry


def _bytes(amounts: dict[str, int] | None) -> list[int]:
    return [amount for resource, amount in (amounts or {}).items() if scale_of(resource) == 1]


def _add_changes(loader: Loader, changes: Sequence[ChangeEntry], place: Place) -> None:
    for index, change in sorted(enumerate(changes), key=lambda each: each[1].at or 0):
        row = cells(change) | {"entry": index}
        if change.apply is None:
            loader.tables.changes.add(loader.trace, row, _locator(place.at(index)))
            continue
        if change.at is None:
            raise place.at(index, "at").error("this is required; say when the change happens")
        for field in sorted(change.model_fields_set - {"at", "apply"}):
            raise place.at(index, field).error("a change with `apply` does nothing else; move this into another")
        loader.apply(items_of(place.at(index, "apply")), row)


def _add_timed(loader: Loader, timed: Timeline, first: int) -> None:
    for omission in timed.omissions:
        loader.tables.pass_over(omission, loader.trace)
    for index, (row, place) in enumerate(timed.changes, first):
        if row.keys() == {"at"}:
            loader.apply([place], row | {"entry": index})
        else:
            loader.tables.changes.add(loader.trace, row | {"entry": index}, _always(place))


def _always(place: Place) -> Locate:
    return lambda _: place


def _add_job(jobs: Rows, trace: int, job: JobEntry, place: Place) -> None:
    row = {"submit": 0} | cells(job) | {"job": job.name, "entry": len(jobs)}
    if job.name is None:
        raise place.at("name").error("this is required; add it")
    if job.tasks is None:
        jobs.add(trace, row, _locator(place))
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
        jobs.add(trace, row | own, _locator(place.at("tasks", index), place))


def _check_queues(entry: ScenarioEntry, place: Place, applied: set[str]) -> None:
    """Refuses an unknown queue as a typo, if the scenario lists its queues."""
    known = {queue.name or "": None for queue in entry.queues or ()}
    for index, job in enumerate(entry.jobs or () if known else ()):
        if job.queue not in (None, DEFAULT_QUEUE) and job.queue not in known and job.queue not in applied:
            problem = f"there is no queue {quoted(job.queue)}; {suggestion(job.queue or '', known)}"
            raise place.at("jobs", index, "queue").error(problem)


def _scenario(entry: ScenarioEntry, place: Place, path: Path, default_name: str) -> Scenario:
    expectations = (
        expectation(each, place.at("expect", index), path.parent) for index, each in enumerate(entry.expect or ())
    )
    return Scenario(entry.name or default_name, entry.about, policy_choice(place, path.parent), tuple(expectations))
