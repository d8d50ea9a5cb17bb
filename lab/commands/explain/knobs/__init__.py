"""What might be edited, going by the rules that hold a job. These only propose: `remedies.py` replays each."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from lab.commands.explain.knobs import kueue, nodes, queues, volcano
from lab.commands.explain.knobs.knob import MOST_OTHERS, Kind, Knob, choice, count, distinct, switch
from lab.commands.explain.scene import Scene, seconds
from lab.formats.raw_trace import RawTrace
from lab.kernel.events import Reason
from lab.model.units import SECOND
from lab.replay.watching import Noted
from lab.schedulers.edl.settings import Edl


def knobs_of(scene: Scene, written: RawTrace, at: int) -> list[Knob]:
    suggest, knobs = _SUGGEST.get(scene.policy.scheduler, queues.suggest), [*queues.reopening(scene)]
    for note in scene.notes:
        knobs += [*suggest(scene, note), *nodes.suggest(scene, note, written.nodes.frame)]
    return distinct([*knobs, *_of_changes(scene, written, at), *_of_the_job(scene)])


def _of_edl(scene: Scene, note: Noted) -> Iterator[Knob]:
    edl = scene.policy.config_if(Edl)
    for name in ("floor", "one_way_sweeps", "pending_unlocks", "stays_within", "makes_way"):
        if not getattr(edl, name):
            yield switch(f"policy.switches.{name}", Kind.POLICY, f"switch `{name}` on", "on")
    if note.rule == Reason.ENDLESS_PLAN and edl and edl.max_load < 1:
        yield choice("policy.max_load", Kind.POLICY, "raise max_load to", "1")


_SUGGEST: dict[str, Callable[[Scene, Noted], Iterator[Knob]]] = {
    "volcano": volcano.suggest,
    "kueue": kueue.suggest,
    "edl": _of_edl,
}


def _of_changes(scene: Scene, written: RawTrace, at: int) -> Iterator[Knob]:
    """One that came before may be put off, and one that comes later may be brought forward."""
    changes = written.changes.completed({"entry": pl.UInt32}).frame
    changes = changes.with_columns(entry=pl.coalesce("entry", pl.int_range(pl.len()))).sort("at", maintain_order=True)
    is_loss, is_own = pl.col("remove_node").is_not_null(), pl.col("cancel").eq_missing(scene.name_of(scene.job))
    before = changes.filter(pl.col("at") <= at, is_loss | pl.col("queue").is_not_null()).reverse()
    after = changes.filter(pl.col("at") > at, ~is_loss, ~is_own)
    for rows, time, verb in ((before, at + SECOND, "put off"), (after, at, "bring forward")):
        for row in rows.head(MOST_OTHERS).iter_rows(named=True):
            words = f"{verb} {_change(row)}, from {seconds(row['at'])} s to {seconds(time)} s"
            yield switch(f"changes.{row['entry']}.at", Kind.HISTORY, words, seconds(time))


def _change(row: dict[str, Any]) -> str:
    if row["queue"] is not None:
        return f"the change to queue {row['queue']}"
    if row["cancel"] is not None:
        return f"the cancelling of {row['cancel']}"
    return "the new node" if row["remove_node"] is None else f"the loss of {row['remove_node']}"


def _of_the_job(scene: Scene) -> Iterator[Knob]:
    jobs, path = scene.inputs["jobs"], f"jobs.{scene.name_of(scene.job)}"
    if scene.policy.scheduler in ("strict", "volcano", "kueue") and scene.run.standing == "waiting":
        priority, highest = int(jobs["priority"][scene.job]), int(jobs["priority"].max())
        yield count(f"{path}.priority", Kind.JOB, "the job's priority", priority, highest + 1)
    if scene.policy.scheduler != "recorded":
        yield count(f"{path}.min_replicas", Kind.JOB, "the job's min_replicas", int(jobs["minimum"][scene.job]), 1)
