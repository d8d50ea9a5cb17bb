"""Finds each job's queue and namespace, through Kueue's LocalQueues or the annotation that Volcano reads."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, fields

import polars as pl

from lab.formats import raw_trace
from lab.formats.raw_trace import RawTrace, Row, SourceTable
from lab.model.alike import first_alike, rows_of_firsts
from lab.model.errors import InputError, quoted
from lab.model.job_namespaces import cells_of, namespaces_at_submit, selects
from lab.model.kueue.objects import CLUSTER_QUEUE, LOCAL_QUEUE, Objects
from lab.model.kueue.table import from_text, with_rows
from lab.model.namespaces import DEFAULT_NAMESPACE, NAME_LABEL, NAMESPACE
from lab.model.trace import DEFAULT_QUEUE, Caveat, Notes

_MOST_WARNINGS = 5


def to_their_queues(jobs: SourceTable, written: RawTrace, objects: pl.DataFrame, notes: Notes) -> SourceTable:
    if "local_queue" in jobs.frame and jobs.frame["local_queue"].count():
        of_the_queue = pl.col("local_queue").str.extract("^([^/]+)/")
        jobs = jobs.with_columns(cells_of(jobs.frame, "namespace").fill_null(of_the_queue))
    if objects["kind"].is_in([CLUSTER_QUEUE, LOCAL_QUEUE]).any():
        jobs = _through_local_queues(jobs, written, objects, notes)
    else:
        jobs = jobs.holding(jobs.frame.drop("local_queue", strict=False))
    return jobs.holding(_with_volcano_queues(jobs.frame, objects))


def _with_volcano_queues(jobs: pl.DataFrame, objects: pl.DataFrame) -> pl.DataFrame:
    """A job of the queue `default` goes to the one that its Namespace names. `is_redirected` marks such jobs."""
    of_kueue = objects.filter(kind=CLUSTER_QUEUE)["trace"].implode()
    namespaces = objects.filter(~pl.col("trace").is_in(of_kueue), kind=NAMESPACE)
    queues = {spec: from_text(NAMESPACE, spec).volcano_queue for spec in namespaces["spec"].unique()}
    if not any(queues.values()):
        return jobs
    named = namespaces_at_submit(jobs, namespaces).replace_strict(queues, default=None, return_dtype=pl.String)
    jobs = jobs.with_columns(is_redirected=(pl.col("queue") == DEFAULT_QUEUE) & named.is_not_null())
    return jobs.with_columns(queue=pl.when("is_redirected").then(named).otherwise("queue"))


@dataclass(frozen=True)
class _Route:
    queue: str
    local_queue: str | None
    namespace: str | None
    is_labelled: bool = True
    """Whether the job names its queue. If not, Kueue may leave it alone."""
    since: int = 0
    """When its namespace got the LocalQueue `default`. Earlier jobs do not go there."""


def _through_local_queues(jobs: SourceTable, written: RawTrace, objects: pl.DataFrame, notes: Notes) -> SourceTable:
    frame, declared = jobs.frame, raw_trace.for_each_trace(written.queues.frame, written.ids).select("trace", "name")
    alike = first_alike(written.ids, objects, declared)
    own_objects, own_queues, found = rows_of_firsts(objects, alike), rows_of_firsts(declared, alike), Notes()
    routers = {
        trace: _Router(rows, {row["name"] for row in own_queues[trace]}, "entry" in frame, jobs.locate, found)
        for trace, rows in own_objects.items()
    }
    holds_quota = cells_of(frame, "admission").is_not_null()
    said = frame.select(
        pl.col("trace").replace_strict(alike["trace"], alike["like"]),
        "queue",
        *(cells_of(frame, name) for name in ("local_queue", "namespace", "manifest_kind")),
        has_run=pl.any_horizontal(pl.col("recorded_start", "placed", "task_placed").is_not_null(), holds_quota),
        holds_quota=holds_quota,
    )
    kinds = said.with_columns(frame["origin"]).unique(said.columns, keep="first", maintain_order=True)
    rows = [astuple(routers[job["trace"]].route(job)) for job in kinds.iter_rows(named=True)]
    schema = dict(zip((each.name for each in fields(_Route)), (str, str, str, bool, int), strict=True))
    varying = [each.name for each in kinds.drop("origin") if each.n_unique() > 1] or ["queue"]
    numbered = kinds.select(varying).with_row_index("kind")
    numbers = said.select(varying).join(numbered, varying, "left", nulls_equal=True, maintain_order="left")["kind"]
    found.warnings[_MOST_WARNINGS:] = []
    notes.add(found)
    return jobs.holding(_on_routes(frame, pl.DataFrame(rows, schema, orient="row"), numbers))


def _on_routes(jobs: pl.DataFrame, routes: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    columns = ["queue", *(name for name in ("local_queue", "namespace") if routes[name].count() or name in jobs)]
    columns += [] if routes["is_labelled"].all() else ["is_labelled"]
    routed = jobs.with_columns(routes[name].gather(numbers) for name in columns)
    if not routes["since"].max():
        return routed
    is_late = pl.col("submit") >= routes["since"].gather(numbers)
    return routed.with_columns(
        pl.when(is_late).then("queue").otherwise(jobs["queue"]), pl.when(is_late).then("local_queue")
    )


class _Router:
    """Routes the jobs of one trace. It sees each object as it first appears."""

    def __init__(
        self, rows: Sequence[Row], queues: set[str], is_scenario: bool, locate: Callable[[int, str], str], notes: Notes
    ) -> None:
        self._objects = with_rows(Objects(), 0, [*reversed(rows), *(row for row in rows if row["at"] is None)])
        self._locals = self._objects.local_queues
        self._since = {row["name"]: row["at"] or 0 for row in reversed(rows) if row["kind"] == LOCAL_QUEUE}
        self._queues, self._is_scenario, self._locate, self._notes = queues, is_scenario, locate, notes

    def route(self, job: Row) -> _Route:
        queue, namespace = job["queue"], job["namespace"] or (job["manifest_kind"] and DEFAULT_NAMESPACE)
        if job["local_queue"]:
            return self._through(job["local_queue"], job, namespace)
        if not (self._objects.cluster_queues or self._locals):
            return _Route(queue, None, namespace)
        if self._is_unlabelled(job):
            if (key := f"{namespace}/{DEFAULT_QUEUE}") in self._locals:
                return _Route(self._locals[key].cluster_queue, key, namespace, False, self._since[key])
            return _Route(queue, None, namespace, False)
        if queue not in self._queues and (named := self._local_queue_called(job, namespace)):
            return self._through(named, job, namespace or named.partition("/")[0])
        is_unknown = namespace is None and not self._is_scenario and queue in self._objects.cluster_queues
        return _Route(queue, None, self._namespace_for(queue) if is_unknown else namespace)

    def _is_unlabelled(self, job: Row) -> bool:
        """Volcano's kinds cannot be Kueue's, so under Kueue they stand for labelled jobs, as the rows of a table do."""
        queue, kind = job["queue"], job["manifest_kind"]
        if kind and "volcano" not in kind:
            return queue == DEFAULT_QUEUE or not (queue in self._queues or self._namesakes(queue))
        return queue == DEFAULT_QUEUE and queue not in self._queues and bool(kind or job["namespace"])

    def _namesakes(self, name: str) -> list[str]:
        return sorted(key for key in self._locals if name in (key, key.partition("/")[2]))

    def _local_queue_called(self, job: Row, namespace: str | None) -> str | None:
        """By NAMESPACE/NAME, or by NAME in the job's namespace, or in `default`, or in the only one that has it."""
        name = job["queue"]
        keys, own = self._namesakes(name), f"{namespace or DEFAULT_NAMESPACE}/{name}"
        if not keys or name in keys:
            return name if keys else None
        if namespace or own in keys:
            return own
        if len(keys) > 1:
            problem = f"several namespaces have a LocalQueue {quoted(name)}; write one like {quoted(keys[0])}"
            raise InputError(f"{self._locate(job['origin'], 'queue')}: {problem}")
        return keys[0]

    def _through(self, key: str, job: Row, namespace: str | None) -> _Route:
        if key in self._locals:
            is_booked = job["holds_quota"] and job["queue"] in self._objects.cluster_queues
            return _Route(job["queue"] if is_booked else self._locals[key].cluster_queue, key, namespace)
        if not self._locals and not (self._objects.cluster_queues and job["manifest_kind"] and not job["has_run"]):
            return _Route(job["queue"], None, namespace)  # the input leaves the LocalQueues out
        if not (job["has_run"] and job["queue"] in self._queues):
            return _Route(job["queue"], key, namespace)
        message = f"there is no LocalQueue {quoted(key)}, so Kueue would admit none of its jobs, and here they run"
        self._notes.add(Notes([f"there is no LocalQueue {quoted(key)}; its jobs go to the queue that admitted them"]))
        self._notes.add_caveat(Caveat("missing-localqueue", "LocalQueues that are missing", message))
        return _Route(job["queue"], None, namespace)

    def _namespace_for(self, queue: str) -> str | None:
        """For a table that does not say: the namespace of a LocalQueue that leads to the ClusterQueue.

        If none does, it is any that the selector matches.
        """
        objects, selector = self._objects, self._objects.cluster_queues[queue].namespace_selector
        own = sorted({key.partition("/")[0] for key, each in self._locals.items() if each.cluster_queue == queue})
        if selector is None:
            return next(iter(own), None)
        named = [name for each in selector.requirements if each.key == NAME_LABEL for name in each.values]
        others = [DEFAULT_NAMESPACE, *sorted(objects.namespaces), *named, *([] if objects.namespaces else [queue])]
        matched = [name for name in own or others if selects(selector, name, objects.namespaces) is not False]
        bounded = {key.partition("/")[0] for key in (*objects.limit_ranges, *objects.resource_quotas)}
        chosen = next(iter(matched + own), DEFAULT_NAMESPACE)
        if len(own) > 1 and matched and (matched != own or not bounded.isdisjoint(own)):
            message = (
                f"the jobs of {quoted(queue)} name no namespace, and its LocalQueues are in several with different "
                f"rules, so all are put in {quoted(chosen)}; add a column namespace"
            )
            self._notes.add(Notes([message]))
            self._notes.add_caveat(Caveat("missing-namespace", "the namespaces of the jobs", message))
        return None if chosen == DEFAULT_NAMESPACE else chosen


def with_scenario_namespaces(jobs: SourceTable, objects: pl.DataFrame) -> SourceTable:
    """Writes out a scenario's default namespace where a table would imply another."""
    names = objects.filter(kind=CLUSTER_QUEUE)["name"]
    if not len(names):
        return jobs
    implied = pl.when(pl.col("queue").is_in(names.implode()), cells_of(jobs.frame, "manifest_kind").is_null())
    return jobs.with_columns(cells_of(jobs.frame, "namespace").fill_null(implied.then(pl.lit(DEFAULT_NAMESPACE))))
