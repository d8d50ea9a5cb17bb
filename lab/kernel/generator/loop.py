"""Draws, mends and packs a batch of sketches."""

from lab.kernel.generator.dice import cast_dice
from lab.kernel.generator.draw_cluster import draw_cluster, survey
from lab.kernel.generator.draw_jobs import choose_focus, draw_jobs
from lab.kernel.generator.mend import mend_cluster, mend_jobs
from lab.kernel.generator.pack_cluster import number_queues, pack_nodes, pack_queues
from lab.kernel.generator.pack_jobs import pack_given_changes, pack_jobs
from lab.kernel.generator.state import Sketcher
from lab.kernel.jit import kernel


@kernel
def make_sketches(s: Sketcher) -> None:
    for index in range(s.task.sketches):
        s.task.row = index if s.task.keeps else 0
        if s.task.draws:
            cast_dice(s, s.numbers[index])
            _draw(s)
        elif not s.rules.has_cluster:
            mend_cluster(s)
        mend_jobs(s)
        _pack(s, index)


@kernel
def _draw(s: Sketcher) -> None:
    if s.rules.has_cluster:
        choose_focus(s)
    else:
        draw_cluster(s)
        mend_cluster(s)
        survey(s)
    draw_jobs(s)


@kernel
def _pack(s: Sketcher, index: int) -> None:
    """At one instant, nodes change first, then jobs are cancelled, and then queues change."""
    trace = s.inputs.traces[index]
    trace.first_change = s.packing.changes
    if s.rules.has_cluster:
        pack_given_changes(s, trace, False)
        pack_jobs(s, trace)
        pack_given_changes(s, trace, True)
    else:
        pack_nodes(s, trace)
        number_queues(s, trace)
        pack_jobs(s, trace)
        pack_queues(s, trace, index)
    trace.end_change = s.packing.changes
