"""EDL's settings."""

from collections.abc import Iterator
from dataclasses import replace

from lab.commands.lint.demo import Demo
from lab.commands.lint.subject import Subject
from lab.commands.lint.suspicion import Suspicion, Trial, breaks
from lab.model.units import GPU, MILLI
from lab.schedulers.edl.settings import Edl

_GPUS = 8


def max_load_with_gpus(subject: Subject) -> Iterator[Suspicion]:
    edl, total = subject.policy.config_if(Edl), subject.hardware.get(GPU, 0) // MILLI
    has_gpus = total if subject.nodes.height else any(job.needs(GPU) for job in subject.jobs)
    if not (edl and edl.max_load < 1 and has_gpus):
        return
    job = {"name": "train", "replicas": _GPUS, "min_replicas": 1, "requests": {"memory": "1Gi", "gpu": 1}}
    node = {"name": "node", "resources": {"cpu": 64, "memory": "256Gi", "gpu": _GPUS}}
    demo = Demo("One elastic GPU job, on an idle node.", subject.policy, [node], jobs=[job])
    mended = replace(demo, policy=replace(subject.policy, name="changed", config=replace(edl, max_load=1.0)))
    effect = "an elastic GPU job gains and loses its last trainer for ever, and nothing is scaled again"
    yield Suspicion(
        "max-load-with-gpus",
        subject.chosen.site_of("max_load"),
        f"with a max_load of {edl.max_load:g}, the planner fills all {total or _GPUS:,} GPUs, and then empties them to "
        f"{int((total or _GPUS) * edl.max_load):,}",
        Trial(demo, breaks("no-livelock"), effect, "set max_load: 1.0", mended),
    )


RULES = [max_load_with_gpus]
