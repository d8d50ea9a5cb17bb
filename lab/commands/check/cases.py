"""What `lab check` runs: each scenario or trace, under each of its policies."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from lab.commands.inputs import Inputs, PolicyLike
from lab.commands.variants import Experiment, Variant
from lab.model.policy import Policy
from lab.model.scenario import Expectation
from lab.schedulers.policies import UnknownPolicyError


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
