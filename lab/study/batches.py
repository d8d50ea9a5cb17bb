"""Loads and replays works on all threads. Every command that simulates goes through here."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import polars as pl

from lab.formats.resolve.sizing import size_clusters
from lab.model.errors import InputError, quoted
from lab.model.invariants import INVARIANTS
from lab.model.trace import Trace
from lab.model.units import parse_choice
from lab.replay.driver import Options, Replayed, replay
from lab.replay.threads import all_cores, in_order
from lab.replay.violations import AUDITED
from lab.study.inputs import Work, listed

Digested = TypeVar("Digested")
MOST_SEED = 2**63 - 1
MOST_THREADS = 4096


def check_whole(flag: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{flag}: {quoted(value)} is out of range; write a whole number from {least} to {most:,}")


def invariant_names(given: str | Iterable[str]) -> tuple[str, ...]:
    """`all` stands for each of them."""
    try:
        names = [parse_choice(str(each), (*INVARIANTS, "all")) for each in listed(given)]
    except ValueError as error:
        raise InputError(f"--invariant: {error}") from None
    return AUDITED if "all" in names else tuple(dict.fromkeys(names))


def replay_all(
    works: Sequence[Work], options: Options, threads: int | None, digest: Callable[[Work, Replayed], Digested]
) -> Generator[pl.DataFrame | Digested, None, None]:
    """For each work in turn: its events if they are wanted, and then what `digest` made of it, on its thread."""
    check_whole("--seed", options.seed, 0, MOST_SEED)
    threads = all_cores() if threads is None else threads
    check_whole("--threads", threads, 1, MOST_THREADS)
    rows = sum(work.rows for work in works)
    options.watcher.expect(rows)

    def task(work: Work) -> Iterator[pl.DataFrame | Digested | None]:
        for item in replay(partial(_load, work), work.policy, replace(options, scale=rows / max(work.rows, 1))):
            yield digest(work, item) if isinstance(item, Replayed) else item

    return in_order((partial(task, work) for work in works), threads)


def _load(work: Work) -> Trace:
    policy = work.policy
    trace = work.load() if policy.kueue else size_clusters(work.load())
    under = f"under {policy.rules}" + ("" if policy.volcano else f" with {policy.placement}")
    trace.notes.warnings += [f"policy {quoted(policy.name)}: `{key}` has no effect {under}" for key in policy.ignored]
    return trace
