"""One run of `lab fuzz`, from its arguments to its files."""

import contextlib
import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from lab.commands.batches import check_seed, check_threads, check_whole, invariant_names
from lab.commands.flags import assignments
from lab.commands.fuzz.causes import Cause, CauseFinder, DifferenceFinder, Sample, example_of
from lab.commands.fuzz.cluster import environment_of
from lab.commands.fuzz.known import UNBROKEN, UNKNOWN, Catalogue
from lab.commands.fuzz.search import DIFFERENCE, Judge, SearchResult, Symptom, search
from lab.commands.fuzz.space import SearchSpace, fuzzing_of
from lab.commands.fuzz.write_up import MOST_KEPT, ReproducerWriter, keep_traces
from lab.commands.inputs import ClusterLike, Named, PolicyLike, listed
from lab.commands.store import Store
from lab.formats.clusters import read_cluster
from lab.formats.edits import edited
from lab.formats.flags import parse_settings
from lab.formats.output import Kind, output_folder
from lab.formats.raw_trace import RawTrace, trace_ids
from lab.formats.resolve import resolve
from lab.formats.writers import scenario_text
from lab.kernel.generator.setup import GENERATOR, Array
from lab.model.errors import InputError, quoted
from lab.model.invariants import SAFETY
from lab.model.policy import DEFAULT_POLICY, Policy
from lab.model.result import FuzzFinding, FuzzResult
from lab.model.units import counted
from lab.replay.cases import Compiled, invariant_of, kinds_of
from lab.replay.executors import Dask
from lab.replay.hooks import compile_hooks
from lab.replay.progress import ProgressListener
from lab.replay.simulator import jit_mode, kernels_of, load_kernels
from lab.replay.threads import all_cores
from lab.replay.violations import NEED_NODES, NEED_REPORTED_STATE
from lab.schedulers.fuzzing import NotFuzzable
from lab.schedulers.policies import beside, named_choice, read_policy
from lab.schedulers.registry import scheduler_named, simulator_of

TRACES, INTERPRETED_TRACES = 100_000, 300
MOST_TRACES, MOST_SECONDS = 10**12, 10**7
KEPT = "trace"
_BATCH = 4096
_SMALL_CLUSTER = 20  # nodes and queues


def fuzz(
    policy: PolicyLike | None = None,
    *,
    cluster: ClusterLike = (),
    invariant: str | Iterable[str] = (),
    against: PolicyLike | None = None,
    traces: int | None = None,
    seconds: float | None = None,
    only: int | None = None,
    keep: bool = False,
    out: Named | None = None,
    force: bool = False,
    set: str | Iterable[str] = (),
    seed: int = 0,
    threads: int | None = None,
    dask: Dask = None,
) -> FuzzResult:
    """Searches generated traces, and writes a scenario for each cause. The arguments are the flags of `lab fuzz`."""
    return Campaign(
        policy=policy,
        cluster=listed(cluster),
        invariants=listed(invariant),
        settings=listed(set),
        against=against,
        traces=traces,
        seconds=seconds,
        only=only,
        keep=keep,
        out=out,
        force=force,
        seed=seed,
        threads=threads,
        dask=dask,
    ).run()


@dataclass(kw_only=True)
class Campaign:
    policy: PolicyLike | None = None
    cluster: Sequence[Named] = ()
    invariants: Sequence[str] = ()
    settings: Sequence[str] = ()
    against: PolicyLike | None = None
    traces: int | None = None
    seconds: float | None = None
    only: int | None = None
    keep: bool = False
    out: Named | None = None
    force: bool = False
    seed: int = 0
    threads: int | None = None
    listener: ProgressListener = field(default_factory=ProgressListener)
    warnings: list[str] = field(default_factory=list)
    dask: Dask = None

    def run(self) -> FuzzResult:
        self._check_arguments()
        space, inputs = self.space()
        sought, threads = self.sought(space), self.threads or all_cores()
        numbers, batch = self._extent(space)
        folder = None if self.out is None else output_folder(Path(self.out), self.force, inputs, Kind.FINDINGS)
        with folder or contextlib.nullcontext() as output:
            if space.compiled.scheduler:
                self._load_kernels(space.policies)
            catalogue = Catalogue.of(space.runner, space.policies[0])
            judge = _judge(space, catalogue, sought)
            result = search(judge, numbers, batch, self.seconds, threads, self.listener, self.dask)
            began = time.perf_counter()
            findings = list(self._findings(space, _causes(space, catalogue, sought, result)))
            files = [(each.scenario, each.scenario_text) for each in findings] + self._the_only_trace(space)
            if output:
                paths = [Path(self.out or "") / f"{name}.yaml" for name, _ in files]
                for path, (_, text) in zip(paths, files, strict=True):
                    output.write_text(Path(path.name), text)
                self.warnings += self._leftovers(paths)
            else:
                paths = Store(None, "fuzz").keep(files)
            if output and self.keep:
                keep_traces(space, np.arange(numbers.start, numbers.start + result.traces), output.folder(KEPT))
        return FuzzResult(
            policy=space.policies[0].name,
            against=space.policies[1].name if self.against else None,
            seed=self.seed,
            traces=result.traces,
            seconds=result.seconds,
            shrink_seconds=time.perf_counter() - began,
            broken={name: result.counts[name] for name in sought},
            found=tuple(replace(each, scenario=str(path)) for each, path in zip(findings, paths, strict=False)),
            trace_file=self._trace_file(paths),
            warnings=tuple(dict.fromkeys(self.warnings + space.warnings)),
            has_code=any(each.code for each in space.policies),
        )

    def _load_kernels(self, policies: Sequence[Policy]) -> None:
        simulators = [simulator_of(each) for each in policies]
        load_kernels([GENERATOR, *(entry for each in simulators for entry in kernels_of(each))], self.listener)
        self.warnings += [notice for each in policies for notice in compile_hooks(each.code)]

    def _trace_file(self, paths: Sequence[Path]) -> str | None:
        if self.only is not None:
            return str(paths[-1])
        return str(Path(self.out or "", KEPT)) if self.keep else None

    def _leftovers(self, paths: Sequence[Path]) -> Iterator[str]:
        """Warns of older files: `--force` deletes nothing, and `lab check` would take them for this search's."""
        if others := sorted(each.name for each in set(Path(self.out or "").glob("*.yaml")) - set(paths)):
            yield f"{self.out} also holds {counted(len(others), 'YAML file')} from before, first {others[0]}"

    def _check_arguments(self) -> None:
        check_seed(self.seed)
        check_threads(self.threads)
        if self.traces is not None:
            check_whole("--traces", self.traces, 1, MOST_KEPT if self.keep else MOST_TRACES)
        if self.only is not None:
            check_whole("--only", self.only, 0, MOST_TRACES)
        if self.seconds is not None and not (
            isinstance(self.seconds, int | float) and 0 < self.seconds <= MOST_SECONDS
        ):
            raise InputError(
                f"--seconds: {quoted(self.seconds)} is out of range; write up to {MOST_SECONDS:,}, above 0"
            )
        if self.only is not None and (self.traces or self.seconds):
            raise InputError("--only names the one trace to try; leave out --traces and --seconds")
        if self.keep and self.out is None:
            raise InputError("--keep writes the traces into the folder of --out; name one")

    def space(self) -> tuple[SearchSpace, Sequence[Path]]:
        """Returns the search space, and the files that it was read from. `--set` does not edit `--against`."""
        settings, cluster = parse_settings(assignments("--set", self.settings)), read_cluster(listed(self.cluster))
        choice = cluster.policy or named_choice(DEFAULT_POLICY)
        choice = choice if self.policy is None else beside(named_choice(self.policy), cluster.policy)
        policies = [read_policy(choice, settings)]
        policies += [read_policy(beside(named_choice(self.against), cluster.policy))] if self.against else []
        for flag, policy in zip(("-p", "--against"), policies, strict=False):
            if isinstance(fuzzing := scheduler_named(policy.scheduler).fuzzing, NotFuzzable):
                raise InputError(f"{flag} {policy.name}: {fuzzing.reason}; name another policy")
        self.warnings += [*cluster.warnings, *(warning for each in policies for warning in self._policy_warnings(each))]
        for setting in settings:
            if setting.section not in (("policy", "nodes", "queues") if self.cluster else ("policy",)):
                raise setting.error(
                    "the search generates that; --set can edit only the policy, and the nodes and queues of --cluster"
                )
        given, uses_objects = None, all(each.traits.uses_quota_objects for each in policies)
        if self.cluster:
            trace = resolve(edited(cluster.supply(RawTrace(trace_ids())), settings), uses_objects)
            self.warnings += trace.notes.warnings
            given = environment_of(trace, not uses_objects, self.warnings)
        is_compiled = jit_mode() != "never"
        return SearchSpace(policies, self.seed, given, Compiled(is_compiled, is_compiled)), cluster.files

    def _policy_warnings(self, policy: Policy) -> Iterator[str]:
        yield from (f"policy {quoted(policy.name)}: `{key}` has no effect here" for key in policy.ignored)
        yield from policy.config.all_warnings
        if not self.cluster:
            yield from fuzzing_of(policy).without_cluster

    def sought(self, space: SearchSpace) -> list[str]:
        """The invariants to search for. One that the policy waives is included only if it is named."""
        policy, named = space.policies[0], invariant_names(each for each in self.invariants if each != "all")
        wanted = invariant_names(self.invariants) or (() if self.against else SAFETY)
        unknowable = set(NEED_REPORTED_STATE) - set(policy.traits.reported_state)
        unknowable |= set(NEED_NODES if space.given and not space.given.entries["nodes"] else ())
        sought = [name for name in wanted if name not in unknowable and (name in named or name not in policy.waive)]
        if not (sought or self.against):
            raise InputError(
                f"--invariant: under {policy.name}, there is nothing to check in {', '.join(wanted)}; name another"
            )
        self.warnings += [f"{name} is not applicable under {policy.name}" for name in named if name in unknowable]
        return sought

    def _extent(self, space: SearchSpace) -> tuple[range, int]:
        """Returns the numbers of the traces, and the size of a batch. Both are smaller on a large cluster."""
        entries = space.given.entries if space.given else {}
        size = sum(each.get("count", 1) for table in entries.values() for each in table)
        cost = min(math.ceil(max(size, 1) / _SMALL_CLUSTER), 100)
        usual, batch = (TRACES // cost, _BATCH // cost) if space.compiled.scheduler else (INTERPRETED_TRACES, 20)
        if self.only is not None:
            return range(self.only, self.only + 1), 1
        endless = MOST_KEPT if self.keep else MOST_TRACES
        return range(self.traces or (usual if self.seconds is None else endless)), batch

    def _findings(self, space: SearchSpace, causes: Iterable[tuple[str, str, Cause]]) -> Iterator[FuzzFinding]:
        writer = ReproducerWriter(space, space.policies[0], self.out)
        for name, invariant, cause in causes:
            if finding := writer.finding(cause, invariant, name):
                yield finding
            else:
                self.warnings.append(f"trace {cause.number} shows {invariant}, but the scenario made from it does not")

    def _the_only_trace(self, space: SearchSpace) -> list[tuple[str, str]]:
        if self.only is None:
            return []
        name, scenario = f"trace-{self.only}", space.scenario(space.choices(np.array([self.only]))[0])
        head = {"name": name, "policy": ReproducerWriter(space, space.policies[0], self.out).written(space.policies[0])}
        return [(name, scenario_text(head | scenario, [f"Trace {self.only} of `lab fuzz` with seed {self.seed}."]))]


def _judge(space: SearchSpace, catalogue: Catalogue, sought: Sequence[str]) -> Judge:
    runners = [space.runner(each) for each in space.policies]

    def judge(numbers: Array) -> dict[Symptom, Array]:
        shows: dict[Symptom, Array] = {}
        if sought:
            labels = catalogue.labels(numbers, sought)
            shows.update({name: (labels[kinds_of(name)] != UNBROKEN).any(axis=0) for name in sought})
            shows.update({kind: labels[kind] == UNKNOWN for kind in kinds_of(*sought)})
            for label, known in enumerate(catalogue.causes):
                shows[known.name] = (labels[list(known.kinds)] == label).any(axis=0)
                shows.update({(known.name, kind): labels[kind] == label for kind in known.kinds})
        if len(runners) > 1:
            shows[DIFFERENCE] = DifferenceFinder(space, *space.policies).differ(numbers)
        return {symptom: numbers[does] for symptom, does in shows.items()}

    return judge


def _causes(
    space: SearchSpace, catalogue: Catalogue, sought: Sequence[str], result: SearchResult
) -> Iterator[tuple[str, str, Cause]]:
    """Yields the name of each finding, its invariant and its cause. The known causes come last."""

    def sample(symptom: Symptom) -> Sample:
        numbers = result.samples[symptom]
        return Sample(space.choices(numbers), numbers, result.counts[symptom] / len(numbers))

    causes = {
        name: CauseFinder(space, space.policies[0], name, catalogue).causes(
            {kind: sample(kind) for kind in kinds_of(name) if kind in result.samples}
        )
        for name in sought
    }
    if DIFFERENCE in result.samples:
        causes[DIFFERENCE] = DifferenceFinder(space, *space.policies).causes(sample(DIFFERENCE))
    for name, own in causes.items():
        total = sum(each.count for each in own)  # which counts a trace once for each kind of violation
        for number, cause in enumerate(own, 1):
            count = cause.count * min(result.counts[name] / total, 1)
            yield f"{name}-{number}" if len(own) > 1 else name, name, replace(cause, count=count)
    for label, known in enumerate(catalogue.causes):
        if kinds := [kind for kind in known.kinds if (known.name, kind) in result.samples]:
            cause = example_of(space, catalogue, label, kinds[0], sample((known.name, kinds[0])))
            yield known.name, invariant_of(kinds[0]), replace(cause, count=result.counts[known.name])
