"""Warnings and caveats for input that has less effect than it seems to, given the policy and the other files.

They name no value, so all variants of a sweep give the same.
"""

import difflib
import json
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

import polars as pl

from lab.formats.clusters import Cluster
from lab.formats.flags import EVERY, Setting
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.raw_trace import PassedOver, RawTrace
from lab.model import kube_scheduler
from lab.model.errors import quoted
from lab.model.job_namespaces import namespace_of
from lab.model.policy import Policy
from lab.model.scenario import PolicyChoice
from lab.model.trace import Caveat, Trace, passing_over
from lab.model.units import SECOND, format_seconds
from lab.schedulers.policies import bare_format

_LIKENESS = 0.8
_MOST_NAMES = 100


def still_matters(passed_over: PassedOver, policy: Policy | None, read: Set[Path]) -> bool:
    """A file that a folder left out may be named by a flag."""
    if passed_over.file and passed_over.file.resolve() in read:
        return False
    if policy is None:
        return True
    return not passed_over.is_replaced_by({f"policy:{policy.name}"})


def note_namespaces(trace: Trace, policy: Policy | None) -> None:
    """The lab does not take namespaces in turn, as some schedulers do."""
    if policy and policy.traits.rotates_namespaces and "namespace" in trace.jobs.columns:
        jobs = trace.jobs.filter(namespace_of(trace.jobs).n_unique().over("trace") > 1)
        if jobs.height:
            trace.notes.add(passing_over("more than one namespace", "", jobs))


def note_undeclared_queues(trace: Trace, policy: Policy | None) -> None:
    """Warns of jobs that run without a quota because their queue is not declared."""
    if policy is None or not policy.traits.runs_undeclared_queues or not trace.queues["missing"].any():
        return
    jobs = trace.jobs
    if policy.traits.repeats_record and "recorded_start" in jobs.columns and trace.placed.is_empty():
        jobs = jobs.drop_nulls("recorded_start")  # the others never start
    used = trace.queues.join(jobs.select("trace", number="queue"), ["trace", "number"], "semi")["name"]
    applied = trace.changes.filter(kind="queue")["name"]
    is_used, name = pl.col("name").is_in(used.implode()), pl.col("name")
    missing = trace.queues.filter("missing", is_used, ~name.is_in(applied.implode()))["name"].unique(
        maintain_order=True
    )
    idle = {each.lower(): each for each in trace.queues.filter(~is_used)["name"].unique().head(_MOST_NAMES)}
    for queue in missing.head(_MOST_NAMES):
        for like in difflib.get_close_matches(queue[:200].lower(), idle, 1, _LIKENESS):
            if not _is_sibling(queue, idle[like]):
                quota = f"the quota of queue {quoted(idle[like])}"
                message = f"{quota} binds no job, since the jobs spell it {quoted(queue)}; spell both alike"
                trace.notes.add_caveat(Caveat("misspelt-queue", "the quota of a misspelt queue", message, True))
    for queue in missing.head(1):
        message = f"jobs use queues that are not declared, such as {quoted(queue)}, and so run without a quota"
        trace.notes.add_caveat(Caveat("undeclared-queues", "the quotas of queues that are not declared", message))


def note_unused_profiles(trace: Trace, policy: Policy | None) -> None:
    """A scheduler with scores of its own has no use for kube-scheduler's, and a real one has none either."""
    is_unused = policy and policy.traits.uses_placement and not policy.places_as_kubernetes
    if is_unused and kube_scheduler.KIND in trace.objects["kind"]:
        message = f"the {kube_scheduler.KIND} is not used; add --set policy.placement={kube_scheduler.PLACEMENT}"
        trace.notes.warnings.append(message)
        trace.notes.add_caveat(Caveat("kube-scheduler-unused", f"the {kube_scheduler.KIND}", message))


def _is_sibling(one: str, other: str) -> bool:
    """`team-a` and `team-b` are two queues, as are `q1` and `q2`."""
    return len(one) == len(other) and one[:-1] == other[:-1] and one.lower() != other.lower()


def overrides(written: RawTrace, cluster: Cluster, settings: Sequence[Setting]) -> Iterator[str]:
    """An edit or a `--cluster` gives a queue as it is at the start. A history's own changes may undo that later."""
    edits = dict.fromkeys(each.path for each in settings if each.section == "queues")
    if not (edits or cluster.queues):
        return
    changes = written.changes.frame.drop_nulls("queue").group_by("queue", "set").agg(pl.col("at").min())
    firsts = changes.sort("at", "queue").rows()
    if firsts and cluster.queues and not cluster.changes:
        queue, _, at = firsts[0]
        yield f"the trace's own changes still alter the queues of --cluster, first {quoted(queue)} at {_when(at)}"
    for path in edits:
        for queue, _, at in [each for each in firsts if _replaces(each[0], each[1], path)][:1]:
            yield f"the edit of queues.{path} ends at {_when(at)} for {quoted(queue)}, when a change sets that field"


def absorbed_load(trace: Trace, policy: Policy | None) -> Iterator[str]:
    """A cluster that is made up from the jobs is made up after `load=` has moved them."""
    if trace.notes.arrival_speedup == 1 or policy is None:
        return
    if policy.traits.uses_quota_objects or policy.traits.pools_nodes:
        return
    with_nodes = trace.nodes["trace"].unique()
    if not with_nodes.has_nulls() and len(with_nodes) < len(trace.ids):
        yield "without nodes, the cluster is sized after `load=`, which can undo it; give the nodes with --cluster"


def replaced_configuration(own: PolicyChoice | None, used: PolicyChoice) -> Iterator[str]:
    """For a scheduler's configuration in the input that a run does not follow."""
    if own is None or replace(own, under=None) == replace(used, under=None):
        return
    is_named = isinstance(used.written, str) and (used.folder / used.written).resolve() == Path(own.file).resolve()
    scheduler = bare_format(own.written) if isinstance(own.written, dict) else None
    if isinstance(own, ImpliedPolicy) and own.is_configured and not is_named:
        yield f"{own.file}: this configuration of {own.scheduler} is not used where another policy is named"
    elif scheduler and not is_named and str(used.written).startswith(scheduler):
        yield f"{own.file}: -p replaces the scenario's policy with its `tiers`; to keep them, --set policy.version"


def _replaces(queue: str, change: str, path: str) -> bool:
    fields = json.loads(change).get("fields", ())
    return f"{path}.".startswith(tuple(f"{name}.{field}." for name in (queue, EVERY) for field in fields))


def _when(time: int) -> str:
    return format_seconds(time / SECOND)
