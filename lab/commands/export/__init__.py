"""`lab export`: a scenario as manifests, with the steps to repeat it on a cluster."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from lab.commands.batches import replay_with_events
from lab.commands.export.expectations import Run, instants_of
from lab.commands.export.orders import in_the_order_given, one_by_one
from lab.commands.inputs import BatchRequest, ClusterLike, Inputs, Named, PolicyLike, choose_trace
from lab.formats.column_maps import MapLike, Reading
from lab.formats.frames import TraceLike
from lab.formats.kubernetes.schedulers import ImpliedPolicy
from lab.formats.kubernetes.writers import values
from lab.formats.kubernetes.writers.script import MANIFESTS, STEPS, Instant, steps_text
from lab.formats.kubernetes.writers.timeline import Lives, Timeline, manifests_text
from lab.formats.output import Kind, output_folder
from lab.formats.resolve.nodes import size_clusters
from lab.model import limits
from lab.model.errors import InputError, quoted, suggestion
from lab.model.policy import DEFAULT_POLICY, Policy
from lab.model.scenario import Scenario
from lab.model.trace import Trace
from lab.model.units import SECOND
from lab.replay.driver import Options
from lab.replay.graces import with_grace
from lab.schedulers.policies import named_choice, read_policy
from lab.schedulers.registry import export_targets, scheduler_named


@dataclass(frozen=True)
class _Export:
    name: str
    policy: str
    jobs: int
    objects: int
    manifests: str
    steps: str
    warnings: list[str]


def export(
    scenario: TraceLike | Sequence[TraceLike],
    to: str,
    policy: PolicyLike | None = None,
    *,
    name: str | int | None = None,
    cluster: ClusterLike = (),
    set: str | Iterable[str] = (),
    seed: int = 0,
    timezone: str = "UTC",
    out: Named | None = None,
    force: bool = False,
    map: MapLike = (),
    skip_bad_rows: bool = False,
) -> dict[str, Any]:
    """What `lab export --format json` prints. Without `out`, `manifests` has the text, headed by the steps."""
    if to not in export_targets():
        raise InputError(f"--to: {quoted(to)} is not known; {suggestion(str(to), export_targets())}")
    inputs = Inputs(scenario, cluster, set, timezone, Reading(map, skip_bad_rows))
    chosen = _chosen(inputs, None if name is None else str(name))
    if out is None and len(chosen) > 1:
        names = suggestion("", (each.name for each in chosen.values()))
        raise InputError(
            f"{scenario}: this has {len(chosen):,} scenarios; add --out DIR for all, or --name and {names}"
        )
    exports = (_export(inputs, number, each, to, policy, seed, out is None) for number, each in chosen.items())
    if out is None:
        only = next(exports)
        return {"to": to, "scenarios": [_described(only)], "manifests": only.manifests, "warnings": only.warnings}
    folders = _folders(list(chosen.values()))
    for file in (Path(out, folder, each) for folder in folders for each in (MANIFESTS, STEPS)):
        if file.exists() and any(file.samefile(each) for each in inputs.files):
            raise InputError(f"--out: {file} is an input, which the export would replace; name another folder")
    described, warnings = [], []
    with output_folder(Path(out), force, kind=Kind.EXPORT) as output:
        for folder, each in zip(folders, exports, strict=True):
            output.write_text(Path(folder, MANIFESTS), each.manifests)
            output.write_text(Path(folder, STEPS), each.steps)
            described.append(_described(each) | {"folder": str(Path(out, folder))})
            warnings += [f"{each.name}: {warning}" if folder else warning for warning in each.warnings]
    return {"to": to, "out": str(out), "scenarios": described, "warnings": warnings}


def _described(each: _Export) -> dict[str, Any]:
    return {"name": each.name, "policy": each.policy, "jobs": each.jobs, "objects": each.objects}


def _chosen(inputs: Inputs, name: str | None) -> dict[int, Scenario]:
    """By number: all scenarios, or just one trace of tables."""
    source = inputs.source
    if not source.scenarios:
        stem = Path(source.name).stem
        return {choose_trace(inputs, None if name == stem else name): Scenario(stem)}
    chosen = {number: each for number, each in source.scenarios.items() if name in (None, each.name)}
    if not chosen:
        number = choose_trace(inputs, name)
        return {number: source.scenarios[number]}
    return chosen


def _folders(scenarios: Sequence[Scenario]) -> list[str]:
    if len(scenarios) == 1:
        return [""]
    uses = Counter(each.name for each in scenarios)
    return [
        values.real(values.object_name(each.name)) if uses[each.name] == 1 else values.slug(f"{each.name} {index}")
        for index, each in enumerate(scenarios)
    ]


def _policy(inputs: Inputs, number: int, to: str, given: PolicyLike | None) -> tuple[Policy, list[str]]:
    """The scenario's own if it is of that scheduler, and otherwise the scheduler's defaults."""
    choice, warnings = inputs.choice(given, number), []
    if given is None and (own := read_policy(choice)).scheduler != to:
        if choice != named_choice(DEFAULT_POLICY) and not isinstance(choice, ImpliedPolicy):
            warnings.append(f"its policy {quoted(own.name)} is not {to.title()}, so {to} stands in; -p names another")
        choice = named_choice(to)
    policy = inputs.policy(choice)
    if policy.scheduler != to:
        raise InputError(f"--to {to}: the policy {quoted(policy.name)} is not {to.title()}; name one that is with -p")
    return policy, warnings


def _export(
    inputs: Inputs, number: int, scenario: Scenario, to: str, given: PolicyLike | None, seed: int, is_alone: bool
) -> _Export:
    """`is_alone` puts the steps at the head of the manifests."""
    policy, warnings = _policy(inputs, number, to, given)
    batch = inputs.one(number, policy)[1]
    _refuse_too_many(scenario, tasks=batch.rows)
    trace = batch.load() if policy.traits.uses_quota_objects else size_clusters(batch.load())
    _refuse_too_many(scenario, nodes=trace.nodes.height, changes=trace.changes.height, queues=trace.queues.height)
    run, of_the_run = _run(trace, policy, seed)
    exporter = scheduler_named(to).exporter
    assert exporter is not None
    if exporter.can_be_held:
        played = in_the_order_given(trace, run)
    else:
        played = one_by_one(trace, run, lambda other: _run(other, policy, seed)[0])
    base = {key: value for key, value in policy.as_written().items() if key in ("scheduler", "version")}
    lives = Lives(played.order, run.times_of("finish"), run.times_of("reject"))
    timeline = Timeline(trace, policy, exporter, read_policy(named_choice(base)), lives)
    times = {at for at in timeline.plan.commands if at is not None}
    instants = instants_of(played.run, with_grace(trace, policy.grace), times, exporter.eviction)
    warnings += [*of_the_run, *timeline.plan.warnings, *played.warnings, *_time_warnings(instants, times)]
    warnings = list(dict.fromkeys(warnings))
    title = f"The scenario {scenario.name}, under {policy.name}."
    about = [title, *filter(None, [scenario.about]), *(f"Warning: {each}." for each in warnings)]
    steps = steps_text(timeline.plan, timeline.controls, about, instants)
    manifests = manifests_text(timeline, title, steps if is_alone else None)
    objects, jobs = len(timeline.plan.objects), trace.jobs["ordinal"].n_unique()
    return _Export(scenario.name, policy.name, jobs, objects, manifests, steps, warnings)


def _refuse_too_many(scenario: Scenario, **counts: int) -> None:
    for what, count in counts.items():
        if count > limits.EXPORTED:
            problem = f"{count:,} {what} are above an export's limit of {limits.EXPORTED:,}; export a smaller part"
            raise InputError(f"{scenario.name}: {problem}")


def _run(trace: Trace, policy: Policy, seed: int) -> tuple[Run, list[str]]:
    """With its warnings."""
    batch = BatchRequest(policy, trace.jobs.height, lambda: trace)
    [(_, done, events)] = replay_with_events([batch], Options(seed), 1)
    at = (pl.col("time") * SECOND).round().cast(pl.Int64)
    run = Run(pl.concat(events).with_columns(at=at), done.violations.with_columns(at=at))
    return run, list(done.trace.notes.warnings)


def _time_warnings(instants: Sequence[Instant], steps: set[int]) -> list[str]:
    early = [each.at for each in instants if each.wait and each.at in steps]
    problem = "on a cluster, each step takes some seconds, so a grace or a timer may end earlier among the steps"
    return [f"{problem}, first at {values.seconds(at)} s" for at in early[:1]]
