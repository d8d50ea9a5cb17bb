"""Every pending job of a snapshot with its cause, from one replay."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lab.commands.explain.search import explainer_of
from lab.commands.explain.snapshot import headline, pending_jobs, warnings_at_present
from lab.diagnosis.present import Present
from lab.diagnosis.watching import LoadedTrace
from lab.model.explanation import Cause
from lab.model.pending import PendingJob, PendingJobs
from lab.model.units import SECOND


def list_pending(loaded: LoadedTrace, at: int) -> PendingJobs:
    jobs = pending_jobs(loaded)
    return PendingJobs(
        policy=loaded.policy.name,
        at=at / SECOND,
        pending=tuple(_explained(Present(loaded, explainer_of(loaded), jobs[0], at), jobs)) if jobs else (),
        warnings=warnings_at_present(loaded),
    )


def _explained(run: Present, jobs: list[int]) -> Iterator[PendingJob]:
    """Alike jobs share their reasons. The first of them has its own, since the others may be behind it."""
    batch, turns = run.loaded.batch, Counter[object]()
    names = batch.trace.jobs["job"].cast(str).gather(batch.rows_of_jobs(np.array(jobs))).to_list()
    queues = batch.trace.queues["name"].gather(batch.inputs.arrays["jobs"]["queue"][jobs]).to_list()
    known: dict[object, tuple[str, tuple[Cause, ...]]] = {}
    for job, name, queue, kind in zip(jobs, names, queues, _kinds(run, jobs), strict=True):
        seen = run.observed[job]
        assert seen is not None
        kind = (*kind, seen.state, seen.admitted_as, seen.requeue_in, *run.victims.get(job, ()))
        key = (kind, min(turns[kind], 1))
        turns[kind] += 1
        if key not in known:
            known[key] = name, run.turned_to(job).causes(seen)
        first, causes = known[key]
        causes = tuple(replace(each, job=name) if each.job == first else each for each in causes)
        namespace, message = run.observed.namespaces[job], headline(name, seen, causes)
        yield PendingJob(name, namespace, queue, seen.state, seen.age / SECOND, message, causes, seen.messages)


def _kinds(run: Present, jobs: list[int]) -> Iterator[tuple[object, ...]]:
    """All that a job's reasons depend on. One that has pods is like no other."""
    specs, decisions = run.loaded.batch.inputs.arrays["jobs"][jobs], run.decisions[jobs]
    quotas, flavor_sets = run.loaded.batch.inputs.quotas.arrays, run.sim.arrays["flavor_sets"]
    columns = [
        run.observed.namespaces.gather(jobs).to_numpy(),
        *(specs[name] for name in ("job_class", "queue", "priority", "minimum", "replicas")),
        *(decisions[name] for name in ("kind", "reason")),
        run.is_admitted[jobs],
        np.where((run.pods[jobs] > 0) & ~run.sim.arrays["jobs"]["is_working"][jobs], jobs, -1 - run.pods[jobs]),
        *([flavor_sets[specs["first_task"]]] if len(flavor_sets) else []),
        *([quotas["local_of"][jobs]] if len(quotas["local_of"]) else []),
        run.observed.admissions.gather(specs["first_task"]).to_numpy(),
    ]
    return zip(*(each.tolist() for each in columns), strict=True)
