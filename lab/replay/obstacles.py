"""Says which of a pod's rules each node fails, where `may_use` says only whether it fails any."""

import numpy as np
from numpy.typing import NDArray

from lab.kernel.inputs import Obstacle
from lab.model.node_matching import Constraint, NodeIndex, selects, tolerations_of
from lab.model.taints import UNSCHEDULABLE, untolerated


def obstacles_to(nodes: NodeIndex, pod: Constraint) -> NDArray[np.int8]:
    found = np.zeros(nodes.size, np.int8)
    for taints, positions in nodes.taints.items():
        keys = {each.key for each in untolerated(taints, tolerations_of(pod), *pod.repelling_effects)}
        is_cordoned = not pod.node_name and any(each.key == UNSCHEDULABLE for each in taints)
        cordon = Obstacle.CORDON if UNSCHEDULABLE in keys else Obstacle.TOLERATED_CORDON * is_cordoned
        found[positions] = cordon + Obstacle.TAINT * bool(keys - {UNSCHEDULABLE})
    found[list(nodes.unready)] += int(Obstacle.NOT_READY)
    found[~selects(nodes, pod._replace(node_name=None))] += int(Obstacle.SELECTOR)
    found[~selects(nodes, Constraint(node_name=pod.node_name))] += int(Obstacle.OTHER_NAME)
    return found
