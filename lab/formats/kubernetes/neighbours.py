"""Kernels see no pods that are no jobs. This names those whose ports, affinity or use of a quota bear on a job."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from lab.formats.kubernetes.inventory import Job, KueueObject, LivePod, Task
from lab.formats.kubernetes.pod_labels import selected_labels
from lab.formats.kubernetes.sections import Omission
from lab.model.errors import quoted
from lab.model.namespaces import ResourceQuota
from lab.model.pod_affinity import HostPort, Term, ports_in, selected_keys, terms_in
from lab.model.resource_quotas import resource_counted_by
from lab.model.units import PODS

_PORTS, _AFFINITY = "the host ports of pods that are no jobs", "pod affinity between jobs and pods that are no jobs"
_QUOTA = "what pods that are no jobs take of a ResourceQuota"


def with_shared_quotas_named(
    jobs: Sequence[Job], others: Sequence[LivePod], objects: Sequence[KueueObject]
) -> list[Job]:
    counted: dict[tuple[str, str | None], LivePod] = {
        (pod.manifest.namespace, resource): pod
        for pod in others
        for resource, amount in (pod.pod.requests | {PODS: 1}).items()
        if amount
    }
    shared = {
        each.manifest.namespace: Omission(_QUOTA, f"; {quoted(each.name)} also counts {_name(pod)}")
        for each in objects
        if isinstance(each.value, ResourceQuota)
        for key in each.value.hard
        if (pod := counted.get((each.manifest.namespace, resource_counted_by(key))))
    }
    return [
        replace(job, omissions=[*job.omissions, own]) if (own := shared.get(job.manifest.namespace)) else job
        for job in jobs
    ]


def with_neighbours_named(jobs: Sequence[Job], others: Sequence[LivePod]) -> list[Job]:
    others = [pod for pod in others if pod.node]
    has_rules = others and any(any(task.pod.rules) for job in jobs for task in job.tasks)
    if not has_rules and not any(pod.pod.rules.pod_anti_affinity for pod in others):
        return list(jobs)
    neighbours = _Neighbours(jobs, others)

    def named(job: Job) -> Job:
        found = [each for task in job.tasks for each in neighbours.omissions(job, task)]
        return replace(job, omissions=[*job.omissions, *found]) if found else job

    return list(map(named, jobs))


class _Neighbours:
    """Of pods that no term or port can tell apart, one stands for all."""

    def __init__(self, jobs: Sequence[Job], others: Sequence[LivePod]) -> None:
        rules = {task.pod.rules for job in jobs for task in job.tasks}
        cells = {cell for each in rules for cell in (each.pod_affinity, each.pod_anti_affinity)}
        cells |= {pod.pod.rules.pod_anti_affinity for pod in others}
        self._keys = {key for cell in cells for key in selected_keys(cell)}
        pods = {(pod.manifest.namespace, pod.pod.rules, *map(pod.pod.labels.get, self._keys)): pod for pod in others}
        self._pods = list(pods.values())
        self._ports = {port: pod for pod in self._pods for port in ports_in(pod.pod.rules.host_ports)}
        self._repelling = {
            term: pod
            for pod in self._pods
            for term in terms_in(pod.pod.rules.pod_anti_affinity, pod.manifest.namespace, pod.pod.labels)
        }
        self._first_match: Callable[[Term], LivePod | None] = functools.cache(self._find_match)

    def omissions(self, job: Job, task: Task) -> Iterator[Omission]:
        rules = task.pod.rules
        for port, pod in self._conflicts(ports_in(rules.host_ports)):
            yield Omission(_PORTS, f"; {_name(pod)} takes {port}, which {quoted(job.name)} asks for")
        cell, namespace = selected_labels(job, task, job.name, self._keys), job.manifest.namespace
        labels = {key: value for key, value in json.loads(cell or "{}").items() if value is not None}
        for verb, terms in (("needs", rules.pod_affinity), ("avoids", rules.pod_anti_affinity)):
            for pod in filter(None, map(self._first_match, terms_in(terms, namespace, labels))):
                yield Omission(_AFFINITY, f"; {quoted(job.name)} {verb} pods like {_name(pod)}")
        for term, pod in self._repelling.items():
            if _may_match(term, labels, namespace):
                yield Omission(_AFFINITY, f"; {_name(pod)} keeps away the pods of {quoted(job.name)}")

    def _conflicts(self, ports: Sequence[HostPort]) -> list[tuple[HostPort, LivePod]]:
        return [(own, pod) for own in ports for port, pod in self._ports.items() if own.conflicts_with(port)]

    def _find_match(self, term: Term) -> LivePod | None:
        return next((pod for pod in self._pods if _may_match(term, pod.pod.labels, pod.manifest.namespace)), None)


def _may_match(term: Term, labels: Mapping[str, str], namespace: str) -> bool:
    """The labels of namespaces may come from another file, so a selector on them is taken to match."""
    is_in_scope = namespace in term.namespaces or term.namespace_selector is not None
    return is_in_scope and term.selector is not None and term.selector.matches(labels)


def _name(pod: LivePod) -> str:
    return quoted(f"{pod.manifest.namespace}/{pod.manifest.name}")
