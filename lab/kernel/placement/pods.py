"""Places the pods of one task, one at a time, each seeing the ones before it."""

from lab.kernel.engine.allocations import plan_pods
from lab.kernel.engine.node_index import next_fit
from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.chance import FOR_DEVICE, draw
from lab.kernel.placement.choice import choose_node
from lab.kernel.placement.devices import (
    count_fitting,
    is_sharing,
    nth_fitting,
    roomiest_device,
    study_devices,
    tightest_device,
)
from lab.kernel.placement.fgd import fgd_trial
from lab.kernel.placement.state import Placer, Rule


@kernel
def place_pods(placer: Placer, cluster: Cluster, plan: int, task: int, wanted: int) -> int:
    """Adds as many to the plan as find room, and counts them in `pods_planned`."""
    sim = placer.sim
    shape, placer.placement.job = sim.inputs.tasks[task].shape, sim.inputs.tasks[task].job
    sharing = is_sharing(sim.requests[shape][GPU])
    first_fit = placer.placement.rule == Rule.FIRST_FIT
    first = 0
    while wanted > 0:
        first = next_fit(sim, cluster, shape, first if sim.settings.fast_paths else 0)
        if first == NONE:
            break
        node = first if first_fit else choose_node(placer, cluster, shape, first)
        in_bulk = (first_fit or sim.clock.nodes == 1) and sim.settings.fast_paths and not sharing
        pods = pods_that_fit(placer, cluster, shape, node, wanted) if in_bulk else 1
        device = choose_device(placer, cluster, shape, node) if sharing else NONE
        plan = plan_pods(sim, cluster, plan, task, node, pods, device)
        placer.placement.pods_planned += pods
        wanted -= pods
    return plan


@kernel
def has_room(placer: Placer, cluster: Cluster, shape: int, pods: int) -> bool:
    """Whether that many like pods find room, which is the same under every placement."""
    node = NONE
    while pods > 0:
        node = next_fit(placer.sim, cluster, shape, node + 1)
        if node == NONE:
            return False
        pods -= pods_that_fit(placer, cluster, shape, node, pods)
    return True


@kernel
def pods_that_fit(placer: Placer, cluster: Cluster, shape: int, node: int, pods: int) -> int:
    """How many of the pods fit a node on which one does."""
    if pods == 1:
        return 1
    request, room = placer.sim.requests[shape], cluster.room[node]
    for resource in range(len(request)):
        spare = room[resource]
        if resource == GPU and is_sharing(request[GPU]):
            spare = min(_shareable(placer, cluster, node, request[GPU]), cluster.free[node][GPU])
        if pods * request[resource] > spare:
            pods = spare // request[resource]
    return pods


@kernel
def _shareable(placer: Placer, cluster: Cluster, node: int, gpu: int) -> int:
    total = 0
    for device in range(study_devices(placer, cluster, node)):
        total += placer.parts[device] // gpu * gpu
    return total


@kernel
def choose_device(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    rule, gpu = placer.placement.rule, placer.sim.requests[shape][GPU]
    devices = study_devices(placer, cluster, node)
    if rule == Rule.FGD:
        device = fgd_trial(placer, cluster, shape, node)[1]
    elif rule == Rule.SPREAD:
        device = roomiest_device(placer, devices)
    elif rule == Rule.RANDOM:
        device = nth_fitting(placer, gpu, draw(placer, cluster, FOR_DEVICE, count_fitting(placer, devices, gpu)))
    else:
        device = tightest_device(placer, devices, gpu)
    return cluster.nodes[node].first_device + device
