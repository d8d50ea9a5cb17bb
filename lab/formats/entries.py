"""The entries of a scenario, and the cells of the tables that each fills.

The same entries serve a change's `set` and `--set`, so nothing in them is required but by their reader.
"""

import json
from typing import Annotated, Any

from lab.formats.fields import (
    Amounts,
    Boolean,
    Ceilings,
    Duration,
    Entry,
    Labels,
    Models,
    Name,
    PodCounts,
    Priority,
    Replicas,
    Text,
    Time,
    one_of,
    whole,
)
from lab.model import limits
from lab.model.trace import QUOTAS, RESOURCE

AMOUNT_PREFIXES = {"resources": RESOURCE, "requests": RESOURCE} | {quota: f"{quota}:" for quota in QUOTAS}
JSON_FIELDS = ("labels", "node_selector", "placed")


class NodeEntry(Entry):
    name: Name | None = None
    count: Annotated[int, whole(0, limits.NODES)] | None = None
    resources: Amounts | None = None
    gpu_model: Name | None = None
    labels: Labels | None = None


class QueueFields(Entry):
    weight: Annotated[int, whole(0, limits.WEIGHT)] | None = None
    capability: Ceilings | None = None
    guarantee: Amounts | None = None
    deserved: Amounts | None = None
    reclaimable: Boolean | None = None
    priority: Priority | None = None
    parent: Text | None = None
    state: Annotated[str, one_of("open", "closed")] | None = None


class QueueEntry(QueueFields):
    name: Name | None = None


class PodFields(Entry):
    name: Name | None = None
    replicas: Replicas | None = None
    requests: Amounts | None = None
    gpu_models: Models = None
    node_selector: Labels | None = None


class TaskEntry(PodFields):
    min_replicas: Annotated[int, whole(0, limits.REPLICAS)] | None = None


class JobEntry(PodFields):
    count: Annotated[int, whole(0, limits.COUNTED_JOBS)] | None = None
    queue: Name | None = None
    user: Name | None = None
    submit: Time | None = None
    duration: Duration | None = None
    estimate: Duration | None = None
    priority: Priority | None = None
    preemptible: Boolean | None = None
    min_replicas: Replicas | None = None
    placed: PodCounts | None = None
    tasks: list[TaskEntry] | None = None


class ChangeEntry(Entry):
    at: Time | None = None
    queue: Name | None = None
    set: QueueFields | None = None
    cancel: Name | None = None
    remove_node: Name | None = None
    add_node: NodeEntry | None = None
    apply: list[Any] | None = None


def cells(entry: Entry) -> dict[str, Any]:
    """What was written, by column. Lists of further entries are left to the caller."""
    row: dict[str, Any] = {}
    for field, value in vars(entry).items():
        if value is None or isinstance(value, list):
            continue
        if field in AMOUNT_PREFIXES:
            row |= {AMOUNT_PREFIXES[field] + resource: amount for resource, amount in value.items()}
        elif isinstance(value, Entry):
            row[field] = entry_as_text(value)
        else:
            row[field] = pairs_as_text(value) if field in JSON_FIELDS else value
    return row


def pairs_as_text(pairs: dict[str, Any]) -> str | None:
    return json.dumps(pairs) if pairs else None


def entry_as_text(entry: Entry) -> str:
    """Its cells, and the `fields` that were named: an empty `capability` fills no cell, yet replaces the old one."""
    return json.dumps(cells(entry) | {"fields": sorted(entry.model_fields_set)})
