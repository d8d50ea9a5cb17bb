"""From a Kueue policy, and each trace's objects over time, to the kernel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.engine.setup import Tuning
from lab.kernel.jit import NEVER
from lab.model.alike import first_alike, rows_of_firsts
from lab.model.errors import quoted
from lab.model.kueue.checks import fault_of_checks
from lab.model.kueue.objects import BY_USAGE, CLUSTER_QUEUE, History, Objects, Rules, Tree
from lab.model.kueue.plain import PlainQueue, amounts_in, with_plain_queues
from lab.model.kueue.table import with_rows
from lab.model.policy import Policy
from lab.model.trace import QUOTAS, RESOURCE, Notes, Row, Trace, amount, passing_over
from lab.model.units import GPU, MILLI, PODS, counted
from lab.replay.pack import Packed
from lab.replay.pod_limits import with_pod_limits, with_resource
from lab.replay.quota_layouts import Layouts
from lab.schedulers.kueue.admissibility import verdicts_on
from lab.schedulers.kueue.kernel.controllers import MOST_TIMEOUTS
from lab.schedulers.kueue.kernel.setup import new_kueue
from lab.schedulers.kueue.kernel.state import Kueue, Strategy
from lab.schedulers.kueue.keys import STRATEGIES, SWITCHES
from lab.schedulers.kueue.management import UNMANAGED_QUEUE, with_unmanaged_jobs
from lab.schedulers.kueue.pod_groups import with_kept_quota
from lab.schedulers.kueue.queued_amounts import with_queued_amounts
from lab.schedulers.kueue.settings import Configuration
from lab.schedulers.kueue.snapshot import snapshot_tables, with_booked_usage
from lab.schedulers.kueue.usage_sharing import UsageSharing, with_usage_accounts

_MOST_WARNINGS = 10
_START = -1


def histories(trace: Trace, policy: Policy) -> tuple[list[History], NDArray[np.int32]]:
    """Returns the distinct histories, and for each of `trace.ids` the index of its history."""
    plain = _plain_states(trace)
    tables = (trace.objects.drop("queue"), plain, _clusters(trace, plain, Configuration.of(policy).resources.outputs))
    alike = first_alike(trace.ids, *tables)
    objects, queues, clusters = (rows_of_firsts(table, alike) for table in tables)
    warnings: list[str] = []
    found: list[History] = [
        list(_history(objects[each], queues[each], clusters[each], Configuration.of(policy).queue_defaults, warnings))
        for each in objects
    ]
    warnings += _without_cluster_queue(trace, plain)
    warnings += [] if Configuration.of(policy).usage_sharing else _without_usage_sharing(found)
    trace.notes.add(Notes(list(dict.fromkeys(warnings))[:_MOST_WARNINGS]))
    _note_unmodelled(trace, plain, Configuration.of(policy).unmodelled)
    _note_checks(trace, found)
    indices = alike["like"].replace_strict(list(objects), range(len(found)), return_dtype=pl.Int32)
    return found, indices.to_numpy()


def _plain_states(trace: Trace) -> pl.DataFrame:
    """Each state, over time, of the queues that have no Kueue object.

    In a trace that has ClusterQueues, a queue that jobs name but nothing declares is left out.
    """
    changes = trace.changes.filter(pl.col("kind") == "queue").select(*trace.queues.columns, "at")
    states = pl.concat([trace.queues.with_columns(at=pl.lit(None, pl.Int64)), changes])
    states = states.join(trace.objects.select("trace", name="queue"), ["trace", "name"], "anti", maintain_order="left")
    given = trace.objects.filter(kind=CLUSTER_QUEUE)["trace"].unique()
    return states.filter(~(pl.col("missing") & pl.col("trace").is_in(given.implode())))


def _clusters(trace: Trace, plain: pl.DataFrame, outputs: Sequence[str]) -> pl.DataFrame:
    """For each trace with plain queues: which resources to cover, and how much of each its nodes have at time 0.

    The `outputs` of transformations are covered too, and the nodes do not bound those that they lack.
    """
    traces = plain.select(pl.col("trace").unique(maintain_order=True))
    asked = [
        ((amount(each).max() > 0) | (each in outputs)).alias(f"covers:{each}")
        for each in trace.resources
        if each != PODS
    ]
    found = traces.join(trace.jobs.group_by("trace").agg(asked), "trace", "left", maintain_order="left")
    if PODS in trace.resources:
        is_limited = pl.any_horizontal(pl.col(f"{quota}:{PODS}").is_not_null() for quota in QUOTAS).any()
        limited = plain.group_by("trace").agg(is_limited.alias(f"covers:{PODS}"))
        found = found.join(limited, "trace", "left", maintain_order="left")
    sums = (pl.when(~amount(each).has_nulls()).then(amount(each).sum()) for each in trace.resources)
    totals = _nodes_at_0(trace).group_by("trace").agg(sums)
    totals = totals.with_columns(amount(each).replace(0, None) for each in outputs if each in trace.resources)
    if totals["trace"].null_count():
        return found.join(totals.drop("trace"), how="cross")
    return found.join(totals, "trace", "left", maintain_order="left")


def _nodes_at_0(trace: Trace) -> pl.DataFrame:
    steps = trace.changes.filter(pl.col("at") == 0, pl.col("kind").is_in(["add_node", "remove_node"]))
    last = steps.group_by("trace", number="target").agg(is_up=pl.col("kind").last() == "add_node")
    return trace.nodes.join(last, ["trace", "number"], "left").filter(pl.coalesce("is_up", "from_start"))


def _history(
    objects: Sequence[Row], queues: Sequence[Row], clusters: Sequence[Row], rules: Rules, warnings: list[str]
) -> Iterator[Objects]:
    cluster = {
        resource: row[RESOURCE + resource]
        for row in clusters
        for resource, is_covered in amounts_in(row, "covers").items()
        if is_covered
    }
    steps: dict[int, list[Row]] = {_START: []}
    for row in (*objects, *queues):
        steps.setdefault(_START if row["at"] is None else row["at"], []).append(row)
    given = Objects()
    states: dict[int, Row] = {}
    for at, rows in sorted(steps.items()):
        given = with_rows(given, max(at, 0), (row for row in rows if "spec" in row))
        states |= {row["number"]: row for row in rows if "spec" not in row}
        plain = {row["name"]: _plain_queue(row, states) for row in states.values()}
        mapped, mapping_warnings = with_plain_queues(given, plain, cluster, rules)
        warnings += [*mapping_warnings, *_inactive(given)]
        yield mapped


def _plain_queue(row: Row, by_number: Mapping[int, Row]) -> PlainQueue:
    quotas = {
        quota: {resource: each for resource, each in amounts_in(row, quota).items() if each is not None}
        for quota in QUOTAS
    }
    return PlainQueue(by_number.get(row["parent"], {}).get("name"), row["weight"], row["closed"], **quotas)


def _inactive(objects: Objects) -> Iterator[str]:
    for name, queue in objects.cluster_queues.items():
        for flavor in (flavor for group in queue.groups for flavor in group if flavor not in objects.flavors):
            yield f"ClusterQueue {quoted(name)} admits nothing while there is no ResourceFlavor {quoted(flavor)}"
        if fault := fault_of_checks(queue, objects):
            yield f"ClusterQueue {quoted(name)} admits nothing while {fault}"
    for _, name in Tree(objects).looped[:1]:
        yield f"cohort {quoted(name)} is in a loop of cohorts, whose ClusterQueues admit nothing"


def _without_usage_sharing(found: Sequence[History]) -> Iterator[str]:
    for objects in (objects for history in found for objects in history):
        for name in (name for name, queue in objects.cluster_queues.items() if queue.rules.admission_mode == BY_USAGE):
            yield f"the admissionScope of {quoted(name)} does nothing without admissionFairSharing in the Configuration"


def _without_cluster_queue(trace: Trace, plain: pl.DataFrame) -> list[str]:
    leaves = plain.join(plain.select("trace", number="parent"), ["trace", "number"], "anti").select("trace", "name")
    admitting = pl.concat([leaves, trace.objects.filter(kind=CLUSTER_QUEUE).select("trace", "name")])
    others = trace.queues.filter(pl.col("name") != UNMANAGED_QUEUE).join(
        admitting, ["trace", "name"], "anti", maintain_order="left"
    )
    used = others.join(trace.jobs.select("trace", number="queue"), ["trace", "number"], "semi", maintain_order="left")
    return [
        f"jobs use the queue {quoted(name)}, which is no ClusterQueue; Kueue never admits them"
        for name in used["name"].unique(maintain_order=True).head(_MOST_WARNINGS)
    ]


def _note_checks(trace: Trace, found: Sequence[History]) -> None:
    checked = {
        name
        for history in found
        for objects in history
        for name, queue in objects.cluster_queues.items()
        if queue.admission_checks and not fault_of_checks(queue, objects)
    }
    if not checked:
        return
    queues = trace.queues.filter(pl.col("name").is_in(checked)).select("trace", queue="number")
    if (jobs := trace.jobs.join(queues, queues.columns, "semi")).height:
        trace.notes.add(passing_over("the delay of admission checks", "; here each job passes them at once", jobs))


def _note_unmodelled(trace: Trace, plain: pl.DataFrame, settings: Sequence[str]) -> None:
    def note(name: str, jobs: pl.DataFrame, hint: str = "") -> None:
        trace.notes.add(passing_over(name, hint, jobs))

    for name in settings:
        note(name, trace.jobs)
    no_counterpart = "; Kueue has no counterpart"
    for name, is_set in {
        "a queue's `reclaimable: false`": ~pl.col("reclaimable"),
        "a queue's `priority`": pl.col("priority") != 0,
    }.items():
        if (queues := plain.filter(is_set).select("trace", queue="number")).height:
            note(name, trace.jobs.join(queues, queues.columns, "semi"), no_counterpart)
    if not trace.jobs["preemptible"].all():
        note("a job's `preemptible: false`", trace.jobs.filter(~pl.col("preemptible")), no_counterpart)


def layouts(trace: Trace, policy: Policy) -> Layouts:
    if trace.jobs.select((amount(GPU) % MILLI != 0).any()).item():
        trace.notes.warnings.append("Kueue counts whole GPUs, so a pod that shares one takes a whole one of the quota")
    found, indices = histories(trace, policy)
    return Layouts(found, indices, Configuration.of(policy).resources, verdicts_on(trace, found, indices))


def first_objects(trace: Trace, policy: Policy) -> Objects:
    found, indices = histories(trace, policy)
    return found[int(indices[0])][0]


def prepare(trace: Trace, policy: Policy) -> Trace:
    for resource in Configuration.of(policy).resources.outputs:
        trace = with_resource(trace, resource, on_nodes=None if resource == PODS else 0)
    trace = with_unmanaged_jobs(trace, Configuration.of(policy).management)
    if not Configuration.of(policy).releases_groups_at_once:
        trace = with_kept_quota(trace)
    if sharing := Configuration.of(policy).usage_sharing:
        trace = with_usage_accounts(trace, sharing)
    trace = with_booked_usage(with_queued_amounts(trace), Configuration.of(policy).resources)
    return _with_min_counts(with_pod_limits(trace) if trace.nodes.height else trace)


def _with_min_counts(trace: Trace) -> Trace:
    """Lets only one task of each job shrink, as Kueue does.

    A task with a minimum of its own is preferred, then the largest, and then the last.
    """
    jobs, replicas, own = trace.jobs, pl.col("replicas"), pl.col("task_min_replicas")
    slack = pl.col("job_replicas") - pl.col("min_replicas")
    if jobs.select((replicas == pl.col("job_replicas")).all()).item():
        return replace(trace, jobs=jobs.with_columns(task_min_replicas="min_replicas"))
    preference = (own < replicas).cast(pl.Int64) * 2**60 + replicas.cast(pl.Int64) * 2**32 + pl.int_range(pl.len())
    jobs = jobs.with_columns(preference=preference)
    shrinks = pl.col("preference") == pl.col("preference").max().over("ordinal")
    has_own = (own < replicas) & (replicas < pl.col("job_replicas"))
    least = pl.when(~shrinks).then(replicas).when(has_own).then(own).otherwise((replicas - slack).clip(1))
    jobs = jobs.with_columns(task_min_replicas=least.cast(pl.Int32))
    jobs = jobs.with_columns(gang=own.sum().over("ordinal").cast(pl.Int32))
    if changed := jobs.filter(pl.col("gang") != pl.col("min_replicas"))["ordinal"].n_unique():
        trace.notes.warnings.append(
            f"Kueue lets only one task of a job shrink, which changes the minimum of {counted(changed, 'job')}"
        )
    return replace(trace, jobs=jobs.with_columns(min_replicas="gang").drop("preference", "gang"))


def new_state(batch: Packed, policy: Policy, tuning: Tuning) -> Kueue:
    given = Configuration.of(policy)
    first = next((STRATEGIES.index(each) + Strategy.FINAL_SHARE for each in given.strategies), Strategy.NONE)
    sharing = given.usage_sharing or UsageSharing()
    configuration = {
        "strategy": first,
        "has_second_round": len(given.strategies) > 1,
        "timeout": given.pods_ready_timeout or NEVER,
        "recovery_timeout": given.recovery_timeout or NEVER,
        "backoff_base": given.backoff_base,
        "backoff_max": given.backoff_max,
        "ages_from_eviction": given.ages_from_eviction,
        "prioritizes_preemptors": given.prioritizes_preemptors or "keeps_assignment" in given.switches,
        "preempts_within_nominal": given.preempts_within_nominal,
        **{name: name in given.switches for name in SWITCHES},
        "longest_grace": int(batch.inputs.arrays["graces"].max(initial=0)),
        "half_life": sharing.half_life,
        "sampling_interval": sharing.sampling_interval,
    }
    weights = [*map(sharing.weight_of, batch.resources)]
    return new_kueue(batch.inputs, tuning, batch.placement, configuration, weights, snapshot_tables(batch))


def warnings(state: Kueue) -> list[str]:
    if not state.record("status")["has_given_up"]:
        return []
    return [
        "jobs whose pods cannot start would time out for ever; "
        f"after the last input, each had {MOST_TIMEOUTS} more tries"
    ]
