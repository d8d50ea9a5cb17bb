"""Runs the scheduler and the auditor over a batch, one slice of the log at a time."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lab.kernel.audit.setup import AUDITOR, audit_slice, new_audit
from lab.kernel.audit.state import Audit
from lab.kernel.engine.setup import MOST_HOLDINGS, Tuning
from lab.kernel.jit.entry import Entry
from lab.kernel.schedulers.classic.setup import CLASSIC, new_classic
from lab.kernel.schedulers.classic.state import Classic, Discipline
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import MILLI
from lab.replay.pack import Array, Batch, pack
from lab.replay.unpack import events_table, outcomes_table
from lab.replay.violations import violations_table

ENTRIES: tuple[Entry[Any], ...] = (CLASSIC, AUDITOR)

# In pods: what the interpreter does while the kernels are loaded from the cache, and while they are compiled.
_WORTH_LOADING, _WORTH_COMPILING = 1_500, 20_000
_SLICE_SECONDS = 0.1


class Watcher:
    """Hears how a run goes, from any thread."""

    def expect(self, rows: int) -> None:
        """Once, with the rows of jobs to come."""

    def advance(self, rows: float) -> None:
        """So many more are done."""

    @contextmanager
    def compiling(self) -> Iterator[None]:
        yield


@dataclass(frozen=True)
class Options:
    seed: int = 0
    compiled: bool | None = None  # None: as LAB_JIT says
    with_events: bool = True
    tuning: Tuning = field(default_factory=Tuning)
    watcher: Watcher = field(default_factory=Watcher)
    scale: float = 1.0  # how many batches of this size the whole run has


class Stopwatch(dict[str, float]):
    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self[stage] = self.get(stage, 0.0) + time.perf_counter() - began


@dataclass(frozen=True)
class Replayed:
    """All that a batch leaves, but for its events."""

    trace: Trace
    outcomes: pl.DataFrame
    violations: pl.DataFrame
    trace_tallies: pl.DataFrame
    queue_tallies: pl.DataFrame
    compiled: bool
    seconds: Stopwatch


def replay(load: Callable[[], Trace], policy: Policy, options: Options) -> Iterator[pl.DataFrame | Replayed | None]:
    """Yields each slice's events, or None if they are not wanted, and at last the outcome."""
    seconds = Stopwatch()
    with seconds.timing("load"):
        batch = pack(load(), policy, options.seed, options.tuning.shortcuts)
    trace = batch.trace
    compiled = _should_compile(batch, policy, options.scale) if options.compiled is None else options.compiled
    with seconds.timing("compile"):
        if compiled:
            load_kernels(options.watcher)
    audit, found = yield from _simulate(batch, policy, options, compiled, seconds)
    trace_tallies = pl.DataFrame(audit.arrays["trace_tallies"]).with_columns(trace.ids)
    if trace_tallies["guarantees_exceeded"].any():
        trace.notes.warnings.append("guarantee-kept is not judged while the guarantees add up to more than the cluster")
    queue_tallies = pl.DataFrame(audit.arrays["queue_tallies"][: trace.queues.height])
    outcomes, violations = outcomes_table(batch, audit), violations_table(batch, found)
    del batch, audit  # the caller has use for the memory
    yield Replayed(trace, outcomes, violations, trace_tallies, queue_tallies, compiled, seconds)


def load_kernels(watcher: Watcher) -> None:
    with watcher.compiling() if not all(entry.is_cached for entry in ENTRIES) else nullcontext():
        for entry in ENTRIES:
            entry.load()


def _should_compile(batch: Batch, policy: Policy, scale: float) -> bool:
    mode = os.environ.get("LAB_JIT") or "auto"
    if mode not in ("always", "never", "auto"):
        raise InputError(f"LAB_JIT: {quoted(mode)} is not known; use always, never or auto")
    if mode != "auto" or all(entry.is_loaded for entry in ENTRIES):
        return mode != "never"
    nodes = int(batch.inputs.arrays["traces"]["nodes"].max())
    cost_a_pod = (1 if policy.placement == "first-fit" else 1 + nodes / 20) * (
        3 if policy.discipline in ("srtf", "las", "easy") else 1
    )
    work = scale * (
        int(batch.inputs.arrays["jobs"]["replicas"].sum()) * cost_a_pod + nodes + batch.trace.changes.height
    )
    return work > (_WORTH_LOADING if all(entry.is_cached for entry in ENTRIES) else _WORTH_COMPILING)


def new_scheduler(batch: Batch, policy: Policy, tuning: Tuning) -> Classic:
    thresholds = [threshold * MILLI for threshold in policy.thresholds]
    return new_classic(
        batch.inputs, tuning, batch.placement, Discipline[policy.discipline.upper()], thresholds, policy.promote_after
    )


def _simulate(
    batch: Batch, policy: Policy, options: Options, compiled: bool, seconds: Stopwatch
) -> Generator[pl.DataFrame | None, None, tuple[Audit, list[Array]]]:
    with seconds.timing("simulate"):
        scheduler = new_scheduler(batch, policy, options.tuning)
        log, clock = scheduler.sim.log, scheduler.sim.record("clock")
    with seconds.timing("audit"):
        audit, found = new_audit(batch.inputs, log), []
    steps, reported = 64, 0.0
    while clock["trace"] < len(batch.trace.ids):
        clock["steps_left"], before = steps, seconds["simulate"]
        with seconds.timing("simulate"), _within_limits():
            CLASSIC(scheduler, compiled)
        # A step can take a microsecond or a second, and Ctrl-C waits for the call.
        took, taken = seconds["simulate"] - before, steps - max(int(clock["steps_left"]), 0)
        steps = max(min(int(taken * _SLICE_SECONDS / max(took, 1e-6)), 4 * steps, 2**20), 1)
        with seconds.timing("audit"):
            found += audit_slice(audit, compiled)
        done = int(clock["next_job"]) / max(len(batch.inputs.arrays["jobs"]), 1) * batch.trace.jobs.height
        options.watcher.advance(done - reported)
        reported = done
        yield events_table(batch, log) if options.with_events else None
        log.record("size")["events"] = log.record("size")["devices"] = 0
    return audit, found


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(
            f"the run goes beyond the limit of {error}: the lab takes {MOST_HOLDINGS:,} groups of pods at once, and "
            f"{limits.TIME_MS // 10**3:,} seconds of work; make the trace smaller"
        ) from None
