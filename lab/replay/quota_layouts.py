"""Packs histories of Kueue's objects into the kernels' quota tables."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE
from lab.kernel.quotas import ConfigRevision, Layout, QuotaNodeSpec, Quotas, Stop, Victims
from lab.model.kueue.checks import fault_of_checks
from lab.model.kueue.objects import (
    BY_USAGE,
    CONSUMED,
    CONSUMED_AT,
    UNLIMITED,
    USAGE_ACCOUNT,
    ClusterQueue,
    Cohort,
    Flavor,
    History,
    Objects,
    Rules,
)
from lab.model.kueue.resources import Resources
from lab.model.trace import Trace
from lab.model.units import CPU, scale_of
from lab.replay.arrays import Array
from lab.replay.flavor_sets import FlavorSets
from lab.replay.selectors import Selectors

_VICTIMS = {
    "Never": Victims.NEVER,
    "LowerPriority": Victims.LOWER_PRIORITY,
    "LowerOrNewerEqualPriority": Victims.LOWER_OR_NEWER_EQUAL_PRIORITY,
    "Any": Victims.ANY,
}
_STOPS = {"None": Stop.NONE, "Hold": Stop.HOLD, "HoldAndDrain": Stop.HOLD_AND_DRAIN}


@dataclass(frozen=True)
class _Names:
    """Numbers every object that one history ever has or mentions."""

    cohorts: Mapping[str, int]
    queues: Mapping[str, int]
    flavors: Mapping[str, int]
    locals: Mapping[str, int]

    @classmethod
    def of(cls, history: History) -> "_Names":
        quota_nodes = [
            each for objects in history for each in (*objects.cohorts.values(), *objects.cluster_queues.values())
        ]
        cohorts = {name for objects in history for name in objects.cohorts}
        cohorts |= {each.parent for each in quota_nodes if each.parent}
        return cls(
            _numbered(sorted(cohorts)),
            _numbered([name for objects in history for name in objects.cluster_queues], len(cohorts)),
            _numbered([flavor for each in quota_nodes for group in each.groups for flavor in group]),
            _numbered([name for objects in history for name in objects.local_queues]),
        )

    def quota_nodes_in(self, objects: Objects) -> list[Cohort]:
        """A queue that does not exist yet counts as stopped."""
        absent = ClusterQueue(rules=Rules(stop_policy="Hold"))
        cohorts = [objects.cohorts.get(name, Cohort()) for name in self.cohorts]
        return [*cohorts, *(objects.cluster_queues.get(name, absent) for name in self.queues)]


def _numbered(names: Sequence[str], first: int = 0) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names), first)}


class Verdict(NamedTuple):
    """What Kueue decides about a job before it looks at any quota."""

    reason: Reason
    words: str


@dataclass(frozen=True)
class Verdicts:
    rows: Sequence[Sequence[Verdict]]
    """Each has one for each revision of its jobs' history. The first is of those that are always admissible."""
    of_jobs: pl.Series
    """For each row of `Trace.jobs`."""

    @property
    def grid(self) -> Array:
        """It is as wide as the longest history."""
        return np.array([[each.reason for each in row] + [0] * (len(self.rows[0]) - len(row)) for row in self.rows])


@dataclass(frozen=True)
class Layouts:
    histories: Sequence[History]
    history_of: Array  # by trace
    resources: Resources
    verdicts: Verdicts | None = None

    @cached_property
    def _names(self) -> list[_Names]:
        return [_Names.of(history) for history in self.histories]

    @cached_property
    def _revisions(self) -> list[tuple[_Names, Objects, Objects]]:
        """Each revision comes with the one before it."""
        return [
            (names, objects, before)
            for names, history in zip(self._names, self.histories, strict=True)
            for objects, before in zip(history, [history[0], *history], strict=False)
        ]

    @cached_property
    def _flavors(self) -> list[Flavor]:
        return [objects.flavors.get(name, Flavor()) for names, objects, _ in self._revisions for name in names.flavors]

    @property
    def flavor_names(self) -> pl.Series:
        return pl.Series([name for names in self._names for name in names.flavors], dtype=pl.String)

    @property
    def quota_node_names(self) -> list[str]:
        """The names in the first history."""
        return [*self._names[0].cohorts, *self._names[0].queues]

    @cached_property
    def flavor_sets(self) -> FlavorSets:
        queues = [
            [[objects.flavors.get(name, Flavor()) for name in group] for group in queue.groups]
            for _, objects, _ in self._revisions
            for queue in objects.cluster_queues.values()
        ]
        return FlavorSets(self._flavors, queues)

    def quotas(
        self, trace: Trace, selectors: Selectors, shapes: pl.DataFrame, requests: Array, job_rows: Array
    ) -> Quotas:
        requests = _counted_requests(shapes, requests, trace.resources)
        units = np.array([1 if resource == CPU else scale_of(resource) for resource in trace.resources])
        layouts = self._layouts()
        return Quotas(
            layouts=layouts[self.history_of],
            revisions=self._revision_specs(),
            quota_nodes=np.array(
                [spec for revision in self._revisions for spec in _quota_node_specs(*revision)], QuotaNodeSpec.dtype
            ),
            **self._quota_grids(trace.resources),
            **self.flavor_sets.tables(selectors),
            local_stops=[
                _STOPS[objects.local_queues[name].stop_policy] if name in objects.local_queues else Stop.HOLD
                for names, objects, _ in self._revisions
                for name in names.locals
            ],
            verdicts=self.verdicts.grid if self.verdicts else (0, 0),
            verdicts_of=self.verdicts.of_jobs.to_numpy()[job_rows] if self.verdicts else 0,
            local_weights=[
                objects.local_queues[name].weight if name in objects.local_queues else 1.0
                for names, objects, _ in self._revisions
                for name in names.locals
            ],
            memberships=self._memberships(trace, job_rows) if USAGE_ACCOUNT in trace.jobs.columns else 0,
            time_limits=_time_limits(trace.jobs, job_rows),
            quota_node_of=self._numbers(trace, trace.queues.select("trace", "name"), "queues"),
            local_of=self._local_numbers(trace, job_rows) if layouts["holds_jobs"].any() else 0,
            requests=-(-self.resources.counted_rows(requests, trace.resources) // units) * units,
        )

    def _layouts(self) -> Array:
        layouts = np.zeros(len(self.histories), Layout.dtype)
        layouts["end_revision"] = np.cumsum([len(history) for history in self.histories])
        layouts["first_revision"][1:] = layouts["end_revision"][:-1]
        layouts["first_flavor_name"][1:] = np.cumsum([len(names.flavors) for names in self._names])[:-1]
        for layout, names, history in zip(layouts, self._names, self.histories, strict=True):
            queues = [queue for objects in history for queue in objects.cluster_queues.values()]
            layout["quota_nodes"] = len(names.cohorts) + len(names.queues)
            layout["has_choice"] = any(len(group) > 1 for queue in queues for group in queue.groups)
            layout["holds_jobs"] = any(
                name not in objects.local_queues or objects.local_queues[name].stop_policy != "None"
                for objects in history
                for name in names.locals
            )
        return layouts

    def _revision_specs(self) -> Array:
        specs = np.zeros(len(self._revisions), ConfigRevision.dtype)
        specs["at"] = [objects.at for _, objects, _ in self._revisions]
        sizes = [
            (len(each.cohorts) + len(each.queues), len(each.flavors), len(each.locals))
            for each, _, _ in self._revisions
        ]
        for field, counts in zip(("first_quota_node", "first_flavor", "first_local"), np.array(sizes).T, strict=True):
            specs[field] = np.cumsum(counts) - counts
        return specs

    def _quota_grids(self, resources: Sequence[str]) -> dict[str, Array]:
        quota_nodes = [(names, each) for names, objects, _ in self._revisions for each in names.quota_nodes_in(objects)]
        shape = (len(quota_nodes), max(1, *(len(names.flavors) for names in self._names)), len(resources))
        nominal, borrowing, lending = np.zeros(shape, np.int64), np.full(shape, NEVER), np.full(shape, NEVER)
        longest = max((len(group) for _, each in quota_nodes for group in each.groups), default=0)
        leaders, choices = np.full(shape[::2], NONE), np.full((*shape[::2], longest + 1), NONE)
        columns = _numbered(resources)
        for row, (names, quota_node) in enumerate(quota_nodes):
            most = UNLIMITED // (len(names.cohorts) + len(names.queues) + 1)  # so that no sum overflows
            for group in filter(None, quota_node.groups):
                covered = [columns[name] for name in next(iter(group.values())) if name in columns]
                leaders[row, covered] = min(covered, default=NONE)
                choices[row, covered, : len(group)] = [names.flavors[flavor] for flavor in group]
                for flavor, quotas in group.items():
                    for resource in quotas.keys() & columns.keys():
                        fr, quota = (row, names.flavors[flavor], columns[resource]), quotas[resource]
                        nominal[fr] = min(quota.nominal, most)
                        borrowing[fr] = NEVER if quota.borrowing_limit is None else min(quota.borrowing_limit, most)
                        if quota.lending_limit is not None:
                            lending[fr] = max(quota.lending_limit - (quota.nominal - nominal[fr]), 0)
        grids = {"nominal": nominal, "borrowing_limit": borrowing, "lending_limit": lending}
        by_fr = {name: grid.reshape(len(quota_nodes), shape[1] * shape[2]) for name, grid in grids.items()}
        return by_fr | {"leaders": leaders, "choices": choices.reshape(-1, longest + 1)}

    def _numbers(self, trace: Trace, named: pl.DataFrame, kind: str) -> Array:
        known = pl.DataFrame(
            [(index, *item) for index, names in enumerate(self._names) for item in getattr(names, kind).items()],
            {"history": pl.Int64, "name": pl.String, "number": pl.Int32},
            orient="row",
        )
        histories = pl.DataFrame({"trace": trace.ids, "history": self.history_of.astype(np.int64)})
        found = named.join(histories, "trace", "left", maintain_order="left")
        found = found.join(known, ["history", "name"], "left", maintain_order="left")
        return found["number"].fill_null(NONE).to_numpy()

    def _local_numbers(self, trace: Trace, job_rows: Array) -> Array:
        name = pl.col("local_queue") if "local_queue" in trace.jobs.columns else pl.lit(None, pl.String)
        return self._numbers(trace, trace.jobs.select("trace", name=name)[job_rows], "locals")

    def _memberships(self, trace: Trace, job_rows: Array) -> dict[str, Array]:
        named = trace.jobs.select("trace", name=USAGE_ACCOUNT)[job_rows]
        accounts = named.unique(maintain_order=True).with_row_index("account")
        accounts = accounts.with_columns(local=self._numbers(trace, accounts, "locals"))
        found = named.join(accounts, named.columns, "left", maintain_order="left")
        known = {name: trace.jobs[name].to_numpy()[job_rows] for name in (CONSUMED, CONSUMED_AT) if name in trace.jobs}
        return {name: found[name].to_numpy() for name in ("account", "local")} | known


def _counted_requests(shapes: pl.DataFrame, requests: Array, resources: Sequence[str]) -> Array:
    """A LimitRange can make Kueue count other amounts than a pod asks for."""
    counted = requests.copy()
    for shape, text in enumerate(shapes["kueue_excess"] if "kueue_excess" in shapes.columns else ()):
        for resource, amount in json.loads(text or "{}").items():
            counted[shape, resources.index(resource)] += amount
    return counted.clip(0)


def _time_limits(jobs: pl.DataFrame, job_rows: Array) -> Array | int:
    if "max_execution_time" not in jobs.columns:
        return 0
    return jobs["max_execution_time"].gather(job_rows).fill_null(NEVER).to_numpy()


def _quota_node_specs(names: _Names, objects: Objects, before: Objects) -> list[tuple[Any, ...]]:
    quota_nodes, earlier = names.quota_nodes_in(objects), names.quota_nodes_in(before)
    edits = [_as_seen(new, objects) != _as_seen(old, before) for new, old in zip(quota_nodes, earlier, strict=True)]
    edits_nothing = replace(before, at=objects.at) == objects  # which Kueue takes for an edit all the same
    specs = (
        _quota_node_spec(names, objects, quota_node, is_edited or edits_nothing)
        for quota_node, is_edited in zip(quota_nodes, edits, strict=True)
    )
    return [tuple(spec[field] for field in QuotaNodeSpec.dtype.names or ()) for spec in specs]


def _as_seen(quota_node: Cohort, objects: Objects) -> object:
    flavors = [(flavor, objects.flavors.get(flavor)) for group in quota_node.groups for flavor in group]
    return quota_node, flavors, isinstance(quota_node, ClusterQueue) and fault_of_checks(quota_node, objects)


def _quota_node_spec(names: _Names, objects: Objects, quota_node: Cohort, is_edited: bool) -> dict[str, Any]:
    is_queue, is_looped = isinstance(quota_node, ClusterQueue), _is_in_a_loop(quota_node, objects)
    rules = quota_node.rules if isinstance(quota_node, ClusterQueue) else Rules()
    has_flavors = all(flavor in objects.flavors for group in quota_node.groups for flavor in group)
    has_checks = not (isinstance(quota_node, ClusterQueue) and fault_of_checks(quota_node, objects))
    threshold = NEVER if rules.max_priority_threshold is None else rules.max_priority_threshold
    return {
        "weight": quota_node.weight,
        "priority_threshold": -NEVER if rules.borrow_within_cohort == "Never" else threshold,
        "parent": NONE if quota_node.parent is None or is_looped else names.cohorts[quota_node.parent],
        "within_queue": _VICTIMS[rules.within_cluster_queue],
        "within_cohort": _VICTIMS[rules.reclaim_within_cohort],
        "stop": _STOPS[rules.stop_policy],
        "is_queue": is_queue,
        "is_active": is_queue and rules.stop_policy == "None" and has_flavors and has_checks and not is_looped,
        "is_edited": is_edited,
        "shares_by_usage": rules.admission_mode == BY_USAGE,
        "is_strict": rules.queueing_strategy == "StrictFIFO",
        "stops_on_borrow": rules.when_can_borrow == "MayStopSearch",
        "stops_on_preempt": rules.when_can_preempt == "MayStopSearch",
        "prefers_preemption": rules.preference == "PreemptionOverBorrowing",
    }


def _is_in_a_loop(quota_node: Cohort, objects: Objects) -> bool:
    """Or below one."""
    seen: set[str] = set()
    while quota_node.parent is not None and quota_node.parent not in seen:
        seen.add(quota_node.parent)
        quota_node = objects.cohorts.get(quota_node.parent, Cohort())
    return quota_node.parent is not None
