"""Volcano, and kube-batch before it."""

from lab.replay.simulator import Simulator
from lab.schedulers.interface import Scheduler, Versions, lazy
from lab.schedulers.volcano import pack
from lab.schedulers.volcano.causes import CAUSES
from lab.schedulers.volcano.conf import Conf, later_versions
from lab.schedulers.volcano.export import VolcanoWriter
from lab.schedulers.volcano.fuzz import fuzzing
from lab.schedulers.volcano.kernel.setup import VOLCANO
from lab.schedulers.volcano.versions import SWITCHES

SCHEDULER = Scheduler(
    simulator=Simulator(
        entry_point=VOLCANO,
        new_state=pack.new_state,
        prepare=pack.prepare,
        task_rules=lambda policy: Conf.of(policy).task_rules,
    ),
    fuzzing=fuzzing,
    explainer=lazy("lab.schedulers.volcano.explain:EXPLAINER"),
    linter=lazy("lab.schedulers.volcano.lint:LINTER"),
    versions=Versions(
        switches=lambda conf: conf.switches,
        meaning=lambda switch, value: SWITCHES[switch].words[value],
        flipped=Conf.with_flips,
        later=later_versions,
    ),
    causes=CAUSES,
    exporter=VolcanoWriter,
)
