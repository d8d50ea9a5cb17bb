"""Resolves jobs: groups their tasks, fills in defaults, and works out gangs, priorities and a snapshot's pods."""

import json

import polars as pl

from lab.formats.dependencies import check_dependencies
from lab.formats.raw_trace import WORKLOAD_CLASS, PassedOver, PriorityClasses, Row, SourceTable
from lab.formats.resolve.changes import no_such
from lab.model import limits
from lab.model.errors import quoted
from lab.model.fields import JOB_FIELDS, Source, with_defaults
from lab.model.trace import RESOURCE, Notes, amount, resources_in
from lab.model.units import GPU, MILLI, PODS, format_amount

_OF_THE_JOB = [
    each.name
    for each in JOB_FIELDS
    if Source.TABLE in each.sources and not (each.per_task or each.is_optional or each.name == "job")
]
"""The columns in which all the rows of a job must agree."""


def resolve_jobs(jobs: SourceTable) -> SourceTable:
    jobs = jobs.completed({RESOURCE + GPU: pl.Int64})
    if not jobs.frame["trace"].is_sorted():
        jobs = jobs.sort("trace")
    has_tasks = jobs.frame["task"].null_count() < jobs.frame.height
    jobs = _gather_tasks(jobs) if has_tasks else _number(jobs)
    jobs = jobs.holding(with_defaults(jobs.frame, JOB_FIELDS))
    jobs = _filled(jobs, **{RESOURCE + resource: 0 for resource in resources_in(jobs.frame)})
    _check_requests(jobs)
    _check_partitions(jobs)
    check_dependencies(jobs)
    return _with_gangs(jobs, has_tasks)


def without_bad_jobs(jobs: SourceTable, notes: Notes) -> SourceTable:
    """Under `--skip-bad-rows`: leaves out and counts what `resolve_jobs` would refuse, a whole job at a time."""
    if jobs.bad is None:
        return jobs
    resolve_jobs(jobs.without_bad_rows())
    is_bad = pl.col("origin").is_in(jobs.bad.origins.implode())
    jobs.refuse(is_bad.any().over("trace", "job") & pl.col("task").is_not_null(), "task", "another task is bad")
    notes.add(jobs.bad.notes)
    return jobs.without_bad_rows().strict()


def _filled(jobs: SourceTable, **defaults: object) -> SourceTable:
    """Fills empty cells whose default is not a declared one. A column that is all default takes no memory."""
    columns = []
    for name, default in defaults.items():
        values = jobs.frame[name]
        value = default if isinstance(default, pl.Expr) else pl.lit(default, values.dtype)
        if values.null_count():
            columns.append((value if values.null_count() == len(values) else pl.col(name).fill_null(value)).alias(name))
    return jobs.with_columns(*columns)


def _twice(row: Row) -> str:
    return f"there are two jobs named {quoted(row['job'])}; rename one, or name a `task` in each of a job's rows"


def _number(jobs: SourceTable) -> SourceTable:
    job, trace = pl.col("job"), pl.col("trace")
    is_after = (job > job.shift()) | (trace != trace.shift())
    rising = jobs.frame["job"].dtype.is_integer() and jobs.frame.select(is_after.all()).item()
    if not rising and jobs.frame.select("trace", "job").hash_rows().n_unique() < jobs.frame.height:
        jobs.refuse(~pl.struct(trace, job).is_first_distinct(), "job", _twice)
    return jobs.with_columns(ordinal=pl.int_range(pl.len(), dtype=pl.Int32))


def _gather_tasks(jobs: SourceTable) -> SourceTable:
    first_row = pl.col("row").first().over("trace", "job")
    frame = jobs.frame.with_row_index("row").with_columns(row=first_row).sort("row", maintain_order=True)
    jobs = jobs.holding(frame.with_columns(ordinal=pl.col("row").rle_id().cast(pl.Int32)).drop("row"))
    is_later = pl.col("ordinal") == pl.col("ordinal").shift()
    is_apart = pl.col("entry") != pl.col("entry").shift() if "entry" in frame.columns else pl.lit(False)
    jobs.refuse(is_later & (is_apart | pl.col("task").is_null() | pl.col("task").shift().is_null()), "job", _twice)
    jobs.holding(jobs.frame.drop_nulls("task")).refuse(
        ~pl.struct("ordinal", "task").is_first_distinct(),
        "task",
        lambda row: f"the job {quoted(row['job'])} has two tasks named {quoted(row['task'])}; rename one",
    )
    for column in _OF_THE_JOB:
        if jobs.frame.select((is_later & pl.col(column).ne_missing(pl.col(column).shift())).any()).item():
            agreed = pl.col(column).first(ignore_nulls=True).over("ordinal")
            jobs.refuse(
                pl.col(column) != agreed, column, "this belongs to the job, and its rows differ; make them alike"
            )
            jobs = jobs.with_columns(agreed)
    return jobs


def _check_requests(jobs: SourceTable) -> None:
    gpu = amount(GPU)
    jobs.refuse(
        (gpu > MILLI) & (gpu % MILLI != 0),
        RESOURCE + GPU,
        lambda row: (
            f"{quoted(format_amount(row[RESOURCE + GPU], GPU))} is neither a share of one GPU nor whole GPUs; round it"
        ),
    )
    if RESOURCE + PODS in jobs.frame.columns:
        jobs.refuse(amount(PODS) > 0, RESOURCE + PODS, "a pod cannot ask for pods; use `replicas`")
    for resource in resources_in(jobs.frame):
        total = amount(resource).cast(pl.Float64) * pl.col("replicas")
        problem = f"with all replicas this is above the limit of {format_amount(limits.TASK_AMOUNT, resource)}"
        jobs.refuse(total > limits.TASK_AMOUNT, RESOURCE + resource, f"{problem}; ask for less")


def _check_partitions(jobs: SourceTable) -> None:
    if "partition_size" in jobs.frame.columns:
        jobs.refuse(
            pl.col("replicas") % pl.col("partition_size") != 0,
            "partition_size",
            lambda row: f"{row['partition_size']} does not divide the task's {row['replicas']} replicas; change one",
        )


def _with_gangs(jobs: SourceTable, has_tasks: bool) -> SourceTable:
    def over_the_job(column: pl.Expr) -> pl.Expr:
        return column.cast(pl.Int64).sum().over("ordinal") if has_tasks else column

    jobs.refuse(
        pl.col("task_min_replicas") > pl.col("replicas"),
        "task_min_replicas",
        lambda row: f"{row['task_min_replicas']} is more than the task's {row['replicas']} replicas; lower it",
    )
    jobs = _filled(jobs, task_min_replicas=pl.col("replicas"))
    jobs = jobs.with_columns(job_replicas=over_the_job(pl.col("replicas")))
    jobs.refuse(
        pl.col("job_replicas") > limits.REPLICAS, "replicas", f"a job has at most {limits.REPLICAS:,} pods; split it"
    )
    jobs.refuse(
        pl.col("min_replicas") > pl.col("job_replicas"),
        "min_replicas",
        lambda row: (
            f"{row['min_replicas']} is more than the job's {row['job_replicas']} replicas; lower it, or add replicas"
        ),
    )
    # A scenario's gang is the sum of its tasks' own minima; a table's is all replicas.
    is_scenario = "entry" in jobs.frame.columns
    default = over_the_job(pl.col("task_min_replicas")).clip(1) if is_scenario else pl.col("job_replicas")
    return _filled(jobs, min_replicas=default).with_columns(pl.col("min_replicas", "job_replicas").cast(pl.Int32))


_MOST_CLASSES = 20


def with_classes(jobs: SourceTable, classes: PriorityClasses) -> SourceTable:
    """Sets `priority` and `preempts` from priority classes, overriding what a history recorded.

    A job that a change applies keeps the priority that its class had at that time.
    """
    if not classes or "priority_class" not in jobs.frame.columns:
        return jobs
    values = {name: each.value for name, each in classes.items()}
    if "entry" not in jobs.frame.columns:  # a table may name one of Kueue's classes without its kind
        values = {name.removeprefix(WORKLOAD_CLASS): value for name, value in values.items()} | values
    is_applied = pl.col("change").is_not_null() if "change" in jobs.frame.columns else pl.lit(False)
    name = pl.col("priority_class")
    given = pl.when(~is_applied).then(name.replace_strict(values, default=None, return_dtype=pl.Int32))
    jobs = jobs.with_columns(priority=given.fill_null(pl.col("priority")))
    if "entry" in jobs.frame.columns:  # the reader of manifests has looked up the class of each pod
        return jobs
    policies = {key: each.preempts for key, each in classes.items() if not key.startswith(WORKLOAD_CLASS)}
    preempts = name.replace_strict(policies, default=None, return_dtype=pl.Boolean)
    return jobs.with_columns(preempts=preempts.fill_null(pl.col("preempts")))


def unknown_classes(jobs: SourceTable) -> list[PassedOver]:
    """Reports the priority classes that a table's jobs name, where nothing gives those jobs a priority."""
    if "priority_class" not in jobs.frame.columns:
        return []
    unranked = jobs.frame.filter(pl.col("priority").is_null(), pl.col("priority_class").is_not_null())
    by_class = unranked.group_by("priority_class", maintain_order=True).agg("origin").head(_MOST_CLASSES)
    return [
        PassedOver(f"priority class {quoted(name)}", "; there is no such class; give it with --cluster", origins=rows)
        for name, rows in zip(by_class["priority_class"], by_class["origin"], strict=True)
    ]


_PLACED_SCHEMA = {"row": pl.UInt32, "node": pl.Int32, "pods": pl.Int32}


def resolve_snapshots(jobs: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    """Makes `Trace.placed`. A job's `placed` pods go to its tasks in order, and `task_placed` to one task."""
    if not jobs.frame["task_placed"].count():
        return _dealt(jobs, nodes)
    has_both = pl.col("placed").is_not_null() & pl.col("task_placed").is_not_null()
    jobs.refuse(has_both, "task_placed", "`placed` says this too; keep one")
    each_alone = jobs.with_columns(placed="task_placed", job_replicas="replicas", ordinal=pl.int_range(pl.len()))
    return pl.concat([_dealt(jobs, nodes), _dealt(each_alone, nodes)]).sort("row", maintain_order=True)


def _dealt(jobs: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    if jobs.frame["placed"].null_count() == jobs.frame.height:
        return pl.DataFrame(schema=_PLACED_SCHEMA)
    tasks = jobs.frame.with_row_index("row").drop_nulls("placed")
    pairs = [(text, name, pods) for text in tasks["placed"].unique() for name, pods in json.loads(text).items() if pods]
    listed = pl.DataFrame(pairs, {"placed": pl.String, "name": pl.String, "pods": pl.Int64}, orient="row")
    heads = tasks.unique("ordinal", keep="first", maintain_order=True).select(
        "trace", "origin", "ordinal", "submit", "job_replicas", "placed"
    )
    shares = heads.join(listed, "placed", maintain_order="left_right").with_columns(
        pods_end=pl.col("pods").cum_sum().over("ordinal")
    )
    jobs.holding(shares).refuse(
        pl.col("pods_end") > pl.col("job_replicas"),
        "placed",
        lambda row: f"this places more pods than the job's {row['job_replicas']} replicas; place fewer",
    )
    shares = _on_nodes(jobs.holding(shares), nodes)
    spans = tasks.select("row", "ordinal", "replicas", task_end=pl.col("replicas").cum_sum().over("ordinal"))
    begin = pl.max_horizontal(pl.col("task_end") - pl.col("replicas"), pl.col("pods_end") - pl.col("pods"))
    both = spans.join(shares, "ordinal", maintain_order="left_right")
    dealt = both.select("row", node="number", pods=pl.min_horizontal("task_end", "pods_end") - begin)
    return dealt.filter(pl.col("pods") > 0).cast(pl.Schema(_PLACED_SCHEMA))


def _on_nodes(shares: SourceTable, nodes: pl.DataFrame) -> pl.DataFrame:
    named = shares.frame.join(nodes, ["trace", "name"], "left", maintain_order="left")
    shares.holding(named).refuse(pl.col("number").is_null(), "placed", no_such("node", "name", nodes, "name"))
    submit = pl.col("submit")
    is_up = (pl.col("up_from") <= submit).fill_null(True) & (submit < pl.col("up_until")).fill_null(True)
    shares.holding(named).refuse(
        ~is_up.any().over("ordinal", "name"),
        "placed",
        lambda row: f"the node {quoted(row['name'])} is not there when the job is submitted; name another",
    )
    return named.filter(is_up)
