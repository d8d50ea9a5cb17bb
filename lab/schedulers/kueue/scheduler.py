"""Kueue, over Kubernetes' placement of pods."""

from lab.replay.simulator import Simulator
from lab.schedulers.interface import Scheduler, lazy
from lab.schedulers.kueue import pack, pod_groups
from lab.schedulers.kueue.causes import CAUSES
from lab.schedulers.kueue.export import KueueWriter
from lab.schedulers.kueue.fuzz import fuzzing
from lab.schedulers.kueue.kernel.setup import KUEUE

SCHEDULER = Scheduler(
    simulator=Simulator(
        entry_point=KUEUE,
        new_state=pack.new_state,
        warnings=pack.warnings,
        caveats=pod_groups.caveats,
        prepare=pack.prepare,
        layouts=pack.layouts,
    ),
    fuzzing=fuzzing,
    explainer=lazy("lab.schedulers.kueue.explain:EXPLAINER"),
    linter=lazy("lab.schedulers.kueue.lint:LINTER"),
    causes=CAUSES,
    exporter=KueueWriter,
    quota_objects=pack.first_objects,
)
