"""Makes the state of `strict` for a batch."""

from dataclasses import replace

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit import NONE
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.kernel.queueing.admission import new_admission
from lab.kernel.queueing.backlog import Pruning, new_backlog, spare_shapes_for
from lab.kernel.queueing.nominations import new_nominations
from lab.kernel.queueing.vacated_nodes import new_vacated
from lab.schedulers.strict.kernel.loop import simulate_strict
from lab.schedulers.strict.kernel.queue_order import new_order
from lab.schedulers.strict.kernel.state import DryRun, Failures, QueueQuotas, Requests, Room, Strict

STRICT = EntryPoint(simulate_strict, Strict)

MOST_FAILURES = 32


def new_strict(inputs: Inputs, tuning: Tuning, placement: PlacementChoice) -> Strict:
    sizes = Sizes.of(inputs)
    spare, by_level = spare_shapes_for(inputs, backlogs=2), (sizes.queues + 1, sizes.resources)
    clustering = placement.rule == Rule.GPU_CLUSTERING
    sim = new_sim(inputs, tuning, spare_shapes=spare, count_gpu_kinds=clustering, pod_by_pod=True)
    allocations, ranges = len(sim.arrays["allocations"]), (MOST_FAILURES, sizes.resources)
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
        waiting=_new_requests(sim, sizes, Pruning.BY_MINIMUM, nth=0),
        growing=_new_requests(sim, sizes, Pruning.BY_ONE_POD, nth=1),
        vacated=new_vacated(),
        running=Treaps(roots=sizes.queues, entries=sizes.jobs),
        with_surplus=Treaps(roots=sizes.queues, entries=sizes.jobs),
        borrowers=new_order(sizes.queues),
        room=Room(free=sizes.resources),
        failures=Failures(rows=MOST_FAILURES, least=ranges, most=ranges),
        dry_run=DryRun(
            head={"pending": NONE},
            evictions=allocations,
            evicted_by=allocations,
            job_pods=sizes.jobs,
            task_pods=sizes.tasks,
            need=sizes.resources,
            taken=sizes.resources,
            later_jobs=new_heap(sizes.jobs, greatest_first=True),
        ),
    )


def _new_requests(sim: Sim, sizes: Sizes, pruning: Pruning, nth: int) -> Requests:
    backlog = new_backlog(sim, sizes.tasks, pruning, nth=nth, by_queue=True)
    return Requests(backlog=backlog, queues=new_order(sizes.queues), had_room=sizes.queues)
