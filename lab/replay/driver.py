"""Runs the scheduler and the auditor over a batch, one slice of the log at a time."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from lab.kernel.audit.efficiency.setup import Brief
from lab.kernel.audit.setup import AUDITOR, audit_slice, new_audit
from lab.kernel.audit.state import Audit
from lab.kernel.engine.setup import MOST_HOLDINGS, Tuning
from lab.kernel.jit.entry import Entry
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.replay.checks import allowances, unchecked
from lab.replay.pack import Array, Batch, pack
from lab.replay.schedulers import SCHEDULERS
from lab.replay.unpack import events_table, outcomes_table, shares_table
from lab.replay.violations import AUDITED, NEED_BELIEFS, NEED_NODES, violations_table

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
    with_shares: bool = False
    invariants: Collection[str] = ()  # to check whatever it costs
    only_named: bool = False  # of the efficiency invariants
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
    shares: pl.DataFrame | None  # as the scheduler computed them, if they are wanted
    applicable: Sequence[str]  # the invariants that mean something under the policy
    unchecked: Sequence[str]
    has_admissions: bool
    compiled: bool
    seconds: Stopwatch


def replay(load: Callable[[], Trace], policy: Policy, options: Options) -> Iterator[pl.DataFrame | Replayed | None]:
    """Yields each slice's events, or None if they are not wanted, and at last the outcome."""
    seconds, scheduler = Stopwatch(), SCHEDULERS[policy.scheduler]
    with seconds.timing("load"):
        trace, keys = scheduler.prepare(load(), policy), scheduler.lane_keys(policy)
        batch = pack(trace, policy, options.seed, options.tuning.shortcuts, keys, scheduler.layouts(trace, policy))
    trace = batch.trace
    compiled = _should_compile(batch, policy, options.scale) if options.compiled is None else options.compiled
    with seconds.timing("compile"):
        if compiled:
            load_kernels(kernels_of(policy), options.watcher)
    audit, found, shares = yield from _simulate(batch, policy, options, compiled, seconds)
    trace_tallies = pl.DataFrame(audit.arrays["trace_tallies"]).with_columns(trace.ids)
    if trace_tallies["guarantees_exceeded"].any():
        trace.notes.warnings.append("guarantee-kept is not judged while the guarantees add up to more than the cluster")
    queue_tallies = pl.DataFrame(audit.arrays["queue_tallies"][: trace.queues.height])
    outcomes, violations = outcomes_table(batch, audit), violations_table(batch, found)
    left_out = unchecked(audit)
    inapplicable = {*NEED_BELIEFS, *(() if trace.nodes.height else NEED_NODES)} - {*scheduler.beliefs(policy)}
    del batch, audit  # the caller has use for the memory
    yield Replayed(
        trace,
        outcomes,
        violations,
        trace_tallies,
        queue_tallies,
        pl.concat(shares) if shares else None,
        [name for name in AUDITED if name not in inapplicable],
        left_out,
        scheduler.admits,
        compiled,
        seconds,
    )


def kernels_of(policy: Policy) -> list[Entry[Any]]:
    return [SCHEDULERS[policy.scheduler].entry, AUDITOR]


def load_kernels(entries: Sequence[Entry[Any]], watcher: Watcher) -> None:
    with watcher.compiling() if not all(entry.is_cached for entry in entries) else nullcontext():
        for entry in entries:
            entry.load()


def _should_compile(batch: Batch, policy: Policy, scale: float) -> bool:
    mode = os.environ.get("LAB_JIT") or "auto"
    if mode not in ("always", "never", "auto"):
        raise InputError(f"LAB_JIT: {quoted(mode)} is not known; use always, never or auto")
    if mode != "auto" or all(entry.is_loaded for entry in kernels_of(policy)):
        return mode != "never"
    nodes = int(batch.inputs.arrays["traces"]["nodes"].max())
    cost_a_pod = (2 + nodes / 20) * (3 if policy.rules in ("srtf", "las", "easy", "strict", "volcano", "kueue") else 1)
    work = scale * (
        int(batch.inputs.arrays["jobs"]["replicas"].sum()) * cost_a_pod + nodes + batch.trace.changes.height
    )
    return work > (_WORTH_LOADING if all(entry.is_cached for entry in kernels_of(policy)) else _WORTH_COMPILING)


def _simulate(
    batch: Batch, policy: Policy, options: Options, compiled: bool, seconds: Stopwatch
) -> Generator[pl.DataFrame | None, None, tuple[Audit, list[Array], list[pl.DataFrame]]]:
    scheduler, found, shares = SCHEDULERS[policy.scheduler], [], []
    with seconds.timing("simulate"):
        state = scheduler.new_state(batch, policy, options.tuning)
        log, clock = state.sim.log, state.sim.record("clock")
    with seconds.timing("audit"):
        allowed = allowances(batch.inputs, options.invariants, options.only_named)
        brief = Brief(allowed, scheduler.by_weight(policy), options.tuning.shortcuts, scheduler.admits)
        audit = new_audit(batch.inputs, log, brief)
    steps, reported = 64, 0.0
    while clock["trace"] < len(batch.trace.ids):
        clock["steps_left"], first_trace, began = steps, int(clock["trace"]), time.perf_counter()
        with seconds.timing("simulate"), _within_limits():
            scheduler.entry(state, compiled)
        with seconds.timing("audit"), _within_limits():
            found += audit_slice(audit, compiled)
        # A step can take a microsecond or a second, and Ctrl-C waits for the call.
        took, taken = time.perf_counter() - began, steps - max(int(clock["steps_left"]), 0)
        steps = max(min(int(taken * _SLICE_SECONDS / max(took, 1e-6)), 4 * steps, 2**20), 1)
        done = int(clock["next_job"]) / max(len(batch.inputs.arrays["jobs"]), 1) * batch.trace.jobs.height
        options.watcher.advance(done - reported)
        reported = done
        yield events_table(batch, log, first_trace) if options.with_events else None
        if options.with_shares:
            shares.append(shares_table(batch, log))
        log.arrays["size"].fill(0)
    batch.trace.notes.warnings += scheduler.warnings(state)
    return audit, found, shares


@contextmanager
def _within_limits() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(
            f"the run goes beyond the limit of {error}: the lab takes {MOST_HOLDINGS:,} groups of pods at once, and "
            f"{limits.TIME_MS // 10**3:,} seconds of work; make the trace smaller"
        ) from None
