"""The device of a sharing pod. Whole devices need no choosing: the engine takes the first idle ones."""

from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import DEVICE
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.state import Placer


@kernel
def is_sharing(gpu: int) -> bool:
    return 0 < gpu < DEVICE


@kernel
def measure_devices(placer: Placer, cluster: Cluster, node: int) -> int:
    """Fills `placer.parts` for the node, and returns how many devices it has."""
    state = cluster.nodes[node]
    promised = state.unbound
    for device in range(state.devices):
        part = cluster.device_free[state.first_device + device]
        if part == DEVICE and promised > 0:
            part, promised = 0, promised - 1
        placer.parts[device] = max(part, 0)
    return state.devices


@kernel
def tightest_device(placer: Placer, devices: int, gpu: int) -> int:
    best = NONE
    for device in range(devices):
        if placer.parts[device] >= gpu and (best == NONE or placer.parts[device] < placer.parts[best]):
            best = device
    return best


@kernel
def roomiest_device(placer: Placer, devices: int) -> int:
    best = NONE
    for device in range(devices):
        if best == NONE or placer.parts[device] > placer.parts[best]:
            best = device
    return best


@kernel
def count_fitting(placer: Placer, devices: int, gpu: int) -> int:
    count = 0
    for device in range(devices):
        count += placer.parts[device] >= gpu
    return count


@kernel
def nth_fitting(placer: Placer, gpu: int, nth: int) -> int:
    device = NONE
    while nth >= 0:
        device += 1
        nth -= placer.parts[device] >= gpu
    return device
