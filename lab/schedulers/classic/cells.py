"""Groups the job classes of a large trace into a few cells of similar requests, for the backlog of easy.

Backfilling looks for the oldest job that is short enough. A tree finds that quickly among jobs in arrival order, but
not among many thousands of classes. So there the backlog has a leaf for each job, and keeps only the cells apart.
"""

import numpy as np
from numpy.typing import NDArray

from lab.kernel.inputs import GPU, Inputs, Sizes
from lab.kernel.jit import NEVER
from lab.kernel.placement.state import Rule
from lab.kernel.queueing.class_tree import QUEUE_BITS

FEW_CLASSES = 512
MOST_CELL_BITS = 6


def cells_for(inputs: Inputs, rule: Rule) -> NDArray[np.int64] | None:
    """Each job class's cell, or None if the backlog is better kept by class.

    That is so where a branch's bounds cannot tell the outcome, and only the trial of a class rules out its other jobs.
    """
    sizes, arrays = Sizes.of(inputs), inputs.arrays
    is_uniform = sizes.tasks == sizes.jobs and not len(arrays["links"])
    has_limits = len(inputs.resource_quotas.arrays["resources"]) > 0
    if sizes.job_classes <= FEW_CLASSES or rule != Rule.FIRST_FIT or has_limits or not is_uniform:
        return None
    queue_bits = (sizes.queues - 1).bit_length() if (arrays["capability"] < NEVER).any() else 0
    bits, scarce = min(MOST_CELL_BITS, QUEUE_BITS - queue_bits), _scarce_resources(inputs)
    cells = arrays["job_classes"]["queue"].astype(np.int64) * (queue_bits > 0)
    parts = [_parts_of_range(arrays["requests"], resource)[arrays["job_classes"]["shape"]] for resource in scarce]
    for bit in range(bits if scarce else 0):
        digit, resource = divmod(bit, len(scarce))
        cells = cells << 1 | parts[resource] >> MOST_CELL_BITS - 1 - digit & 1
    return cells


def _scarce_resources(inputs: Inputs) -> list[int]:
    """Those that can run out on a node before its GPUs do."""
    requests, capacity = inputs.arrays["requests"].astype(float), inputs.arrays["capacity"]
    with_gpus = capacity[capacity[:, GPU] > 0]
    for_each_gpu = (with_gpus / with_gpus[:, [GPU]]).min(axis=0, initial=NEVER)
    return [int(each) for each in np.flatnonzero((requests > requests[:, [GPU]] * for_each_gpu).any(axis=0))]


def _parts_of_range(requests: NDArray[np.int64], resource: int) -> NDArray[np.int64]:
    """Numbers each shape's place in the order of the resource, among those with as many GPUs, in MOST_CELL_BITS."""
    order = np.lexsort((requests[:, resource], requests[:, GPU]))
    gpus, parts = requests[order, GPU], np.empty_like(order)
    first, end = np.searchsorted(gpus, gpus), np.searchsorted(gpus, gpus, "right")
    parts[order] = (np.arange(len(order)) - first << MOST_CELL_BITS) // (end - first)
    return parts
