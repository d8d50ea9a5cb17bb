"""Admission fair sharing: its settings, and the LocalQueue whose usage each job counts in."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from lab.formats import fields
from lab.formats.kubernetes.sections import Section, duration, parsed, resource_named
from lab.model.errors import quoted
from lab.model.kueue.objects import CONSUMED, CONSUMED_AT, LOCAL_QUEUE, USAGE_ACCOUNT
from lab.model.kueue.table import from_text
from lab.model.observations import ENDED, OBSERVED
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

    def weighted(self, consumed: Iterable[tuple[str, float]]) -> float:
        return sum((amount * scale_of(name) * self.weight_of(name) for name, amount in consumed), 0.0)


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


def with_usage_accounts(trace: Trace, sharing: UsageSharing) -> Trace:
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
    trace = replace(trace, jobs=trace.jobs.with_columns(found.select(account)))
    return _with_consumed(trace, sharing) if sharing.half_life else trace


def _with_consumed(trace: Trace, sharing: UsageSharing) -> Trace:
    """Gives each job the usage in its LocalQueue's status, and the time from which that holds.

    That is the present of a snapshot, and the start of a scenario. Of a history it is the end, so there it is not used.
    """
    queues = trace.objects.filter(pl.col("at").is_null(), kind=LOCAL_QUEUE).unique(["trace", "name"], keep="last")
    totals = {spec: sharing.weighted(from_text(LOCAL_QUEUE, spec).consumed) for spec in queues["spec"].unique()}
    if not any(totals.values()):
        return trace
    used = queues.select("trace", pl.col("name").alias(USAGE_ACCOUNT), used=pl.col("spec").replace_strict(totals))
    state = _text(trace.jobs, OBSERVED).str.json_path_match("$.state")
    present = pl.col("submit").filter(~state.is_in(ENDED)).min().over("trace") if OBSERVED in trace.jobs else None
    since = pl.coalesce(present, pl.when(pl.col("recorded_start").count().over("trace") == 0).then(0))
    found = trace.jobs.join(used, ["trace", USAGE_ACCOUNT], "left", maintain_order="left").select(
        pl.when(since.is_not_null()).then("used").fill_null(0.0).alias(CONSUMED), since.fill_null(0).alias(CONSUMED_AT)
    )
    return replace(trace, jobs=trace.jobs.with_columns(found))


def _text(jobs: pl.DataFrame, column: str) -> pl.Expr:
    return (pl.col(column) if column in jobs.columns else pl.lit(None)).cast(pl.String)
