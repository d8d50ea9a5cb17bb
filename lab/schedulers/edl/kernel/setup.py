"""Makes the state of EDL for a batch."""

from collections.abc import Mapping

from lab.kernel.engine.setup import MOST_ALLOCATIONS, Tuning, another_cluster, new_sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.kernel.queueing.backlog import Pruning, new_backlog, spare_shapes_for
from lab.schedulers.edl.kernel.loop import simulate_edl
from lab.schedulers.edl.kernel.state import Edl, Planner

EDL = EntryPoint(simulate_edl, Edl)


def new_planner(switches: Mapping[str, float], fast_paths: bool, jobs: int, nodes: int) -> Planner:
    return Planner(
        switches={**switches, "floor": switches["floor"] or switches["one_way_sweeps"]},
        plan={"fast_paths": fast_paths},
        candidates=jobs + 1,
        order=jobs,
        nodes=nodes,
    )


def new_edl(inputs: Inputs, tuning: Tuning, placement: PlacementChoice, switches: Mapping[str, float]) -> Edl:
    sizes = Sizes.of(inputs)
    spare, clustering = spare_shapes_for(inputs, backlogs=1), placement.rule == Rule.GPU_CLUSTERING
    sim = new_sim(inputs, tuning, spare_shapes=spare, count_gpu_kinds=clustering, pod_by_pod=True, events_a_job=3)
    batches = min(int(inputs.arrays["jobs"]["replicas"].sum()), sizes.tasks + MOST_ALLOCATIONS)
    return Edl(
        sim=sim,
        placer=new_placer(sim, placement),
        planner=new_planner(switches, tuning.fast_paths, sizes.jobs, sizes.nodes),
        scales=sizes.jobs,
        pending=sizes.tasks,
        batches=batches,
        backlog=new_backlog(sim, batches, Pruning.NO_BOUNDS),
        job_classes=sizes.job_classes,
        empty=another_cluster(sim),
    )
