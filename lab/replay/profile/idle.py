"""Why GPUs stood idle. At evenly spaced instants, the idle ones are shared out among the jobs that wait for some."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from lab.model.comparison import IDLE_CAUSES
from lab.model.node_matching import Selectors, match_selectors
from lab.model.trace import RESOURCE, amount
from lab.model.units import CPU, GPU, HOUR, MEMORY, MILLI
from lab.replay.pack import Array
from lab.replay.profile.run_timeline import RunTimeline

INSTANTS = 400
_MOST_CELLS = 500_000  # kinds of waiting job times nodes, at one instant
_RESOURCES = [RESOURCE + each for each in (GPU, CPU, MEMORY)]


@dataclass(frozen=True, kw_only=True)
class _Kinds:
    """Groups of jobs with equal requests. A job of several tasks is treated as pods of its largest task."""

    queue: Array
    pod: Array
    """By resource."""
    gang: Array
    """The GPUs that it needs to start."""
    constraint: Array
    """A row of `selectors.allowed`."""
    selectors: Selectors


def idle_gpu_hours(run: RunTimeline, since: int, keeps_guarantees: bool) -> dict[str, float]:
    idle = dict.fromkeys(IDLE_CAUSES, 0.0)
    if not run.nodes["gpu"].sum() or since >= run.ended:
        return idle
    instants = since + (np.arange(INSTANTS) + 0.5) / INSTANTS * (run.ended - since)
    kinds, waits = _kinds(run)
    asked = run.trace.jobs.select(_RESOURCES)[run.moves["row"]].select(pl.all() * run.moves["pods"])
    offered = run.trace.nodes.select(_RESOURCES)[run.nodes["node"]].select(pl.all() * run.nodes["sign"])
    nodes, placed = run.trace.nodes.height, run.moves.select("time", key="node").hstack(asked)
    states = zip(
        _levels(run.nodes.select("time", key="node").hstack(offered), nodes, instants),
        _levels(placed, nodes, instants),
        _levels(placed.select("time", run.moves["queue"].alias("key"), _RESOURCES[0]), len(run.queue_names), instants),
        _levels(waits, len(kinds.gang), instants),
        _quotas(run, instants),
        strict=True,
    )
    for up, taken, used, waiting, quotas in states:
        free = (up - taken).clip(0)
        room = _room(quotas, used[:, 0], int(free[:, 0].sum()) if keeps_guarantees else None)
        for cause, gpus in _shared_out(kinds, waiting[:, 0], free, room):
            idle[cause] += gpus / MILLI * (run.ended - since) / INSTANTS / HOUR
    return idle


def _kinds(run: RunTimeline) -> tuple[_Kinds, pl.DataFrame]:
    """Groups the jobs. Also returns the changes over time in how many of each group wait."""
    tasks = run.trace.jobs.lazy().filter(amount(GPU) > 0, trace=run.number)
    keys = ["queue", "gpu_models", "node_selector"]
    gang = amount(GPU) * pl.col("min_replicas")
    if run.trace.jobs.height > run.trace.jobs.select(pl.col("ordinal").max() + 1).item():
        least = (amount(GPU) * pl.col("task_min_replicas")).sum().over("ordinal")
        tasks = tasks.with_columns(least=least).sort(amount(GPU), descending=True, maintain_order=True)
        tasks, gang = tasks.unique("ordinal", keep="first"), pl.min_horizontal(gang, "least")
    jobs = tasks.select("ordinal", *keys, *_RESOURCES, gang=pl.max_horizontal(gang, amount(GPU))).collect()
    kinds = jobs.drop("ordinal").unique().sort(pl.all()).with_row_index("key")
    jobs = jobs.join(kinds, jobs.columns[1:], nulls_equal=True).select("ordinal", "key")
    kinds = kinds.with_columns(node_rules=pl.lit(None, pl.String))
    selectors = match_selectors([kinds], run.trace.nodes)
    found = _Kinds(
        queue=kinds["queue"].to_numpy(),
        pod=kinds.select(_RESOURCES).to_numpy(),
        gang=kinds["gang"].to_numpy(),
        constraint=selectors.numbered(kinds)["constraint"].to_numpy(),
        selectors=selectors,
    )
    return found, run.waiting.join(jobs, "ordinal").select("time", "key", pl.col("step").cast(pl.Int64))


def _levels(steps: pl.DataFrame, keys: int, instants: Array) -> Iterator[Array]:
    """At each instant, the sums so far by `key`, of the columns after it."""
    instant = np.searchsorted(instants, steps["time"].to_numpy())
    sums = steps.with_columns(time=instant).group_by("time", "key").sum().sort("time").to_numpy().astype(np.int64)
    level = np.zeros((keys, steps.width - 2), np.int64)
    for rows in np.split(sums, np.searchsorted(sums[:, 0], np.arange(1, len(instants) + 1)))[: len(instants)]:
        level[rows[:, 1]] += rows[:, 2:]
        yield level


def _quotas(run: RunTimeline, instants: Array) -> Iterator[Array]:
    """By queue: its parent or -1, its capability, and its guarantee."""
    capability, guarantee = pl.col(f"capability:{GPU}").fill_null(2**62), pl.col(f"guarantee:{GPU}").fill_null(0)
    states = run.queues.select("number", pl.col("parent").fill_null(-1), capability, guarantee).to_numpy()
    quotas, first = np.zeros((len(run.queue_names), 3), np.int64), 0
    for end in np.searchsorted(run.queues["at"].to_numpy(), instants, "right"):
        quotas[states[first:end, 0]], first = states[first:end, 1:], end
        yield quotas


def _room(quotas: Array, used: Array, idle: int | None) -> Array:
    """What each queue may still take. With `idle`, it leaves the guarantees of the other leaves alone."""
    parents, capability, guarantee = quotas.T
    own, below, pairs = np.arange(len(used)), used.copy(), []
    above = parents
    while (has_one := above >= 0).any():
        own, above = own[has_one], above[has_one]
        np.add.at(below, above, used[own])
        pairs.append((own, above))
        above = parents[above]
    room: Array = capability - below
    for own, above in pairs:
        room[own] = np.minimum(room[own], (capability - below)[above])
    kept = (guarantee - used).clip(0) * ~np.isin(np.arange(len(used)), parents)
    others = kept.sum() - kept
    return room if idle is None else np.where(others > 0, np.minimum(room, idle - others), room)


def _shared_out(kinds: _Kinds, waiting: Array, free: Array, room: Array) -> Iterator[tuple[str, float]]:
    """Attributes idle GPUs to jobs that could start now, then to those over a quota, then to the rest."""
    left, nodes = float(free[:, 0].sum()), np.flatnonzero(free[:, 0])
    which = np.flatnonzero(waiting > 0)
    if left and len(which):
        which = which[np.argsort(-waiting[which] * kinds.gang[which], kind="stable")[: _MOST_CELLS // len(nodes) + 1]]
        pod, gang, queue = kinds.pod[which], kinds.gang[which], kinds.queue[which]
        allowed = kinds.selectors.allowed[kinds.constraint[which]][:, kinds.selectors.profiles[nodes]]
        pods = np.where(pod[:, None] > 0, free[nodes] // pod[:, None].clip(1), 2**40).min(axis=2)
        seats = (pods * allowed).sum(axis=1) * pod[:, 0] // gang
        asked, fitting = waiting[which] * gang, np.minimum(waiting[which], seats) * gang
        may = gang <= room[queue]
        by_queue = np.minimum(np.bincount(queue, fitting * may, len(room)), room.clip(0))
        ready = min(by_queue.sum(), (seats * gang * may).max())
        claims = [
            ("order", ready),
            ("quota", min(fitting.sum() - by_queue.sum(), (seats * gang).max() - ready)),
            ("fragmentation", (asked - fitting)[may & (gang + fitting <= left)].sum()),
            ("gang", (asked - fitting)[may & (gang + fitting > left)].sum()),
            ("quota", (asked - fitting)[~may].sum()),
        ]
        for cause, gpus in claims:
            yield cause, min(float(gpus), left)
            left -= min(float(gpus), left)
    yield "no_demand", left
