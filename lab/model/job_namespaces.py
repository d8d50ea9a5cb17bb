"""The namespace of each row of jobs, and what held there when the job was submitted."""

from collections.abc import Mapping

import polars as pl

from lab.model.labels import Selector
from lab.model.namespaces import DEFAULT_NAMESPACE, NAME_LABEL, NAMESPACE, Namespace, labels_of
from lab.model.trace import Caveat

UNKNOWN_LABELS = Caveat(
    "namespace-labels",
    "the labels of namespaces",
    "a selector tests the labels of namespaces, and no Namespace is given, so every namespace passes; "
    "give the Namespaces with --cluster",
)


def cells_of(jobs: pl.DataFrame, column: str, dtype: type[pl.DataType] = pl.String) -> pl.Expr:
    """An optional column, which is empty if the jobs lack it."""
    return pl.col(column) if column in jobs.columns else pl.lit(None, dtype).alias(column)


def namespace_of(jobs: pl.DataFrame) -> pl.Expr:
    return cells_of(jobs, "namespace").fill_null(DEFAULT_NAMESPACE)


def at_submit(jobs: pl.DataFrame, timeline: pl.DataFrame) -> pl.Series:
    """For each row, the last `spec` of its `trace` and `namespace` that holds by then. A null `at` is the start."""
    asked = jobs.select("trace", namespace_of(jobs), at="submit").with_row_index("row").sort("at")
    steps = timeline.select("trace", "namespace", pl.col("at").fill_null(-1), "spec").sort("at", maintain_order=True)
    found = asked.join_asof(steps, on="at", by=["trace", "namespace"], check_sortedness=False)
    return found.sort("row")["spec"]


def namespaces_at_submit(jobs: pl.DataFrame, objects: pl.DataFrame) -> pl.Series:
    """For each row, the `spec` of its Namespace, if there is one."""
    return at_submit(jobs, objects.filter(kind=NAMESPACE).rename({"name": "namespace"}))


def selects(selector: Selector, name: str, namespaces: Mapping[str, Namespace]) -> bool | None:
    """None if that depends on labels, and the input has no Namespace at all from which to know them."""
    labels = labels_of(name, namespaces)
    if namespaces or name == DEFAULT_NAMESPACE:
        return selector.matches(labels)
    if not all(each.matches(labels) for each in selector.requirements if each.key == NAME_LABEL):
        return False
    return True if all(each.key == NAME_LABEL for each in selector.requirements) else None
