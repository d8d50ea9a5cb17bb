"""Runs the scheduler and the auditor over a batch, one slice of the log at a time."""

import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import polars as pl

from lab.kernel.audit.setup import AuditOptions, audit_slice, new_audit
from lab.kernel.audit.state import Audit
from lab.kernel.engine.setup import MOST_ALLOCATIONS, Tuning
from lab.model import limits
from lab.model.errors import InputError, quoted
from lab.model.invariants import EFFICIENCY
from lab.model.policy import Policy
from lab.model.trace import Notes, Trace
from lab.model.units import counted
from lab.replay.arrays import Array
from lab.replay.hooks import compile_hooks, stepper
from lab.replay.pack import Batch, pack
from lab.replay.progress import ProgressListener
from lab.replay.simulator import Simulator, kernels_of, load_kernels, should_compile
from lab.replay.unpack import events_table, moves_table, outcomes_table, shares_table
from lab.replay.violations import AUDITED, NEED_NODES, NEED_REPORTED_STATE, allowances, unchecked, violations_table

_SLICE_SECONDS = 0.1


@dataclass(frozen=True)
class Options:
    seed: int = 0
    compiled: bool | None = None  # None: as LAB_JIT says
    with_events: bool = True
    with_shares: bool = False
    with_requests: bool = False  # the trace that is handed back keeps all columns of its jobs
    with_moves: bool = False
    invariants: Collection[str] = ()  # to check whatever it costs
    only_named: bool = False  # of the efficiency invariants
    tuning: Tuning = field(default_factory=Tuning)
    listener: ProgressListener = field(default_factory=ProgressListener)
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
    moves: pl.DataFrame | None = None  # the starts and stops, as numbers, if they are wanted


def replay(
    load: Callable[[], Trace], policy: Policy, simulator: Simulator, options: Options
) -> Iterator[pl.DataFrame | Replayed | None]:
    """Yields each slice's events, or None if they are not wanted, and at last the outcome."""
    seconds = Stopwatch()
    with seconds.timing("load"):
        trace, keys = simulator.prepared(load(), policy), policy.traits.job_class_keys
        batch = pack(trace, policy, options.seed, options.tuning.fast_paths, keys, simulator.layouts(trace, policy))
    trace = trace if options.with_requests else batch.trace
    compiled = options.compiled
    if compiled is None:
        compiled = should_compile(batch, policy, options.scale, kernels_of(simulator))
    with seconds.timing("compile"):
        if compiled:
            load_kernels(kernels_of(simulator), options.listener)
            trace.notes.warnings += compile_hooks(policy.code)
    moves: list[pl.DataFrame] = []
    audit, found, shares = yield from _simulate(batch, policy, simulator, options, compiled, seconds, moves)
    trace_tallies = pl.DataFrame(audit.arrays["trace_tallies"]).with_columns(trace.ids)
    if trace_tallies["guarantees_exceeded"].any():
        trace.notes.warnings.append("guarantee-kept is not judged while the guarantees add up to more than the cluster")
    queue_tallies = pl.DataFrame(audit.arrays["queue_tallies"][: trace.queues.height])
    outcomes, violations = outcomes_table(batch, audit), violations_table(batch, found)
    trace.notes.warnings += _supposed_starts(batch, audit)
    trace.notes.lacks_end_times = batch.observed is not None and batch.observed.lacks_end_times(batch.inputs.arrays)
    left_out = [] if _is_quota_only(batch, policy) else unchecked(audit)
    inapplicable = {*NEED_REPORTED_STATE, *(() if trace.nodes.height else NEED_NODES)} - {*policy.traits.reported_state}
    inapplicable |= set(EFFICIENCY if _is_quota_only(batch, policy) else ())
    del batch, audit  # the caller has use for the memory
    yield Replayed(
        trace=trace,
        outcomes=outcomes,
        violations=violations,
        trace_tallies=trace_tallies,
        queue_tallies=queue_tallies,
        shares=pl.concat(shares) if shares else None,
        applicable=[name for name in AUDITED if name not in inapplicable],
        unchecked=left_out,
        has_admissions=policy.traits.admits,
        compiled=compiled,
        seconds=seconds,
        moves=pl.concat(moves) if moves else None,
    )


def _supposed_starts(batch: Batch, audit: Audit) -> list[str]:
    if batch.observed is None:
        return []
    jobs = batch.observed.started_only_here(audit.arrays["outcomes"], batch.inputs.arrays["jobs"]["submit"])
    return [
        f"the lab's model starts {counted(len(jobs), 'job')} that the snapshot has pending, such as {quoted(name)}; "
        "`lab explain` shows what the cluster says"
        for name in batch.trace.jobs["job"].gather(batch.rows_of_jobs(jobs[:1])).cast(pl.String)
    ]


def _is_quota_only(batch: Batch, policy: Policy) -> bool:
    """A record without its nodes cannot tell whether room went to waste."""
    return policy.traits.pools_nodes and batch.trace.nodes.is_empty()


def _fitted(tuning: Tuning, batch: Batch) -> Tuning:
    """Clearing a log of the full size would take longer than a small trace does."""
    return replace(tuning, slice_size=min(tuning.slice_size, 4096 + 16 * batch.trace.jobs.height))


def _simulate(
    batch: Batch,
    policy: Policy,
    simulator: Simulator,
    options: Options,
    compiled: bool,
    seconds: Stopwatch,
    moves: list[pl.DataFrame],
) -> Generator[pl.DataFrame | None, None, tuple[Audit, list[Array], list[pl.DataFrame]]]:
    found, shares = [], []
    with seconds.timing("simulate"):
        state = simulator.new_state(batch, policy, _fitted(options.tuning, batch))
        step = stepper(simulator.entry_point, state, policy.code, batch.users, compiled)
        log, clock = state.sim.log, state.sim.record("clock")
    with seconds.timing("audit"):
        allowed = allowances(batch.inputs, options.invariants, options.only_named)
        brief = AuditOptions(
            allowances={} if _is_quota_only(batch, policy) else allowed,
            by_weight=policy.traits.shares_by_weight,
            fast_paths=options.tuning.fast_paths,
            admits=policy.traits.admits,
            pools_nodes=policy.traits.pools_nodes,
        )
        audit = new_audit(batch.inputs, log, brief)
    steps, reported = 64, 0.0
    while clock["trace"] < len(batch.trace.ids):
        clock["steps_left"], first_trace, began = steps, int(clock["trace"]), time.perf_counter()
        with seconds.timing("simulate"), within_limits():
            step()
        with seconds.timing("audit"), within_limits():
            found += audit_slice(audit, compiled)
        # A step can take a microsecond or a second, and Ctrl-C waits for the call.
        took, taken = time.perf_counter() - began, steps - max(int(clock["steps_left"]), 0)
        steps = max(min(int(taken * _SLICE_SECONDS / max(took, 1e-6)), 4 * steps, 2**20), 1)
        done = int(clock["next_job"]) / max(len(batch.inputs.arrays["jobs"]), 1) * batch.trace.jobs.height
        options.listener.advance(done - reported)
        reported = done
        yield events_table(batch, log, first_trace) if options.with_events else None
        if options.with_shares:
            shares.append(shares_table(batch, log))
        if options.with_moves:
            moves.append(moves_table(batch, log, first_trace))
        log.arrays["size"].fill(0)
    batch.trace.notes.warnings += simulator.warnings(state)
    for caveat in simulator.caveats(state, batch):
        batch.trace.notes.add(Notes([caveat.message], caveats={caveat.name: caveat}))
    return audit, found, shares


@contextmanager
def within_limits() -> Iterator[None]:
    try:
        yield
    except OverflowError as error:
        raise InputError(
            f"the run goes beyond the limit of {error}: the lab takes {MOST_ALLOCATIONS:,} groups of pods at once, and "
            f"{limits.TIME_MS // 10**3:,} seconds of work; make the trace smaller"
        ) from None
