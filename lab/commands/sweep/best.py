"""Writes the best variant as files, and replays those to confirm that they give the same metrics."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from lab.commands.batches import load_batch
from lab.commands.export import export
from lab.commands.fuzz.cluster import environment_of
from lab.commands.sweep.journal import CLUSTER, MANIFESTS, POLICY
from lab.commands.sweep.runs import Figures, Run, Runner
from lab.commands.variants import Experiment, Variant
from lab.formats.flags import parse_settings
from lab.formats.kubernetes.annotations import STEP
from lab.formats.kubernetes.writers.timeline import yaml_text
from lab.formats.writers import scenario_text
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.schedulers.policies import policy_as_written
from lab.schedulers.registry import export_targets

_OF_THE_CLUSTER = ("nodes", "queues")
_APPLIED = ("Queue", "ResourceFlavor", "Cohort", "ClusterQueue")
_CAUTION = (
    "# The queues of the sweep's best variant. They hold only what the lab models, so compare them with yours first:\n"
    f"#   kubectl diff -f {MANIFESTS}\n"
)


@dataclass
class Best:
    texts: dict[str, str] = field(default_factory=dict)
    settings: list[str] = field(default_factory=list)
    """The edits that no file can hold: those of the jobs, the changes and the load."""
    warnings: list[str] = field(default_factory=list)


def best_files(runner: Runner, run: Run, figures: Figures) -> Best:
    experiment, policies = runner.experiments[run.variant.seed], list(dict.fromkeys(run.policies.values()))
    if len(policies) > 1:
        return _none("its scenarios have different policies")
    policy = policies[0]
    # A policy in Python stays in its own file, because one that another file names is not loaded unasked.
    in_the_files = _OF_THE_CLUSTER if policy.code else (*_OF_THE_CLUSTER, "policy")
    settings = [each.written for each in experiment.inputs_of(run.variant).settings if each.section not in in_the_files]
    best = Best(settings=settings)
    trace = load_batch(runner.batches(run)[0])
    if len(trace.ids) > 1:
        tables = ("nodes", "queues", "objects", "changes")
        first: dict[str, Any] = {name: _of_trace(getattr(trace, name), trace.ids[0]) for name in tables}
        trace = replace(trace, ids=trace.ids[:1], **first)
    entries, head = environment_of(trace, False, []).entries, ["The best variant of a sweep.", *run.variant.varied]
    cluster = {key: entries[key] for key in ("nodes", "queues", "manifests")}
    best.texts[CLUSTER] = scenario_text({"name": "best"} | cluster, head)
    if not policy.code:
        written = policy_as_written(policy)
        keys = {"extends": written} if isinstance(written, str) else written
        best.texts[POLICY] = scenario_text({"name": policy.name} | keys, head)
    with tempfile.TemporaryDirectory(prefix="lab-") as folder:
        for name, text in best.texts.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        try:
            if _replayed(runner, run, Path(folder), settings)["metrics"] != figures["metrics"]:
                return _none("one file cannot hold a cluster that differs between traces, or changes over time")
            best.texts |= _manifests(Path(folder), policy, best.warnings)
        except InputError as error:
            return _none(str(error).replace(folder, "best"))
    return best


def _none(why: str) -> Best:
    return Best(warnings=[f"the best variant is not written as files: {why}; its `set` has the edits"])


def _of_trace(table: pl.DataFrame, number: int) -> pl.DataFrame:
    return table.filter(table["trace"].fill_null(number) == number)


def _replayed(runner: Runner, run: Run, folder: Path, settings: list[str]) -> Figures:
    seed = run.variant.seed
    experiment: Experiment = runner.experiments[seed].on([folder / CLUSTER], parse_settings(settings))
    policy = folder / POLICY if (folder / POLICY).exists() else run.variant.policy
    again = Run(Variant(policy, seed=seed), {}, "")
    return next(filter(None, replace(runner, experiments={seed: experiment})(again)))


def _manifests(folder: Path, policy: Policy, warnings: list[str]) -> dict[str, str]:
    if policy.code or policy.scheduler not in export_targets():
        return {}
    try:
        made = export(folder / CLUSTER, policy.scheduler, folder / POLICY)
    except InputError as error:
        warnings.append(f"{MANIFESTS} is not written: {str(error).replace(str(folder), 'best')}")
        return {}
    warnings += [each for each in made["warnings"] if each.startswith(("on a cluster", "in manifests"))]
    objects = list(_queues(made["manifests"]))
    return {MANIFESTS: _CAUTION + yaml_text(objects)} if objects else {}


def _queues(text: str) -> Iterator[dict[str, Any]]:
    for body in yaml.safe_load_all(text):
        if body and body["kind"] in _APPLIED:
            body["metadata"].get("labels", {}).pop(STEP, None)
            yield body | {"metadata": {key: value for key, value in body["metadata"].items() if value}}
