"""`depends_on`: the tasks of its job that must run before a task gets its pods."""

import graphlib
import json
from collections.abc import Mapping
from typing import Annotated, Any

import polars as pl
from pydantic import BeforeValidator

from lab.formats import fields
from lab.formats.fields import Entry, Name, one_of
from lab.formats.raw_trace import SourceTable
from lab.model.errors import quoted, suggestion

MOST_TASKS = 62
"""A kernel holds a task's dependencies as the bits of one number."""


class _DependsOn(Entry):
    name: list[Name] | None = None
    iteration: Annotated[str, one_of("any", "all")] | None = None


def _in_full(written: Any) -> Any:
    return {"name": written} if isinstance(written, list) else written


DEPENDS_ON = fields.Document(
    Annotated[_DependsOn, BeforeValidator(_in_full, json_schema_input_type=_DependsOn | list[Name])]
)


def check_dependencies(jobs: SourceTable) -> None:
    """Refuses what Volcano's webhook refuses: a task that is not there, and tasks that wait for each other."""
    if "depends_on" not in jobs.frame.columns or not jobs.frame["depends_on"].count():
        return
    rows = jobs.frame.filter(pl.col("depends_on").is_not_null().any().over("ordinal"))
    graphs = rows.group_by("ordinal", maintain_order=True).agg("task", "depends_on")
    for ordinal, tasks, cells in graphs.unique(["task", "depends_on"], keep="first", maintain_order=True).rows():
        graph = {task: json.loads(cell or "{}").get("name", []) for task, cell in zip(tasks, cells, strict=True)}
        if fault := _fault_in(graph):
            is_it = (pl.col("ordinal") == ordinal) & pl.col("task").eq_missing(fault[0])
            jobs.refuse(is_it, "depends_on", fault[1])


def _fault_in(graph: Mapping[str, list[str]]) -> tuple[str, str] | None:
    """The task at fault, and the problem."""
    for task, names in graph.items():
        if names and len(graph) > MOST_TASKS:
            return task, f"a job with dependencies has at most {MOST_TASKS} tasks; split it"
        for name in (name for name in names if name not in graph):
            return task, f"the job has no task {quoted(name)}; {suggestion(name, filter(None, graph))}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        loop = error.args[1]
        return loop[0], f"the tasks wait for each other, {quoted(' -> '.join(loop))}; remove one dependency"
    return None
