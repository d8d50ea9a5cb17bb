"""Makes the state of a textbook discipline for a batch."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.tally import new_tally
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.inputs import DEVICE, GPU, Inputs, Sizes
from lab.kernel.jit import NEVER
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.links import most_counts
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.kernel.queueing.admission import new_admission
from lab.kernel.queueing.availability_profile import new_availability
from lab.kernel.queueing.backlog import Pruning, new_backlog, new_plain_backlog, spare_shapes_for
from lab.kernel.queueing.class_tree import branches_for
from lab.kernel.queueing.nominations import new_nominations
from lab.schedulers.classic.kernel.loop import simulate_classic
from lab.schedulers.classic.kernel.state import Classic, Discipline, Levels, PreemptionState, RunningJobs, VictimIndex

CLASSIC = EntryPoint(simulate_classic, Classic)

MOST_VACATED = 32
MOST_VICTIMS_A_NODE = 64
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
    cells: ArrayLike | None = None,
) -> Classic:
    """A policy in Python has the discipline that it extends."""
    sizes = Sizes.of(inputs)
    jobs = sizes.jobs
    spare = spare_shapes_for(inputs, backlogs=1) + branches_for(sizes.job_classes if cells is None else jobs)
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
        room=sizes.resources,
        nominations=new_nominations(sim),
        running_jobs=RunningJobs(jobs=jobs, running=jobs, aside=jobs),
        by_queue=new_plain_backlog(sim, sizes.queues, jobs),
        by_job_class=new_backlog(
            sim, jobs, Pruning.BY_MINIMUM if tuning.fast_paths else Pruning.NO_BOUNDS, nth=1, cells=cells
        ),
        below_minimum=new_plain_backlog(sim, 1, jobs),
        growing=new_backlog(sim, sizes.tasks, Pruning.BY_ONE_POD if tuning.fast_paths else Pruning.NO_BOUNDS),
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
            index=_new_victim_index(inputs, sizes),
            candidates=new_heap(jobs, greatest_first=True),
        ),
        levels=Levels(
            thresholds=list(thresholds),
            service=jobs,
            demotions=new_heap(jobs),
            promotions=new_heap(jobs),
            unsorted=new_heap(jobs),
        ),
    )


def _new_victim_index(inputs: Inputs, sizes: Sizes) -> VictimIndex:
    pod_sizes = int(inputs.arrays["requests"][:, GPU].max(initial=0) // DEVICE).bit_length() + 1
    branches = 2 << sizes.nodes.bit_length()
    return VictimIndex(
        least=(pod_sizes, sizes.resources),
        keys=(branches, pod_sizes),
        profiles=branches,
        stale=sizes.nodes,
        is_stale=sizes.nodes,
        victims=MOST_VICTIMS_A_NODE,
    )
