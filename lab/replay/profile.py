"""A run over time, reduced to what a report draws: levels of use, a Gantt chart, and the causes of idle GPUs.

It also lists the events that led up to each violation. To find why GPUs stood idle, it samples evenly spaced instants
and attributes the idle GPUs to the jobs that wait for some.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from lab.kernel.events import Reason
from lab.model.comparison import IDLE_CAUSES, Profile
from lab.model.groups import sum_before
from lab.model.node_matching import CONSTRAINT
from lab.model.node_wording import state_text
from lab.model.policy import Policy
from lab.model.trace import JOB_CHANGES, QUOTAS, RESOURCE, Trace, amount
from lab.model.units import CPU, GPU, HOUR, MEMORY, MILLI, SECOND, counted, format_amount, short_name
from lab.replay.arrays import Array
from lab.replay.driver import Replayed
from lab.replay.selectors import Selectors, match_selectors
from lab.replay.unpack import HOLDING, node_moves, spans, words_of


class RunTimeline:
    def __init__(self, replayed: Replayed, number: int) -> None:
        assert replayed.moves is not None
        self.trace, self._outcomes, self.number = replayed.trace, replayed.outcomes, number
        tasks = self.trace.jobs.select("trace", "queue", "ordinal", gpu=amount(GPU))
        moves = replayed.moves.hstack(tasks[replayed.moves["row"]])
        self.moves = (moves.filter(trace=number) if len(self.trace.ids) > 1 else moves).drop("trace")
        """With each task's `queue`, its job's `ordinal`, and the `gpu` of a pod."""
        _, self.began, self.ended = spans(self.trace, replayed.trace_tallies).filter(trace=number).row(0)
        self.queue_names: list[str] = self.trace.queues.filter(trace=number)["name"].to_list()

    @cached_property
    def jobs(self) -> pl.DataFrame:
        return self._outcomes.with_row_index("ordinal").cast({"ordinal": pl.Int32}).filter(trace=self.number)

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """The events in which nodes join and leave."""
        steps = node_moves(self.trace).filter(pl.col("trace").fill_null(self.number) == self.number)
        return steps.with_columns(self.trace.nodes.select(gpu=amount(GPU))[steps["node"]].to_series())

    @cached_property
    def queues(self) -> pl.DataFrame:
        """Each state of each queue, from `at` on."""
        changes = self.trace.changes.filter(kind="queue").select(*self.trace.queues.columns, "at")
        return pl.concat([self.trace.queues.with_columns(at=pl.lit(0, pl.Int64)), changes]).filter(trace=self.number)

    @cached_property
    def waiting(self) -> pl.DataFrame:
        """When each job starts (`step` 1) or stops (-1) waiting. A job waits while it runs below its minimum."""
        pods = pl.col("pods")
        gangs = self.trace.jobs["min_replicas"].gather(self.moves["row"]).alias("gang")
        succeeded = (-pods * (pl.col("reason") == int(Reason.SUCCEEDED))).alias("succeeded")
        moves = self.moves.select("time", "ordinal", "pods", gangs, succeeded).sort("ordinal", maintain_order=True)
        had, done = (sum_before(pl.col(name).cast(pl.Int64), "ordinal") for name in ("pods", "succeeded"))
        gang = pl.col("gang") - done
        is_short, was_short = had + pods < (gang - pl.col("succeeded")).clip(1), had < gang.clip(1)
        turns = moves.select("time", "ordinal", step=is_short.cast(pl.Int8) - was_short.cast(pl.Int8))
        comings = self.jobs.select(time="submit", ordinal="ordinal", step=pl.lit(1, pl.Int8))
        goings = self.jobs.drop_nulls("end").select(time="end", ordinal="ordinal", step=pl.lit(-1, pl.Int8))
        return pl.concat([comings, turns.filter(pl.col("step") != 0), goings])


STEPS = 1200
MOST_QUEUES = 200

_GPUS = (pl.col("gpu") * pl.col("pods") / MILLI).alias("step")


def cluster_levels(run: RunTimeline) -> pl.DataFrame:
    steps = {
        "available": run.nodes.select("time", step=pl.col("gpu") * pl.col("sign") / MILLI),
        "used": run.moves.select("time", step=pl.col("gpu") * HOLDING / MILLI),
        "waiting": run.waiting,
    }
    return pl.DataFrame({name: _means(run, each) for name, each in steps.items()})


def queue_levels(run: RunTimeline) -> dict[str, pl.DataFrame]:
    """The levels of each queue that has GPU jobs."""
    asking = run.trace.jobs.lazy().filter(pl.col(f"resource:{GPU}") > 0, trace=run.number).group_by("queue").len()
    busiest = asking.sort("len", "queue", descending=[True, False]).head(MOST_QUEUES).collect()["queue"]
    moves = run.moves.select("queue", "time", _GPUS).partition_by("queue", as_dict=True)
    middles = run.began + (np.arange(STEPS) + 0.5) / STEPS * (run.ended - run.began)
    levels = {}
    for queue in busiest:
        states = run.queues.filter(number=queue)
        quotas = states.select(**{name: pl.col(f"{name}:{GPU}") / MILLI for name in ("deserved", "capability")})
        used = _means(run, moves[queue,]) if (queue,) in moves else np.zeros(STEPS)
        in_force = np.searchsorted(states["at"].to_numpy(), middles, "right") - 1
        levels[run.queue_names[queue]] = quotas[in_force].with_columns(used=used)
    return levels


def _means(run: RunTimeline, steps: pl.DataFrame) -> Array:
    """Averages a step function over equal intervals. A change counts in its own interval only from when it occurs."""
    places = ((steps["time"].to_numpy() - run.began) / max(run.ended - run.began, 1) * STEPS).clip(0, STEPS)
    sizes, stretches = steps["step"].to_numpy().astype(np.float64), places.astype(np.int64)
    whole = np.bincount(stretches, sizes, STEPS + 1).cumsum()
    means: Array = (whole - np.bincount(stretches, sizes * (places - stretches), STEPS + 1))[:STEPS].clip(0)
    return means


MOST_NODES = 32
MOST_MOVES = 1200
_CPU_JOB_CLASS = 0.2  # of a GPU node's height, for the pods that take none of its GPUs

Stretch = tuple[float, float]


def gantt(run: RunTimeline) -> pl.DataFrame | None:
    """`low` and `high` are parts of the node's height, which stands for its GPUs, or else for its CPUs."""
    if not 0 < run.moves.height <= MOST_MOVES or not 0 < run.nodes["node"].n_unique() <= MOST_NODES:
        return None
    nodes = run.trace.nodes.select(node_name="name", gpus=amount(GPU), cpus=amount(CPU))[run.moves["node"]]
    tasks = run.trace.jobs.select(pl.col("job").cast(pl.String), cpu=amount(CPU))[run.moves["row"]]
    moves = run.moves.hstack(nodes).hstack(tasks)
    job_class = _CPU_JOB_CLASS if moves.select(((pl.col("gpu") == 0) & (pl.col("gpus") > 0)).any()).item() else 0.0
    boxes: list[dict[str, Any]] = []
    standing: dict[tuple[int, bool], list[dict[str, Any]]] = defaultdict(list)
    for move in moves.iter_rows(named=True):
        has_gpus, time = move["gpu"] > 0, move["time"] / SECOND
        own, resource = standing[move["node"], has_gpus], GPU if has_gpus else CPU
        pod, whole = (move["gpu"], move["gpus"]) if has_gpus else (move["cpu"], move["cpus"])
        floor, height = (job_class, 1 - job_class) if has_gpus else (0.0, job_class if move["gpus"] else 1.0)
        pods = move["pods"]
        if pods < 0:  # the boxes end, and what is left of the task begins anew
            ended = [box for box in own if box["row"] == move["row"]]
            for box in ended:
                box |= {"end": time, "reason": words_of(Reason)[move["reason"]]}
                own.remove(box)
            pods += sum(box["pods"] for box in ended)
        size = max(pod / max(whole, 1), 0.01) * height * pods
        for index, (low, high) in enumerate(_gaps(own, floor, floor + height, size) if pods else ()):
            takes = f"{format_amount(pod * pods, resource)} {'GPU' if has_gpus else 'CPU'}"
            box = {"row": move["row"], "pods": pods * (not index), "node": move["node_name"], "job": move["job"]}
            box |= {"queue": run.queue_names[move["queue"]], "takes": takes, "low": low, "high": high}
            own.append(box | {"start": time, "end": run.ended / SECOND, "reason": "still running"})
            boxes.append(own[-1])
    lasting = [box for box in boxes if box["end"] > box["start"] or box["reason"] == "still running"]
    return pl.DataFrame(lasting).drop("row", "pods") if lasting else None


def _gaps(boxes: list[dict[str, Any]], floor: float, ceiling: float, size: float) -> list[Stretch]:
    """One gap if any is large enough, else the lowest ones. On an overfull node, boxes overlap."""
    edges = sorted((box["low"], box["high"]) for box in boxes)
    gaps, reached = [], floor
    for low, high in [*edges, (ceiling, ceiling)]:
        gaps += [(reached, low)] if low - reached > 1e-9 else []
        reached = max(reached, high)
    taken = []
    for low, high in [gap for gap in gaps if gap[1] - gap[0] > size - 1e-9][:1] or gaps:
        if size > 1e-9:
            taken.append((low, min(low + size, high)))
            size -= high - low
    return taken or [(max(ceiling - size, floor), ceiling)]


MOST_STEPS = 8
_SMALL_TRACE = 12  # tasks; all that happens in such a trace is of interest

Step = tuple[int, int, str]
"""The time, the place within the instant, and the words."""


def timelines(replayed: Replayed) -> list[dict[str, Any]]:
    firsts = replayed.violations.unique("invariant", keep="first", maintain_order=True)
    return [each | {"steps": _steps(replayed, each)} for each in firsts.iter_rows(named=True)]


def _steps(replayed: Replayed, violation: dict[str, Any]) -> list[tuple[float, str]]:
    assert replayed.moves is not None
    trace, number, until = replayed.trace, violation["trace"], round(violation["time"] * SECOND)
    queues = trace.queues.filter(trace=number)["name"]
    is_its_job = pl.col("job") == violation["job"] if violation["job"] is not None else pl.lit(False)
    is_near = is_its_job | pl.col("queue").is_in(queues.eq_missing(violation["queue"]).arg_true().to_list())
    tasks = trace.jobs.select("trace", "job", "queue", "submit").with_row_index("row").filter(trace=number)
    is_small = tasks.height <= _SMALL_TRACE or not tasks.select(is_near.any()).item()
    near = (tasks if is_small else tasks.filter(is_near)).filter(pl.col("submit") <= until)
    comings = pl.concat([near.filter(is_its_job).head(1), near.top_k(MOST_STEPS, by=["submit", "row"]).sort("row")])
    comings = comings.unique("job", keep="first", maintain_order=True).select("submit", "job", "queue")
    steps = [(at, 2, f"{job} is submitted to {queues[queue]}") for at, job, queue in comings.iter_rows()]
    own = steps[:1] if near.select(is_its_job.any()).item() else []
    moves = replayed.moves.filter(
        pl.col("time") <= until, pl.col("pods") != 0, pl.col("row").is_in(near["row"].implode())
    )
    steps += [*_moves(trace, moves.tail(8 * MOST_STEPS)), *_changes(trace, number, until)]
    last = sorted(steps, key=lambda step: step[:2])[-MOST_STEPS:]
    return [(at / SECOND, words) for at, _, words in [each for each in own if each not in last] + last]


def _moves(trace: Trace, moves: pl.DataFrame) -> Iterator[Step]:
    nodes = trace.nodes["name"].gather(moves["node"].replace(-1, None))
    named = moves.with_columns(job=trace.jobs["job"].gather(moves["row"]), node=nodes)
    grouped = named.group_by("time", "job", "reason", pl.col("pods") > 0, maintain_order=True).agg(
        pl.col("node").drop_nulls().unique(maintain_order=True), count=pl.col("pods").abs().sum()
    )
    for time, job, reason, starts, names, pods in grouped.iter_rows():
        where = "" if not names else f" on {names[0] if len(names) == 1 else counted(len(names), 'node')}"
        if starts:
            yield time, 3, f"{job} starts {counted(pods, 'pod')}{where}"
        elif reason == Reason.SUCCEEDED:
            yield time, 0, f"{job} is done with {counted(pods, 'pod')}{where}"
        elif reason == Reason.FINISHED:
            yield time, 0, f"{job} finishes"
        else:
            yield time, 3, f"{job} loses {counted(pods, 'pod')}{where}: {words_of(Reason)[reason]}"


_NODE_CHANGES = {"add_node": "joins", "remove_node": "leaves"}


def _changes(trace: Trace, number: int, until: int) -> Iterator[Step]:
    changes = trace.changes.filter(pl.col("at") <= until, ~pl.col("kind").is_in(JOB_CHANGES), trace=number)
    for change in changes.tail(MOST_STEPS).iter_rows(named=True):
        if change["kind"] != "queue":
            node = trace.nodes.filter(trace=number, number=change["target"])["name"][0]
            yield change["at"], 1, f"node {node} {_NODE_CHANGES.get(change['kind']) or state_text(change)}"
            continue
        quotas = [
            f"{quota} {format_amount(change[f'{quota}:{resource}'], resource)} {short_name(resource)}"
            for quota in QUOTAS
            for resource in trace.resources
            if change[f"{quota}:{resource}"] is not None
        ]
        state = ", ".join([f"weight {change['weight']}", *quotas, *["closed"] * change["closed"]])
        yield change["at"], 1, f"queue {change['name']} changes: {state}"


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
    asked = run.trace.jobs.select(_RESOURCES)[run.moves["row"]].select(pl.all() * run.moves.select(HOLDING).to_series())
    offered = run.trace.nodes.select(_RESOURCES)[run.nodes["node"]].select(pl.all() * run.nodes["sign"])
    nodes, placed = run.trace.nodes.height, run.moves.select("time", key="node").hstack(asked)
    states = zip(
        _levels(run.nodes.select("time", key="node").hstack(offered), nodes, instants),
        _levels(placed, nodes, instants),
        _levels(
            run.moves.select("time", key="queue", gpu=pl.col("gpu") * pl.col("pods")), len(run.queue_names), instants
        ),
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
    keys = ["queue", *(name for name in CONSTRAINT if name in run.trace.jobs.columns)]
    gang = amount(GPU) * pl.col("min_replicas")
    if run.trace.jobs.height > run.trace.jobs.select(pl.col("ordinal").max() + 1).item():
        least = (amount(GPU) * pl.col("task_min_replicas")).sum().over("ordinal")
        tasks = tasks.with_columns(least=least).sort(amount(GPU), descending=True, maintain_order=True)
        tasks, gang = tasks.unique("ordinal", keep="first"), pl.min_horizontal(gang, "least")
    jobs = tasks.select("ordinal", *keys, *_RESOURCES, gang=pl.max_horizontal(gang, amount(GPU))).collect()
    kinds = jobs.drop("ordinal").unique().sort(pl.all()).with_row_index("key")
    jobs = jobs.join(kinds, jobs.columns[1:], nulls_equal=True).select("ordinal", "key")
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
        startable = (pods * allowed).sum(axis=1) * pod[:, 0] // gang
        asked, fitting = waiting[which] * gang, np.minimum(waiting[which], startable) * gang
        may = gang <= room[queue]
        by_queue = np.minimum(np.bincount(queue, fitting * may, len(room)), room.clip(0))
        ready = min(by_queue.sum(), (startable * gang * may).max())
        claims = [
            ("order", ready),
            ("quota", min(fitting.sum() - by_queue.sum(), (startable * gang).max() - ready)),
            ("fragmentation", (asked - fitting)[may & (gang + fitting <= left)].sum()),
            ("gang", (asked - fitting)[may & (gang + fitting > left)].sum()),
            ("quota", (asked - fitting)[~may].sum()),
        ]
        for cause, gpus in claims:
            yield cause, min(float(gpus), left)
            left -= min(float(gpus), left)
    yield "no_demand", left


def profile(replayed: Replayed, policy: Policy, warmup: int) -> Profile:
    """Profiles the batch's first trace. The replay must have kept the requests and the moves."""
    run = RunTimeline(replayed, int(replayed.trace.ids[0]))
    return Profile(
        trace=run.number,
        began=run.began / SECOND,
        ended=run.ended / SECOND,
        levels=cluster_levels(run),
        queues=queue_levels(run),
        idle=idle_gpu_hours(run, min(run.began + warmup, run.ended), policy.traits.keeps_guarantees),
        timelines=timelines(replayed),
        gantt=gantt(run),
    )
