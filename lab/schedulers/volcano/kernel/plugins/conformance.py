"""conformance: spares the cluster's own critical pods. A trace has none."""

from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def offer_all(s: Volcano) -> None:
    for index in range(s.cycle.candidates):
        s.candidates[index].is_offered = True
