"""What is passed over, as far as that depends on the policy and on the other files of a command."""

import difflib
from collections.abc import Set
from pathlib import Path

import polars as pl

from lab.formats.raw_trace import PassedOver
from lab.formats.resolve.warnings import NAMESPACES
from lab.model.caveats import Caveat
from lab.model.errors import quoted
from lab.model.policy import Policy
from lab.model.trace import Trace

_LIKENESS = 0.8
_MOST_NAMES = 100


def still_matters(passed_over: PassedOver, policy: Policy | None, read: Set[Path]) -> bool:
    """A file that a folder left out may be named by a flag."""
    if passed_over.file and passed_over.file.resolve() in read:
        return False
    if policy is None:
        return True
    if passed_over.name == NAMESPACES:
        return policy.traits.rotates_namespaces
    return not passed_over.is_replaced_by({f"policy:{policy.name}"})


def note_undeclared_queues(trace: Trace, policy: Policy | None) -> None:
    """Warns of jobs that run without a quota because their queue is not declared."""
    if policy is None or not policy.traits.runs_undeclared_queues or not trace.queues["missing"].any():
        return
    used = trace.queues.join(trace.jobs.select("trace", number="queue"), ["trace", "number"], "semi")["name"]
    applied = trace.changes.filter(kind="queue")["name"]
    is_used, name = pl.col("name").is_in(used.implode()), pl.col("name")
    missing = trace.queues.filter("missing", is_used, ~name.is_in(applied.implode()))["name"].unique(
        maintain_order=True
    )
    idle = {each.lower(): each for each in trace.queues.filter(~is_used)["name"].unique().head(_MOST_NAMES)}
    for queue in missing.head(_MOST_NAMES):
        for like in difflib.get_close_matches(queue[:200].lower(), idle, 1, _LIKENESS):
            if not _is_sibling(queue, idle[like]):
                quota = f"the quota of queue {quoted(idle[like])}"
                message = f"{quota} binds no job, since the jobs spell it {quoted(queue)}; spell both alike"
                trace.notes.add_caveat(Caveat("misspelt-queue", "the quota of a misspelt queue", message, True))
    for queue in missing.head(1):
        message = f"jobs use queues that are not declared, such as {quoted(queue)}, and so run without a quota"
        trace.notes.add_caveat(Caveat("undeclared-queues", "the quotas of queues that are not declared", message))


def _is_sibling(one: str, other: str) -> bool:
    """`team-a` and `team-b` are two queues, as are `q1` and `q2`."""
    return len(one) == len(other) and one[:-1] == other[:-1] and one.lower() != other.lower()
