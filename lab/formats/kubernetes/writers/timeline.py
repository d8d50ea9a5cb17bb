"""Goes through a trace in the order of time, and gathers its manifests and the commands that apply them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import polars as pl
import yaml

from lab.formats.kubernetes.writers import core
from lab.formats.kubernetes.writers.core import Job
from lab.formats.kubernetes.writers.job_changes import write_activation, write_deletion, write_success
from lab.formats.kubernetes.writers.kube_scheduler import write_profiles
from lab.formats.kubernetes.writers.kwok import set_up_stages
from lab.formats.kubernetes.writers.namespaces import namespace_edits, set_up_namespaces
from lab.formats.kubernetes.writers.plan import Plan, for_the_cluster_only, name_of
from lab.formats.kubernetes.writers.pod_rules import pod_label_keys, topology_keys
from lab.formats.kubernetes.writers.script import MANIFESTS, STEPS, Controls, comments
from lab.formats.kubernetes.writers.stand_in_nodes import Choices, stand_in_nodes
from lab.formats.kubernetes.writers.values import Body, settled
from lab.model.fields import NODE_STATE
from lab.model.node_matching import CONSTRAINT, GPU_MODEL_LABEL, Constraint, label_keys, with_constraints
from lab.model.policy import Policy
from lab.model.trace import ACTIVATIONS, Row, Trace

_THE_LABS_OWN = ("switches", "restart", "restart_cost", "speedup", "placement")
"""Keys of a policy that change decisions or times, and that a cluster cannot be told."""

_END, _CHANGE, _SUBMIT, _END_AT_ONCE = range(4)

Happening = tuple[int, int, Callable[[], None]]
"""A time, a place in that instant, and what to write."""


class Writer(ABC):
    """Writes what is particular to one scheduler."""

    can_be_held: ClassVar[bool]
    """Whether the script can stop the scheduler while an instant's changes go in."""
    eviction: ClassVar[str]
    """The kind of event that the cluster counts as an eviction."""
    controls: Controls
    native_keys: tuple[str, ...]
    """The keys of a policy that the scheduler's own configuration holds."""
    trace: Trace
    """The trace, as far as the scheduler can express it."""
    selected_labels: frozenset[str] = frozenset()
    """The labels of nodes that its own objects select by."""

    @abstractmethod
    def __init__(self, plan: Plan, trace: Trace, policy: Policy) -> None: ...

    @abstractmethod
    def set_up(self, jobs: Sequence[Job], policy: Body) -> None: ...

    @abstractmethod
    def job(self, job: Job) -> Body: ...

    def change_queue(self, row: Row) -> None:
        """Writes one change of a plain queue, unless `edits` covers those."""
        return

    def edits(self) -> Iterator[tuple[int, list[Body]]]:
        """Its own objects that change later, by time."""
        return iter(())

    def flavors(self, job: Job, task: Row) -> Iterator[Choices]:
        """Those that the task may get, under each state of its queue."""
        yield ()


Exporter = type[Writer]


@dataclass(frozen=True)
class Lives:
    """What the script has to know of the jobs, by their names."""

    order: Sequence[str]
    """Of submission."""
    ends: Mapping[str, int]
    """When the lab finishes each: fake pods never do."""
    rejections: Mapping[str, int]


class Timeline:
    def __init__(self, trace: Trace, policy: Policy, exporter: Exporter, usual: Policy, lives: Lives) -> None:
        """`usual` has the scheduler's defaults."""
        keys, has_nodes = pod_label_keys(trace.jobs), bool(trace.nodes.height)
        self.plan = plan = Plan(pod_label_keys=keys, grace=policy.grace, has_nodes=has_nodes)
        self.writer = exporter(plan, trace, policy)
        trace = self.writer.trace
        jobs = _jobs(trace)
        set_up_stages(plan, False in (*trace.nodes["ready"], *trace.changes.filter(kind="set_node")["ready"]))
        set_up_namespaces(plan, trace)
        self.writer.set_up(list(jobs.values()), self._beyond_the_configuration(policy, usual.as_written()))
        needs = [*self.writer.controls.needs, *write_profiles(plan, trace, policy)]
        self.controls = replace(self.writer.controls, needs=needs)
        self._selected = _selected(trace) | topology_keys(trace.jobs) | self.writer.selected_labels
        self._node_rows = {row["number"]: row for row in trace.nodes.to_dicts()}
        self._nodes = {number: core.node(plan, row, self._selected) for number, row in self._node_rows.items()}
        plan.apply(None, *(self._nodes[number] for number in trace.nodes.filter("from_start")["number"]))
        if not has_nodes:
            self._add_stand_in_nodes(jobs.values())
        self._jobs = {row: self.writer.job(job) for row, job in jobs.items()}
        self._cancelled: set[int] = set()
        plan.objects += self._nodes.values()
        happenings = sorted([*self._changes(trace), *self._lives(jobs, lives)], key=lambda each: each[:2])
        for *_, happen in happenings:
            happen()
        if self.writer.can_be_held:
            plan.commands |= {at: ["hold", *each, "release"] for at, each in plan.commands.items() if at is not None}
        plan.objects += self._jobs.values()
        for name in (*trace.queues["name"], *trace.jobs["task"].drop_nulls().unique(maintain_order=True)):
            if str(name) != str(name).strip():
                plan.cannot_carry("the blanks around the name of a queue or a task are lost", name)

    def _beyond_the_configuration(self, policy: Policy, usual: Mapping[str, Any]) -> Body:
        own = {key: value for key, value in policy.as_written().items() if value != usual.get(key)}
        for key in (key for key in _THE_LABS_OWN if key in own):
            self.plan.differs("these keys of the policy have no counterpart", key)
        left_out = ("about", *self.writer.native_keys)
        return {key: value for key, value in own.items() if key not in left_out} | {"name": policy.name}

    def _add_stand_in_nodes(self, jobs: Iterable[Job]) -> None:
        choices = ((task, each) for job in jobs for task in job.tasks for each in self.writer.flavors(job, task))
        rows = stand_in_nodes(self.plan, self.writer.trace.jobs, choices)
        nodes = [for_the_cluster_only(core.node(self.plan, row, self._selected - {GPU_MODEL_LABEL})) for row in rows]
        self.plan.apply(None, *nodes)
        self.plan.objects += nodes

    def _lives(self, jobs: Mapping[int, Job], lives: Lives) -> Iterator[Happening]:
        rows = {job.name: row for row, job in jobs.items()}
        for name in lives.order:
            job, end = jobs[rows[name]], lives.ends.get(name)
            submit = job.row["submit"]
            yield submit, _SUBMIT, partial(self._submit, submit, rows[name], lives.rejections.get(name) == submit)
            if end is not None:
                yield end, _END if end > submit else _END_AT_ONCE, partial(self._end, end, rows[name], job)

    def _changes(self, trace: Trace) -> Iterator[Happening]:
        for row in trace.changes.to_dicts():
            write = self.writer.change_queue if row["kind"] == "queue" else self._change
            yield row["at"], _CHANGE, partial(write, row)
        for at, bodies in (*namespace_edits(trace), *self.writer.edits()):
            self.plan.objects += bodies
            yield at, _CHANGE, partial(self.plan.apply, at, *bodies)

    def _change(self, row: Row) -> None:
        plan, at, target = self.plan, row["at"], row["target"]
        if row["kind"] == "add_node":
            plan.apply(at, self._nodes[target])
        elif row["kind"] == "set_node":
            state = {name: row[name] for name in NODE_STATE}
            plan.objects.append(node := core.node(plan, self._node_rows[target] | state, self._selected))
            plan.apply(at, node)
        elif row["kind"] == "remove_node":
            name = name_of(self._nodes[target])
            plan.note_deletion(at, self._nodes[target])
            plan.run(at, f"kubectl delete node {name}")
            plan.run(at, f"kubectl delete pods -A --field-selector spec.nodeName={name} --force --ignore-not-found")
        elif row["kind"] == "complete":
            rows = self.writer.trace.jobs
            task = rows.row(target, named=True)
            job = self._jobs[rows["ordinal"].index_of(task["ordinal"]) or 0]
            write_success(plan, row, job, task["task"] if row["names_task"] else None, core.task_name(task))
        elif row["kind"] in ACTIVATIONS:
            write_activation(plan, row, self._jobs[target], self.writer.trace.jobs["submit"][target] < at)
        else:
            self._cancelled.add(target)
            plan.note_deletion(at, self._jobs[target])
            write_deletion(plan, at, self._jobs[target], "cancelled")

    def _end(self, at: int, row: int, job: Job) -> None:
        has_grace = bool(self.plan.grace or any(task.get("grace") for task in job.tasks))
        write_deletion(self.plan, at, self._jobs[row], "finished", skips_grace=has_grace)

    def _submit(self, at: int, row: int, is_refused: bool) -> None:
        plan, job = self.plan, self._jobs[row]
        if row in self._cancelled:
            plan.schedule(at, job)
        elif is_refused:
            plan.run(at, f"apply_in_vain {plan.schedule(at, job)} {name_of(job)}")
        else:
            if at in plan.commands and not self.writer.can_be_held:
                plan.run(at, "pause")
            plan.apply(at, job)


def _jobs(trace: Trace) -> dict[int, Job]:
    """By their first rows."""
    queues, nodes = (dict(table.select("number", "name").rows()) for table in (trace.queues, trace.nodes))
    rows = trace.jobs.to_dicts()
    placed: dict[int, dict[str, int]] = {}
    for row, node, pods in trace.placed.select("row", "node", "pods").rows():
        own = placed.setdefault(rows[row]["ordinal"], {})
        own[nodes[node]] = own.get(nodes[node], 0) + pods
    spans = trace.jobs.with_row_index("row").group_by("ordinal", maintain_order=True).agg(pl.first("row"), pl.len())
    return {
        first: Job(rows[first : first + count], str(queues[rows[first]["queue"]]), placed.get(ordinal, {}))
        for ordinal, first, count in spans.rows()
    }


def _selected(trace: Trace) -> set[str]:
    return label_keys([Constraint(*row) for row in with_constraints(trace.jobs)[CONSTRAINT].unique().iter_rows()])


_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][-\w./]*", re.IGNORECASE | re.ASCII)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        """Kubernetes takes more plain words for booleans and numbers than PyYAML does."""
        style = None if _PLAIN.fullmatch(text) else "|" if text.endswith("\n") else "'" if '"' in text else '"'
        node: yaml.Node = self.represent_scalar("tag:yaml.org,2002:str", text, style)
        return node


_Dumper.add_representer(str, _Dumper.represent_text)


def manifests_text(timeline: Timeline, title: str, steps: str | None) -> str:
    """With the steps at its head, if they have no file of their own."""
    where = f"Save it as {MANIFESTS}, and take the steps out of it:" if steps else f"See {STEPS}."
    use = f"`lab run` on this file repeats it in the lab. A cluster has to get it step by step, never whole. {where}"
    lines = list(comments([title, use]))[:-1]
    if steps:
        lines += [f"#   sed -n 's/^#|//p' {MANIFESTS} > {STEPS}", "#", *(f"#|{line}" for line in steps.splitlines())]
    header = "".join(f"{line}\n" for line in lines)
    return header + yaml_text(map(settled, timeline.plan.objects))


def yaml_text(documents: Iterable[object]) -> str:
    return str(yaml.dump_all(documents, Dumper=_Dumper, explicit_start=True, sort_keys=False, width=2**30))
