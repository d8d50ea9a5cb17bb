"""What a snapshot says of each job, in the order of the kernels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.kernel.inputs import InDump
from lab.model.observations import ADMISSION, ENDED, HOLDING, OBSERVED, POD_GROUP, WORKLOAD, Observation
from lab.model.policy import Traits


@dataclass(frozen=True)
class Observed:
    texts: pl.Series
    """By job."""
    admissions: pl.Series
    """By task."""

    @classmethod
    def of(cls, tasks: pl.DataFrame, first_tasks: NDArray[Any]) -> "Observed | None":
        if OBSERVED not in tasks.columns:
            return None
        admissions = tasks.get_column(ADMISSION, default=pl.Series([None] * tasks.height, dtype=pl.String))
        return cls(tasks[OBSERVED].gather(first_tasks), admissions)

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
