"""The lint rules for jobs that their own pod affinity, anti-affinity or host ports keep from ever starting."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.diagnosis.candidates import Candidate, Confirmation, Reproducer, short_of
from lab.diagnosis.job_rules import NEVER_STARTS, rooms_of
from lab.diagnosis.lint_context import Job, LintContext
from lab.formats.written import Entry
from lab.kernel.jit import NONE
from lab.kernel.links import Relation
from lab.model.errors import quoted
from lab.model.node_matching import HOSTNAME_LABEL
from lab.model.pod_affinity import HostPort, Term
from lab.model.units import counted
from lab.replay.pod_groups import Template, Tie
from lab.replay.pod_links import OUTLINE, domains_of, link_pods

_OWN_PODS = {"labelSelector": {}, "matchLabelKeys": ["job-name"], "topologyKey": HOSTNAME_LABEL}


class _Part(NamedTuple):
    """One task of the job."""

    needed: int
    room: NDArray[np.int64]
    """How many of its pods each empty node holds."""
    template: Template
    ties: Sequence[Tie]


def lacks_domains(context: LintContext) -> Iterator[Candidate]:
    links = link_pods(context.trace)
    if not links.keys:
        return
    jobs = links.with_outlines(context.trace.jobs).with_columns(template=links.template_of)
    for job in context.distinct_jobs(jobs, OUTLINE):
        numbers = jobs.filter(pl.col("job").cast(pl.String) == job.name)["template"]
        parts = [
            _Part(task.needed, room, links.templates[number], links.ties[number])
            for task, room, number in zip(job.tasks, rooms_of(context, job), numbers, strict=False)
        ]
        if all(part.room.sum() >= part.needed for part in parts):  # else another rule has the cause
            yield from [*_kept_apart(context, job, parts), *_kept_together(context, job, parts)][:1]


def _kept_apart(context: LintContext, job: Job, parts: list[_Part]) -> Iterator[Candidate]:
    rules: list[Term | HostPort] = [each for part in parts for each in part.template.anti_affinity]
    rules += [each for part in parts for each in part.template.ports]
    for rule in dict.fromkeys(rules):
        bound = [part for part in parts if _keeps_own_pods_apart(part.template, rule)]
        domains = domains_of(context.nodes, rule.topology_key if isinstance(rule, Term) else None)
        room = sum((part.room for part in bound), np.zeros(len(domains), np.int64))
        places = len(np.unique(domains[(room > 0) & (domains != NONE)])) + int(room[domains == NONE].sum())
        if places < (needed := sum(part.needed for part in bound)):
            what = f"pod anti-affinity for {rule}" if isinstance(rule, Term) else f"host port {rule}"
            cause = f"needs {counted(needed, 'pod')}, and its {what} leaves places for {places:,}"
            nodes = [{"name": "place", "count": places, "resources": {"cpu": needed}}]
            fix = "add nodes or domains that hold its pods, or ask for fewer pods"
            own: Entry = {"pod_anti_affinity": [_OWN_PODS]} if isinstance(rule, Term) else {"host_ports": [rule.port]}
            yield _candidate(context, job, cause, fix, nodes, {"replicas": needed} | own)


def _keeps_own_pods_apart(template: Template, rule: Term | HostPort) -> bool:
    if isinstance(rule, HostPort):
        return rule in template.ports
    return rule in template.anti_affinity and template.is_matched_by(rule) and not template.is_bound


def _kept_together(context: LintContext, job: Job, parts: list[_Part]) -> Iterator[Candidate]:
    for part in (part for part in parts if part.needed):
        for tie in (each for each in part.ties if each.relation == Relation.NEEDS):
            term = next(each for each in part.template.affinity if each.topology_key == tie.key)
            domains = domains_of(context.nodes, tie.key)
            rooms = np.bincount(domains[domains != NONE], part.room[domains != NONE], 1)
            is_confined = tie.is_mutual and not tie.has_founder and _is_only_peer(parts, tie)
            most = int(rooms.max() if is_confined else rooms.sum())
            if most < part.needed:
                where = "in the largest domain" if is_confined and most else "on the nodes that have the key"
                cause = (
                    f"needs {counted(part.needed, 'pod')}, and its pod affinity for {term} leaves room for {most:,} "
                    + where
                )
                nodes = [{"name": "domain", "count": part.needed, "resources": {"cpu": most or 1}}]
                own = _OWN_PODS if most else _OWN_PODS | {"topologyKey": "missing"}
                fix = "label more nodes with the key and one value, or ask for fewer pods"
                yield _candidate(context, job, cause, fix, nodes, {"replicas": part.needed, "pod_affinity": [own]})


def _is_only_peer(parts: list[_Part], need: Tie) -> bool:
    """Whether every task of the job that meets the need also has it, so that none can go to another domain."""
    relations = ({each.relation for each in part.ties if each.group == need.group} for part in parts)
    return all(each != {Relation.PEER} for each in relations)


def _candidate(context: LintContext, job: Job, cause: str, fix: str, nodes: list[Entry], pods: Entry) -> Candidate:
    story = "Each node stands for a topology domain, and each CPU for the room that it has for one of the job's pods."
    entry = {"name": "job", **pods, "requests": {"cpu": 1}}
    repro = Reproducer(story, context.policy, nodes=nodes, jobs=[entry])
    confirmation = Confirmation(repro, short_of("job", pods["replicas"]), NEVER_STARTS, fix)
    cause = f"job {quoted(job.name)} {cause}"
    return Candidate("job-fits-no-node", context.job_location(job), cause, confirmation, topic=job.name)


RULES = (lacks_domains,)
