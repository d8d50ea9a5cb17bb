"""Makes the books of the efficiency invariants for a batch."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lab.kernel.audit.efficiency.state import WAITING_CHECKS, Check, Efficiency, NodeUse, Shares
from lab.kernel.inputs import Inputs, Sizes

MOST_SEATS = 50_000_000


@dataclass(frozen=True)
class AuditOptions:
    """What to check."""

    allowances: Mapping[Check, int] = field(default_factory=dict)  # steps for each trace
    by_weight: bool = False
    fast_paths: bool = True
    admits: bool = False
    pools_nodes: bool = False


def new_efficiency(inputs: Inputs, brief: AuditOptions, events: int) -> Efficiency:
    sizes, jobs, queues = Sizes.of(inputs), inputs.arrays["jobs"], inputs.arrays["queues"]
    follows_waiting = any(check < WAITING_CHECKS for check in brief.allowances)
    has_shares = sizes.queues > 1 and (brief.by_weight or queues["names_deserved"].any())
    follows_seats = (Check.SHARE_RECLAIMABLE in brief.allowances and has_shares) or (
        Check.ELASTIC_FLOOR_FIRST in brief.allowances and (jobs["minimum"] < jobs["replicas"]).any()
    )
    follows_seats = follows_seats and not len(inputs.quotas.arrays["layouts"])
    seats = min(int(jobs["replicas"].sum()), MOST_SEATS) if follows_seats else 0
    levels, by_level = sizes.queues + 1, (sizes.queues + 1, sizes.resources)
    return Efficiency(
        progress={
            "fast_paths": brief.fast_paths,
            "by_weight": brief.by_weight,
            "follows_waiting": follows_waiting,
            "follows_seats": follows_seats,
        },
        efforts={"allowance": [brief.allowances.get(check, 0) for check in Check]},
        jobs=sizes.jobs if follows_waiting else 0,
        lines=sizes.job_classes + sizes.jobs,
        unreported=(sizes.job_classes + sizes.jobs, WAITING_CHECKS),
        listed=sizes.job_classes + sizes.jobs,
        **dict.fromkeys(("freed", "freed_at", "is_counted", "first_on_node"), sizes.nodes),
        **dict.fromkeys(("queues", "lenders"), sizes.queues),
        **dict.fromkeys(("seats", "suspects", "lifted"), seats),
        **dict.fromkeys(("need", "held"), sizes.resources),
        shares=Shares(share=by_level, least=by_level, families=levels, unfinished=levels, order=levels),
        device_seat=sizes.devices if follows_seats else 0,
        evictions=events if Check.NO_USELESS_EVICTION in brief.allowances else 0,
        spots=int(jobs["replicas"].max(initial=0)),
        task_lifted=sizes.tasks if follows_seats else 0,
        barred=inputs.arrays["allowed"].shape[1],
        empty=NodeUse(amounts=(sizes.nodes, sizes.resources), devices=sizes.devices),
    )
