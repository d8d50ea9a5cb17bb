"""The jobs that fare worse under one variant than under another."""

from collections.abc import Callable
from typing import Any

import polars as pl

from lab.kernel.audit.state import JobState
from lab.kernel.events import Reason
from lab.model.comparison import HARMS
from lab.model.units import SECOND
from lab.replay.driver import Replayed
from lab.replay.samples import IS_REJECTED, IS_UNSERVED, job_facts
from lab.replay.unpack import words_of

EXAMPLES = 5
_KEYS = ("trace", "job")
_WAS = ("job_state", "start", "wait", "ran", "preemptions")
RAN_IN_BOTH = ~IS_UNSERVED & pl.col("start_before").is_not_null()
_MORE = pl.col("wait") - pl.col("wait_before")
_LONGER = pl.col("ran") - pl.col("ran_before")
_TESTS = {
    "rejected": IS_REJECTED & (pl.col("job_state_before") != int(JobState.REJECTED)),
    "never_started": IS_UNSERVED & ~IS_REJECTED & pl.col("start_before").is_not_null(),
    "evicted": (pl.col("preemptions") > 0) & (pl.col("preemptions_before") == 0) & RAN_IN_BOTH,
    "delayed": (_MORE > 0) & RAN_IN_BOTH,
    "slowed": (_LONGER >= SECOND) & (_MORE + _LONGER > 0),  # less is the rounding of an elastic job's progress
}

Explainer = Callable[[int, str, float | None], str | None]
"""From a trace, a job and a time to the command that explains it."""


def job_figures(replayed: Replayed) -> pl.DataFrame:
    """Each job's figures, with how long it `ran`: a job that shrinks or restarts is harmed without waiting."""
    ran = pl.when(pl.col("job_state") == int(JobState.FINISHED)).then(pl.col("end") - pl.col("submit") - pl.col("wait"))
    return job_facts(replayed).with_columns(ran=ran)


def paired(before: pl.DataFrame, after: pl.DataFrame) -> pl.DataFrame:
    """Each job of `after`, with how it fared before."""
    was = before.select(*_KEYS, pl.col(_WAS).name.suffix("_before"))
    if before.select(_KEYS).equals(after.select(_KEYS)):
        return after.hstack(was.drop(_KEYS))
    return after.cast({"job": pl.String}).join(was.cast({"job": pl.String}), _KEYS, maintain_order="left")


def harms(before: pl.DataFrame, after: pl.DataFrame, explain: Explainer) -> dict[str, Any]:
    """From two tables of `job_figures`: for each harm, a count, the queues, and the worst cases."""
    both = paired(before, after)
    found: dict[str, Any] = {}
    for harm in HARMS:
        hurt = both.filter(_TESTS[harm])
        queues = hurt.group_by(pl.col("queue").cast(pl.String)).len().sort("len", "queue", descending=[True, False])
        loss = (_MORE + _LONGER if harm == "slowed" else _MORE).fill_null(0)
        worst = hurt.with_row_index().top_k(EXAMPLES, by=[loss, "index"], reverse=[False, True])
        worst = worst.sort(loss, "index", descending=[True, False])
        examples = [_example(row, explain) for row in worst.iter_rows(named=True)]
        found[harm] = {"count": hurt.height, "queues": dict(queues.rows()), "examples": examples}
    are_waits_known = not both.select((RAN_IN_BOTH & _MORE.is_null()).any()).item()
    return found | {"sooner": {"count": both.filter((_MORE < 0) & RAN_IN_BOTH).height if are_waits_known else None}}


def _example(row: dict[str, Any], explain: Explainer) -> dict[str, Any]:
    """Describes a harmed job. If it now starts later, its `lab explain` command asks about its old start time."""
    was, now = row["start_before"], row["start"]
    is_late = was is not None and row["job_state"] != JobState.REJECTED and (now is None or now > was)
    times = {
        key: None if row[key] is None else row[key] / SECOND
        for key in ("submit", "start_before", "start", "wait_before", "wait", "ran_before", "ran")
    }
    return {
        "trace": row["trace"],
        "job": str(row["job"]),
        "queue": row["queue"],
        **times,
        "preemptions": row["preemptions"],
        "reason": words_of(Reason)[row["reason"]] if row["job_state"] == JobState.REJECTED else None,
        "explain": explain(row["trace"], str(row["job"]), times["start_before"] if is_late else None),
    }
