"""What `lab check` runs: the scenarios and traces at each path, each under each of its policies."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.commands.inputs import Inputs, PolicyLike
from lab.commands.variants import Experiment, Variant
from lab.formats.column_maps import Reading
from lab.formats.detection import logs_in
from lab.formats.documents import Place
from lab.formats.folders import Folder, has_jobs, holds_cluster, is_output, read_folder, tables_in
from lab.formats.recipes import is_recipe
from lab.formats.rendering import kustomization_in
from lab.model.policy import Policy
from lab.model.scenario import Expectation
from lab.model.trace import Caveat, caveat_name
from lab.schedulers.policies import UnknownPolicyError, is_policy

_SCENARIOS = (".yaml", ".yml", ".jsonl", ".ndjson")


class Search:
    def __init__(self, named: Sequence[object], reading: Reading) -> None:
        """`named` are the files given by flags. They are not traces, even if they lie in a folder of traces."""
        self._named, self._reading = {Path(str(each)).resolve() for each in named}, reading
        self.unchecked: dict[str, Caveat] = {}
        """By file: what looks like something to check, and is not checked."""

    def pass_over(self, path: object, why: str) -> None:
        name = f"unchecked:{caveat_name(str(path))}"
        self.unchecked[str(path)] = Caveat(name, str(path), f"{path} is not checked: {why}")

    def checkable(self, path: Path) -> Iterator[Path]:
        """The scenarios and traces at a path or below it."""
        if not path.is_dir() or kustomization_in(path):
            yield path
            return
        logs, jobs = logs_in(path, self._reading), tables_in(path).get("jobs")
        own = read_folder(path, logs, is_deep=False)
        if jobs:
            yield path
            yield from (each for each in own.scenarios if each.resolve() not in self._named)
            return
        manifests = self._as_one_trace(path, logs)
        if logs or manifests:
            yield path
        for inner in sorted(set(path.iterdir()) - {*own.documents, *own.confs, *logs}):
            if not (inner.name.startswith(".") or inner.resolve() in self._named):
                yield from self._within(inner, own, manifests)

    def _within(self, path: Path, folder: Folder, manifests: Sequence[Path]) -> Iterator[Path]:
        """Yields what is checkable at one entry of a folder, apart from `manifests`, which are already checked."""
        if path.is_dir():
            if any(each.is_relative_to(path) for each in manifests):
                yield from read_folder(path).scenarios
            elif not (path.is_symlink() or is_output(path)):
                yield from self.checkable(path)
        elif folder.tables.get(path) == "jobs":
            self.pass_over(path, "its folder has several tables of jobs; name each")
        elif path in folder.scenarios or (
            path.suffix.lower() in _SCENARIOS and not (is_policy(path) or is_recipe(path))
        ):
            yield path

    def _as_one_trace(self, folder: Path, logs: Sequence[Path]) -> list[Path]:
        """The manifests below a folder, if they form one trace: they have jobs, and are not separate clusters."""
        documents = read_folder(folder, logs).documents
        parts: dict[Path, list[Place]] = {}
        for file, own in documents.items():
            part = folder if file.parent == folder else folder / file.relative_to(folder).parts[0]
            if part == folder or part.resolve() not in self._named:
                parts.setdefault(part, []).extend(own)
        with_jobs = [part for part, own in parts.items() if has_jobs(own)]
        clusters = [part for part, own in parts.items() if holds_cluster(own)]
        are_apart = set(with_jobs) <= set(clusters) if len(with_jobs) > 1 else set(clusters) <= set(with_jobs)
        return [] if not with_jobs or (are_apart and folder not in with_jobs) else list(documents)


@dataclass(frozen=True, kw_only=True)
class Case:
    """A scenario, or a whole trace, under one policy."""

    name: str
    trace: int | None
    policy: Policy
    expected: list[Expectation]
    is_main: bool
    """Its policy is its own or that of `-p`, and not one that only an `expect` entry names."""
    choice: PolicyLike | None
    has_lost_expectations: bool = False
    """The scenario has expectations, but all are about policies other than those of `-p`."""

    @property
    def is_examined(self) -> bool:
        """Whether to look for known causes in its configuration. A scenario that expects a violation knows of one."""
        return self.is_main and not any(each.violates for each in self.expected)


def cases_in(inputs: Inputs, policies: Sequence[PolicyLike], expect_only: bool, warnings: list[str]) -> list[Case]:
    cases = [case for trace in inputs.source.scenarios for case in _of_scenario(inputs, trace, policies, warnings)]
    if not inputs.source.scenarios:
        chosen = {inputs.policy(inputs.choice(each)): each for each in _or_own(policies)}
        cases = [
            Case(name=inputs.source.name, trace=None, policy=policy, expected=[], is_main=True, choice=each)
            for policy, each in chosen.items()
        ]
    return [each for each in cases if each.expected or not expect_only]


def _or_own(policies: Sequence[PolicyLike]) -> Sequence[PolicyLike | None]:
    return policies or [None]


def _of_scenario(inputs: Inputs, trace: int, policies: Sequence[PolicyLike], warnings: list[str]) -> list[Case]:
    """Under which policies a scenario runs, and what is expected of each."""
    scenario, is_named = inputs.source.scenarios[trace], bool(policies)
    main = {inputs.policy(inputs.choice(each, trace)): each for each in _or_own(policies)}
    general = [each for each in scenario.expectations if each.policy is None]
    plan = {policy: list(general) for policy in main}
    for expectation in scenario.expectations:
        if expectation.policy is None:
            continue
        policy = None
        with contextlib.suppress(UnknownPolicyError) if is_named else contextlib.nullcontext():
            policy = inputs.policy(inputs.beside_its_own(expectation.policy, trace))
        same = [each for each in main if policy and each.decides_as(policy)] if is_named else [policy]
        for each in filter(None, same):
            plan.setdefault(each, []).append(expectation)
        if not same:
            warnings.append(f"{inputs.source.name}: with -p, `expect` entries about other policies are passed over")
    has_lost = bool(scenario.expectations) and not any(plan.values())
    return [
        Case(
            name=scenario.name,
            trace=trace,
            policy=policy,
            expected=expected,
            is_main=policy in main,
            choice=main.get(policy),
            has_lost_expectations=has_lost,
        )
        for policy, expected in plan.items()
    ]


def as_it_was(experiment: Experiment, case: Case) -> Policy:
    if not case.is_main or not experiment.base:
        return case.policy
    inputs = experiment.inputs_of(Variant(case.choice, is_base=True))
    return experiment.policy_then(inputs, case.choice) or inputs.policy(inputs.choice(case.choice, case.trace))
