"""One replay of a snapshot up to its present, from which the reasons of any of its jobs can be read."""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.diagnosis.explainer import Explainer, causes_of
from lab.diagnosis.watching import LoadedTrace, PausedRun, WatchedRun
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.jit import NONE
from lab.model import observations as states
from lab.model.explanation import WOULD_START, Cause
from lab.model.observations import Observation
from lab.model.units import SECOND, format_seconds
from lab.replay.pack import Array

_UNKNOWN = "so the cause is something that the dump lacks, or that the lab does not model"
_DECISIONS = (Kind.ADMIT, Kind.RELEASE, Kind.REFUSE, Kind.REJECT, Kind.CANCEL, Kind.FINISH)


def present_of(loaded: LoadedTrace) -> int | None:
    """None unless the trace is a snapshot of a cluster, in which all jobs that have not ended arrive at once."""
    if (observed := loaded.batch.observed) is None:
        return None
    submits = loaded.batch.inputs.arrays["jobs"]["submit"]
    live = submits[observed.where(~pl.col("state").is_in(states.ENDED))]
    return int(live.max() if len(live) else submits.max())


class Present(WatchedRun):
    """It is paused at the end of that instant. The model has had its turn, and may have started pending jobs."""

    def __init__(self, loaded: LoadedTrace, explainer: Explainer, job: int, at: int) -> None:
        assert loaded.batch.observed is not None
        self.at, self.observed, self._explainer = at, loaded.batch.observed, explainer
        jobs = len(loaded.batch.inputs.arrays["jobs"])
        self.decisions = np.zeros(jobs, Event.dtype)
        """By job, the last that was logged."""
        self.is_admitted, self._is_released = np.zeros(jobs, bool), np.zeros(jobs, bool)
        super().__init__(loaded, job, at - 1)
        next((None for _ in self.pauses() if self.now >= at), None)
        is_unadmitted = self.observed.where(pl.col("state").is_in(states.UNADMITTED) & (pl.col("pods") == 0))
        is_unplaced = self.observed.where((pl.col("state") != states.RUNNING) & (pl.col("pods") == 0))
        self.admitted_only_here = frozenset(np.flatnonzero(is_unadmitted & self.is_admitted).tolist())
        self.placed_only_here = frozenset(np.flatnonzero(is_unplaced & (self.pods > 0)).tolist())

    @property
    def pods(self) -> Array:
        return self.sim.arrays["jobs"]["pods"]

    def note_events(self, events: Array) -> None:
        decisions = events[np.isin(events["kind"], _DECISIONS) & (events["job"] != NONE)]
        self.decisions[decisions["job"]] = decisions
        admissions = decisions[np.isin(decisions["kind"], (Kind.ADMIT, Kind.RELEASE))]
        self._is_released[admissions["job"]] = admissions["kind"] == Kind.RELEASE
        self.is_admitted[admissions["job"]] = (admissions["kind"] == Kind.ADMIT) & (
            admissions["reason"] != Reason.UNMANAGED
        )

    def turned_to(self, job: int) -> "Present":
        """A scheduler that cannot tell another job's refusals afterwards needs a replay for it."""
        if job == self.job:
            return self
        if (diagnose := self._explainer.diagnose_again) is None:
            return Present(self.loaded, self._explainer, job, self.at)
        self.watch(job, self.decisions[job : job + 1])
        PausedRun(self).evaluate(diagnose)
        return self

    def causes(self, seen: Observation) -> tuple[Cause, ...]:
        """Those of the watched job. The first says so if the model departs from the snapshot."""
        if seen.state == states.STARTING:
            return (self._cause("starting", "its pods have their nodes, and their containers have not started"),)
        if seen.state == states.RUNNING and self.pods[self.job] < seen.pods:
            return (self._cause("would-evict", "the lab's model would take pods from it now"),)
        if seen.state == states.RUNNING and not seen.pods:
            return ()
        if seen.is_pending and self.job_state in ("running", "finished"):
            return (self._cause(WOULD_START, f"the lab's model would start it now, {_UNKNOWN}"),)
        causes = causes_of(self._explainer, PausedRun(self))
        if seen.state == states.BACKING_OFF:
            text = f"it was evicted, and is queued again in {format_seconds(seen.requeue_in / SECOND)}"
            return tuple(_reworded(each, text) if each.reason == states.BACKING_OFF else each for each in causes)
        if seen.admitted_as and self.job in self.admitted_only_here:
            return (self._cause("would-admit", f"the lab's model would admit it now, {_UNKNOWN}"), *causes)
        if seen.admitted_as and seen.state in states.HOLDING and self._is_released[self.job]:
            return (self._cause("would-evict", "the lab's model would take its admission from it now"), *causes)
        return causes

    def _cause(self, reason: str, text: str) -> Cause:
        paused = PausedRun(self)
        queue, job = paused.queues[paused.queue_of(self.job)], paused.name_of(self.job)
        return Cause(stage="snapshot", rule=reason, reason=reason, resource=None, queue=queue, message=text, job=job)


def _reworded(cause: Cause, text: str) -> Cause:
    return replace(cause, message=f"{cause.stage}, {cause.rule}, queue {cause.queue}: {text}")
