"""The entries of a scenario, and the table cells that each fills.

The same entries serve a change's `set` and `--set`, so they require no key. The schema and the scenario's reader do.
"""

import json
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import ConfigDict, create_model

from lab.formats import fields, job_documents, node_rules, pod_affinity
from lab.formats.dependencies import DEPENDS_ON
from lab.formats.fields import (
    Amounts,
    Boolean,
    Ceilings,
    Entry,
    Name,
    Priority,
    Quotas,
    Text,
    Time,
    one_of,
    optional,
    whole,
)
from lab.formats.node_groups import AFFINITY
from lab.model import limits
from lab.model.fields import JOB_FIELDS, NODE_FIELDS, NODE_STATE, Field, Kind, Source, column_names, written_in
from lab.model.trace import QUOTAS, RESOURCE

AMOUNT_PREFIXES = {"resources": RESOURCE, "requests": RESOURCE} | {quota: f"{quota}:" for quota in QUOTAS}
JSON_FIELDS = column_names([*NODE_FIELDS, *JOB_FIELDS], Kind.LABELS, Kind.POD_COUNTS)
DOCUMENTS = {
    "affinity": AFFINITY,
    "depends_on": DEPENDS_ON,
    "containers": job_documents.CONTAINERS,
    "under_kueue": job_documents.UNDER_KUEUE,
    "recorded_runs": job_documents.RECORDED_RUNS,
    "observed": job_documents.OBSERVED,
    "admission": job_documents.ADMISSION,
    "other_pods": job_documents.OTHER_PODS,
    "taints": node_rules.TAINTS,
    "tolerations": node_rules.TOLERATIONS,
    "pod_labels": pod_affinity.LABELS,
    "pod_affinity": pod_affinity.TERMS,
    "pod_anti_affinity": pod_affinity.TERMS,
    "preferred_pod_affinity": pod_affinity.PREFERRED_TERMS,
    "preferred_pod_anti_affinity": pod_affinity.PREFERRED_TERMS,
    "topology_spread": pod_affinity.SPREADS,
    "host_ports": pod_affinity.PORTS,
    "node_affinity": node_rules.REQUIRED_TERMS,
    "preferred_node_affinity": node_rules.PREFERRED_TERMS,
}
"""The form of each field of the kind `DOCUMENT`."""

_TYPES: dict[Kind, Any] = {
    Kind.NAME: Name,
    Kind.BOOLEAN: Boolean,
    Kind.DURATION: fields.Duration,
    Kind.INSTANT: Time,
    Kind.AMOUNTS: Amounts,
    Kind.GPU_MODELS: fields.Models,
    Kind.LABELS: fields.Labels,
    Kind.POD_COUNTS: fields.PodCounts,
}
_NEEDS_A_NAME = ConfigDict(json_schema_extra={"required": ["name"]})


def _entry_with(declared: Iterable[Field]) -> Any:
    """A base class with a key for each of these fields that a scenario can give."""
    keys: dict[str, Any] = {
        each.key or each.name: (_type_of(each) | None, optional(each.about))
        for each in written_in(Source.SCENARIO, declared)
    }
    return create_model("DeclaredKeys", __base__=Entry, **keys)


def _type_of(field: Field) -> Any:
    if field.kind == Kind.DOCUMENT:
        return DOCUMENTS[field.name].key_type
    return Annotated[int, whole(*field.bounds)] if field.kind == Kind.WHOLE else _TYPES[field.kind]


class NodeEntry(_entry_with(NODE_FIELDS)):  # type: ignore[misc]
    model_config = _NEEDS_A_NAME


class QueueFields(Entry):
    weight: Annotated[int, whole(0, limits.WEIGHT)] | None = optional("Its part of what is shared out. Default: 1.")
    capability: Ceilings | None = optional("Its ceiling, like {gpu: 8}.")
    guarantee: Quotas | None = optional("What is held back for it from every other queue.")
    deserved: Quotas | None = optional("Its share. Above it, the queue borrows.")
    reclaimable: Boolean | None = optional("Whether what it borrows may be taken back. Default: true.")
    priority: Priority | None = optional(
        "A queue of higher priority goes first, where the policy heeds that. Default: 0."
    )
    parent: Text | None = optional("The queue above it.")
    state: Annotated[str, one_of("open", "closed")] | None = optional(
        "A closed queue rejects new jobs, here and below. Default: open."
    )
    affinity: AFFINITY.key_type | None = optional(  # type: ignore[name-defined]
        "The groups of nodes that it uses under Volcano's plugin nodegroup, as in a Queue's spec."
    )


class QueueEntry(QueueFields):
    model_config = _NEEDS_A_NAME

    name: Name | None = optional("The queue's name.")


class TaskEntry(_entry_with(each for each in JOB_FIELDS if each.per_task)):  # type: ignore[misc]
    pass


class JobEntry(_entry_with(each for each in JOB_FIELDS if not (each.per_task and each.key))):  # type: ignore[misc]
    """It has the keys of a task too, except where a key such as `name` means the job's own field."""

    model_config = _NEEDS_A_NAME

    tasks: list[TaskEntry] | None = optional("Its kinds of pod, in place of `replicas` and `requests`.", minItems=1)


class SetFields(QueueFields, _entry_with(each for each in NODE_FIELDS if each.name in NODE_STATE)):  # type: ignore[misc]
    """What a change can set: a queue's fields, or a node's."""


class ChangeEntry(Entry):
    model_config = ConfigDict(json_schema_extra={"required": ["at"]})

    at: Time | None = optional("When it happens: seconds, or a duration like 2h.")
    queue: Name | None = optional("The queue that `set` changes.")
    node: Name | None = optional("The node that `set` changes.")
    set: SetFields | None = optional("Each field of the queue or node that is named here is replaced whole.")
    cancel: Name | None = optional("The job to cancel.")
    complete: Name | None = optional("The job of which some running pods succeed, and are not run again.")
    pods: Annotated[int, whole(1, limits.REPLICAS)] | None = optional("With `complete`: how many.")
    task: Name | None = optional("With `complete`: the task whose pods they are. Default: the last task's go first.")
    deactivate: Name | None = optional("The job that Kueue evicts, and does not admit until it is activated.")
    activate: Name | None = optional("The job that Kueue may admit again.")
    remove_node: Name | None = optional("The node that is lost, with its pods.")
    add_node: NodeEntry | None = optional("A node that joins.")
    apply: list[fields.KubernetesObject] | None = optional("Kubernetes objects to apply.")


def cells(entry: Entry) -> dict[str, Any]:
    """The entry's values by column. The caller handles lists of nested entries."""
    row: dict[str, Any] = {}
    for field, value in vars(entry).items():
        if value is None or isinstance(value, list):
            continue
        if field in AMOUNT_PREFIXES:
            row |= {AMOUNT_PREFIXES[field] + resource: amount for resource, amount in value.items()}
        elif isinstance(value, Entry):
            row[field] = entry_as_text(value)
        elif field in DOCUMENTS:
            row[field] = value or None
        else:
            row[field] = pairs_as_text(value) if field in JSON_FIELDS else value
    return row


def pairs_as_text(pairs: dict[str, Any]) -> str | None:
    return json.dumps(pairs) if pairs else None


def entry_as_text(entry: Entry) -> str:
    """The cells as JSON, with the keys that were given: an empty `capability` fills no cell, but replaces the old."""
    return json.dumps(cells(entry) | {"fields": sorted(entry.model_fields_set)})
