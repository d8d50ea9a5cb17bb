"""Sorts tasks into job classes. If one task of a class does not fit, none does, so a scheduler can skip the rest."""

from collections.abc import Sequence

import polars as pl

from lab.model.fields import JOB_FIELDS, column_names
from lab.model.node_matching import CONSTRAINT
from lab.model.trace import RESOURCE
from lab.model.units import CPU, GPU, MEMORY
from lab.replay.distinct import distinct_rows
from lab.replay.pod_links import OUTLINE

_SORTED_BY = ("trace", RESOURCE + GPU, "minimum", RESOURCE + CPU, RESOURCE + MEMORY)
_SPLITTING = column_names((each for each in JOB_FIELDS if each.splits_classes), first=CONSTRAINT)


def into_job_classes(
    tasks: pl.DataFrame, resources: list[str], has_siblings: bool, fast_paths: bool, more_keys: Sequence[str]
) -> tuple[pl.DataFrame, pl.Series]:
    """Returns the classes, sorted so that similar ones are adjacent, and each task's class.

    Without fast paths, each task gets a class of its own.
    """
    amounts = [RESOURCE + resource for resource in resources]
    splitting = [name for name in (*_SPLITTING, OUTLINE, *more_keys) if name in tasks.columns]
    keys = tasks.select(*dict.fromkeys([*_SORTED_BY, *amounts, *splitting, "own_class"]))
    if tasks.select((pl.col("min_replicas") < pl.col("job_replicas")).any()).item():
        keys = keys.with_columns(tasks["priority"])  # it decides whose surplus a job may take
    if not fast_paths:
        keys = keys.with_columns(task=pl.int_range(pl.len()))
    elif has_siblings:
        family = pl.DataFrame({"ordinal": tasks["ordinal"], "kind": distinct_rows(keys)[1]})
        signature = pl.col("kind").cast(pl.String).str.join(",").over("ordinal")
        keys = keys.hstack(family.select(siblings=signature, position=pl.int_range(pl.len()).over("ordinal")))
    return distinct_rows(keys)
