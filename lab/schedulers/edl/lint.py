"""The lint rule for EDL's settings."""

from collections.abc import Iterator
from dataclasses import replace

from lab.diagnosis.candidates import Candidate, Confirmation, Linter, Reproducer, breaks, changed
from lab.diagnosis.lint_context import LintContext
from lab.model.units import GPU, MILLI
from lab.schedulers.edl.settings import Edl

_GPUS = 8


def max_load_with_gpus(context: LintContext) -> Iterator[Candidate]:
    edl, total = Edl.of(context.policy), context.hardware.get(GPU, 0) // MILLI
    has_gpus = total if context.nodes.height else any(job.needs(GPU) for job in context.jobs)
    if not (edl.max_load < 1 and has_gpus):
        return
    job = {"name": "train", "replicas": _GPUS, "min_replicas": 1, "requests": {"memory": "1Gi", "gpu": 1}}
    node = {"name": "node", "resources": {"cpu": 64, "memory": "256Gi", "gpu": _GPUS}}
    repro = Reproducer("One elastic GPU job, on an idle node.", context.policy, nodes=[node], jobs=[job])
    fixed = replace(repro, policy=changed(context.policy, max_load=1.0))
    effect = "an elastic GPU job gains and loses its last trainer for ever, and nothing is scaled again"
    yield Candidate(
        "max-load-with-gpus",
        context.chosen.location_of("max_load"),
        f"with a max_load of {edl.max_load:g}, the planner fills all {total or _GPUS:,} GPUs, and then empties them to "
        f"{int((total or _GPUS) * edl.max_load):,}",
        Confirmation(repro, breaks("no-livelock"), effect, "set max_load: 1.0", fixed),
    )


LINTER = Linter(rules=(max_load_with_gpus,))
