"""The score that each placement gives a node for a pod.

Scores are whole numbers, rounded down. Keep the order of the float operations: the published results depend on ties.
"""

import math

from lab.kernel.engine.hooks import Hook, as_key
from lab.kernel.engine.state import Cluster
from lab.kernel.engine.views import ask, show_place
from lab.kernel.inputs import CPU, DEVICE, GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.devices import is_sharing, measure_devices, tightest_device
from lab.kernel.placement.kube_scores import resource_score
from lab.kernel.placement.state import Placer, Rule

STEEPEST = 700.0  # exp overflows beyond this, where the score is 0 anyway


@kernel
def score(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    rule = placer.placement.rule
    if rule == Rule.KUBE_SCHEDULER:
        return resource_score(placer, cluster, shape, node)
    if is_linear(rule):
        return linear_score(placer, cluster, shape, node)
    if rule == Rule.FGD:
        return fgd_score(placer, cluster, shape, node)[0]
    if rule == Rule.HOOKED:
        show_place(placer.sim, cluster, shape, node)
        return as_key(ask(placer.sim, Hook.SCORE, placer.placement.job, NONE))
    if placer.sim.requests[shape][GPU] == 0:
        return 0
    if rule == Rule.GPU_PACKING:
        return _gpu_packing(placer, cluster, placer.sim.requests[shape][GPU], node)
    return _gpu_clustering(placer, cluster, shape, node)


@kernel
def is_linear(rule: int) -> bool:
    return rule == Rule.BEST_FIT or rule == Rule.SPREAD or rule == Rule.DOT_PRODUCT


@kernel
def linear_score(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    if placer.placement.rule == Rule.DOT_PRODUCT:
        return _dot_product(placer, cluster, shape, node)
    left = _left_over(placer, cluster, shape, node)
    return math.floor((1 - left if placer.placement.rule == Rule.BEST_FIT else left) * 100)


@kernel
def _left_over(placer: Placer, cluster: Cluster, shape: int, node: int) -> float:
    request, free, scales = placer.sim.requests[shape], cluster.free[node], placer.placement
    return (free[CPU] - request[CPU]) / scales.cpu_scale * 0.5 + (free[GPU] - request[GPU]) / scales.gpu_scale * 0.5


@kernel
def _dot_product(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    request, free, scales = placer.sim.requests[shape], cluster.free[node], placer.placement
    cpu = (free[CPU] / scales.cpu_scale) * (request[CPU] / scales.cpu_scale)
    gpu = (free[GPU] / scales.gpu_scale) * (request[GPU] / scales.gpu_scale)
    return math.floor(100 * (1 - (cpu + gpu) / 2))


@kernel
def _gpu_packing(placer: Placer, cluster: Cluster, gpu: int, node: int) -> int:
    """Devices in use score above 90, nodes in use 33 to 49, and idle nodes below 33."""
    devices = cluster.nodes[node].devices
    if cluster.nodes[node].idle == devices:
        return min(max(33 - devices, devices), 32)
    if is_sharing(gpu):
        part = placer.parts[tightest_device(placer, measure_devices(placer, cluster, node), gpu)]
        if part < DEVICE:
            return 100 - part // 100
    return max(50 - max(gpu // DEVICE, 1), 33)


@kernel
def _gpu_clustering(placer: Placer, cluster: Cluster, shape: int, node: int) -> int:
    alike = cluster.gpu_kinds[node][placer.sim.inputs.shapes[shape].gpu_kind]
    others = cluster.nodes[node].gpu_pods - alike
    base = (50 if alike > 0 else 0) + (25 if others == 0 else 0)
    scale = placer.placement.gpu_scale
    return base + 25 * (scale - cluster.free[node][GPU]) // scale


@kernel
def fgd_score(placer: Placer, cluster: Cluster, shape: int, node: int) -> tuple[int, int]:
    """Fragmentation gradient descent (Weng et al., ATC 2023): the node's score, and the device for a sharing pod.

    The best place is the one where expected fragmentation grows least. For each class of pod in the target workload,
    the free GPU that it could not use counts as fragmented. Sums are in whole numbers, so no gain scores exactly 50.
    """
    request, state = placer.sim.requests[shape], cluster.nodes[node]
    gpu, cpu = request[GPU], cluster.free[node][CPU]
    devices = measure_devices(placer, cluster, node) if state.sharing > 0 or is_sharing(gpu) else 0
    before = _usable(placer, state.profile, cpu, state.idle, devices)
    cpu -= request[CPU]
    if not is_sharing(gpu):
        after = _usable(placer, state.profile, cpu, state.idle - gpu // DEVICE, devices)
        return _score(placer, gpu, before, after), NONE
    best_score, best_device, last_part = -1, NONE, 0
    for device in range(devices):
        part = placer.parts[device]
        if part >= gpu and not (part == last_part and placer.sim.settings.fast_paths):
            placer.parts[device] = part - gpu
            after = _usable(placer, state.profile, cpu, state.idle - (part == DEVICE), devices)
            placer.parts[device] = last_part = part
            score = _score(placer, gpu, before, after)
            if score > best_score:
                best_score, best_device = score, device
    return best_score, best_device


@kernel
def _usable(placer: Placer, profile: int, cpu: int, idle: int, devices: int) -> int:
    target, total = placer.targets[placer.sim.clock.trace], 0
    for index in range(target.first, target.end):
        pod = placer.classes[index]
        if pod.gpu > 0 and pod.cpu <= cpu and placer.sim.inputs.allowed[pod.constraint][profile]:
            usable = idle * DEVICE if idle * DEVICE >= pod.gpu else 0
            if pod.gpu < DEVICE:
                for device in range(devices):
                    if pod.gpu <= placer.parts[device] < DEVICE:
                        usable += placer.parts[device]
            total += pod.count * usable
    return total


@kernel
def _score(placer: Placer, gpu: int, usable_before: int, usable_after: int) -> int:
    pods = placer.targets[placer.sim.clock.trace].count
    gain = (pods * gpu - (usable_before - usable_after)) / pods
    return math.floor(100 / (1 + math.exp(min(-gain / 1000, STEEPEST))))
