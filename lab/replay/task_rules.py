"""The fields of a task that only some schedulers follow: `depends_on`, `partition_size` and `max_retry`."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import polars as pl
from numpy.typing import NDArray

from lab.model.trace import Trace, passing_over

TASK_RULES = ("depends_on", "partition_size", "max_retry")


def keeping_task_rules(trace: Trace, followed: Collection[str], policy_name: str) -> Trace:
    """Drops the rules that the policy does not follow, with a caveat for each."""
    dropped = [name for name in TASK_RULES if name in trace.jobs.columns and name not in followed]
    for name in dropped:
        hint = f"; {policy_name} does not follow it"
        trace.notes.add(passing_over(f"a task's `{name}`", hint, trace.jobs.drop_nulls(name)))
    return replace(trace, jobs=trace.jobs.drop(dropped)) if dropped else trace


def task_rules(tasks: pl.DataFrame) -> dict[str, NDArray[Any]]:
    """The members of `TaskSpec` for those rules that some task has."""
    members = {name: tasks[name].fill_null(0).to_numpy() for name in TASK_RULES[1:] if name in tasks.columns}
    return members | (_dependencies(tasks) if "depends_on" in tasks.columns else {})


def _dependencies(tasks: pl.DataFrame) -> dict[str, NDArray[Any]]:
    rules = {cell: json.loads(cell) for cell in tasks["depends_on"].drop_nulls().unique()}
    pairs = [(cell, name) for cell, rule in rules.items() for name in set(rule.get("name", ()))]
    named = pl.DataFrame(pairs, {"depends_on": pl.String, "task": pl.String}, orient="row")
    rows = tasks.select("ordinal", "task", "depends_on", place=pl.int_range(pl.len()).over("ordinal"))
    rows = rows.with_row_index("row")
    awaited = rows.select("row", "ordinal", "depends_on").join(named, "depends_on")
    bits = awaited.join(rows.select("ordinal", "task", "place"), ["ordinal", "task"])
    masks = bits.group_by("row").agg(mask=pl.lit(2, pl.Int64).pow(pl.col("place")).sum())
    any_will_do = [cell for cell, rule in rules.items() if rule.get("iteration") == "any"]
    return {
        "depends_on": rows.join(masks, "row", "left", maintain_order="left")["mask"].fill_null(0).to_numpy(),
        "depends_on_any": tasks["depends_on"].is_in(any_will_do).fill_null(False).to_numpy(),
    }
