"""Goes through a trace in the order of time, and writes its manifests as YAML and its steps as a shell script."""

import re
import shlex
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import polars as pl
import yaml

from lab.formats.kubernetes.writers import core, values
from lab.formats.kubernetes.writers.core import Job
from lab.formats.kubernetes.writers.job_changes import write_activation, write_success
from lab.formats.kubernetes.writers.kube_scheduler import write_profiles
from lab.formats.kubernetes.writers.namespaces import namespace_edits, set_up_namespaces
from lab.formats.kubernetes.writers.plan import Plan, name_of
from lab.formats.kubernetes.writers.pod_rules import pod_label_keys, topology_keys
from lab.formats.kubernetes.writers.values import Body, real, seconds, settled
from lab.model.fields import NODE_STATE
from lab.model.node_matching import CONSTRAINT, Constraint, label_keys, with_constraints
from lab.model.policy import Policy
from lab.model.trace import ACTIVATIONS, Row, Trace

_THE_LABS_OWN = ("switches", "restart", "restart_cost", "grace", "speedup", "placement")
"""Keys of a policy that change decisions or times, and that a cluster cannot be told."""

_END, _CHANGE, _SUBMIT, _END_AT_ONCE = range(4)

Happening = tuple[int, int, Callable[[], None]]
"""A time, a place in that instant, and what to write."""


class Writer(ABC):
    """Writes what is particular to one scheduler."""

    hold: str
    """The shell command that pauses the scheduler while an instant's changes go in."""
    release: str
    shown: tuple[str, ...]
    """What to show with `kubectl get` after each instant."""
    needs: list[str]
    """Sentences about what the cluster must have."""
    native_keys: tuple[str, ...]
    """The keys of a policy that the scheduler's own configuration holds."""
    trace: Trace
    """The trace, as far as the scheduler can express it."""
    selected_labels: frozenset[str] = frozenset()
    """The labels of nodes that its own objects select by."""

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


Exporter = Callable[[Plan, Trace, Policy], Writer]


class Timeline:
    def __init__(
        self, trace: Trace, policy: Policy, exporter: Exporter, usual: Policy, ends: Mapping[str, int]
    ) -> None:
        """`usual` has the scheduler's defaults. `ends` says when the lab finishes each job: fake pods never do."""
        self.plan = plan = Plan(pod_label_keys=pod_label_keys(trace.jobs))
        self.writer = exporter(plan, trace, policy)
        trace = self.writer.trace
        jobs = _jobs(trace)
        set_up_namespaces(plan, trace)
        self.writer.set_up(list(jobs.values()), self._beyond_the_configuration(policy, usual.as_written()))
        self.writer.needs = [*self.writer.needs, *write_profiles(plan, trace, policy)]
        self._selected = _selected(trace) | topology_keys(trace.jobs) | self.writer.selected_labels
        self._node_rows = {row["number"]: row for row in trace.nodes.to_dicts()}
        self._nodes = {number: core.node(plan, row, self._selected) for number, row in self._node_rows.items()}
        plan.apply(None, *(self._nodes[number] for number in trace.nodes.filter("from_start")["number"]))
        self._jobs = {row: self.writer.job(job) for row, job in jobs.items()}
        self._cancelled: set[int] = set()
        plan.objects += self._nodes.values()
        for *_, happen in sorted([*self._changes(trace), *self._lives(jobs, ends)], key=lambda each: each[:2]):
            happen()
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

    def _lives(self, jobs: Mapping[int, Job], ends: Mapping[str, int]) -> Iterator[Happening]:
        for row, job in jobs.items():
            submit, end = job.row["submit"], ends.get(job.name)
            yield submit, _SUBMIT, partial(self._submit, submit, row)
            if end is not None:
                yield end, _END if end > submit else _END_AT_ONCE, partial(self._end, end, row)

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
            plan.run(at, f"kubectl delete pods -A --field-selector spec.nodeName={name} --force")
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
            plan.run(at, f"{_deletion(self._jobs[target])}  # cancelled")

    def _end(self, at: int, row: int) -> None:
        self.plan.run(at, f"{_deletion(self._jobs[row])}  # finished")

    def _submit(self, at: int, row: int) -> None:
        if row in self._cancelled:
            self.plan.schedule(at, self._jobs[row])
        else:
            self.plan.apply(at, self._jobs[row])


def _deletion(job: Body) -> str:
    kind = f"{job['kind'].lower()}s.{job['apiVersion'].partition('/')[0]}"
    return f"kubectl delete -n {real(job['metadata']['namespace'])} {kind} {name_of(job)} --ignore-not-found"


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


def cluster_name(job: object) -> str:
    return str(real(values.job_name(str(job))))


MANIFESTS, STEPS = "manifests.yaml", "steps.sh"

_WIDTH = 116
_PLAIN = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z][-\w./]*", re.IGNORECASE | re.ASCII)
_USAGE = """\
Run `sh {steps} CONTEXT` beside {manifests}, with the kubectl context of a cluster that you can throw away: this
replaces the scheduler's configuration. {needs} Take the stage pod-complete out of kwok, since these steps delete
each job when the lab has it finish. An instant starts once the one before has settled (SETTLE seconds). Where the time
itself matters, as to sla or waitForPodsReady, set REAL_TIME=1. It stops at the first kubectl that fails."""
_FUNCTIONS = """\
set -e
context=${{1:?name the kubectl context}}
manifests=${{MANIFESTS:-$(dirname "$0")/{manifests}}}
kubectl() {{ command kubectl --context "$context" "$@" || stop $? "$*"; }}
stop() {{ printf 'stopped, because this failed: kubectl %s\\n' "$2" >&2; exit "$1"; }}
# Objects are created a second apart, since their age is counted in whole seconds.
apply() {{ kubectl apply -f "$manifests" -l "lab/step=$1"; sleep 1; }}
at() {{
  while [ -n "$REAL_TIME" ] && [ $(($(date +%s) - began)) -lt "${{1%.*}}" ]; do sleep 1; done
  echo "== at $1 s"; {hold}
}}
look() {{
  {release}
  sleep "${{SETTLE:-15}}"
  {shown}
  printf 'the lab: %s\\n' "$@"
}}"""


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
    lines = list(_comments([title, use]))[:-1]
    if steps:
        lines += [f"#   sed -n 's/^#|//p' {MANIFESTS} > {STEPS}", "#", *(f"#|{line}" for line in steps.splitlines())]
    header = "".join(f"{line}\n" for line in lines)
    return header + yaml_text(map(settled, timeline.plan.objects))


def yaml_text(documents: Iterable[object]) -> str:
    return str(yaml.dump_all(documents, Dumper=_Dumper, explicit_start=True, sort_keys=False, width=2**30))


def steps_text(timeline: Timeline, about: Sequence[str], expected: Mapping[int, Sequence[str]]) -> str:
    """`expected` says, by time, what the lab has happen."""
    writer, commands = timeline.writer, timeline.plan.commands
    usage = _USAGE.format(steps=STEPS, manifests=MANIFESTS, needs=" ".join(writer.needs))
    shown = "; ".join(f"kubectl get {each}" for each in writer.shown)
    lines = [
        *_comments([*about, usage]),
        _FUNCTIONS.format(manifests=MANIFESTS, hold=writer.hold, release=writer.release, shown=shown),
        "",
        *commands[None],
        "began=$(date +%s)",
    ]
    for at in sorted({*expected, *(each for each in commands if each is not None)}):
        said = (shlex.quote(_one_line(each)) for each in expected.get(at) or ["no pod starts or stops"])
        lines += ["", f"at {seconds(at)}", *commands.get(at, ()), " \\\n  ".join(["look", *said])]
    return "\n".join(lines) + "\n"


def _one_line(text: str) -> str:
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _comments(paragraphs: Sequence[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (f"# {line}" for line in textwrap.wrap(_one_line(paragraph), _WIDTH, break_on_hyphens=False))
        yield "#"
