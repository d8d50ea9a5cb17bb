"""`lab show` and `lab list`: what a trace, a policy or a recipe holds, and what is bundled."""

import contextlib
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from lab.formats.documents import read_documents
from lab.formats.files import bundled, exists, read_text
from lab.formats.kueue import configuration as kueue_conf
from lab.formats.policies import UnknownPolicyError, is_policy, named_choice, read_policy
from lab.formats.recipes import RECIPES, is_recipe, read_recipe
from lab.formats.settings import parse_settings
from lab.formats.volcano_conf import VERSION_NAME, not_modelled
from lab.model.errors import InputError, nearest, quoted
from lab.model.policy import PLACEMENTS, Policy
from lab.model.trace import Notes, Trace, amount, gpu_hours
from lab.model.units import CPU, GPU, HOUR, MILLI, SECOND
from lab.model.volcano.conf import Conf, installed
from lab.model.volcano.versions import NEWEST, SWITCHES, VERSIONS, differences
from lab.study.inputs import Inputs, Named, PolicyLike, listed
from lab.study.mapping import mapping_of

_FOLDERS = {"policies": "policies", "traces": "traces", "recipes": RECIPES}
_LINE = 80


def list() -> dict[str, dict[str, str]]:
    """The names of the bundled policies, placements, traces and recipes, each with a line about it."""
    found = {
        kind: {name: _about(kind, path) for name, path in bundled(folder).items()} for kind, folder in _FOLDERS.items()
    }
    return {"policies": found.pop("policies"), "placements": dict(PLACEMENTS), **found}


def _about(kind: str, path: Path) -> str:
    """A scenario tells its whole story there, and the name stands for it."""
    about: str = read_documents(path)[0].value["about"]
    return textwrap.shorten(about, _LINE, placeholder=" ...") if kind == "traces" else about


def show(
    name: Named,
    policy: PolicyLike | None = None,
    *,
    cluster: Named | Iterable[Named] = (),
    set: str | Iterable[str] = (),
    timezone: str = "UTC",
) -> dict[str, Any]:
    """What `lab show --format json` prints."""
    path = _find(str(name))
    if policy is not None and (is_policy(path) or is_recipe(path)):
        raise InputError(f"-p: this goes with a trace, and {quoted(name)} is none; leave it out")
    if is_policy(path):
        shown = read_policy(named_choice(path), parse_settings(listed(set)))
        version = _of_version(shown.volcano) if shown.volcano else {}
        unmodelled = {"warnings": _passed_over(shown.kueue.unmodelled)} if shown.kueue else {}
        return {"kind": "policy", **shown.as_written(), **version, **unmodelled, "text": read_text(path)}
    if is_recipe(path):
        recipe = read_recipe(path)
        return {"kind": "recipe", "name": recipe.name, "about": recipe.about, "text": read_text(path)}
    inputs = Inputs(path, cluster, set, timezone)
    return {"kind": "trace", "name": str(name), **_describe(inputs, _policy_for(inputs, policy))}


def _policy_for(inputs: Inputs, chosen: PolicyLike | None) -> Policy | None:
    """A trace can be shown even if the lab does not have its policy."""
    if chosen is not None:
        return inputs.policy(named_choice(chosen))
    with contextlib.suppress(UnknownPolicyError):
        return inputs.own_policy(0 if inputs.source.scenarios else None)
    return None


def _passed_over(names: Iterable[str]) -> Sequence[str]:
    return [f"not modelled, and passed over: {name}" for name in names]


def _of_version(conf: Conf) -> dict[str, Any]:
    """How it differs from the next version; the newest, from the one before."""
    other = VERSIONS[VERSIONS.index(conf.version) + (-1 if conf.version == NEWEST else 1)]
    found = [
        {"switch": name, "value": own, "does": SWITCHES[name].words[own]}
        | {"other_value": theirs, "other_does": SWITCHES[name].words[theirs]}
        for name, (own, theirs) in differences(conf.version, other).items()
    ]
    return {
        "compared_with": other,
        "differences": found,
        "has_other_defaults": installed(conf.version) != installed(other),
        "all_switches": conf.switches,
        "warnings": conf.all_warnings,
    }


def _find(name: str) -> Path:
    known = {each: path for folder in _FOLDERS.values() for each, path in bundled(folder).items()}
    if name and exists(Path(name)):
        return Path(name)
    if name not in known:
        like = nearest(name, known)
        mend = f"did you mean {quoted(like)}?" if like else "`lab list` shows what is bundled"
        if re.fullmatch(VERSION_NAME, name):
            mend = not_modelled(name)
        if re.fullmatch(kueue_conf.VERSION_NAME, name):
            mend = kueue_conf.not_modelled(name)
        raise InputError(f"{name}: there is no such file, folder or bundled name; {mend}")
    return known[name]


def _describe(inputs: Inputs, policy: Policy | None) -> dict[str, Any]:
    notes, sums = Notes(), Counter[str]()
    queues: dict[str, Counter[str]] = {}
    mappings = []
    for part in inputs.source.parts:
        trace = inputs.load(part, policy)
        mappings.append(mapping_of(trace, policy))
        notes.add(trace.notes)
        sums.update(_sums(trace))
        for row in _by_queue(trace).iter_rows(named=True):
            queues.setdefault(row.pop("name"), Counter()).update(row)
    traces = sums["traces"]
    return {
        "format": inputs.source.format,
        "about": inputs.source.scenarios[0].about if len(inputs.source.scenarios) == 1 else None,
        **{
            name: sums[name]
            for name in ("traces", "jobs", "pods", "gpu_hours", "core_hours", "endless_jobs", "changes")
        },
        **{name: sums[name] / traces for name in ("arrival_seconds", "nodes", "gpus")},
        "load": sums["gpu_hours"] / sums["offered"] if sums["offered"] else None,
        "recorded_wait_mean": sums["recorded_wait"] / sums["recorded"] if sums["recorded"] else None,
        "queues": {name: dict(figures) for name, figures in queues.items()},
        "mapping": mappings[0],
        "skipped": notes.skipped,
        "unmodelled": [asdict(each) for each in notes.unmodelled],
        "warnings": notes.warnings,
    }


def _sums(trace: Trace) -> dict[str, Any]:
    is_job = pl.col("ordinal").ne_missing(pl.col("ordinal").shift())
    recorded_wait = (pl.col("recorded_start") - pl.col("submit")).filter(is_job) / SECOND
    jobs = trace.jobs.select(
        jobs=pl.col("ordinal").n_unique(),
        pods=pl.col("replicas").cast(pl.Int64).sum(),
        gpu_hours=gpu_hours().sum(),
        core_hours=(amount(CPU) / MILLI * pl.col("replicas") * (pl.col("duration") / HOUR)).sum(),
        endless_jobs=(pl.col("duration").is_null() & is_job).sum(),
        recorded=recorded_wait.count(),
        recorded_wait=recorded_wait.sum(),
    )
    clusters = trace.nodes.filter("from_start").group_by("trace").agg(nodes=pl.len(), gpus=amount(GPU).sum() // MILLI)
    is_shared = clusters["trace"].null_count() > 0
    clusters = trace.ids.to_frame().join(clusters.drop("trace"), how="cross") if is_shared else clusters
    spans = trace.jobs.group_by("trace").agg(span=pl.col("submit").max() - pl.col("submit").min())
    offered = spans.join(clusters, "trace").select((pl.col("span") / HOUR * pl.col("gpus")).sum()).item()
    return jobs.row(0, named=True) | {
        "traces": len(trace.ids),
        "changes": trace.changes.height,
        "nodes": clusters["nodes"].sum(),
        "gpus": clusters["gpus"].sum(),
        "arrival_seconds": spans["span"].cast(pl.Float64).sum() / SECOND,
        "offered": offered,
    }


def _by_queue(trace: Trace) -> pl.DataFrame:
    used = trace.jobs.group_by("trace", number="queue").agg(
        jobs=pl.col("ordinal").n_unique(), gpu_hours=gpu_hours().sum()
    )
    named = trace.queues.join(used, ["trace", "number"], "left", maintain_order="left")
    return named.group_by("name", maintain_order=True).agg(pl.col("jobs", "gpu_hours").sum())
