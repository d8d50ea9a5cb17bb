"""Reads a policy's `kube_scheduler`, which is set over each profile of the cluster's KubeSchedulerConfiguration."""

from dataclasses import replace
from typing import Annotated, Any

from lab.formats import fields, json_schema
from lab.formats.documents import Place
from lab.formats.fields import optional
from lab.formats.kubernetes.sections import choice, parsed, resource_named, whole
from lab.model.kube_scheduler import BY_SHAPE, MOST_WEIGHT, STRATEGIES, TOP_OF_SHAPE, VERSIONS, WEIGHTS


def _resources(written: Any) -> dict[str, int]:
    weights = fields.by_key(lambda _, weight: whole(0, 100)(weight))(written)
    return {resource_named(name): weight for name, weight in weights.items()}


def _shape(written: Any) -> dict[int, int]:
    points = fields.by_key(lambda used, score: (whole(0, 100)(used), whole(0, TOP_OF_SHAPE)(score)))(written)
    if not points:
        raise ValueError("this is empty; write scores by the percentage in use, like {0: 0, 100: 10}")
    return dict(sorted(points.values()))


def _balanced(written: Any) -> list[str]:
    return list(dict.fromkeys(map(resource_named, written if isinstance(written, list) else [written])))


def _weights(written: Any) -> dict[str, int]:
    return dict(
        fields.by_key(lambda name, weight: (choice(*WEIGHTS)(name), whole(0, MOST_WEIGHT)(weight)))(written).values()
    )


_RESOURCES = json_schema.by_name(json_schema.whole(0, 100))
_SHAPE = json_schema.by_name(json_schema.whole(0, TOP_OF_SHAPE))
_BALANCED = json_schema.either(json_schema.list_of(json_schema.NAME), json_schema.NAME)
_WEIGHTS = json_schema.mapping(
    {name: (f"Default: {weight}.", json_schema.whole(0, MOST_WEIGHT)) for name, weight in WEIGHTS.items()}
)
_VERSION = json_schema.one_of([*VERSIONS, *map(float, VERSIONS)])


class KubeSchedulerEntry(fields.Entry):
    strategy: Annotated[str, fields.parser(choice(*STRATEGIES), json_schema.one_of(STRATEGIES))] | None = optional(
        "How a resource in use is scored."
    )
    resources: Annotated[dict[str, int], fields.parser(_resources, _RESOURCES)] | None = optional(
        "The weight of each resource in that score. 0 leaves it out. Default: 1 for cpu and memory."
    )
    shape: Annotated[dict[int, int], fields.parser(_shape, _SHAPE)] | None = optional(
        "Of RequestedToCapacityRatio: scores from 0 to 10 by the percentage in use, like {0: 0, 100: 10}."
    )
    balanced: Annotated[list[str], fields.parser(_balanced, _BALANCED)] | None = optional(
        "The resources whose use is kept in balance. Default: [cpu, memory]."
    )
    weights: Annotated[dict[str, int], fields.parser(_weights, _WEIGHTS)] | None = optional(
        "The weight of each score plugin. 0 disables it."
    )
    percentage: Annotated[int, fields.whole(0, 100)] | None = optional(
        "Its percentageOfNodesToScore. Default: 0, at which it falls as the cluster grows."
    )
    version: Annotated[str, fields.parser(choice(*VERSIONS), _VERSION)] | None = optional(
        "Whose formula for balance it uses. Default: 1.34."
    )
    hard_affinity_weight: Annotated[int, fields.whole(0, 100)] | None = optional(
        "Its hardPodAffinityWeight. Default: 1."
    )
    spreads_by_default: fields.Boolean | None = optional(
        "Whether it spreads the pods of a job that has `spread_with`. Default: true."
    )


def read_kube_scheduler(place: Place) -> dict[str, Any]:
    """`--set` gives a weight under one key, like `resources.gpu`."""
    written = {}
    for path, value in parsed(place, fields.mapping).items():
        key, dot, name = str(path).partition(".")
        written[key] = {name: value} if dot else value
    entry = fields.read_entry(KubeSchedulerEntry, replace(place, value=written))
    keys = {key: value for key, value in entry if value is not None}
    return {"strategy": BY_SHAPE} | keys if "shape" in keys else keys
