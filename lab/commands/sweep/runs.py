"""One variant with one seed: what is sent out, what is done with it on a thread or a worker, and what comes back."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from lab.commands.batches import load_batch
from lab.commands.inputs import BatchRequest
from lab.commands.variants import Experiment, Variant, blaming
from lab.model.errors import InputError
from lab.model.metrics import NO_END_TIMES
from lab.model.policy import Policy
from lab.model.slo import Size
from lab.model.sweep import GPUS
from lab.model.trace import Notes, Trace, amount
from lab.model.units import GPU, MILLI
from lab.replay.build import build
from lab.replay.driver import Options, Replayed, replay
from lab.replay.metrics import summarise, tally
from lab.replay.progress import ProgressListener
from lab.replay.samples import after_warmup, figures_by_size, job_facts
from lab.schedulers.registry import simulator_of

Figures = dict[str, Any]
_ROWS_AUDITED_IN_FULL = 5000  # on a busy cluster, the efficiency invariants cost more than all the rest
_KEPT = ("jobs", "finished", "metrics", "queues", "violations", "unchecked")


@dataclass(frozen=True)
class Run:
    variant: Variant
    policies: dict[str, Policy]
    """The client reads the policies, since only it has their files."""
    key: str

    @property
    def name(self) -> str:
        """Identifies the run by its flags alone."""
        return ascii((str(self.variant.policy), self.variant.varied, self.variant.seed))


@dataclass(frozen=True)
class Runner:
    """The task of a sweep."""

    experiments: Mapping[int, Experiment]
    """By seed. They are all the same, unless a recipe draws the jobs."""
    options: Options
    warmup: int
    sizes: Sequence[Size] = ()
    """The job sizes that the SLOs name."""

    def batches(self, run: Run) -> list[BatchRequest]:
        inputs = self.experiments[run.variant.seed].inputs_of(run.variant)
        inputs.adopt(run.policies)
        return inputs.batches(run.variant.policy)

    def __call__(self, run: Run) -> Iterator[Figures | None]:
        tallies, notes, gpus, jobs, broken = [], Notes(), [], [], dict[str, None]()
        with blaming(run.variant):
            batches = self.batches(run)
            options = replace(self.options, seed=run.variant.seed, scale=self.options.scale * len(batches))
            options = replace(options, only_named=sum(batch.rows for batch in batches) > _ROWS_AUDITED_IN_FULL)
            for batch in batches:
                for item in replay(partial(load_batch, batch), batch.policy, simulator_of(batch.policy), options):
                    if isinstance(item, Replayed):
                        tallies.append(tally(warm := after_warmup(item, self.warmup)))
                        jobs += [job_facts(warm)] if self.sizes else []
                        broken |= {name: None for name in tallies[-1].violations if name not in batch.policy.waive}
                        notes.add(item.trace.notes)
                        gpus += _gpus(item.trace)
                    yield None
        figures = summarise(tallies)
        if figures["lacks_end_times"]:
            raise InputError(NO_END_TIMES)
        yield {key: figures[key] for key in _KEPT} | {
            GPUS: max(gpus, default=None),
            "sizes": figures_by_size(pl.concat(jobs, how="vertical_relaxed"), self.sizes) if jobs else {},
            "broken": sorted(broken),
            "warnings": notes.warnings,
            "caveats": [each.as_json() for each in notes.caveats.values()],
        }


def _gpus(trace: Trace) -> list[float]:
    """The GPUs of the largest cluster at its start. The list is empty if there are no nodes."""
    totals = trace.nodes.filter("from_start").group_by("trace").agg(gpus=amount(GPU).sum() / MILLI)
    common, own = (pl.col("gpus").filter(pl.col("trace").is_null() == side).max() for side in (True, False))
    return [totals.select(common.fill_null(0) + own.fill_null(0)).item()] if trace.nodes.height else []


class Planner:
    """Makes runs of variants."""

    def __init__(self, experiments: Mapping[int, Experiment], conditions: Sequence[object]) -> None:
        self._experiments, self._conditions = experiments, [build(), *conditions]
        self._digests = self._input_digests()
        self._read: dict[str, tuple[dict[str, Policy], str]] = {}

    def run(self, variant: Variant) -> Run:
        policies, their_digest = self._policies(variant)
        decisive = [self._conditions, self._digests[variant.seed], their_digest, variant.varied, variant.seed]
        return Run(variant, policies, _digest(decisive))

    def inputs_have_changed(self) -> bool:
        return self._input_digests() != self._digests

    def _input_digests(self) -> dict[int, str]:
        digests = {experiment: experiment.inputs.digest() for experiment in set(self._experiments.values())}
        return {seed: digests[experiment] for seed, experiment in self._experiments.items()}

    def _policies(self, variant: Variant) -> tuple[dict[str, Policy], str]:
        own = Variant(variant.policy, tuple(each for each in variant.varied if each.startswith("policy.")))
        if repr(own) not in self._read:
            with blaming(variant):
                policies = self._experiments[variant.seed].inputs_of(own).policies_for(variant.policy)
            self._read[repr(own)] = policies, _digest([asdict(each) for each in policies.values()])
        return self._read[repr(own)]


def _digest(content: object) -> str:
    """A digest that is the same in every process. Sets are sorted, since their order is not."""
    text = json.dumps(content, default=lambda each: sorted(map(repr, each)) if isinstance(each, Set) else repr(each))
    return hashlib.sha256(text.encode()).hexdigest()


class CompileListener(ProgressListener):
    """Passes on only that a compile is under way, since a sweep counts its progress in runs."""

    def __init__(self, listener: ProgressListener) -> None:
        self._listener = listener

    def compiling(self, kernels: str, done: float) -> None:
        self._listener.compiling(kernels, done)
