"""The reference scheduler has no keys of its own."""

from dataclasses import dataclass

from lab.model.policy import SchedulerConfig, Traits
from lab.schedulers.settings import Settings


@dataclass(frozen=True)
class StrictConfig(SchedulerConfig):
    traits = Traits(
        admits=False,
        uses_placement=True,
        uses_quota_objects=False,
        pools_nodes=False,
        repeats_record=False,
        keeps_guarantees=True,
        shares_by_weight=True,
        runs_undeclared_queues=True,
        rotates_namespaces=False,
        autoscales=False,
        reported_state=(),
        job_class_keys=(),
    )


SETTINGS = Settings(title="strict", read_config=lambda _: StrictConfig())
