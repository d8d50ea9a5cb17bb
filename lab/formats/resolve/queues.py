"""Resolves queues: their tree and their changes."""

import polars as pl

from lab.formats import raw_trace
from lab.formats.entries import QueueFields
from lab.formats.raw_trace import ROOT_QUEUE, SourceTable
from lab.formats.resolve.changes import no_such, unfolded
from lab.model import limits
from lab.model.errors import quoted
from lab.model.trace import DEFAULT_QUEUE, QUOTAS, Notes, resources_in

_KEY = ["trace", "name"]


def resolve_queues(
    declared: SourceTable, changes: SourceTable, jobs: SourceTable, ids: pl.Series, notes: Notes
) -> tuple[pl.DataFrame, pl.DataFrame, SourceTable]:
    """Returns the queues, their changes, and the jobs with each queue's name replaced by its number."""
    declared.refuse(pl.col("name").is_null(), "name", "this is required; add it")
    declared = declared.holding(raw_trace.for_each_trace(declared.frame, ids))
    declared.refuse(
        ~pl.struct(_KEY).is_first_distinct(),
        "name",
        lambda row: f"there are two queues named {quoted(row['name'])}; rename one",
    )
    declared = _with_applied(declared.completed({**raw_trace.FROM_MANIFEST, "missing": pl.Boolean}), changes)
    queues = _with_undeclared(declared, jobs, notes)
    amounts = {f"{quota}:{resource}": pl.Int64 for quota in QUOTAS for resource in resources_in(jobs.frame)}
    updates = unfolded(changes.filter(pl.col("queue").is_not_null()), "set", raw_trace.QUEUES).with_columns(
        name=pl.col("queue")
    )
    numbers = queues.frame.select(*_KEY, "number")
    updates = updates.holding(updates.frame.join(numbers, _KEY, "left", maintain_order="left"))
    problem = no_such("queue", "name", queues.frame, "name")
    SourceTable(updates.frame, changes.locate).refuse(pl.col("number").is_null(), "queue", problem)
    history = _carried_forward(SourceTable.joined([queues, updates]).completed(amounts))
    history = _with_parents(_under_the_root(history), queues.frame)
    _check_tree(history)
    columns = ["trace", "name", "number", "parent", "weight", "priority", "reclaimable", "closed", "missing", *amounts]
    columns += ["affinity"]
    states = history.frame.with_columns(
        pl.col("weight").fill_null(1),
        pl.col("priority").fill_null(0),
        pl.col("reclaimable").fill_null(True),
        closed=pl.col("state").eq_missing("closed"),
        missing=pl.col("missing").fill_null(False) & pl.col("order").is_null(),
    )
    changed = states.drop_nulls("order").select(*columns, "at", "order", target="number", kind=pl.lit("queue"))
    return states.filter(pl.col("order").is_null()).select(columns), changed, _numbered(jobs, queues.frame)


def _with_applied(declared: SourceTable, changes: SourceTable) -> SourceTable:
    """A queue that a change brings is there from the start, with weight 1 and no quota."""
    applied = changes.frame.filter("is_manifest").drop_nulls("queue").select("trace", "origin", name="queue")
    applied = applied.unique(_KEY, keep="first", maintain_order=True)
    new = applied.join(declared.frame, _KEY, "anti", maintain_order="left")
    return SourceTable.joined([declared, changes.holding(new.with_columns(missing=True))]) if new.height else declared


def _with_undeclared(declared: SourceTable, jobs: SourceTable, notes: Notes) -> SourceTable:
    used = jobs.frame.lazy().group_by("trace", name="queue").agg(pl.col("origin").min()).collect()
    new = used.sort("trace", "origin").join(declared.frame, _KEY, "anti", maintain_order="left")
    has_queues = pl.col("trace").is_in(declared.frame["trace"].implode())
    new = new.with_columns(missing=has_queues & (pl.col("name") != DEFAULT_QUEUE))
    surprising = new.filter("missing")
    if surprising.height:
        names = surprising["name"].unique(maintain_order=True)
        listed = ", ".join(map(quoted, names.head(5))) + (", ..." if len(names) > 5 else "")
        notes.warnings.append(
            f"jobs use queues that are not declared: {listed}; unless the scheduler refuses their jobs, "
            "each has weight 1 and no quota"
        )
    rows = new.with_row_index("row").drop("origin").rename({"row": "origin"})
    undeclared = SourceTable(rows, lambda row, _: jobs.locate(new["origin"][row], "queue"))
    queues = SourceTable.joined([declared, undeclared]).sort("trace").with_columns(number=raw_trace.position_in_trace())
    queues.refuse(
        pl.col("number") >= limits.QUEUES, "name", f"a trace has at most {limits.QUEUES:,} queues; merge some"
    )
    return queues


def _numbered(jobs: SourceTable, queues: pl.DataFrame) -> SourceTable:
    if queues["trace"].n_unique() == 1:
        return jobs.with_columns(pl.col("queue").cast(pl.Enum(queues["name"])).to_physical().cast(pl.Int32))
    numbers = queues.select("trace", "number", queue="name")
    found = jobs.frame.select("trace", "queue").join(numbers, ["trace", "queue"], "left", maintain_order="left")
    return jobs.with_columns(queue=found["number"])


def _carried_forward(history: SourceTable) -> SourceTable:
    """A change replaces each field that it names, whole, and keeps the others."""
    if history.frame["order"].null_count() == history.frame.height:
        return history
    frame = history.frame.sort("trace", "number", "order")
    carried = []
    for field in QueueFields.model_fields:
        sets_it = pl.col("order").is_null() | pl.col("fields").list.contains(field)
        source = pl.when(sets_it).then(pl.int_range(pl.len())).forward_fill()
        carried += [pl.col(name).gather(source) for name in frame.columns if name.partition(":")[0] == field]
    return history.holding(frame.with_columns(carried))


def _under_the_root(history: SourceTable) -> SourceTable:
    """If a manifest gives Volcano's root, it is the parent of the queues that name none."""
    is_root = pl.col("name") == ROOT_QUEUE
    rooted = history.frame.filter(is_root, "is_manifest")["trace"]
    is_adopted = pl.col("trace").is_in(rooted.implode()) & ~is_root & (pl.col("parent").fill_null("") == "")
    return history.with_columns(parent=pl.when(is_adopted).then(pl.lit(ROOT_QUEUE)).otherwise("parent"))


def _with_parents(history: SourceTable, queues: pl.DataFrame) -> SourceTable:
    numbers = queues.select("trace", parent="name", parent_number="number")
    numbers = numbers if history.frame["parent"].null_count() < history.frame.height else numbers.clear()
    found = history.holding(history.frame.join(numbers, ["trace", "parent"], "left", maintain_order="left"))
    is_unknown = pl.col("parent_number").is_null() & ~pl.col("parent").is_in([ROOT_QUEUE, ""])
    found.refuse(is_unknown, "parent", no_such("queue", "parent", queues, "name"))
    return found.with_columns(parent=pl.col("parent_number"))


def _check_tree(history: SourceTable) -> None:
    """Climbs from every queue at the start, and from each queue that a change moves, through the tree of that time."""
    states = history.frame.select("trace", "number", "name", "parent", "origin", order=pl.col("order").fill_null(-1))
    is_moved = pl.col("parent").ne_missing(pl.col("parent").shift()) | (pl.col("order") < 0)
    states = states.filter(is_moved).sort("order")
    climbers = states.drop_nulls("parent").select(
        "trace", "name", "origin", "order", start="number", number="parent", path="name"
    )
    tree = states.select("trace", "number", "order", "parent", step="name")
    for _ in range(limits.QUEUE_DEPTH):
        if not climbers.height:
            return
        climbers = climbers.join_asof(tree, on="order", by=["trace", "number"], check_sortedness=False)
        climbers = climbers.with_columns(path=pl.format("{} -> {}", "path", "step").str.slice(0, 200))
        history.holding(climbers).refuse(
            pl.col("number") == pl.col("start"),
            "parent",
            lambda row: f"the queues form a loop, {quoted(row['path'])}; remove one `parent`",
        )
        climbers = climbers.drop_nulls("parent").with_columns(number="parent").drop("parent", "step")
    history.holding(climbers).refuse(
        pl.col("number") >= 0,
        "parent",
        f"the queues above this one form a loop, or are deeper than the limit of {limits.QUEUE_DEPTH}",
    )
