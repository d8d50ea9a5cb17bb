"""Packs what the placement `kube-scheduler` needs: its profiles, and each pod's profile and stand-in requests."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from lab.kernel.inputs import CPU as CPU_COLUMN
from lab.kernel.inputs import MEMORY as MEMORY_COLUMN
from lab.kernel.inputs import Inputs
from lab.kernel.placement.kube_state import Profiles, Strategy
from lab.kernel.placement.pod_scores import TOP
from lab.model.containers import containers_of, pod_resources
from lab.model.kube_scheduler import (
    AFFINITY,
    BALANCE,
    DEFAULT_PROFILE,
    FIT,
    KIND,
    POD_AFFINITY,
    SPREAD,
    STAND_INS,
    STRATEGIES,
    TAINTS,
    Scoring,
)
from lab.model.kueue.table import from_text
from lab.model.policy import Policy
from lab.model.trace import Trace, amount
from lab.model.units import CPU, MEMORY, PODS

_NATIVE = (CPU, MEMORY, "ephemeral-storage")
_STAND_IN = {CPU: "stand_in_cpu", MEMORY: "stand_in_memory"}


def kube_columns(tasks: pl.DataFrame, trace: Trace, policy: Policy) -> tuple[pl.DataFrame, Profiles]:
    """For each task, the members of `Shape` that only kube-scheduler reads. Under another placement there are none."""
    if not policy.places_as_kubernetes:
        return pl.DataFrame(), _packed([], trace.resources)
    given = trace.objects.filter(pl.col("at").is_null(), kind=KIND).unique(
        ["trace", "name"], keep="last", maintain_order=True
    )
    numbers, specs = _profile_numbers(tasks, given)
    scorings = [from_text(KIND, spec) if spec else Scoring() for spec in specs]
    columns = tasks.select(*(_stand_in(tasks, each) for each in STAND_INS), kube_profile=numbers)
    return columns, _packed([each.edited(policy.kube_scheduler) for each in scorings], trace.resources)


def _profile_numbers(tasks: pl.DataFrame, given: pl.DataFrame) -> tuple[pl.Expr | pl.Series, list[str | None]]:
    """Each task's profile, as a number in the list of their specs. None stands for Kubernetes' defaults."""
    if given.is_empty():
        return pl.lit(0, pl.Int32), [None]
    name = pl.col("scheduler_name") if "scheduler_name" in tasks.columns else pl.lit(None, pl.String)
    named = tasks.select("trace", name=name)
    # A lone profile that no pod names can only be meant for all of them.
    lone = given.filter(pl.len().over("trace") == 1).join(named.unique(), ["trace", "name"], "anti")
    usual = pl.concat([given.filter(name=DEFAULT_PROFILE), lone]).unique("trace").select("trace", usual="spec")
    kinds = named.unique(maintain_order=True).join(given, ["trace", "name"], "left", maintain_order="left")
    otherwise = pl.when(pl.col("name").ne_missing(DEFAULT_PROFILE)).then("usual")
    kinds = kinds.join(usual, "trace", "left", maintain_order="left").select(
        "trace", "name", spec=pl.coalesce("spec", otherwise)
    )
    specs = kinds.select("spec").unique(maintain_order=True).with_row_index("number")
    kinds = kinds.join(specs, "spec", nulls_equal=True)
    numbers = named.join(kinds, ["trace", "name"], "left", nulls_equal=True, maintain_order="left")["number"]
    return numbers, specs["spec"].to_list()


def _stand_in(tasks: pl.DataFrame, resource: str) -> pl.Expr:
    """What kube-scheduler counts beyond the pod's request. Without `containers`, an amount of 0 is not named."""
    plain = pl.when(amount(resource) == 0).then(pl.lit(STAND_INS[resource], pl.Int64)).otherwise(0)
    if "containers" not in tasks.columns:
        return plain.alias(_STAND_IN[resource])
    beyond = {text: _beyond_request(text, resource) for text in tasks["containers"].drop_nulls().unique()}
    return pl.col("containers").replace_strict(beyond, default=plain, return_dtype=pl.Int64).alias(_STAND_IN[resource])


def _beyond_request(text: str, resource: str) -> int:
    containers = containers_of(text, {})
    counted, asked = (pod_resources(containers, defaults).requests.get(resource, 0) for defaults in (STAND_INS, None))
    return counted - asked


def fill_stand_ins(inputs: Inputs) -> None:
    """For the fuzzer's pods, each of which is one container."""
    shapes, requests = inputs.arrays["shapes"], inputs.arrays["requests"]
    for resource, column in ((CPU, CPU_COLUMN), (MEMORY, MEMORY_COLUMN)):
        shapes[_STAND_IN[resource]] = (requests[:, column] == 0) * STAND_INS[resource]


def _packed(scorings: Sequence[Scoring], resources: Sequence[str]) -> Profiles:
    scored: list[dict[str, Any]] = []
    curves: list[int] = []
    profiles = []
    for each in scorings:
        fitted, balanced = (
            _scored(weights, resources) for weights in (each.resources, dict.fromkeys(each.balanced, 1))
        )
        profiles.append(
            {
                "strategy": Strategy(STRATEGIES.index(each.strategy)),
                "fit_weight": each.weights[FIT],
                "balance_weight": each.weights[BALANCE],
                "taints_weight": each.weights[TAINTS],
                "affinity_weight": each.weights[AFFINITY],
                "first_fitted": len(scored),
                "first_balanced": len(scored) + len(fitted),
                "end_balanced": len(scored) + len(fitted) + len(balanced),
                "first_of_curve": len(curves),
                "percentage": each.percentage,
                "scores_balance_gain": each.version == "1.36",
            }
        )
        scored += fitted + balanced
        curves += map(each.score_at, range(101))
    return Profiles(_by_column(profiles), _by_column(list(map(_pod_weights, scorings))), _by_column(scored), curves)


def _pod_weights(scoring: Scoring) -> dict[str, int]:
    return {
        "affinity": scoring.weights[POD_AFFINITY],
        "required_affinity": scoring.hard_affinity_weight,
        "top_affinity": TOP,
        "spread": scoring.weights[SPREAD],
        "spreads_by_default": scoring.spreads_by_default,
    }


def _scored(weights: Mapping[str, int], resources: Sequence[str]) -> list[dict[str, Any]]:
    """Leaves out a resource that no node has, and `pods`, which kube-scheduler does not score."""
    return [
        {"resource": resources.index(name), "weight": weight, "is_native": name in _NATIVE}
        for name, weight in weights.items()
        if weight and name in resources and name != PODS
    ]


def _by_column(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {key: [row[key] for row in rows] for key in (rows[0] if rows else ())}
