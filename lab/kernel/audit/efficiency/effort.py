"""A check that nobody has named is given up, for the rest of a trace, once it has cost too much."""

from lab.kernel.audit.state import Audit
from lab.kernel.jit import kernel


@kernel
def is_on(a: Audit, check: int) -> bool:
    return a.efficiency.efforts[check].left > 0


@kernel
def charge(a: Audit, check: int) -> None:
    effort = a.efficiency.efforts[check]
    effort.left -= a.efficiency.progress.steps
    effort.gave_up |= effort.left <= 0
    a.efficiency.progress.steps = 0
