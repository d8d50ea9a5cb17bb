"""The sentences of `lab explain` for the nodes that pod affinity, anti-affinity and host ports close to a pod."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from lab.diagnosis.watching import PausedRun, in_words
from lab.kernel.jit import NONE
from lab.model.pod_affinity import HostPort, Term
from lab.model.units import counted
from lab.replay.arrays import Array
from lab.replay.pod_groups import Template
from lab.replay.pod_links import domains_of

_MOST_NAMED = 3


def closed_by_pods(run: PausedRun, task: int, roomy: Array) -> list[str]:
    """Why the task's pods cannot use all the nodes that are `roomy`, which would take one but for other pods."""
    if not run.batch.links.keys or not roomy.any():
        return []
    survey = _Survey(run, task, roomy)
    return list(dict.fromkeys([*survey.anti_affinity(), *survey.ports(), *survey.affinity()]))


class _Survey:
    def __init__(self, run: PausedRun, task: int, roomy: Array) -> None:
        self._run, self._roomy = run, roomy
        self._own = self._template(task)
        self._job = int(run.inputs["tasks"]["job"][task])
        self._is_one_of_many = run.inputs["jobs"]["replicas"][self._job] > 1
        self._running = [] if run.replay.job_state == "rejected" else list(self._allocations())
        self._domains: dict[str | None, Array] = {}

    def anti_affinity(self) -> Iterator[str]:
        own = self._own
        for term in () if own.is_bound else own.anti_affinity:
            subject = f"its pod anti-affinity for {term}"
            yield from self._ruled_out(subject, term.topology_key, partial(Template.is_matched_by, term=term))
            if own.is_matched_by(term) and self._is_one_of_many and self._has_key(term.topology_key):
                domains = self._of(term.topology_key)[self._roomy]
                places = len(np.unique(domains[domains != NONE]))
                yield f"{subject} allows one of its pods in each domain, and {places:,} {_have(places)} room"
        others = dict.fromkeys(term for template, _, _ in self._running for term in template.anti_affinity)
        for term in (each for each in others if own.is_matched_by(each) and not own.is_bound):
            if term not in own.anti_affinity:
                yield from self._ruled_out(
                    f"other pods' anti-affinity for {term}", term.topology_key, partial(_has_term, term)
                )

    def ports(self) -> Iterator[str]:
        for port in self._own.ports:
            yield from self._ruled_out(f"its host port {port}", None, partial(_takes_port, port))
            if self._is_one_of_many:
                places = int(self._roomy.sum())
                yield f"its host port {port} allows one of its pods on each node, and {places:,} {_have(places)} room"

    def affinity(self) -> Iterator[str]:
        terms = () if self._own.is_bound else self._own.affinity
        peers = [(job, node) for template, job, node in self._running if all(map(template.is_matched_by, terms))]
        for term in terms:
            subject, domains = f"its pod affinity for {term}", self._of(term.topology_key)
            if unlabelled := int((domains[self._roomy] == NONE).sum()):
                yield f"{subject} rules out {counted(unlabelled, 'node')} with room that {_lack(unlabelled)} the key"
            elsewhere = int((self._roomy & (domains != NONE) & ~np.isin(domains, domains[[n for _, n in peers]])).sum())
            if peers and elsewhere:
                names = self._names([job for job, _ in peers])
                yield f"{subject} rules out {counted(elsewhere, 'node')} with room, as it must run beside {names}"
            elif not peers and not all(map(self._own.is_matched_by, terms)):
                yield f"{subject} finds no such pod running"
            elif not peers and self._is_one_of_many:
                yield f"{subject} keeps its pods in the domain of the first"

    def _ruled_out(self, subject: str, key: str | None, is_rival: Callable[[Template], bool]) -> Iterator[str]:
        domains = self._of(key)
        with_room = set(domains[self._roomy].tolist()) - {NONE}
        rivals = [
            (job, node) for template, job, node in self._running if domains[node] in with_room and is_rival(template)
        ]
        if rivals:
            closed = int((self._roomy & np.isin(domains, domains[[node for _, node in rivals]])).sum())
            names = self._names([job for job, _ in rivals])
            yield f"{subject} rules out {counted(closed, 'node')} with room, because of {names}"

    def _has_key(self, key: str) -> bool:
        """Whether the key limits the job at all, which it does not on a node that lacks it."""
        return bool((self._of(key)[self._roomy] != NONE).any())

    def _of(self, key: str | None) -> Array:
        if key not in self._domains:
            self._domains[key] = domains_of(self._run.batch.trace.nodes, key)
        return self._domains[key]

    def _names(self, jobs: Sequence[int]) -> str:
        distinct = sorted(set(jobs))
        names = ["its own pods" if job == self._job else self._run.name_of(job) for job in distinct[:_MOST_NAMED]]
        return in_words(names + ([counted(len(distinct) - len(names), "other job")] if distinct[_MOST_NAMED:] else []))

    def _template(self, task: int) -> Template:
        batch = self._run.batch
        return batch.links.templates[int(batch.links.template_of[batch.task_rows[task]])]

    def _allocations(self) -> Iterator[tuple[Template, int, int]]:
        """Each with its job and its node."""
        rows = self._run.on_nodes(np.ones_like(self._roomy), "running", "terminating")
        for task, node in self._run.sim.arrays["allocations"][rows][["task", "node"]].tolist():
            yield self._template(task), int(self._run.inputs["tasks"]["job"][task]), node


def _has_term(term: Term, template: Template) -> bool:
    return term in template.anti_affinity


def _takes_port(port: HostPort, template: Template) -> bool:
    return any(map(port.conflicts_with, template.ports))


def _have(count: int) -> str:
    return "has" if count == 1 else "have"


def _lack(count: int) -> str:
    return "lacks" if count == 1 else "lack"
