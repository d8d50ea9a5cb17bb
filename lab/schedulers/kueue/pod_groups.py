"""Kueue keeps the quota of a stopped group of plain pods until they have exited. The model frees it at once.

So a run in which that happens gets a caveat.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.formats.kubernetes.controllers import FAST_RELEASE
from lab.model.errors import quoted
from lab.model.trace import Caveat, Trace
from lab.replay.pack import Batch
from lab.schedulers.kueue.kernel.state import Kueue


def with_kept_quota(trace: Trace) -> Trace:
    """Adds the column `keeps_quota`, if there is a pod group and a grace."""
    if not {"is_pod_group", "grace"} <= set(trace.jobs.columns):
        return trace
    keeps = pl.col("is_pod_group") & (pl.col("grace").max().over("ordinal") > 0)
    if "is_unmanaged" in trace.jobs:
        keeps &= ~pl.col("is_unmanaged")
    return replace(trace, jobs=trace.jobs.with_columns(keeps_quota=keeps))


def caveats(state: Kueue, batch: Batch) -> list[Caveat]:
    if "keeps_quota" not in batch.trace.jobs:
        return []
    stopped = batch.trace.jobs[batch.rows_of_jobs(np.flatnonzero(state.arrays["was_stopped"]))].filter("keeps_quota")
    if stopped.is_empty():
        return []
    message = (
        f"the pod group {quoted(stopped['job'][0])} is stopped, and the lab frees its quota at once; "
        f"Kueue keeps it until the pods have exited, unless the feature gate {FAST_RELEASE} is on"
    )
    subject = "the quota that a terminating pod group keeps"
    return [Caveat("pod-group-quota", subject, message, traces=stopped["trace"].unique(), arose_in_run=True)]
