"""From the flags to the variants, their runs, and the report."""

import contextlib
import tempfile
from collections import Counter
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from lab.commands.batches import invariant_names
from lab.commands.compare.runs import Measured, Runs, comparison, measure
from lab.commands.flags import axes_of
from lab.commands.generate import generate
from lab.commands.harms import Explainer, harms
from lab.commands.inputs import BatchRequest, ClusterLike, Named, PolicyLike, listed
from lab.commands.reports import ReportFile, command_line
from lab.commands.summary import summary_of
from lab.commands.variants import (
    Experiment,
    GridOptions,
    Prepared,
    Variant,
    Warmup,
    drawing,
    explainer,
    grid,
    grid_size,
    parse_warmup,
    policy_files,
    replay_variants,
)
from lab.formats.column_maps import MapLike, Reading
from lab.formats.frames import TraceLike, opened
from lab.model.comparison import CompareResult
from lab.model.errors import InputError
from lab.model.units import SECOND
from lab.replay.driver import Options, Replayed

MOST_VARIANTS = 256
BASE, CHANGE = "base", "change"


def compare(
    trace: TraceLike,
    policy: PolicyLike | Iterable[PolicyLike] = (),
    *,
    vary: str | Iterable[str] = (),
    against: ClusterLike = (),
    seeds: int = 1,
    warmup: Warmup = 0,
    report: Named | Iterable[Named] = (),
    charts: bool = False,
    force: bool = False,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    invariant: str | Iterable[str] = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    accept: str | Iterable[str] = (),
) -> CompareResult:
    """Runs the same jobs under each variant. The arguments are the flags of `lab compare`."""
    return Comparison(
        trace=opened(trace),
        policies=listed(policy),
        vary=listed(vary),
        against=listed(against),
        reports=listed(report),
        cluster=listed(cluster),
        settings=listed(set),
        invariants=listed(invariant),
        seeds=seeds,
        warmup=warmup,
        charts=charts,
        force=force,
        seed=seed,
        threads=threads,
        timezone=timezone,
        reading=Reading(map, skip_bad_rows),
        accept=listed(accept),
    ).run()


@dataclass(kw_only=True)
class Comparison(GridOptions):
    against: Sequence[Named]
    reports: Sequence[Named]
    charts: bool

    def run(self) -> CompareResult:
        all_seeds = self.seed_range()
        warmup, files = parse_warmup(self.warmup), ReportFile.each_of(self.reports, self.charts, self.force)
        axes = axes_of(self.vary, self.settings)
        if (count := grid_size(self.policies, axes)) > MOST_VARIANTS:
            raise InputError(
                f"--vary: {count:,} variants are more than the limit of {MOST_VARIANTS}; vary less, or use `lab sweep`"
            )
        planned: list[tuple[Variant, Runs]] = []
        with contextlib.closing(self._experiments(all_seeds)) as experiments:
            for experiment, seeds in experiments:
                for file in files:
                    file.check([*experiment.files, *policy_files(self.policies)])
                planned = planned or _plan(experiment, list(grid(self.policies, axes)))
                self._replay(experiment, planned, seeds, warmup, any(file.has_charts for file in files))
        variants = [runs for _, runs in planned]
        if not any(each.summaries[0]["jobs"] for each in variants):
            problem = "--warmup: no job comes after it; make it shorter" if warmup else f"{self.trace}: it has no jobs"
            raise InputError(problem)
        named = invariant_names(self.invariants)
        summary = comparison(str(self.trace), variants, self._command(), self.seeds, warmup / SECOND, named)
        if len(variants) == 1:
            summary["warnings"].append("there is only one variant; add -p, --vary or --against to compare it")
        ReportFile.write_all(files, summary, [each.profile for each in variants])
        return CompareResult(summary)

    def _experiments(self, seeds: range) -> Generator[tuple[Experiment, Sequence[int]], None, None]:
        """Yields each experiment with its seeds. A recipe gives one experiment for each seed."""
        given = self.cluster, self.settings, self.against
        if not self.is_recipe:
            yield Experiment(self.trace, *given, self.timezone, self.reading, self.accept), seeds
            return
        for seed in seeds:
            with tempfile.TemporaryDirectory(prefix="lab-") as folder:
                generate(str(self.trace), out=folder, seed=seed)
                yield Experiment(folder, *given, accept=self.accept), [seed]

    def _replay(
        self,
        experiment: Experiment,
        planned: list[tuple[Variant, Runs]],
        seeds: Sequence[int],
        warmup: int,
        with_profiles: bool,
    ) -> None:
        once = [experiment.prepare(variant) for variant, _ in planned]
        prepared = [each.with_seed(seed) for seed in seeds for each in once]
        drawn = {id(each.batches[0]) for each in prepared if with_profiles and each.variant.seed == self.seed}
        named = self.named_invariants
        options = Options(
            invariants=invariant_names(self.invariants),
            with_requests=True,
            with_moves=bool(warmup or drawn),
            listener=self.listener,
        )

        def digest(batch: BatchRequest, replayed: Replayed) -> Measured:
            return measure(replayed, batch.policy, warmup, experiment.inputs.source.numbered, id(batch) in drawn)

        baselines = {runs.baseline.name for _, runs in planned if runs.baseline}
        jobs_of: dict[str, pl.DataFrame] = {}
        with contextlib.closing(replay_variants(prepared, options, self.threads, digest)) as done:
            for index, (each, batches) in enumerate(done):
                runs, seed = planned[index % len(planned)][1], each.variant.seed
                summary = summary_of(each.inputs, each.policies, [batch.done for batch in batches], seed, named)
                jobs = runs.add(summary, batches)
                if seed == self.seed and runs.name in baselines:
                    jobs_of[runs.name] = jobs
                if seed == self.seed and runs.baseline:
                    runs.harms = harms(jobs_of[runs.baseline.name], jobs, self._explainer(experiment, each.variant))

    def _explainer(self, experiment: Experiment, variant: Variant) -> Explainer:
        if not self.is_recipe:
            return explainer(experiment, variant)
        draw, folder = drawing(str(self.trace), variant.seed)
        explain = explainer(experiment, variant, folder)
        return lambda *case: (command := explain(*case)) and f"{draw}; {command}"

    def _command(self) -> str:
        flags = {"-p": self.policies, "--cluster": self.cluster, "--set": self.settings, "--vary": self.vary}
        flags |= {"--against": self.against, "--invariant": self.invariants, "--accept": self.accept}
        scalars = {"--seeds": self.seeds if self.seeds > 1 else None, "--warmup": self.warmup, "--seed": self.seed}
        return command_line(["compare", str(self.trace)], flags | scalars, self.timezone, self.reading)


def _plan(experiment: Experiment, variants: list[Variant]) -> list[tuple[Variant, Runs]]:
    """Pairs each variant with its baseline: the first variant, or with `--against` its own run on the base."""
    heads, taken = [experiment.prepare(each) for each in variants], Counter[str]()
    with_policy = len({repr(each.policy) for each in variants}) > 1 or not (variants[0].varied or experiment.base)

    def runs_of(prepared: Prepared, side: str | None, with_policy: bool, baseline: Runs | None) -> Runs:
        policies = list(dict.fromkeys(each.name for each in prepared.policies))
        words = [side] if side else []
        if with_policy:
            words += policies if len(policies) <= 3 else ["own policies"]
        applied = {each.written for each in prepared.inputs.settings}
        words += [_brief(each) for each in prepared.variant.varied if each in applied]
        name = ", ".join(words) or policies[0]
        taken[name] += 1
        return Runs(name if taken[name] == 1 else f"{name} #{taken[name]}", baseline)

    planned: list[tuple[Variant, Runs]] = []
    bases: dict[str, Runs] = {}
    for head in heads:
        if experiment.base is None:
            planned.append((head.variant, runs_of(head, None, with_policy, planned[0][1] if planned else None)))
            continue
        base = experiment.prepare(replace(head.variant, is_base=True))
        key = repr((base.policies, [each.written for each in base.inputs.settings]))
        if key not in bases:
            bases[key] = runs_of(base, BASE, with_policy, None)
            planned.append((base.variant, bases[key]))
        planned.append((head.variant, runs_of(head, CHANGE, with_policy, bases[key])))
    return planned


def _brief(setting: str) -> str:
    """Shortens a setting for use in a variant's name."""
    return setting.removeprefix("queues.").removeprefix("policy.")
