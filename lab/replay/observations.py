"""What a snapshot says of each job, in the order of the kernels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.inputs import InDump
from lab.kernel.jit import NEVER
from lab.model.job_namespaces import namespace_of
from lab.model.observations import ADMISSION, ENDED, HOLDING, OBSERVED, POD_GROUP, RUNNING, WORKLOAD, Observation
from lab.model.policy import Traits


@dataclass(frozen=True)
class Observed:
    texts: pl.Series
    """By job."""
    admissions: pl.Series
    """By task."""
    namespaces: pl.Series
    """By job."""

    @classmethod
    def of(cls, tasks: pl.DataFrame, first_tasks: NDArray[Any]) -> "Observed | None":
        if OBSERVED not in tasks.columns:
            return None
        admissions = tasks.get_column(ADMISSION, default=pl.Series([None] * tasks.height, dtype=pl.String))
        namespaces = tasks.with_columns(namespace_of(tasks))["namespace"].cast(pl.String)
        return cls(tasks[OBSERVED].gather(first_tasks), admissions, namespaces.gather(first_tasks))

    @cached_property
    def jobs(self) -> pl.DataFrame:
        """Their observations, without the messages. A job that is not of the snapshot has no state."""
        numbers = dict.fromkeys(("pods", "requeue_in", "requeues"), pl.Int64)
        cells = self.texts.str.json_decode(pl.Struct({"state": pl.String, "admitted_as": pl.String, **numbers}))
        return cells.struct.unnest().with_columns(pl.col(*numbers).fill_null(0))

    def __getitem__(self, job: int) -> Observation | None:
        return None if (text := self.texts[job]) is None else Observation.from_text(text)

    def where(self, condition: pl.Expr) -> NDArray[np.bool_]:
        return self.jobs.select(condition.fill_null(False)).to_series().to_numpy()

    def standings(self, traits: Traits) -> NDArray[Any]:
        """An admission binds only a scheduler that admits by the same kind of object."""
        is_own = pl.col("admitted_as") == (WORKLOAD if traits.uses_quota_objects else POD_GROUP)
        is_admitted = self.where(is_own & pl.col("state").is_in(HOLDING))
        is_live = self.where(~pl.col("state").is_in(ENDED))
        return np.select([is_admitted, is_live], [int(InDump.ADMITTED), int(InDump.PENDING)], InDump.NO)

    def lacks_end_times(self, arrays: Mapping[str, NDArray[Any]]) -> bool:
        """Whether some jobs have not ended, and the input says nothing of the time after the present."""
        arrivals = arrays["jobs"]["submit"][self.where(~pl.col("state").is_in(ENDED))]
        return bool(len(arrivals)) and not has_end_times(arrays, int(arrivals.min()))

    def started_only_here(self, outcomes: NDArray[Any], submits: NDArray[Any]) -> NDArray[Any]:
        """The jobs that a replay has started at once, though they have no pod on a node and are pending."""
        is_pending = self.where(~pl.col("state").is_in([RUNNING, *ENDED]) & (pl.col("pods") == 0))
        return np.flatnonzero(is_pending & outcomes["has_started"] & (outcomes["start"] == submits))


def has_end_times(arrays: Mapping[str, NDArray[Any]], at: int) -> bool:
    """Whether the packed input says anything of the time after `at`."""
    jobs, changes = arrays["jobs"], arrays["changes"]
    return bool((jobs["duration"][jobs["submit"] >= at] != NEVER).any() or (changes["at"] > at).any())
