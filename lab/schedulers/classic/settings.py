"""The textbook disciplines read only the keys that all policies have."""

from dataclasses import dataclass

from lab.model.policy import SchedulerConfig, Traits
from lab.schedulers.settings import Settings


@dataclass(frozen=True)
class ClassicConfig(SchedulerConfig):
    traits = Traits(
        admits=False,
        uses_placement=True,
        uses_quota_objects=False,
        pools_nodes=False,
        repeats_record=False,
        keeps_guarantees=False,
        shares_by_weight=False,
        runs_undeclared_queues=True,
        rotates_namespaces=False,
        autoscales=False,
        reported_state=(),
        job_class_keys=(),
    )


SETTINGS = Settings(title="classic", read_config=lambda _: ClassicConfig())
