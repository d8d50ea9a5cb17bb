"""Kueue's objects: each one's state after each change, and the plain queue that stands for it."""

import itertools
import json
from collections.abc import Callable, Sequence
from dataclasses import replace

import polars as pl

from lab.formats import raw_trace
from lab.formats.entries import QueueFields
from lab.formats.kueue.edits import edited, queue_names
from lab.formats.kueue.specs import too_many_flavors
from lab.formats.raw_trace import PassedOver, RawTrace, Row, Schema, SourceTable
from lab.model import limits
from lab.model.alike import first_alike, rows_of_firsts
from lab.model.errors import InputError, quoted
from lab.model.kueue import table
from lab.model.kueue.objects import CLUSTER_QUEUE, COHORT, FLAVOR, LOCAL_QUEUE, Cell, Cohort, Key, Objects, Tree
from lab.model.kueue.plain import COHORT_PREFIX, PlainQueue, lost, plain_queue
from lab.model.namespaces import NAMESPACE
from lab.model.trace import DEFAULT_QUEUE, JOB_CHANGES

_KEY = ["trace", "name"]
_PLAIN = "plain"
"""The kind of the steps that only say that a plain queue has their name."""
_FIELDS = sorted(QueueFields.model_fields)


def resolve_objects(written: RawTrace) -> tuple[pl.DataFrame, RawTrace]:
    """Returns the objects, and the raw trace with a plain queue for each ClusterQueue and cohort."""
    if not written.objects.frame.height:
        return pl.DataFrame(schema=table.SCHEMA), written
    steps, others = _steps(written)
    said = steps.frame.select("trace", "at", "kind", "name", "spec", "set")
    alike = first_alike(said["trace"].unique(maintain_order=True), said)
    stories = {trace: _Story(rows, steps.locate) for trace, rows in rows_of_firsts(steps.frame, alike).items()}

    def for_all(rows: Callable[[_Story], list[Row]], schema: Schema) -> pl.DataFrame:
        firsts = [row | {"trace": trace} for trace, story in stories.items() for row in rows(story)]
        raw_trace.check_resource_count({column for row in firsts for column in row}, "the quotas")
        frame = raw_trace.frame_of(firsts, schema).rename({"trace": "like"})
        return alike.join(frame, "like", maintain_order="left_right").drop("like")

    objects = for_all(lambda story: story.objects, table.SCHEMA)
    queues = steps.holding(for_all(lambda story: story.queues, {**raw_trace.QUEUES, "missing": pl.Boolean}))
    changes = steps.holding(for_all(lambda story: story.changes, raw_trace.CHANGES))
    _refuse_plain_children(written, queues.frame)
    return objects, replace(
        written,
        queues=SourceTable.joined([written.queues, queues]),
        changes=SourceTable.joined([others, changes]),
        passed_over=[*written.passed_over, *_lost(stories, alike)],
    )


def _steps(written: RawTrace) -> tuple[SourceTable, SourceTable]:
    """Objects and their edits in the order in which they take effect, and the changes that are not among those.

    An edit has a `set`, and no `kind`.
    """
    objects = raw_trace.for_each_trace(written.objects.frame, written.ids)
    declared = raw_trace.for_each_trace(written.queues.frame, written.ids)
    plain = declared.join(objects, "trace", "semi", maintain_order="left")
    plain = plain.select("trace", "origin", "name", kind=pl.lit(_PLAIN))
    names = queue_names(objects).join(plain, _KEY, "anti").select(*_KEY, is_kueues=True)
    objects = objects.join(names, _KEY, "left", maintain_order="left")
    objects = objects.filter(pl.col("set").is_null() | pl.col("is_kueues")).drop("is_kueues")
    changes = raw_trace.for_each_trace(written.changes.completed({"entry": pl.UInt32}).frame, written.ids)
    changes = changes.join(names.rename({"name": "queue"}), ["trace", "queue"], "left", maintain_order="left")
    # A change that is malformed stays among the others, to be refused there.
    is_edit = pl.all_horizontal(
        pl.col("is_kueues", "at", "set").is_not_null(), pl.col(*JOB_CHANGES, "add_node", "remove_node").is_null()
    )
    edits = changes.filter(is_edit).select("trace", "origin", "at", "entry", "set", name="queue")
    steps = SourceTable.joined(
        [written.objects.holding(objects), written.changes.holding(edits), written.queues.holding(plain)]
    )
    others = written.changes.holding(changes.filter(~is_edit).drop("is_kueues"))
    return steps.sort("trace", "at", "entry"), others


def _refuse_plain_children(written: RawTrace, standing_in: pl.DataFrame) -> None:
    declared = raw_trace.for_each_trace(written.queues.frame.drop_nulls("parent"), written.ids)
    parents = standing_in.select("trace", parent="name")
    below = declared.join(parents, ["trace", "parent"], "semi", maintain_order="left")
    written.queues.holding(below).refuse(
        pl.col("parent").is_not_null(),
        "parent",
        lambda row: f"{quoted(row['parent'])} is one of Kueue's objects; write this queue as a ClusterQueue too",
    )


def _lost(stories: dict[int, "_Story"], alike: pl.DataFrame) -> list[PassedOver]:
    firsts: dict[tuple[str, str], list[int]] = {}
    for trace, story in stories.items():
        for each in story.lost:
            firsts.setdefault(each, []).append(trace)
    return [
        PassedOver(name, f"; {hint}", frozenset(alike.filter(pl.col("like").is_in(own))["trace"]), kueue_reads_it=True)
        for (name, hint), own in firsts.items()
    ]


class _Story:
    """Goes through the steps of one trace, and gathers its rows of objects, plain queues and changes."""

    def __init__(self, steps: Sequence[Row], locate: Callable[[int, str], str]) -> None:
        self.objects: list[Row] = []
        self.queues: list[Row] = []
        self.changes: list[Row] = []
        self.lost: dict[tuple[str, str], None] = {}
        self._locate = locate
        self._queue_names = {DEFAULT_QUEUE, *(row["name"] for row in steps if row["kind"] in (_PLAIN, CLUSTER_QUEUE))}
        self._state = Objects()
        self._plain: dict[Key, PlainQueue] = {}
        self._origins: dict[Key, int] = {}
        for at, rows in itertools.groupby(steps, lambda row: row["at"]):
            first = len(self.objects)
            for is_edit, run in itertools.groupby(rows, lambda row: row["kind"] is None):
                (self._edit if is_edit else self._apply)([row for row in run if row["kind"] != _PLAIN])
            if len(self.objects) > first:
                self._map(at)

    def _error(self, origin: int, column: str, problem: str) -> InputError:
        return InputError(f"{self._locate(origin, column)}: {problem}")

    def _name(self, kind: str, name: str) -> str | None:
        """Of its plain queue."""
        if kind == COHORT:
            return COHORT_PREFIX + name if name in self._queue_names else name
        return name if kind == CLUSTER_QUEUE else None

    def _apply(self, rows: Sequence[Row]) -> None:
        for row in rows:
            kind, name, origin = row["kind"], row["name"], row["origin"]
            if row["at"] is None and (kind, name) in self._origins and row["set"] is None and kind != NAMESPACE:
                first = self._locate(self._origins[kind, name], "name")
                raise self._error(origin, "name", f"the {kind} {quoted(name)} is also at {first}; rename or remove one")
            before = self._state.local_queues.get(name) if kind == LOCAL_QUEUE else None
            if before and before.cluster_queue != row["parent"]:
                problem = f"Kueue refuses to move a LocalQueue from {quoted(before.cluster_queue)}; add another"
                raise self._error(origin, "parent", problem)
            self._origins[kind, name] = origin
            self.objects.append(
                {key: row[key] for key in table.SCHEMA if key in row} | {"queue": self._name(kind, name)}
            )
        self._state = table.with_rows(self._state, 0, rows)
        for name in list(self._state.flavors)[limits.FLAVORS :]:
            raise self._error(self._origins[FLAVOR, name], "name", too_many_flavors(name))

    def _edit(self, rows: Sequence[Row]) -> None:
        for row in rows:
            kind, name = self._named(row["name"])
            node, below = self._node(kind, name)
            if node is None:
                raise self._error(row["origin"], "queue", f"{quoted(name)} is applied only later; change it there")
            try:
                spec = table.as_text(kind, edited(node, below, row["set"]))
            except ValueError as error:
                raise self._error(row["origin"], "set", f"{kind} {quoted(name)}: {error}") from None
            self._apply([row | {"kind": kind, "name": name, "spec": spec}])

    def _named(self, name: str) -> Key:
        return (CLUSTER_QUEUE, name) if name in self._queue_names else (COHORT, name.removeprefix(COHORT_PREFIX))

    def _node(self, kind: str, name: str) -> tuple[Cohort | None, dict[Cell, int]]:
        if kind == CLUSTER_QUEUE:
            return self._state.cluster_queues.get(name), {}
        tree = Tree(self._state)
        return (tree.nodes[kind, name], tree.below((kind, name))) if (kind, name) in tree.nodes else (None, {})

    def _map(self, at: int | None) -> None:
        """Parents change before their children, so that no loop forms on the way."""
        tree = Tree(self._state)
        for key, parent in tree.parents.items():
            if parent not in self._origins:
                spec = table.as_text(COHORT, tree.nodes[parent])
                row = {"at": at, "origin": self._origins[key], "kind": COHORT, "name": parent[1], "spec": spec}
                self._apply([row | {"set": None}])
        self._check_size(tree)
        self.lost |= dict.fromkeys(lost(self._state, tree))
        names = {key: self._name(*key) or "" for key in tree.nodes}
        for key in tree.nodes if at is None else tree.depths:
            queue, origin = plain_queue(tree, key, names), self._origins[key]
            state = "closed" if queue.closed else "open"
            cells = {"parent": queue.parent, "weight": queue.weight, "state": state, **queue.amounts}
            if key not in self._plain:
                self.queues.append(
                    {"origin": origin, "name": names[key]} | (cells if at is None else {"missing": True})
                )
            if at is not None and queue != self._plain.get(key):
                text = json.dumps(cells | {"fields": _FIELDS})
                self.changes.append({"origin": origin, "at": at, "queue": names[key], "set": text})
            self._plain[key] = queue

    def _check_size(self, tree: Tree) -> None:
        flavors = set(self._state.flavors)
        for key, depth in tree.depths.items():
            flavors.update(flavor for group in tree.nodes[key].groups for flavor in group)
            if len(flavors) > limits.FLAVORS:
                problem = f"with {quoted(key[1])} there are more than the limit of {limits.FLAVORS:,} flavors"
                raise self._error(self._origins[key], "name", f"{problem}; merge some")
            if depth > limits.QUEUE_DEPTH:
                problem = f"the cohorts above {quoted(key[1])} are deeper than the limit of {limits.QUEUE_DEPTH}"
                raise self._error(self._origins[key], "parent", f"{problem}; merge some")
