"""Packs a trace's tables into the arrays that kernels read."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.inputs import DEVICE, ChangeKind, Inputs, JobSpec, NodeSpec, TaskSpec
from lab.kernel.jit import NEVER, NONE, Record
from lab.kernel.placement.kube_state import Profiles
from lab.kernel.placement.state import PlacementChoice, Rule
from lab.kernel.quotas import no_quotas
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, SameAs
from lab.model.policy import Policy, commonest_pods
from lab.model.taints import EVERY_TAINT
from lab.model.trace import JOB_CHANGES, RESOURCE, Trace, amount
from lab.model.units import GPU, MILLI, PODS
from lab.replay.deactivation import without_deactivation
from lab.replay.graces import graces_of
from lab.replay.job_classes import into_job_classes
from lab.replay.kube_profiles import kube_columns
from lab.replay.node_changes import later_states, with_profiles
from lab.replay.observations import Observed
from lab.replay.pod_links import PodLinks, link_pods
from lab.replay.quota_layouts import Layouts, counted_requests
from lab.replay.resource_quotas import CHARGES, Limit, with_resource_quotas
from lab.replay.selectors import Selectors, match_selectors
from lab.replay.task_rules import task_rules

Array = NDArray[Any]

_ANY_PODS = 2**31 * MILLI  # for a node that lists no limit
_ROWS_IN_CACHE = 8192  # records are filled field by field, so in pieces that stay in the processor's cache
_JOB_COLUMNS = {"replicas": "job_replicas", "minimum": "min_replicas"}
"""The members of `JobSpec` whose column has another name."""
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
    excess = ["kueue_excess"] if layouts and "kueue_excess" in trace.jobs else []
    task_rows, tasks = _in_arrival_order(links.with_outlines(_with_own_classes(trace)))
    is_first = tasks.select(pl.col("ordinal").ne_missing(pl.col("ordinal").shift())).to_series().to_numpy()
    first_tasks = np.flatnonzero(is_first).astype(np.int32)
    tasks = _as_kernels_see(tasks, has_siblings := len(first_tasks) < tasks.height)
    for_kube, kube_profiles = kube_columns(tasks, trace, policy)
    tasks = tasks.with_columns(for_kube.get_columns())
    shape_keys = [*excess, *for_kube.columns, *([CHARGES] if resource_quotas.limits else [])]
    job_classes, task_job_classes = into_job_classes(
        tasks, trace.resources, has_siblings, fast_paths or bool(layouts), [*job_class_keys, *shape_keys]
    )
    classes, queues = target_classes(trace.jobs, policy), trace.queue_states
    has_own_nodes = "inherits_nodes" in queues.columns  # a scheduler's `prepare` has given the queues constraints
    asked, flavor_sets = (
        [job_classes, classes, *[queues] * has_own_nodes],
        layouts.flavor_sets.sets if layouts else [()],
    )
    selectors = match_selectors(asked, trace.nodes, flavor_sets, later_states(trace))
    changes = with_profiles(trace, selectors)
    shapes, job_classes = _shapes(
        selectors.numbered(job_classes), trace.resources, [*shape_keys, *["queue"] * has_own_nodes]
    )
    if trace.nodes.height and not policy.traits.repeats_record:
        trace.notes.warnings += selectors.unmet(shapes["constraint"])
    for caveat in selectors.caveats(shapes["constraint"]):
        trace.notes.add_caveat(caveat)
        trace.notes.warnings.append(caveat.message)
    task_specs = _task_specs(tasks, is_first, task_job_classes.to_numpy(), job_classes)
    job_specs = _job_specs(tasks, first_tasks, task_specs, has_siblings)
    placed = _placed(trace, task_rows)
    job_specs["in_snapshot"][task_specs["job"][placed["task"].to_numpy()]] = True
    if observed := Observed.of(tasks, first_tasks):
        job_specs["in_dump"] = observed.standings(policy.traits)
    own_pod = np.array([MILLI * (each == PODS) for each in trace.resources])
    requests = _grid(shapes, RESOURCE, trace.resources, 0) + own_pod
    counted = counted_requests(shapes, requests, trace.resources)
    job_traces = tasks["trace"].gather(first_tasks) if has_siblings else tasks["trace"]
    inputs = Inputs(
        traces=_trace_specs(replace(trace, changes=changes), job_traces, job_classes, placed),
        jobs=job_specs,
        tasks=task_specs,
        graces=graces_of(tasks),
        job_classes=_columns(job_classes.select("shape", "queue", pl.col("minimum") * pl.col("own_class").is_null())),
        shapes=_columns(
            shapes.select(
                "constraint",
                *for_kube.columns,
                gpu_kind=(amount(GPU) // DEVICE).rank("dense") - (amount(GPU).min() < DEVICE),
            )
        ),
        requests=requests,
        **selectors.tables,
        **links.tables(trace.nodes, task_rows),
        nodes=_node_specs(trace.nodes, selectors),
        capacity=_grid(trace.nodes, RESOURCE, trace.resources, _ANY_PODS),
        queues=_columns(
            (selectors.numbered(queues) if has_own_nodes else queues).select(
                *["constraint", "inherits_nodes"] * has_own_nodes,
                "weight",
                "priority",
                "closed",
                "missing",
                "reclaimable",
                pl.col("parent").fill_null(NONE),
                names_deserved=pl.any_horizontal(pl.col("^deserved:.*$").is_not_null()),
                is_root=(pl.col("name") == "root") & pl.col("parent").is_null(),
            )
        ),
        capability=_grid(queues, "capability:", trace.resources, NEVER),
        guarantee=_grid(queues, "guarantee:", trace.resources, 0),
        states_guarantee=_grid(queues, "guarantee:", trace.resources, NONE) != NONE,
        deserved=_grid(queues, "deserved:", trace.resources, NEVER),
        changes=_changes(replace(trace, changes=changes), task_rows, task_specs),
        placed=_columns(placed.drop("trace")),
        divisible=[resource != PODS for resource in trace.resources],
        restart={"from_scratch": policy.restart == "scratch", "cost": policy.restart_cost},
        progress_model={"trainers_only": policy.traits.autoscales},
        speeds=0 if policy.speedup.is_linear else policy.speedup.speeds(int(job_specs["replicas"].max(initial=0))),
        quotas=layouts.quotas(trace, selectors, counted, task_rows[first_tasks]) if layouts else no_quotas(),
        resource_quotas=resource_quotas.tables(shapes, trace.resources),
    )
    slim = replace(
        trace,
        changes=own_changes,
        jobs=trace.jobs.select("trace", "job", "task", "submit", "duration", "recorded_start", "^recorded_turns$"),
    )
    flavors = layouts.flavor_names if layouts else pl.Series(dtype=pl.String)
    users = _users(trace.jobs["trace", "user"][task_rows[first_tasks]]) if policy.code else None
    placement = placement_of(trace.ids, policy, seed, selectors.numbered(classes), kube_profiles)
    return Batch(
        inputs,
        placement,
        trace.resources,
        slim,
        task_rows,
        flavors,
        selectors,
        users=users,
        links=links,
        observed=observed,
        limits=resource_quotas.limits,
    )


def _users(jobs: pl.DataFrame) -> Array:
    return jobs.select(pl.col("user").rank("dense").over("trace").fill_null(0).cast(pl.Int32)).to_series().to_numpy()


def _columns(frame: pl.DataFrame) -> dict[str, Array]:
    return {column.name: column.to_numpy() for column in frame}


def _grid(frame: pl.DataFrame, prefix: str, resources: list[str], default: int) -> Array:
    return np.column_stack([frame[prefix + resource].fill_null(default).to_numpy() for resource in resources])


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


def _shapes(job_classes: pl.DataFrame, resources: list[str], more_keys: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    keys = ["constraint", *more_keys, *(RESOURCE + resource for resource in resources)]
    shapes = job_classes.select(keys).unique(maintain_order=True).with_row_index("shape")
    return shapes, job_classes.join(shapes, keys, "left", maintain_order="left")


def _task_specs(tasks: pl.DataFrame, is_first: Array, task_job_classes: Array, job_classes: pl.DataFrame) -> Array:
    specs = np.zeros(tasks.height, TaskSpec.dtype)
    specs["job"] = np.cumsum(is_first, dtype=np.int32) - 1
    specs["job_class"], specs["shape"] = task_job_classes, job_classes["shape"].to_numpy()[task_job_classes]
    specs["replicas"], specs["minimum"] = tasks["replicas"].to_numpy(), tasks["minimum"].to_numpy()
    specs["own_minimum"] = tasks["task_min_replicas"].to_numpy()
    for name, values in task_rules(tasks).items():
        specs[name] = values
    return specs


def _job_specs(tasks: pl.DataFrame, first_tasks: Array, task_specs: Array, has_siblings: bool) -> Array:
    specs = np.zeros(len(first_tasks), JobSpec.dtype)
    fields = {"first_task": first_tasks, "end_task": np.append(first_tasks[1:], tasks.height)[: len(specs)]}
    fields["job_class"] = (
        task_specs["job_class"][_leading_tasks(task_specs, first_tasks)] if has_siblings else task_specs["job_class"]
    )
    for name in _declared_members(JobSpec, [*fields, "in_snapshot", "in_dump"]):
        values = _filled(tasks[_JOB_COLUMNS.get(name, name)])
        fields[name] = values[first_tasks] if has_siblings else values
    for first in range(0, len(specs), _ROWS_IN_CACHE):
        for name, values in fields.items():
            specs[name][first : first + _ROWS_IN_CACHE] = values[first : first + _ROWS_IN_CACHE]
    return specs


def _declared_members(record: type[Record], computed: Collection[str]) -> list[str]:
    """Each member that packing does not compute is copied from the declared field of the same name."""
    return [name for name in record.dtype.names or () if name not in computed]


def _filled(column: pl.Series) -> Array:
    """An empty time becomes NEVER, and any other empty number NONE."""
    return (column.fill_null(NEVER if column.dtype == pl.Int64 else NONE) if column.null_count() else column).to_numpy()


def fill_unfuzzed(inputs: Inputs) -> None:
    """Gives its default to each field that the kernels read and the fuzzer's generator does not draw."""
    for table, fields in ((inputs.arrays["jobs"], JOB_FIELDS), (inputs.arrays["nodes"], NODE_FIELDS)):
        for each in (each for each in fields if not each.fuzzed and each.name in (table.dtype.names or ())):
            if isinstance(each.default, SameAs):
                table[each.name] = table[each.default.name]
            else:
                table[each.name] = _filled(pl.Series([each.default], dtype=each.dtype))


def _leading_tasks(task_specs: Array, first_tasks: Array) -> Array:
    """A job waits in the class of its largest required task, which gives the best lower bound on what it needs."""
    order: Array = np.lexsort((-task_specs["job_class"], task_specs["minimum"] == 0, task_specs["job"]))[first_tasks]
    return order


def _tasks_of_rows(task_rows: Array, rows: pl.Series) -> Array:
    tasks = np.zeros(len(task_rows), np.int32)
    if len(rows):
        tasks[task_rows] = np.arange(len(task_rows))
    return tasks.take(rows.to_numpy())


def _placed(trace: Trace, task_rows: Array) -> pl.DataFrame:
    rows = trace.placed["row"]
    placed = trace.placed.with_columns(task=_tasks_of_rows(task_rows, rows), trace=trace.jobs["trace"].gather(rows))
    return placed.drop("row").sort("task", maintain_order=True)


def _changes(trace: Trace, task_rows: Array, task_specs: Array) -> dict[str, Array]:
    kinds = trace.changes["kind"].replace_strict(
        {kind.name.lower(): int(kind) for kind in ChangeKind}, return_dtype=pl.Int8
    )
    is_of_job, targets = trace.changes["kind"].is_in(JOB_CHANGES), trace.changes["target"].to_numpy(writable=True)
    tasks = np.full(len(targets), NONE)
    tasks[is_of_job.to_numpy()] = _tasks_of_rows(task_rows, trace.changes["target"].filter(is_of_job))
    targets[tasks != NONE] = task_specs["job"][tasks[tasks != NONE]]
    tasks[~trace.changes["names_task"].fill_null(False).to_numpy()] = NONE
    successes = {"task": tasks, "pods": trace.changes["pods"].fill_null(0).to_numpy()}
    specs = (kinds == int(ChangeKind.QUEUE)).cum_sum().to_numpy().astype(np.int64) + trace.queues.height - 1
    return {
        "at": trace.changes["at"].to_numpy(),
        "kind": kinds.to_numpy(),
        "target": targets,
        "spec": np.where(kinds == int(ChangeKind.SET_NODE), trace.changes["profile"], specs),
        "tainted_for": trace.changes["tainted_for"].to_numpy(),
        **successes,
    }


def _node_specs(nodes: pl.DataFrame, selectors: Selectors) -> dict[str, Array]:
    devices = amount(GPU) // DEVICE
    before = devices.cum_sum() - devices
    first_device = before - pl.when(pl.col("number") == 0).then(before).forward_fill()
    specs = _columns(nodes.select("from_start", devices=devices, first_device=first_device))
    specs |= {"profile": selectors.profiles, "any_profile": selectors.any_profiles}
    return specs | {name: _filled(nodes[name]) for name in _declared_members(NodeSpec, specs)}


def _spans(ids: pl.Series, sorted_ids: pl.Series) -> tuple[Array, Array]:
    if len(ids) == 1 or sorted_ids.null_count():
        return np.zeros(len(ids), np.int64), np.full(len(ids), len(sorted_ids))
    values, wanted = sorted_ids.to_numpy(), ids.to_numpy()
    return np.searchsorted(values, wanted, "left"), np.searchsorted(values, wanted, "right")


def _trace_specs(
    trace: Trace, job_traces: pl.Series, job_classes: pl.DataFrame, placed: pl.DataFrame
) -> dict[str, Array]:
    specs = {"id": trace.ids.to_numpy()}
    for name, ids in (("job", job_traces), ("change", trace.changes["trace"]), ("placed", placed["trace"])):
        specs[f"first_{name}"], specs[f"end_{name}"] = _spans(trace.ids, ids)
    counted = (("node", "nodes", trace.nodes), ("queue", "queues", trace.queues))
    for name, plural, table in (*counted, ("job_class", "job_classes", job_classes)):
        first, end = _spans(trace.ids, table["trace"])
        specs[f"first_{name}"], specs[plural] = first, end - first
    return specs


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
    first, end = _spans(ids, classes["trace"])
    pods_before = np.append(0, classes["count"].cum_sum().to_numpy())
    is_hooked = policy.code and "score" in policy.code.hooks
    return PlacementChoice(
        rule=Rule.HOOKED if is_hooked else Rule[policy.placement.upper().replace("-", "_")],
        seed=seed,
        targets={"first": first, "end": end, "count": pods_before[end] - pods_before[first]},
        classes=_columns(classes.select("cpu", "gpu", "count", "constraint")),
        kube_profiles=kube_profiles,
    )
