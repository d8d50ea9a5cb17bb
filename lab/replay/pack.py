"""Packs a trace's tables into the arrays that kernels read."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from lab.kernel.inputs import Inputs
from lab.kernel.placement.kube_state import Profiles
from lab.kernel.placement.state import PlacementChoice, Rule
from lab.kernel.quotas import no_quotas
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, SameAs
from lab.model.groups import starts_group
from lab.model.node_matching import CONSTRAINT
from lab.model.policy import Policy, commonest_pods
from lab.model.taints import EVERY_TAINT
from lab.model.trace import RESOURCE, Trace
from lab.model.units import MILLI, PODS
from lab.replay import specs
from lab.replay.arrays import Array
from lab.replay.deactivation import without_deactivation
from lab.replay.distinct import distinct_rows
from lab.replay.graces import graces_of
from lab.replay.job_classes import into_job_classes
from lab.replay.kube_profiles import kube_columns
from lab.replay.node_changes import later_states, with_profiles
from lab.replay.observations import Observed
from lab.replay.pod_links import PodLinks, link_pods
from lab.replay.quota_layouts import Layouts
from lab.replay.resource_quotas import CHARGES, Limit, with_resource_quotas
from lab.replay.selectors import Selectors, match_selectors

_ANY_PODS = 2**31 * MILLI  # for a node that lists no limit
_CLASS_SCHEMA = {"cpu": pl.Int64, "gpu": pl.Int64, "gpu_models": pl.String, "count": pl.Int64}


@dataclass(frozen=True)
class Packed:
    """What a scheduler needs."""

    inputs: Inputs
    placement: PlacementChoice
    resources: list[str]
    users: Array | None = field(default=None, kw_only=True)
    """For a policy in Python: each job's user, numbered from 1 in each trace. 0 means none."""


@dataclass(frozen=True)
class Batch(Packed):
    trace: Trace
    """Its jobs keep only the columns that results need."""
    task_rows: Array
    """For each task of the kernels, which are in arrival order, its row of `trace.jobs`."""
    flavors: pl.Series
    limits: Sequence[Limit] = field(default=(), kw_only=True)
    """Those of the ResourceQuotas."""
    selectors: Selectors
    links: PodLinks = field(default_factory=PodLinks, kw_only=True)
    observed: Observed | None = field(default=None, kw_only=True)

    def rows_of_jobs(self, jobs: Array) -> Array:
        rows: Array = self.task_rows[self.inputs.arrays["jobs"]["first_task"][jobs]]
        return rows


@dataclass(frozen=True)
class _Tasks:
    """A trace's tasks in arrival order, sorted into job classes and shapes."""

    frame: pl.DataFrame
    rows: Array
    """Each one's row of `Trace.jobs`."""
    firsts: Array
    """Each job's first task."""
    classes: Array
    """Each one's row of `job_classes`."""
    job_classes: pl.DataFrame
    shapes: pl.DataFrame
    kube_profiles: Profiles

    @property
    def job_rows(self) -> Array:
        rows: Array = self.rows[self.firsts]
        return rows


def pack(
    trace: Trace,
    policy: Policy,
    seed: int,
    fast_paths: bool,
    job_class_keys: Sequence[str] = (),
    layouts: Layouts | None = None,
) -> Batch:
    """With `layouts`, jobs share classes even without fast paths: Kueue itself sets equal workloads aside together."""
    trace = trace if layouts else without_deactivation(trace)
    own_changes = trace.changes
    trace, resource_quotas = with_resource_quotas(trace)
    links = link_pods(trace, policy.places_as_kubernetes or not policy.traits.uses_placement)
    if layouts and layouts.verdicts:
        trace = replace(trace, jobs=trace.jobs.with_columns(verdicts=layouts.verdicts.of_jobs))
        job_class_keys = [*job_class_keys, "verdicts"]
    shape_keys = ["kueue_excess"] * bool(layouts and "kueue_excess" in trace.jobs)
    shape_keys += [CHARGES] * bool(resource_quotas.limits)
    tasks = _sorted_tasks(trace, policy, links, fast_paths or bool(layouts), job_class_keys, shape_keys)
    targets = target_classes(trace.jobs, policy)
    selectors = _selectors(trace, [tasks.shapes, targets], layouts)
    shapes = selectors.numbered(tasks.shapes)
    _note_node_rules(trace, policy, selectors, shapes["constraint"].unique())
    requests = specs.grid(shapes, RESOURCE, trace.resources, 0)
    requests += [MILLI * (each == PODS) for each in trace.resources]
    observed = Observed.of(tasks.frame, tasks.firsts)
    inputs = Inputs(
        **_job_tables(replace(trace, changes=with_profiles(trace, selectors)), tasks, policy, observed),
        **_cluster_tables(trace, selectors),
        **links.tables(trace.nodes, tasks.rows),
        shapes=specs.of_shapes(shapes),
        requests=requests,
        quotas=layouts.quotas(trace, selectors, shapes, requests, tasks.job_rows) if layouts else no_quotas(),
        resource_quotas=resource_quotas.tables(shapes, trace.resources),
    )
    return Batch(
        inputs,
        placement_of(trace.ids, policy, seed, selectors.numbered(targets), tasks.kube_profiles),
        trace.resources,
        _for_results(trace, own_changes),
        tasks.rows,
        layouts.flavor_names if layouts else pl.Series(dtype=pl.String),
        selectors,
        users=_users(trace.jobs["trace", "user"][tasks.job_rows]) if policy.code else None,
        links=links,
        observed=observed,
        limits=resource_quotas.limits,
    )


def _sorted_tasks(
    trace: Trace, policy: Policy, links: PodLinks, share_classes: bool, class_keys: Sequence[str], shape_keys: list[str]
) -> _Tasks:
    rows, tasks = _in_arrival_order(links.with_outlines(_with_own_classes(trace)))
    firsts = tasks.select(pl.arg_where(starts_group("ordinal")).cast(pl.Int32)).to_series().to_numpy()
    tasks = _as_kernels_see(tasks, has_siblings := len(firsts) < tasks.height)
    for_kube, kube_profiles = kube_columns(tasks, trace, policy)
    tasks, shape_keys = tasks.with_columns(for_kube.get_columns()), [*for_kube.columns, *shape_keys]
    job_classes, classes = into_job_classes(
        tasks, trace.resources, has_siblings, share_classes, [*class_keys, *shape_keys]
    )
    shape_keys += [name for name in CONSTRAINT if name in job_classes.columns] + ["queue"] * _queues_have_nodes(trace)
    shape_keys += [RESOURCE + resource for resource in trace.resources]
    shapes, numbers = distinct_rows(job_classes.select(shape_keys), by_appearance=True)
    job_classes = job_classes.select("trace", "queue", pl.col("minimum") * pl.col("own_class").is_null(), shape=numbers)
    return _Tasks(tasks, rows, firsts, classes.to_numpy(), job_classes, shapes, kube_profiles)


def _queues_have_nodes(trace: Trace) -> bool:
    """Whether a scheduler's `prepare` has given the queues constraints."""
    return "inherits_nodes" in trace.queues.columns


def _selectors(trace: Trace, pods: list[pl.DataFrame], layouts: Layouts | None) -> Selectors:
    asked = [*pods, trace.queue_states] if _queues_have_nodes(trace) else pods
    return match_selectors(asked, trace.nodes, layouts.flavor_sets.sets if layouts else [()], later_states(trace))


def _job_tables(trace: Trace, tasks: _Tasks, policy: Policy, observed: Observed | None) -> dict[str, Any]:
    """The members of `Inputs` that describe the jobs, or refer to them."""
    task_specs = specs.of_tasks(tasks.frame, tasks.firsts, tasks.classes, tasks.job_classes)
    job_specs = specs.of_jobs(tasks.frame, tasks.firsts, task_specs)
    placed = specs.placed_pods(trace, tasks.rows)
    job_specs["in_snapshot"][task_specs["job"][placed["task"].to_numpy()]] = True
    if observed:
        job_specs["in_dump"] = observed.standings(policy.traits)
    traces = tasks.frame["trace"]
    job_traces = traces if len(job_specs) == len(task_specs) else traces.gather(tasks.firsts)
    return {
        "traces": specs.of_traces(trace, job_traces, tasks.job_classes, placed),
        "jobs": job_specs,
        "tasks": task_specs,
        "graces": graces_of(tasks.frame),
        "job_classes": specs.columns(tasks.job_classes.drop("trace")),
        "changes": specs.of_changes(trace, tasks.rows, task_specs),
        "placed": specs.columns(placed.drop("trace")),
        "restart": {"from_scratch": policy.restart == "scratch", "cost": policy.restart_cost},
        "progress_model": {"trainers_only": policy.traits.autoscales},
        "speeds": 0 if policy.speedup.is_linear else policy.speedup.speeds(int(job_specs["replicas"].max(initial=0))),
    }


def _cluster_tables(trace: Trace, selectors: Selectors) -> dict[str, Any]:
    """The members of `Inputs` that describe the nodes and the queues."""
    queues = selectors.numbered(trace.queue_states) if _queues_have_nodes(trace) else trace.queue_states
    return {
        **selectors.tables,
        **specs.of_queues(queues, trace.resources),
        "nodes": specs.of_nodes(trace.nodes, selectors),
        "capacity": specs.grid(trace.nodes, RESOURCE, trace.resources, _ANY_PODS),
        "divisible": [resource != PODS for resource in trace.resources],
    }


def _note_node_rules(trace: Trace, policy: Policy, selectors: Selectors, constraints: pl.Series) -> None:
    if trace.nodes.height and not policy.traits.repeats_record:
        trace.notes.warnings += selectors.unmet(constraints)
    for caveat in selectors.caveats(constraints):
        trace.notes.add_caveat(caveat)
        trace.notes.warnings.append(caveat.message)


def _for_results(trace: Trace, changes: pl.DataFrame) -> Trace:
    optional = "^(recorded_turns|keeps_quota)$"
    jobs = trace.jobs.select("trace", "job", "task", "submit", "duration", "recorded_start", optional)
    return replace(trace, changes=changes, jobs=jobs)


def _users(jobs: pl.DataFrame) -> Array:
    return jobs.select(pl.col("user").rank("dense").over("trace").fill_null(0).cast(pl.Int32)).to_series().to_numpy()


def _with_own_classes(trace: Trace) -> pl.DataFrame:
    """A job that may need fewer pods than similar jobs gets its own class.

    That is one that a snapshot finds below its minimum, or one of which some pods succeed early.
    """
    placed = trace.jobs["ordinal", "min_replicas"][trace.placed["row"]].with_columns(trace.placed["pods"])
    short = placed.filter(pl.col("pods").sum().over("ordinal") < pl.col("min_replicas"))["ordinal"]
    apart = pl.concat([short, trace.jobs["ordinal"].gather(trace.changes.filter(kind="complete")["target"])])
    if apart.is_empty():
        return trace.jobs.with_columns(own_class=pl.lit(None, pl.Int32))
    return trace.jobs.with_columns(own_class=pl.when(pl.col("ordinal").is_in(apart.implode())).then("ordinal"))


def _in_arrival_order(jobs: pl.DataFrame) -> tuple[Array, pl.DataFrame]:
    submit, trace = pl.col("submit"), pl.col("trace")
    if jobs.select(((submit >= submit.shift()) | (trace != trace.shift())).all()).item():
        return np.arange(jobs.height, dtype=np.uint32), jobs
    order = jobs.select(pl.arg_sort_by(trace, submit, maintain_order=True)).to_series()
    return order.to_numpy(), jobs.drop("job", "user", "recorded_start", "recorded_end")[order]


def _as_kernels_see(tasks: pl.DataFrame, has_siblings: bool) -> pl.DataFrame:
    minimum = pl.col("min_replicas")
    if has_siblings:
        own = pl.col("task_min_replicas")
        # As in Volcano, a gang below the sum of its tasks' own minima makes those void.
        of_several = pl.when(minimum >= own.sum().over("ordinal")).then(own).otherwise(0)
        minimum = pl.when(pl.col("replicas") == pl.col("job_replicas")).then(minimum).otherwise(of_several)
    return tasks.with_columns(minimum=minimum)


def fill_unfuzzed(inputs: Inputs) -> None:
    """Gives its default to each field that the kernels read and the fuzzer's generator does not draw."""
    for table, fields in ((inputs.arrays["jobs"], JOB_FIELDS), (inputs.arrays["nodes"], NODE_FIELDS)):
        for each in (each for each in fields if not each.fuzzed and each.name in (table.dtype.names or ())):
            if isinstance(each.default, SameAs):
                table[each.name] = table[each.default.name]
            else:
                table[each.name] = specs.filled(pl.Series([each.default], dtype=each.dtype))


def target_classes(jobs: pl.DataFrame, policy: Policy) -> pl.DataFrame:
    if policy.placement == "fgd" and policy.target is None:
        classes = commonest_pods(jobs)
    else:
        given = [asdict(each) for each in policy.target or ()]
        classes = pl.DataFrame(given, _CLASS_SCHEMA).with_columns(trace=pl.lit(None, pl.Int64))
    return classes.with_columns(tolerations=pl.lit(EVERY_TAINT))


def placement_of(
    ids: pl.Series, policy: Policy, seed: int, classes: pl.DataFrame, kube_profiles: Profiles
) -> PlacementChoice:
    first, end = specs.spans(ids, classes["trace"])
    pods_before = np.append(0, classes["count"].cum_sum().to_numpy())
    is_hooked = policy.code and "score" in policy.code.hooks
    return PlacementChoice(
        rule=Rule.HOOKED if is_hooked else Rule[policy.placement.upper().replace("-", "_")],
        seed=seed,
        targets={"first": first, "end": end, "count": pods_before[end] - pods_before[first]},
        classes=specs.columns(classes.select("cpu", "gpu", "count", "constraint")),
        kube_profiles=kube_profiles,
    )
