"""One replay of a snapshot up to its present, from which the reasons of any of its jobs can be read."""

from dataclasses import replace

import numpy as np
import polars as pl

from lab.diagnosis.explainer import Explainer, causes_of
from lab.diagnosis.watching import LoadedTrace, PausedRun, WatchedRun, in_words
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.jit import NONE
from lab.model import observations as states
from lab.model.explanation import WOULD_START, Cause
from lab.model.observations import Observation
from lab.model.units import SECOND, format_seconds
from lab.replay.arrays import Array

_UNKNOWN = "the cause is something that the dump lacks, or that the lab does not model"
_NO_PODS = "the lab's model would start it now, but its controller has made no pod; see its `kubectl describe`"
_OF_KUEUE = {
    states.DEACTIVATED: "its Workload is not active, so Kueue does not consider it",
    states.BACKING_OFF: "Kueue has evicted it, and queues it again in {delay}",
    states.RESERVED: "it holds its quota, and gets no pods until its admission checks are ready",
}
"""States that are their own cause, also under a policy that knows nothing of them."""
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
        self.victims: dict[int, dict[int, None]] = {}
        """By job, those from which the model has taken pods for it."""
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
        evictions = events[np.isin(events["kind"], (Kind.STOP, Kind.RELEASE)) & (events["for_job"] != NONE)]
        for job, victim in evictions[["for_job", "job"]].tolist():
            self.victims.setdefault(job, {})[victim] = None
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
        # An edit may have made a Workload active, and Kueue's model knows of that.
        is_modelled = seen.state == states.DEACTIVATED and self.loaded.policy.traits.uses_quota_objects
        if (text := _OF_KUEUE.get(seen.state)) and not is_modelled:
            reason = "admission-checks" if seen.state == states.RESERVED else seen.state
            cause = self._cause(reason, text.format(delay=format_seconds(seen.requeue_in / SECOND)), "admission")
            return (replace(cause, message=f"admission, {reason}, queue {cause.queue}: {cause.message}"),)
        if seen.state == states.ADMITTED and seen.lacks_pods and self.job_state == "running":
            return (self._cause(WOULD_START, _NO_PODS),)
        if seen.is_pending and self.job_state in ("running", "finished"):
            victims = in_words(map(PausedRun(self).name_of, self.victims.get(self.job, ())))
            how = f"by evicting {victims}; if the cluster is not doing that," if victims else "so"
            return (self._cause(WOULD_START, f"the lab's model would start it now, {how} {_UNKNOWN}"),)
        # A flavor that its pods cannot use is seldom why it waits.
        causes = tuple(sorted(causes_of(self._explainer, PausedRun(self)), key=lambda each: each.reason == "no-flavor"))
        if seen.admitted_as and self.job in self.admitted_only_here:
            return (self._cause("would-admit", f"the lab's model would admit it now, so {_UNKNOWN}"), *causes)
        if seen.admitted_as and seen.state in states.HOLDING and self._is_released[self.job]:
            return (self._cause("would-evict", "the lab's model would take its admission from it now"), *causes)
        return causes

    def _cause(self, reason: str, text: str, stage: str = "snapshot") -> Cause:
        paused = PausedRun(self)
        queue, job = paused.queues[paused.queue_of(self.job)], paused.name_of(self.job)
        return Cause(stage=stage, rule=reason, reason=reason, resource=None, queue=queue, message=text, job=job)
