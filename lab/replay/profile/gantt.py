"""A small run as boxes: each pod's stay on its node."""

from collections import defaultdict
from typing import Any

import polars as pl

from lab.kernel.events import Reason
from lab.model.trace import amount
from lab.model.units import CPU, GPU, SECOND, format_amount
from lab.replay.profile.run_timeline import RunTimeline
from lab.replay.unpack import words_of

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
