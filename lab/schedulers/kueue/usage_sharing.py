"""Admission fair sharing: its settings, and the LocalQueue whose usage each job counts in."""

import math
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from lab.formats import fields
from lab.formats.kubernetes.sections import Section, duration, parsed, resource_named
from lab.model.errors import quoted
from lab.model.kueue.objects import LOCAL_QUEUE, USAGE_ACCOUNT
from lab.model.trace import Trace
from lab.model.units import MINUTE, SECOND, scale_of


@dataclass(frozen=True)
class UsageSharing:
    half_life: int = 0
    """With 0, Kueue keeps no usage."""
    sampling_interval: int = 5 * MINUTE
    resource_weights: tuple[tuple[str, float], ...] = ()

    def as_written(self) -> dict[str, Any]:
        return {
            "usageHalfLifeTime": f"{self.half_life / SECOND:.15g}s",
            "usageSamplingInterval": f"{self.sampling_interval / SECOND:.15g}s",
            "resourceWeights": dict(self.resource_weights),
        }

    def weight_of(self, resource: str) -> float:
        """For one of the lab's units. Kueue weighs a core, a device or a byte."""
        return dict(self.resource_weights).get(resource, 1.0) / scale_of(resource)


def read_usage_sharing(section: Section, base: UsageSharing | None) -> UsageSharing | None:
    """What the section leaves out stays as in the base."""
    if section.place.value is None:
        return None
    base, half_life = base or UsageSharing(), section.get("usageHalfLifeTime", duration)
    weights = dict(base.resource_weights)
    for name in section.get("resourceWeights", fields.mapping) or ():
        place = section.place.at("resourceWeights", name)
        weights[parsed(replace(place, value=name), resource_named)] = parsed(place, _weight)
    return UsageSharing(
        base.half_life if half_life is None else half_life,
        section.get("usageSamplingInterval", duration) or base.sampling_interval,
        tuple(sorted(weights.items())),
    )


def _weight(written: Any) -> float:
    text = fields.text(written)
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(f"{quoted(text)} is no weight; write a number of 0 or more")
    return weight


def with_usage_accounts(trace: Trace) -> Trace:
    """Names each job's LocalQueue in a column of its own.

    A job that names a ClusterQueue counts in its namespace's first LocalQueue for that, or else in an implied one.
    """
    name, target = pl.col("name"), pl.col("spec").str.json_path_match("$.cluster_queue")
    pointers = trace.objects.filter(kind=LOCAL_QUEUE).select(
        "trace", namespace=name.str.extract("^([^/]*)"), name=target, pointer=name
    )
    pointers = pointers.join(trace.queues.select("trace", "name", queue="number"), ["trace", "name"])
    keys = ["trace", "namespace", "queue"]
    named = trace.jobs.select(
        "trace",
        "queue",
        namespace=_text(trace.jobs, "namespace").fill_null("default"),
        written=_text(trace.jobs, "local_queue"),
    )
    found = named.join(pointers.group_by(keys).agg(pl.col("pointer").min()), keys, "left", maintain_order="left")
    account = pl.coalesce("written", "pointer", pl.format("{} {}", "namespace", "queue")).alias(USAGE_ACCOUNT)
    return replace(trace, jobs=trace.jobs.with_columns(found.select(account)))


def _text(jobs: pl.DataFrame, column: str) -> pl.Expr:
    return (pl.col(column) if column in jobs.columns else pl.lit(None)).cast(pl.String)
