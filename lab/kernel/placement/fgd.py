"""Fragmentation gradient descent (Weng et al., ATC 2023): the place where expected fragmentation grows least.

A class of pod finds all of a node's free GPU fragmented, but for the part that it could use. Sums are over the pods
of the target workload, in whole numbers, so that no gain at all scores exactly 50.
"""

import math

from lab.kernel.engine.state import Cluster
from lab.kernel.inputs import CPU, DEVICE, GPU
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.devices import is_sharing, study_devices
from lab.kernel.placement.state import Placer

STEEPEST = 700.0  # exp overflows beyond this, where the score is 0 anyway


@kernel
def fgd_trial(placer: Placer, cluster: Cluster, shape: int, node: int) -> tuple[int, int]:
    """The node's score, and the device that earns it for a sharing pod."""
    request, state = placer.sim.requests[shape], cluster.nodes[node]
    gpu, cpu = request[GPU], cluster.free[node][CPU]
    devices = study_devices(placer, cluster, node) if state.sharing > 0 or is_sharing(gpu) else 0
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
            for device in range(devices if pod.gpu < DEVICE else 0):
                if pod.gpu <= placer.parts[device] < DEVICE:
                    usable += placer.parts[device]
            total += pod.count * usable
    return total


@kernel
def _score(placer: Placer, gpu: int, usable_before: int, usable_after: int) -> int:
    pods = placer.targets[placer.sim.clock.trace].count
    gain = (pods * gpu - (usable_before - usable_after)) / pods
    return math.floor(100 / (1 + math.exp(min(-gain / 1000, STEEPEST))))
