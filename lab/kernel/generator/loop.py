"""Draws, normalises and packs a batch of cases."""

from lab.kernel.generator.draw import choose_focus, draw_cluster, draw_jobs, summarise_cluster
from lab.kernel.generator.normalise import normalise_cluster, normalise_jobs
from lab.kernel.generator.pack_cluster import number_queues, pack_nodes, pack_queues
from lab.kernel.generator.pack_jobs import pack_given_changes, pack_jobs
from lab.kernel.generator.pack_resource_quota import pack_resource_quota
from lab.kernel.generator.rng import seed_rng
from lab.kernel.generator.state import CaseGenerator
from lab.kernel.jit import kernel


@kernel
def make_cases(s: CaseGenerator) -> None:
    for index in range(s.batch.cases):
        s.batch.row = index if s.batch.keeps else 0
        if s.batch.draws:
            seed_rng(s, s.numbers[index])
            _draw(s)
        elif not s.rules.has_cluster:
            normalise_cluster(s)
        normalise_jobs(s)
        _pack(s, index)


@kernel
def _draw(s: CaseGenerator) -> None:
    if s.rules.has_cluster:
        choose_focus(s)
    else:
        draw_cluster(s)
        normalise_cluster(s)
        summarise_cluster(s)
    draw_jobs(s)


@kernel
def _pack(s: CaseGenerator, index: int) -> None:
    """Within one instant, nodes change first, then jobs are cancelled, and then queues and the quota change."""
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
        pack_resource_quota(s, trace, index)
    trace.end_change = s.packing.changes
