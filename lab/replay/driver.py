"""Runs the scheduler and the auditor over a batch, one slice of the log at a time."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import polars as pl

from lab.kernel.audit.setup import AuditOptions, audit_slice, new_audit
from lab.kernel.audit.state import Audit
from lab.kernel.engine.setup import Tuning
from lab.model.errors import quoted
from lab.model.invariants import EFFICIENCY
from lab.model.policy import Policy
from lab.model.trace import Notes, Trace
from lab.model.units import counted
from lab.replay.arrays import Array
from lab.replay.hooks import compile_hooks, stepper
from lab.replay.pack import Batch, pack
from lab.replay.progress import ProgressListener
from lab.replay.simulator import Simulator, kernels_of, load_kernels, should_compile
from lab.replay.slices import ahead, log_like, slices, within_limits
from lab.replay.stopwatch import Stopwatch
from lab.replay.unpack import EventTables, moves_table, outcomes_table, shares_table
from lab.replay.violations import AUDITED, NEED_NODES, NEED_REPORTED_STATE, allowances, unchecked, violations_table


@dataclass(frozen=True)
class Options:
    seed: int = 0
    compiled: bool | None = None  # None: as LAB_JIT says
    with_events: bool = True
    with_enums: bool = False  # the events' kinds, nodes and reasons are enums, which are quicker to store
    with_shares: bool = False
    with_requests: bool = False  # the trace that is handed back keeps all columns of its jobs
    with_moves: bool = False
    invariants: Collection[str] = ()  # to check whatever it costs
    only_named: bool = False  # of the efficiency invariants
    tuning: Tuning = field(default_factory=Tuning)
    listener: ProgressListener = field(default_factory=ProgressListener)
    scale: float = 1.0  # how many batches of this size the whole run has
    has_spare_thread: bool = False  # on which the scheduler can run ahead of the auditor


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
        made, log = slices(step, state.sim, seconds), state.sim.log
        if options.has_spare_thread:
            log = log_like(log)
            made = ahead(made, state.sim.log, log)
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
    events, reported = EventTables(batch, options.with_enums), 0.0
    with closing(made):
        for first_trace, submitted in made:
            with seconds.timing("audit"), within_limits():
                found += audit_slice(audit, compiled)
            done = submitted / max(len(batch.inputs.arrays["jobs"]), 1) * batch.trace.jobs.height
            options.listener.advance(done - reported)
            reported = done
            yield events.of(log, first_trace) if options.with_events else None
            if options.with_shares:
                shares.append(shares_table(batch, log))
            if options.with_moves:
                moves.append(moves_table(batch, log, first_trace))
    batch.trace.notes.warnings += simulator.warnings(state)
    for caveat in simulator.caveats(state, batch):
        batch.trace.notes.add(Notes([caveat.message], caveats={caveat.name: caveat}))
    return audit, found, shares
