"""Replays a trace while watching one job, and reads the scheduler's state whenever the replay is paused."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal, NamedTuple

import numpy as np

from lab.kernel.engine.setup import Tuning
from lab.kernel.engine.state import Phase, Sim
from lab.kernel.engine.watch import WaitReason
from lab.kernel.events import Event, Kind, Reason, Stage
from lab.kernel.jit import NEVER, NONE
from lab.kernel.jit.interpreter import interpret
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import CPU, GPU, MEMORY, PODS, SECOND, format_amount, joined, scale_of, short_name
from lab.replay.arrays import Array
from lab.replay.hooks import compile_hooks, stepper
from lab.replay.pack import Batch, pack
from lab.replay.progress import ProgressListener
from lab.replay.quota_layouts import Layouts
from lab.replay.simulator import Simulator, load_kernels, should_compile
from lab.replay.slices import within_limits

_SLICE_SECONDS = 0.1
_WORK_AN_EVENT = 3
_ENDINGS = {Kind.FINISH: "finished", Kind.CANCEL: "cancelled", Kind.REJECT: "rejected"}


class Refusal(NamedTuple):
    """One rule that said no to a job: more was `asked` than was `available` beside what was `used`."""

    asked: int
    available: int
    used: int
    job: int
    other: int
    task: int
    queue: int
    resource: int
    flavor: int
    limit: int
    stage: Stage
    rule: IntEnum

    @property
    def key(self) -> tuple[int, int, int, int]:
        """What is left without the figures. A new period of a wait begins when this changes."""
        return self.stage, self.rule, self.queue, self.resource

    @property
    def is_about_victims(self) -> bool:
        return self.stage in (Stage.PREEMPT, Stage.RECLAIM)


@dataclass(frozen=True, kw_only=True)
class LoadedTrace:
    """A trace that is ready to be replayed any number of times."""

    batch: Batch
    policy: Policy
    simulator: Simulator
    layouts: Layouts | None
    compiled: bool
    rules: Mapping[int, IntEnum]
    """The rules that the scheduler's refusals can name, by their codes."""
    derived: dict[type, Any] = field(default_factory=dict)
    """What explanations have worked out from the batch, by its type."""

    def job_called(self, name: str) -> int:
        """The job's number in the kernel, or NONE if there is no such job."""
        rows = np.flatnonzero((self.batch.trace.jobs["job"].cast(str) == name).to_numpy())
        if not len(rows):
            return NONE
        return int(self.batch.inputs.arrays["tasks"]["job"][np.argmax(self.batch.task_rows == rows[0])])


def load(
    trace: Trace,
    policy: Policy,
    simulator: Simulator,
    *,
    own_rules: Iterable[IntEnum],
    seed: int,
    replays: int,
    listener: ProgressListener,
) -> LoadedTrace:
    """The number of `replays` to come decides whether compiling pays."""
    trace = simulator.prepared(trace, policy)
    layouts = simulator.layouts(trace, policy)
    batch = pack(trace, policy, seed, True, policy.traits.job_class_keys, layouts)
    compiled = should_compile(batch, policy, replays, [simulator.entry_point])
    if compiled:
        load_kernels([simulator.entry_point], listener)
        trace.notes.warnings += compile_hooks(policy.code)
    rules = {int(rule): rule for rule in (*Reason, *WaitReason, *own_rules)}
    return LoadedTrace(batch=batch, policy=policy, simulator=simulator, layouts=layouts, compiled=compiled, rules=rules)


class WatchedRun:
    """One replay, with no auditor. A step is one turn of the scheduler's loop, and is the same in each replay."""

    def __init__(self, loaded: LoadedTrace, job: int, until: int = NEVER, is_diagnosing: bool = True) -> None:
        self.loaded, self.job, self._simulator = loaded, job, loaded.simulator
        self.state: Any = self._simulator.new_state(loaded.batch, loaded.policy, Tuning())
        self._step = stepper(
            self._simulator.entry_point, self.state, loaded.policy.code, loaded.batch.users, loaded.compiled
        )
        self.sim: Sim = self.state.sim
        self._clock, self._head = self.sim.record("clock"), self.sim.watch.record("head")
        for name, value in {"job": job, "until": until, "is_on": True, "is_diagnosing": is_diagnosing}.items():
            self._head[name] = value
        self._events: list[Array] = [np.zeros(0, Event.dtype)]
        self._ending, self._slice = "", 64
        self._logged = self._inherited = 0
        self.plans: list[int] = []
        """For each of the job's `plan` events, the planned number of pods."""
        self.admitted_only_here = self.placed_only_here = frozenset[int]()
        """At the present of a snapshot: the jobs that the model has admitted or placed, and the cluster has not."""

    def watch(self, job: int, last_events: Array) -> None:
        """Turns to another job. Its refusals are unknown until the scheduler has diagnosed it."""
        self.job = self._head["job"] = job
        self._events, self._ending = [last_events], ""
        if self.sim.arrays["jobs"]["phase"][job] == Phase.ENDED:
            self._ending = _ENDINGS[last_events["kind"][-1]]

    def go_on_from(self, other: "WatchedRun", until: int, is_diagnosing: bool) -> None:
        """For a replay that has been given the other's tables."""
        self._events, self._ending, self.plans = [other.events], other._ending, [*other.plans]
        for name, value in {"until": until, "is_diagnosing": is_diagnosing, "is_past": False}.items():
            self._head[name] = value
        self._head["last_step"], self._inherited = self.step, int(self._clock["work"])

    def note_events(self, events: Array) -> None:
        """Is shown each slice of the log, with the events of all jobs."""

    @property
    def now(self) -> int:
        return int(self._clock["now"])

    @property
    def work(self) -> int:
        """What this replay has cost, in the units of `Clock.work`."""
        return _WORK_AN_EVENT * self._logged + int(self._clock["work"]) - self._inherited

    @property
    def step(self) -> int:
        return int(self._head["steps"])

    @property
    def last_step(self) -> int:
        """The last step so far that was not after the time `until`."""
        return int(self._head["last_step"])

    @property
    def job_state(self) -> str:
        job = self.sim.arrays["jobs"][self.job]
        if job["phase"] == Phase.ALIVE:
            return "running" if job["is_working"] else "waiting"
        return self._ending or "not-submitted"

    @property
    def events(self) -> Array:
        """The job's own events so far, and the evictions that were made for it."""
        return np.concatenate(self._events)

    @property
    def refusals(self) -> list[Refusal]:
        rows = self.sim.watch.arrays["refusals"][: self._head["refusals"]].tolist()
        return [Refusal._make((*row[:-2], Stage(row[-2]), self.loaded.rules[row[-1]])) for row in rows]

    @property
    def warnings(self) -> list[str]:
        caveats = self._simulator.caveats(self.state, self.loaded.batch)
        return [*self._simulator.warnings(self.state), *(each.message for each in caveats)]

    def pauses(self) -> Iterator[None]:
        """Yields after each instant that changes the job's state or what blocks it, and after some others."""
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
        """An instant takes several steps under an autoscaler, and when a job has a duration of 0."""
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
        self.note_events(events)
        self._logged += len(events)
        is_own = events["job"] == self.job
        if len(kept := events[is_own | (events["for_job"] == self.job)]):
            self._events.append(kept)
            self.plans += log.arrays["plans"]["after"][np.flatnonzero(is_own[events["kind"] == Kind.PLAN])].tolist()
            self._ending = next((_ENDINGS[kind] for kind in events["kind"][is_own] if kind in _ENDINGS), self._ending)
        log.arrays["size"].fill(0)


Held = dict[int, int]
"""Amounts by job."""
MOST_LISTED = 4
UNLIMITED = NEVER // 2**10  # and anything above: a quota that never binds may be below NEVER, so that sums fit


class PausedRun:
    """A view of a paused replay, which looks up names, quotas and the resources that each job holds."""

    def __init__(self, replay: WatchedRun) -> None:
        self.replay, self.job, self.state, self.sim = replay, replay.job, replay.state, replay.sim
        self.batch, self.policy = replay.loaded.batch, replay.loaded.policy
        self.inputs, self.resources = self.batch.inputs.arrays, self.batch.resources
        self.queues: list[str] = self.batch.trace.queues["name"].to_list()

    @property
    def refusals(self) -> list[Refusal]:
        """The refusals of the last instant. Of those that differ only in their figures, the first is kept."""
        distinct: dict[tuple[int, ...], Refusal] = {}
        for refusal in self.replay.refusals:
            distinct.setdefault((refusal.job, *refusal.key, refusal.limit, refusal.flavor), refusal)
        return list(distinct.values())

    def name_of(self, job: int) -> str:
        return str(self.batch.trace.jobs["job"][int(self.batch.rows_of_jobs(np.array([job]))[0])])

    def queue_of(self, job: int) -> int:
        return int(self.inputs["jobs"]["queue"][job])

    def queue_name(self, queue: int) -> str:
        """A scheduler may add a root of its own, after the queues of the trace."""
        return self.queues[queue] if queue < len(self.queues) else "root"

    def amount(self, value: float, resource: int) -> str:
        if value >= UNLIMITED:
            return "unlimited"
        text = format_amount(abs(round(value)), self.resources[resource]) or "0"
        return f"-{text}" if round(value) < 0 else text

    def of(self, value: float, resource: int) -> str:
        return f"{self.amount(value, resource)} {short_name(self.resources[resource])}"

    def natural(self, value: float, resource: int) -> float:
        return float(value) / scale_of(self.resources[resource])

    def tasks_of(self, job: int) -> range:
        return range(self.inputs["jobs"]["first_task"][job], self.inputs["jobs"]["end_task"][job])

    def request(self, task: int) -> Array:
        request: Array = self.inputs["requests"][self.inputs["tasks"]["shape"][task]]
        return request

    def by_interest(self, amounts: Array) -> list[int]:
        """The resources whose amount is above 0, with GPUs first and without `pods`."""
        order = {GPU: 0, CPU: 2, MEMORY: 3}
        some = [int(each) for each in np.flatnonzero(amounts > 0) if self.resources[each] != PODS]
        return sorted(some, key=lambda each: order.get(self.resources[each], 1))

    def asked_by(self, job: int) -> list[int]:
        return self.by_interest(np.sum([self.request(task) for task in self.tasks_of(job)], axis=0))

    def pod(self, task: int) -> str:
        request = self.request(task)
        return ", ".join(self.of(request[each], each) for each in self.by_interest(request)) or "nothing"

    def spec(self, queue: int) -> Any:
        return self.inputs["queues"][self.sim.arrays["queues"]["spec"][queue]]

    def written(self, quota: str, queue: int, resource: int) -> int:
        """A queue's `capability`, `guarantee` or `deserved`, as it is now."""
        return int(self.inputs[quota][self.sim.arrays["queues"]["spec"][queue], resource])

    def lineage(self, queue: int) -> Iterator[int]:
        while queue != NONE:
            yield queue
            queue = int(self.sim.arrays["queues"]["parent"][queue])

    def below(self, queue: int) -> list[int]:
        return [each for each in range(len(self.queues)) if queue in self.lineage(each)]

    def held(self, resource: int, queues: Sequence[int] | None = None) -> Held:
        """How much of a resource the running pods of each job hold."""
        pods = self.sim.arrays["task_pods"]
        return self.by_job(tasks := np.flatnonzero(pods), pods[tasks], resource, queues)

    def held_on(self, nodes: Array, resource: int) -> Held:
        pods = self.sim.arrays["allocations"][self.on_nodes(nodes, "running", "terminating")]
        return self.by_job(pods["task"], pods["pods"], resource)

    def on_nodes(self, nodes: Array, *states: Literal["running", "terminating"]) -> Array:
        """The rows of the allocations on the nodes for which `nodes` is true."""
        firsts = {"running": self.sim.arrays["node_allocations"], "terminating": self.sim.termination.arrays["on_node"]}
        following, found = self.sim.arrays["allocations"]["next_on_node"], []
        for first in (firsts[state] for state in states if len(firsts[state])):
            for index in first[np.flatnonzero(nodes)].tolist():
                while index != NONE:
                    found.append(index)
                    index = following[index]
        return np.array(found, np.int64)

    def by_job(
        self,
        tasks: Array,
        pods: Array,
        resource: int,
        queues: Sequence[int] | None = None,
        requests: Array | None = None,
    ) -> Held:
        """`requests` has what each shape counts for, if that is not what it asks for."""
        specs = self.inputs["tasks"][tasks]
        amounts = (self.inputs["requests"] if requests is None else requests)[specs["shape"], resource] * pods
        counts = (amounts > 0) & (queues is None or np.isin(self.inputs["jobs"]["queue"][specs["job"]], queues))
        jobs, places = np.unique(specs["job"][counts], return_inverse=True)
        return dict(zip(jobs.tolist(), map(int, np.bincount(places, amounts[counts])), strict=True))

    def evaluate(self, question: Callable[[Any], int | float | None]) -> Any:
        """Calls a kernel function on the scheduler's state, interpreted, and returns its result."""
        answers = []
        interpret(lambda state: answers.append(question(state)), self.state)
        return answers[0]

    def trace_call(self, queue: int, division: Callable[[Any], None]) -> list[Refusal]:
        """Calls a kernel function and returns the steps that it records for the queue. This ends the replay."""
        head = self.sim.watch.record("head")
        head["subject"], head["refusals"], head["is_recording"] = queue, 0, True
        self.evaluate(division)
        return self.replay.refusals


def seconds(milliseconds: int) -> str:
    """The exact time, in the form that `--at` accepts."""
    return f"{milliseconds / SECOND:.3f}".rstrip("0").rstrip(".")


def in_words(items: Iterable[str], most: int = MOST_LISTED) -> str:
    listed = list(items)
    shown = listed if len(listed) <= most + 1 else [*listed[:most], f"{len(listed) - most:,} more"]
    return joined(shown)
