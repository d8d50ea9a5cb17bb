"""Kueue's objects as a scenario's `manifests`, with no field that has its default."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from lab.formats.written import Entry, quantity
from lab.model.kueue.objects import Cohort, Objects, Quota, Rules
from lab.model.kueue.table import CLUSTER_QUEUE, COHORT, FLAVOR, LOCAL_QUEUE


def manifest(kind: str, name: str, spec: Entry) -> Entry:
    namespace, _, name = name.partition("/") if kind == LOCAL_QUEUE else ("", "", name)
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": metadata} | (
        {"spec": spec} if spec else {}
    )


def manifests(objects: Objects) -> list[Entry]:
    return list(_manifests(objects))


def _manifests(objects: Objects) -> Iterator[Entry]:
    for name, flavor in objects.flavors.items():
        spec = {
            "nodeLabels": dict(flavor.labels),
            "nodeTaints": _plain(flavor.taints),
            "tolerations": _plain(flavor.tolerations),
        }
        yield manifest(FLAVOR, name, {key: value for key, value in spec.items() if value})
    for name, cohort in objects.cohorts.items():
        yield manifest(COHORT, name, _spec(cohort, "parentName"))
    for name, queue in objects.cluster_queues.items():
        rules = _unusual(queue.rules.as_written(), Rules().as_written())
        yield manifest(CLUSTER_QUEUE, name, {"namespaceSelector": {}} | rules | _spec(queue, "cohortName"))
    for name, local in objects.local_queues.items():
        yield manifest(LOCAL_QUEUE, name, {"clusterQueue": local.cluster_queue})


def _plain(items: Iterable[Any]) -> list[Entry]:
    return [{key: value for key, value in asdict(each).items() if value} for each in items]


def _unusual(own: Entry, usual: Entry) -> Entry:
    return {
        key: _unusual(value, usual[key]) if isinstance(value, dict) else value
        for key, value in own.items()
        if value != usual.get(key)
    }


def _spec(node: Cohort, parent_key: str) -> Entry:
    groups = [
        {
            "coveredResources": list(next(iter(group.values()))),
            "flavors": [
                {"name": flavor, "resources": [_quota(*each) for each in quotas.items()]}
                for flavor, quotas in group.items()
            ],
        }
        for group in node.groups
    ]
    spec = {
        parent_key: node.parent,
        "fairSharing": node.weight != 1 and {"weight": node.weight},
        "resourceGroups": groups,
    }
    return {key: value for key, value in spec.items() if value}


def _quota(resource: str, quota: Quota) -> Entry:
    amounts = {
        "nominalQuota": quota.nominal,
        "borrowingLimit": quota.borrowing_limit,
        "lendingLimit": quota.lending_limit,
    }
    return {"name": resource} | {key: quantity(each, resource) for key, each in amounts.items() if each is not None}
