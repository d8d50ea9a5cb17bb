"""Reads what Kueue decides about a job before it looks at any quota. Packing has worked that out."""

from lab.kernel.events import Reason
from lab.kernel.jit import kernel
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def verdict_on(s: Kueue, job: int) -> int:
    """The Reason why the job is not admitted by quota in this revision, or NO_REASON."""
    quotas = s.sim.inputs.quotas
    if len(quotas.verdicts_of) == 0:
        return Reason.NO_REASON
    return quotas.verdicts[quotas.verdicts_of[job]][
        s.status.revision - quotas.layouts[s.sim.clock.trace].first_revision
    ]


@kernel
def is_set_aside(s: Kueue, job: int) -> bool:
    """Such a job blocks nobody. One that a LimitRange refuses stays in its queue, and blocks it under StrictFIFO."""
    verdict = verdict_on(s, job)
    return verdict != Reason.NO_REASON and verdict != Reason.LIMIT_RANGE
