"""PaddlePaddle's elastic autoscaler."""

from lab.kernel.generator.choices import Feature
from lab.replay.simulator import Simulator
from lab.schedulers.edl import pack
from lab.schedulers.edl.kernel.setup import EDL
from lab.schedulers.edl.settings import Edl, later_versions, meaning
from lab.schedulers.fuzzing import COMMON_FEATURES, Fuzzing
from lab.schedulers.interface import Scheduler, Versions, lazy

_THREAD = "https://github.com/PaddlePaddle/PaddleCloud/issues/450"

SCHEDULER = Scheduler(
    simulator=Simulator(entry_point=EDL, new_state=pack.new_state, prepare=pack.prepare),
    fuzzing=lambda _: Fuzzing(
        reads=COMMON_FEATURES,
        refuses={Feature.NO_NODES, Feature.SHARING, Feature.LOOSE_GANGS},
        nests_quotas=False,
        one_elastic_task=True,
        queue_objects=None,
        is_model=True,
        threads={("no-negative-scale", "floor=on"): _THREAD, ("elastic-floor-first", "makes_way=on"): _THREAD},
    ),
    explainer=lazy("lab.schedulers.edl.explain:EXPLAINER"),
    linter=lazy("lab.schedulers.edl.lint:LINTER"),
    versions=Versions(switches=lambda edl: edl.switches, meaning=meaning, flipped=Edl.with_flips, later=later_versions),
)
