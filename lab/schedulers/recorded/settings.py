"""The scheduler that repeats a record has no keys of its own."""

from dataclasses import dataclass

from lab.model.policy import SchedulerConfig, Traits
from lab.schedulers.settings import Settings


@dataclass(frozen=True)
class RecordedConfig(SchedulerConfig):
    traits = Traits(
        admits=False,
        uses_placement=True,
        uses_quota_objects=False,
        pools_nodes=True,
        repeats_record=True,
        keeps_guarantees=True,
        shares_by_weight=False,
        runs_undeclared_queues=True,
        rotates_namespaces=False,
        autoscales=False,
        reported_state=(),
        job_class_keys=(),
    )


SETTINGS = Settings(title="recorded", read_config=lambda _: RecordedConfig())
