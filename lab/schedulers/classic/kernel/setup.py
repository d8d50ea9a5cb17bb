"""Makes the state of a textbook discipline for a batch."""

from collections.abc import Sequence

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.tally import new_tally
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit import NEVER
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.links import most_counts
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.kernel.queueing.admission import new_admission
from lab.kernel.queueing.availability_profile import new_availability
from lab.kernel.queueing.backlog import Pruning, new_backlog, new_plain_backlog, spare_shapes_for
from lab.kernel.queueing.nominations import new_nominations
from lab.schedulers.classic.kernel.loop import simulate_classic
from lab.schedulers.classic.kernel.state import Classic, Discipline, Levels, PreemptionState, RunningJobs

CLASSIC = EntryPoint(simulate_classic, Classic)

MOST_VACATED = 32
PREEMPTIVE = (Discipline.SRTF, Discipline.LAS)
BY_QUEUE = (Discipline.FIFO, Discipline.SJF, Discipline.DRF, Discipline.EASY)
BY_JOB_CLASS = (Discipline.EASY, Discipline.GREEDY, *PREEMPTIVE)


def new_classic(
    inputs: Inputs,
    tuning: Tuning,
    placement: PlacementChoice,
    discipline: Discipline,
    thresholds: Sequence[int],
    promote_after: float,
    is_hooked: bool = False,
    reorder_every: int = NEVER,
) -> Classic:
    """A policy in Python has the discipline that it extends."""
    sizes = Sizes.of(inputs)
    jobs, spare = sizes.jobs, spare_shapes_for(inputs, backlogs=2)
    sim = new_sim(inputs, tuning, spare_shapes=spare, count_gpu_kinds=placement.rule == Rule.GPU_CLUSTERING)
    return Classic(
        sim=sim,
        placer=new_placer(sim, placement),
        rules={
            "discipline": Discipline.HOOKED if is_hooked else discipline,
            "by_estimate": discipline == Discipline.SJF,
            "reorder_every": reorder_every,
            "by_queue": discipline in BY_QUEUE,
            "by_job_class": discipline in BY_JOB_CLASS,
            "preemptive": discipline in PREEMPTIVE,
            "all_preempt": inputs.arrays["jobs"]["preempts"].all(),
            "promote_after": promote_after,
        },
        keys=jobs,
        nominations=new_nominations(sim),
        running_jobs=RunningJobs(jobs=jobs, running=jobs, aside=jobs),
        by_queue=new_plain_backlog(sim, sizes.queues, jobs),
        by_job_class=new_backlog(sim, jobs, Pruning.BY_MINIMUM if tuning.fast_paths else Pruning.NO_BOUNDS),
        below_minimum=new_plain_backlog(sim, 1, jobs),
        growing=new_backlog(sim, sizes.tasks, Pruning.BY_ONE_POD if tuning.fast_paths else Pruning.NO_BOUNDS, nth=1),
        job_class_memos=sizes.job_classes,
        queue_memos=sizes.queues,
        admission=new_admission(sim, sizes.job_classes),
        availability=new_availability(sim, jobs),
        delays=len(inputs.arrays["shapes"]),
        preemption=PreemptionState(
            running=new_heap(jobs, greatest_first=True),
            dry_evicted=new_heap(jobs),
            displaced=new_heap(jobs),
            placements=jobs,
            placed=jobs,
            evicted=jobs,
            aside=jobs,
            contested_at=sizes.nodes,
            limits_contested_at=len(sim.cluster.arrays["limit_usage"]),
            promised=new_tally(most_counts(inputs.arrays)),
            vacated=MOST_VACATED,
            spare_gpus=sizes.nodes,
            room=sizes.resources,
        ),
        levels=Levels(
            thresholds=list(thresholds),
            service=jobs,
            demotions=new_heap(jobs),
            promotions=new_heap(jobs),
            unsorted=new_heap(jobs),
        ),
    )
