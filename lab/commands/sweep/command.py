"""From the flags to the search, and from its scores to the summary and the files."""

import contextlib
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lab.commands.batches import check_threads, check_whole, invariant_names
from lab.commands.flags import axes_of
from lab.commands.generate import generate
from lab.commands.inputs import ClusterLike, Named, PolicyLike, listed
from lab.commands.reports import command_line
from lab.commands.sweep.best import Best, best_files
from lab.commands.sweep.evaluator import Evaluator, Judge
from lab.commands.sweep.journal import BEST, CLUSTER, POLICY, BestFolder, Journal
from lab.commands.sweep.listing import Listing, sweep_warnings
from lab.commands.sweep.runs import CompileListener, Planner, Runner
from lab.commands.sweep.search import MOST_VARIANTS, Search, Space
from lab.commands.variants import Experiment, GridOptions, Variant, Warmup, drawing, parse_warmup, policy_files
from lab.formats.column_maps import MapLike, Reading
from lab.formats.flags import parse_goals, parse_slos
from lab.formats.frames import TraceLike, opened
from lab.formats.output import Kind, output_folder
from lab.model.errors import InputError
from lab.model.result import FORMAT_VERSION
from lab.model.sweep import SweepResult
from lab.replay.driver import Options
from lab.replay.executors import Dask, executor_for
from lab.replay.simulator import jit_mode
from lab.replay.threads import all_cores
from lab.report.sweep import conclusion, pages


def sweep(
    trace: TraceLike,
    policy: PolicyLike | Iterable[PolicyLike] = (),
    *,
    vary: str | Iterable[str] = (),
    minimize: str | Iterable[str] = (),
    maximize: str | Iterable[str] = (),
    slo: str | Iterable[str] = (),
    search: str = "auto",
    budget: int | None = None,
    seeds: int = 1,
    warmup: Warmup = 0,
    out: Named | None = None,
    force: bool = False,
    dask: Dask = None,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    timezone: str = "UTC",
    invariant: str | Iterable[str] = (),
    map: MapLike = (),
    skip_bad_rows: bool = False,
    accept: str | Iterable[str] = (),
) -> SweepResult:
    """Finds the best of many variants. The arguments are the flags of `lab sweep`; without `out`, nothing is kept."""
    return Sweep(
        trace=opened(trace),
        policies=listed(policy),
        vary=listed(vary),
        minimize=listed(minimize),
        maximize=listed(maximize),
        slos=listed(slo),
        cluster=listed(cluster),
        settings=listed(set),
        invariants=listed(invariant),
        search=search,
        budget=budget,
        seeds=seeds,
        warmup=warmup,
        out=out,
        force=force,
        dask=dask,
        seed=seed,
        threads=threads,
        timezone=timezone,
        reading=Reading(map, skip_bad_rows),
        accept=listed(accept),
    ).run()


@dataclass(kw_only=True)
class Sweep(GridOptions):
    minimize: Sequence[str]
    maximize: Sequence[str]
    slos: Sequence[str]
    search: str
    budget: int | None
    out: Named | None
    dask: Dask

    def run(self) -> SweepResult:
        began = time.perf_counter()
        seeds, warmup = self.seed_range(), parse_warmup(self.warmup)
        search, judge = self._plan(has_warmup=warmup > 0)
        options = Options(
            with_events=False,
            with_requests=bool(warmup or judge.sizes),
            with_moves=bool(warmup),
            invariants=invariant_names(self.invariants),
            listener=CompileListener(self.listener),
            scale=search.expected * self.seeds,
        )
        with contextlib.ExitStack() as stack:
            experiments = self._experiments(seeds, stack)
            shared = [file for experiment in set(experiments.values()) for file in experiment.inputs.pack_up()]
            runner = Runner(experiments, options, warmup, judge.sizes)
            planner = Planner(experiments, [warmup, sorted(options.invariants), judge.sizes])
            for policy in search.space.policies:
                planner.run(Variant(policy, seed=self.seed))
            inputs = [*experiments[self.seed].files, *policy_files(self.policies)]
            journal = Journal(None if self.out is None else Path(self.out), self.force, inputs)
            new_executor = partial(executor_for, runner, self.threads or all_cores(), self.dask, shared)
            evaluator = Evaluator(
                space=search.space,
                seeds=seeds,
                planner=planner,
                journal=journal,
                judge=judge,
                new_executor=new_executor,
                listener=self.listener,
                expected=search.expected,
            )
            stack.callback(evaluator.close)
            evaluator.refuse_hopeless(runner)
            self.listener.expect(search.expected * self.seeds)
            search.run(evaluator.meets)
            if shared:
                evaluator.refuse_changed_inputs()
            return self._conclude(search, evaluator, runner, began)

    def _plan(self, has_warmup: bool) -> tuple[Search, Judge]:
        check_threads(self.threads)
        if self.budget is not None:
            check_whole("--budget", self.budget, 1, MOST_VARIANTS)
        jit_mode()
        if not (self.vary or self.policies):
            raise InputError("--vary: there is nothing to sweep; add one like --vary nodes.gpu.count=8..64:8")
        axes = axes_of(self.vary, self.settings)
        slos = parse_slos(self.slos, has_base=True)
        for each in slos:
            if each.is_relative:
                raise InputError(f"--slo {each.written!r}: a sweep has no base; write a fixed value")
        judge = Judge(parse_goals(self.minimize, self.maximize, axes), slos, has_warmup)
        return Search.of(Space(self.policies, axes), self.search, self.budget, self.seed, judge.goals[0], slos), judge

    def _experiments(self, seeds: range, stack: contextlib.ExitStack) -> dict[int, Experiment]:
        if not self.is_recipe:
            experiment = Experiment(
                self.trace, self.cluster, self.settings, (), self.timezone, self.reading, self.accept
            )
            return dict.fromkeys(seeds, experiment)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="lab-")))
        for seed in seeds:
            generate(str(self.trace), out=folder / str(seed), seed=seed)
        return {seed: Experiment(folder / str(seed), self.cluster, self.settings, accept=self.accept) for seed in seeds}

    def _conclude(self, search: Search, evaluator: Evaluator, runner: Runner, began: float) -> SweepResult:
        listing = Listing(evaluator, self.settings)
        first = listing.entries[listing.first]
        if first["error"] is not None:
            raise InputError(f"no variant could run: {first['error']}")
        best = Best()
        if first["ok"] and self.out is not None:
            best = best_files(runner, evaluator.runs(listing.first)[0], evaluator.figures(listing.first)[0])
        summary: dict[str, Any] = {
            "trace": str(self.trace),
            "variants": list(listing.entries.values()),
            "best": first if first["ok"] else None,
            "tied": listing.tied if first["ok"] else 0,
            "reused": evaluator.reused,
            "failed": sum(each["error"] is not None for each in listing.entries.values()),
            "search": search.method,
            "grid": search.space.size,
            "seeds": self.seeds,
            "varied": [{"path": axis.path, "values": len(axis.values)} for axis in search.space.axes],
            "slos": [each.written for each in evaluator.judge.slos],
            "measures": [
                {"name": each.written, "better": "less" if each.sign > 0 else "more", "unit": each.unit}
                for each in evaluator.judge.measures
            ],
            "caveats": list(listing.caveats.values()),
            "out": None if self.out is None else str(self.out),
            "files": [str(Path(self.out or "", BEST, name)) for name in best.texts],
            "repeat": self._repeat(runner, search.space.variant(listing.first), best) if first["ok"] else None,
            "command": self._command(),
            "warnings": [*sweep_warnings(search, evaluator, listing, runner.options.invariants), *best.warnings],
            "version": version("gpu-policy-lab"),
            "format_version": FORMAT_VERSION,
        }
        summary |= {"conclusion": conclusion(summary), "seconds": time.perf_counter() - began}
        result = SweepResult(summary, listing.table)
        if self.out is not None:
            _write(Path(self.out), result, best, evaluator.journal)
        return result

    def _repeat(self, runner: Runner, variant: Variant, best: Best) -> str | None:
        """The command that runs the best variant, from its files if it has them."""
        if runner.experiments[self.seed].inputs.frames:
            return None
        flags: dict[str, Any] = {"-p": variant.policy, "--cluster": self.cluster}
        flags["--set"] = [*self.settings, *variant.varied]
        if best.texts:
            folder = Path(self.out or "", BEST)
            policy = folder / POLICY if POLICY in best.texts else variant.policy
            flags = {"-p": policy, "--cluster": folder / CLUSTER, "--set": best.settings}
        draw, trace = drawing(str(self.trace), self.seed) if self.is_recipe else (None, str(self.trace))
        command = command_line(
            ["run", trace], flags | {"--accept": self.accept, "--seed": self.seed}, self.timezone, self.reading
        )
        return f"{draw}; {command}" if draw else command

    def _command(self) -> str:
        flags = {
            "-p": self.policies,
            "--cluster": self.cluster,
            "--set": self.settings,
            "--vary": self.vary,
            "--minimize": self.minimize,
            "--maximize": self.maximize,
            "--slo": self.slos,
            "--invariant": self.invariants,
            "--accept": self.accept,
            "--search": None if self.search == "auto" else self.search,
            "--budget": self.budget,
            "--seeds": self.seeds if self.seeds > 1 else None,
            "--warmup": self.warmup,
            "--seed": self.seed,
            "--out": self.out,
        }
        return command_line(["sweep", str(self.trace)], flags, self.timezone, self.reading)


def _write(folder: Path, result: SweepResult, best: Best, journal: Journal) -> None:
    """The journal has made sure that the folder is this sweep's."""
    with output_folder(folder, force=True, kind=Kind.SWEEP) as output:
        output.append("variants", result.variants)
        output.write_json("summary.json", result.summary)
        texts = pages(result.summary) | {f"{BEST}/{name}": text for name, text in best.texts.items()}
        for name, text in texts.items():
            output.write_text(Path(name), text)
        before = BestFolder(folder, journal.written)
        for digest in before.make_way_for(best.texts):
            journal.note_written(digest)
    before.remove_all_but(best.texts)
