"""Chooses the efficiency invariants to check. A named one is always checked, and the others while they are cheap."""

from collections.abc import Collection

from lab.kernel.audit.efficiency.state import Check
from lab.kernel.audit.state import Audit
from lab.kernel.inputs import Inputs
from lab.kernel.jit import NEVER
from lab.model.invariants import EFFICIENCY

LONG_TRACE = 50_000  # jobs
STEPS_A_TRACE = 30_000_000

_CHECKS = {name: Check[name.upper().replace("-", "_")] for name in EFFICIENCY}
_COSTLY = ("work-conserving", "elastic-floor-first", "share-reclaimable", "no-useless-eviction")


def allowances(inputs: Inputs, named: Collection[str], only_named: bool) -> dict[Check, int]:
    traces = inputs.arrays["traces"]
    is_long = (traces["end_job"] - traces["first_job"]).max() > LONG_TRACE
    return {
        check: NEVER if name in named else STEPS_A_TRACE
        for name, check in _CHECKS.items()
        if name in named or not (only_named or (is_long and name in _COSTLY))
    }


def unchecked(audit: Audit) -> list[str]:
    """The efficiency invariants that were left out, or that ran out of steps."""
    efforts = audit.efficiency.arrays["efforts"]
    return [name for name, check in _CHECKS.items() if not efforts[check]["allowance"] or efforts[check]["gave_up"]]
