"""Loads and replays batches on all threads. Every command that simulates goes through here."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import polars as pl

from lab.commands.inputs import BatchRequest, listed
from lab.formats.resolve.nodes import size_clusters
from lab.model.errors import InputError, quoted
from lab.model.invariants import INVARIANTS
from lab.model.policy import Policy
from lab.model.trace import Trace
from lab.model.units import parse_choice
from lab.replay.driver import Options, Replayed, replay
from lab.replay.executors import Dask, executor_for
from lab.replay.simulator import jit_mode, kernels_of, load_kernels
from lab.replay.threads import all_cores, meanwhile
from lab.replay.violations import AUDITED
from lab.schedulers.registry import simulator_of

Digested = TypeVar("Digested")
MOST_SEED = 2**63 - 1
MOST_THREADS = 4096
_LONG_READ = 100_000  # rows


def check_whole(flag: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, int):
        raise InputError(f"{flag}: {quoted(value)} is a {type(value).__name__}; give an int")
    if not least <= value <= most:
        raise InputError(f"{flag}: {quoted(value)} is out of range; write a whole number from {least} to {most:,}")


def check_seed(seed: int) -> None:
    check_whole("--seed", seed, 0, MOST_SEED)


def check_threads(threads: int | None) -> None:
    if threads is not None:
        check_whole("--threads", threads, 1, MOST_THREADS)


def invariant_names(given: str | Iterable[str]) -> tuple[str, ...]:
    """`all` stands for each of them."""
    try:
        names = [parse_choice(str(each), (*INVARIANTS, "all")) for each in listed(given)]
    except ValueError as error:
        raise InputError(f"--invariant: {error}") from None
    return AUDITED if "all" in names else tuple(dict.fromkeys(names))


def replay_all(
    batches: Sequence[BatchRequest],
    options: Options,
    threads: int | None,
    digest: Callable[[BatchRequest, Replayed], Digested],
    dask: Dask = None,
    shared: Sequence[Path] = (),
) -> Generator[pl.DataFrame | Digested, None, None]:
    """Yields each batch's events, if wanted, and then the result of `digest`, which runs on the batch's thread."""
    check_seed(options.seed)
    threads = all_cores() if threads is None else threads
    check_threads(threads)
    rows = sum(batch.rows for batch in batches)
    options.listener.expect(rows)
    options = replace(options, has_spare_thread=dask is None and threads >= 2 * len(batches))

    def task(index: int) -> Iterator[pl.DataFrame | Digested | None]:
        batch = batches[index]
        own = replace(options, scale=rows / max(batch.rows, 1), seed=options.seed if batch.seed is None else batch.seed)
        for item in replay(partial(load_batch, batch), batch.policy, simulator_of(batch.policy), own):
            yield digest(batch, item) if isinstance(item, Replayed) else item

    def items() -> Generator[pl.DataFrame | Digested, None, None]:
        sizes = (batch.rows for batch in batches)
        with (
            meanwhile(partial(_preload, batches, options) if options.has_spare_thread and rows > _LONG_READ else None),
            executor_for(task, threads, dask, shared) as executor,
            closing(executor.in_order(range(len(batches)))) as made,
        ):
            for item in made:
                if dask is not None and not isinstance(item, pl.DataFrame):
                    options.listener.advance(next(sizes))
                yield item

    return items()


def _preload(batches: Sequence[BatchRequest], options: Options) -> None:
    """Loads the code that the replay will need, while Polars reads the trace."""
    kernels = [each for batch in batches for each in kernels_of(simulator_of(batch.policy))]
    if options.compiled is None and jit_mode() != "never":
        load_kernels([each for each in dict.fromkeys(kernels) if each.is_cached], options.listener)
    if options.with_events:
        import_module("pyarrow.parquet")


def replay_with_events(
    batches: Sequence[BatchRequest], options: Options, threads: int | None
) -> Iterator[tuple[Policy, Replayed, list[pl.DataFrame]]]:
    """Yields each batch once it has ended, with all its events."""
    events: list[pl.DataFrame] = []
    with closing(replay_all(batches, options, threads, lambda batch, done: (batch.policy, done))) as items:
        for item in items:
            if isinstance(item, pl.DataFrame):
                events.append(item)
            else:
                yield *item, events
                events = []


def load_batch(batch: BatchRequest) -> Trace:
    policy = batch.policy
    trace = batch.load()
    if policy.traits.pools_nodes and trace.nodes.is_empty():
        trace.notes.warnings.append("no nodes are given, so only the quotas are judged; give yours with --cluster")
    elif not policy.traits.uses_quota_objects:
        trace = size_clusters(trace)
    under = f"under {policy.rules}" + (f" with {policy.placement}" if policy.traits.uses_placement else "")
    trace.notes.warnings += [f"policy {quoted(policy.name)}: `{key}` has no effect {under}" for key in policy.ignored]
    trace.notes.warnings += [f"policy {quoted(policy.name)}: {warning}" for warning in policy.config.overruled]
    return trace
