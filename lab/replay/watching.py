"""Replays one trace with one job watched, and with no auditor. Between two steps, the kernel's state can be read."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from lab.kernel.engine.setup import Tuning
from lab.kernel.engine.state import Phase, Sim
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Event, Kind, Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.compiling import load_kernels, should_compile
from lab.replay.driver import within_limits
from lab.replay.hooks import compile_hooks, stepper
from lab.replay.pack import Array, Batch, pack
from lab.replay.progress import ProgressListener
from lab.replay.quota_layouts import Layouts
from lab.replay.simulator import Simulator

_SLICE_SECONDS = 0.1
_ENDINGS = {Kind.FINISH: "finished", Kind.CANCEL: "cancelled", Kind.REJECT: "rejected"}


class Noted(NamedTuple):
    """A row of the kernel's notes."""

    asked: int
    available: int
    used: int
    job: int
    other: int
    task: int
    queue: int
    resource: int
    flavor: int
    stage: Stage
    rule: Reason | WaitReason

    @property
    def gist(self) -> tuple[int, int, int, int]:
        return self.stage, self.rule, self.queue, self.resource

    @property
    def is_about_victims(self) -> bool:
        return self.stage in (Stage.PREEMPT, Stage.RECLAIM)


@dataclass(frozen=True)
class Loaded:
    """A trace that is ready to be replayed any number of times."""

    batch: Batch
    policy: Policy
    simulator: Simulator
    layouts: Layouts | None
    compiled: bool

    def job_called(self, name: str) -> int:
        """The kernels' number, or NONE."""
        rows = np.flatnonzero((self.batch.trace.jobs["job"].cast(str) == name).to_numpy())
        if not len(rows):
            return NONE
        return int(self.batch.inputs.arrays["tasks"]["job"][np.argmax(self.batch.task_rows == rows[0])])


def load(
    trace: Trace, policy: Policy, simulator: Simulator, seed: int, replays: int, listener: ProgressListener
) -> Loaded:
    """The number of `replays` to come decides whether compiling pays."""
    trace = simulator.prepare(trace, policy)
    layouts = simulator.layouts(trace, policy)
    batch = pack(trace, policy, seed, True, policy.traits.job_class_keys, layouts)
    compiled = should_compile(batch, policy, replays, [simulator.entry_point])
    if compiled:
        load_kernels([simulator.entry_point], listener)
        trace.notes.warnings += compile_hooks(policy.code)
    return Loaded(batch, policy, simulator, layouts, compiled)


class Watched:
    """One replay. A *step* is one turn of the scheduler's loop, and has the same number in every replay."""

    def __init__(self, loaded: Loaded, job: int, until: int = NEVER, is_diagnosing: bool = True) -> None:
        self.loaded, self.job, self._simulator = loaded, job, loaded.simulator
        self.state: Any = self._simulator.new_state(loaded.batch, loaded.policy, Tuning())
        self._step = stepper(
            self._simulator.entry_point, self.state, loaded.policy.code, loaded.batch.users, loaded.compiled
        )
        self.sim: Sim = self.state.sim
        self._clock, self._head = self.sim.record("clock"), self.sim.watch.record("head")
        for field, value in {"job": job, "until": until, "is_on": True, "is_diagnosing": is_diagnosing}.items():
            self._head[field] = value
        self._events: list[Array] = [np.zeros(0, Event.dtype)]
        self._ending, self._slice = "", 64
        self.plans: list[int] = []
        """For each of the job's `plan` events, the count that it came to."""

    @property
    def now(self) -> int:
        return int(self._clock["now"])

    @property
    def step(self) -> int:
        return int(self._head["steps"])

    @property
    def last_step(self) -> int:
        """So far, the last that is not after `until`."""
        return int(self._head["last_step"])

    @property
    def standing(self) -> str:
        job = self.sim.arrays["jobs"][self.job]
        if job["phase"] == Phase.ALIVE:
            return "running" if job["is_working"] else "waiting"
        return self._ending or "not-submitted"

    @property
    def events(self) -> Array:
        """So far: the job's own, and the evictions that were made for it."""
        return np.concatenate(self._events)

    @property
    def notes(self) -> list[Noted]:
        rows = self.sim.watch.arrays["refusals"][: self._head["refusals"]].tolist()
        return [
            Noted._make(
                (*row[:-2], Stage(row[-2]), WaitReason(row[-1]) if row[-1] >= min(WaitReason) else Reason(row[-1]))
            )
            for row in rows
        ]

    @property
    def warnings(self) -> list[str]:
        return self._simulator.warnings(self.state)

    def pauses(self) -> Iterator[None]:
        """Yields after each instant that changes the job's state or its notes' gist, and after some others."""
        while self._clock["trace"] == 0:
            self._call(self._slice)
            self._end_instant()
            if self._clock["in_trace"]:
                yield

    def run_to(self, step: int) -> None:
        while self.step < step and self._clock["trace"] == 0:
            self._call(min(step - self.step, self._slice))
        self._end_instant()

    def _end_instant(self) -> None:
        """An instant takes several steps under EDL, and when a job has a duration of 0."""
        due, first = self.sim.completions.record("head"), self.sim.completions.arrays["slots"][1]
        while self._clock["in_trace"] and (self._head["is_midway"] or (due["size"] and first["key"] == self.now)):
            self._call(1)

    def _call(self, steps: int) -> None:
        self._clock["steps_left"], before, began = steps, self.step, time.perf_counter()
        with within_limits():
            self._step()
        # Ctrl-C waits for the call.
        pace = (self.step - before) / max(time.perf_counter() - began, 1e-6)
        self._slice = max(min(int(pace * _SLICE_SECONDS), 4 * self._slice, 2**20), 1)
        self._read_log()

    def _read_log(self) -> None:
        log = self.sim.log
        events = log.arrays["events"][: log.record("size")["events"]]
        is_own = events["job"] == self.job
        if len(kept := events[is_own | (events["for_job"] == self.job)]):
            self._events.append(kept)
            self.plans += log.arrays["plans"]["after"][np.flatnonzero(is_own[events["kind"] == Kind.PLAN])].tolist()
            self._ending = next((_ENDINGS[kind] for kind in events["kind"][is_own] if kind in _ENDINGS), self._ending)
        log.arrays["size"].fill(0)
