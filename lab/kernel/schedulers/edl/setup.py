"""Makes the state of EDL for a batch."""

from collections.abc import Mapping

from lab.kernel.engine.setup import MOST_HOLDINGS, Tuning, another_cluster, new_sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit.entry import Entry
from lab.kernel.placement.setup import PlacementChoice, new_placer
from lab.kernel.placement.state import Rule
from lab.kernel.schedulers.common.backlog import Pruning, leaves_for, new_backlog
from lab.kernel.schedulers.edl.loop import simulate_edl
from lab.kernel.schedulers.edl.state import Edl, Planner

EDL = Entry(simulate_edl, Edl)


def new_planner(switches: Mapping[str, float], shortcuts: bool, jobs: int, nodes: int) -> Planner:
    return Planner(
        switches={**switches, "floor": switches["floor"] or switches["one_way_sweeps"]},
        draft={"shortcuts": shortcuts},
        candidates=jobs + 1,
        order=jobs,
        nodes=nodes,
    )


def new_edl(inputs: Inputs, tuning: Tuning, placement: PlacementChoice, switches: Mapping[str, float]) -> Edl:
    sizes = Sizes.of(inputs)
    leaves, clustering = leaves_for(sizes.lanes), placement.rule == Rule.GPU_CLUSTERING
    sim = new_sim(inputs, tuning, spare_shapes=leaves, count_gpu_kinds=clustering, pod_by_pod=True, events_a_job=3)
    batches = min(int(inputs.arrays["jobs"]["replicas"].sum()), sizes.tasks + MOST_HOLDINGS)
    return Edl(
        sim=sim,
        placer=new_placer(sim, placement),
        planner=new_planner(switches, tuning.shortcuts, sizes.jobs, sizes.nodes),
        scales=sizes.jobs,
        pending=sizes.tasks,
        batches=batches,
        line=new_backlog(sizes.lanes, batches, Pruning.BY_ONE_POD if tuning.shortcuts else Pruning.NO_BOUNDS),
        bounds=2 * leaves,
        lanes=sizes.lanes,
        empty=another_cluster(sim),
    )
