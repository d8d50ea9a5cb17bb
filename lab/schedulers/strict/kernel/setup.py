"""Makes the state of `strict` for a batch."""

from dataclasses import replace

from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.kernel.queueing.admission import new_admission
from lab.kernel.queueing.backlog import Pruning, new_backlog, spare_shapes_for
from lab.kernel.queueing.nominations import new_nominations
from lab.schedulers.strict.kernel.loop import simulate_strict
from lab.schedulers.strict.kernel.state import CandidatePool, DryRun, QueueQuotas, Strict

STRICT = EntryPoint(simulate_strict, Strict)


def new_strict(inputs: Inputs, tuning: Tuning, placement: PlacementChoice) -> Strict:
    sizes = Sizes.of(inputs)
    spare, by_level = spare_shapes_for(inputs, backlogs=2), (sizes.queues + 1, sizes.resources)
    clustering = placement.rule == Rule.GPU_CLUSTERING
    sim = new_sim(inputs, tuning, spare_shapes=spare, count_gpu_kinds=clustering, pod_by_pod=True)
    allocations = len(sim.arrays["allocations"])
    grids = dict.fromkeys(("share", "floor", "promised", "idle", "idle_below", "used"), by_level)
    return Strict(
        sim=sim,
        placer=new_placer(sim, placement),
        first_fit=new_placer(sim, replace(placement, rule=Rule.FIRST_FIT)),
        admission=new_admission(sim, sizes.job_classes),
        nominations=new_nominations(sim),
        jobs=sizes.jobs,
        queues=sizes.queues,
        tree=sizes.queues + 1,
        top_down=sizes.queues,
        quotas=QueueQuotas(**grids),
        waiting=new_backlog(sim, sizes.tasks, Pruning.NO_BOUNDS),
        growing=new_backlog(sim, sizes.tasks, Pruning.NO_BOUNDS, nth=1),
        running=Treaps(roots=sizes.queues, entries=sizes.jobs),
        own=CandidatePool(queues=1, candidates=allocations, first_on_node=sizes.nodes),
        borrowed=CandidatePool(queues=sizes.queues, candidates=allocations, first_on_node=sizes.nodes),
        dry_run=DryRun(
            evictions=allocations,
            evicted_by=allocations,
            job_pods=sizes.jobs,
            task_pods=sizes.tasks,
            need=sizes.resources,
            before=sizes.resources,
        ),
    )
