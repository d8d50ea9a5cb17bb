"""Makes the engine's state for a batch. This is Python: kernels cannot allocate."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.linked_lists import LinkedLists
from lab.kernel.containers.tally import new_tally
from lab.kernel.engine.hooks import no_hooks
from lab.kernel.engine.node_index import WORD
from lab.kernel.engine.score_cache import new_score_cache
from lab.kernel.engine.state import Cluster, Livelocks, RequestThresholds, ResourceQuotaState, Sim, Termination, Watch
from lab.kernel.engine.watch import MOST_REFUSALS
from lab.kernel.events import Log
from lab.kernel.inputs import Inputs, Sizes, with_own_jobs
from lab.kernel.jit import NEVER, NONE
from lab.kernel.links import most_counts

MOST_THRESHOLDS = 64
MOST_ALLOCATIONS = 4_000_000
GENERATIONS = 32  # how often each pod may be replaced while it terminates, on average
MOVES_AN_INSTANT = 8  # how often each allocation and device may start or stop, on average


@dataclass(frozen=True)
class Tuning:
    """How the work is done. No choice here changes an event."""

    fast_paths: bool = True
    index_from: int = 12
    slice_size: int = 2**16


def new_sim(
    inputs: Inputs,
    tuning: Tuning,
    *,
    spare_shapes: int,
    count_gpu_kinds: bool,
    pod_by_pod: bool = False,
    moves: int = MOVES_AN_INSTANT,
    events_a_job: int = 1,
) -> Sim:
    sizes = Sizes.of(inputs)
    # A job that is about to move has its old allocations and its new ones.
    allocations = min(2 * int(inputs.arrays["jobs"]["replicas"].sum()) + 1, MOST_ALLOCATIONS)
    has_graces = len(inputs.arrays["graces"]) > 0
    pool = min(GENERATIONS * allocations, MOST_ALLOCATIONS) if has_graces else allocations
    events = (
        tuning.slice_size
        + min(moves * allocations, MOVES_AN_INSTANT * MOST_ALLOCATIONS)
        + events_a_job * sizes.jobs
        + has_graces * (pool + sizes.jobs)
        + 4
    )
    by_queue = tuning.slice_size + sizes.queues * sizes.resources
    thresholds = _new_thresholds(inputs, sizes, spare_shapes, sizes.nodes >= tuning.index_from)
    gpu_kinds = int(inputs.arrays["shapes"]["gpu_kind"].max(initial=0)) + 1 if count_gpu_kinds else 0
    has_stand_ins = any(inputs.arrays["shapes"][name].any() for name in ("stand_in_cpu", "stand_in_memory"))
    flavor_sets = len(inputs.quotas.arrays["joined"])
    limits = len(inputs.resource_quotas.arrays["resources"])
    limited_tasks = sizes.tasks if limits else 0
    return Sim(
        inputs=with_own_jobs(inputs),
        log=Log(
            events=events,
            devices=events + moves * sizes.devices,
            shares=by_queue,
            accounts=by_queue,
            assignments=events * sizes.resources if len(inputs.quotas.arrays["layouts"]) else 0,
            refusals=tuning.slice_size + events_a_job * sizes.jobs + 1,
            plans=tuning.slice_size + 2 * sizes.jobs if inputs.record("progress_model")["trainers_only"] else 0,
        ),
        watch=Watch(refusals=MOST_REFUSALS, request=sizes.resources),
        settings={
            "fast_paths": tuning.fast_paths,
            "index_from": tuning.index_from,
            "count_gpu_kinds": count_gpu_kinds,
            "pod_by_pod": pod_by_pod,
            "has_pod_affinity": inputs.arrays["link_spans"]["has_needs"].any(),
        },
        clock={"affine_task": NONE, "first_node": NONE, "slice_size": tuning.slice_size},
        hooks=no_hooks(),
        jobs=sizes.jobs,
        task_pods=sizes.tasks,
        completions=new_heap(sizes.jobs),
        allocations=pool,
        node_allocations=sizes.nodes,
        next_device=sizes.devices,
        tried_domains=sizes.nodes,
        lowest_idle=sizes.nodes,
        total=sizes.resources,
        queues=sizes.queues,
        cluster=Cluster(
            nodes=sizes.nodes,
            free=(sizes.nodes, sizes.resources),
            room=(sizes.nodes, sizes.resources),
            device_free=sizes.devices,
            gpu_kinds=(sizes.nodes, gpu_kinds),
            stand_ins=sizes.nodes if has_stand_ins else 0,
            tally=new_tally(most_counts(inputs.arrays)),
            usage=(sizes.queues, sizes.resources),
            limit_usage=limits,
            reached=(sizes.nodes, sizes.resources),
            eligible=(len(inputs.arrays["allowed"]), _words(sizes)),
            nodes_reaching=(_words(sizes), len(thresholds.arrays["amounts"])),
        ),
        thresholds=thresholds,
        resource_quotas=ResourceQuotaState(
            created=limits, saved=limits, tasks=limited_tasks, lacking=LinkedLists(ends=1, neighbours=limited_tasks)
        ),
        termination=Termination(
            exits=has_graces * pool,
            order=LinkedLists(ends=1, neighbours=has_graces * pool),
            task_pods=has_graces * sizes.tasks,
            on_node=has_graces * sizes.nodes,
            removed_at=has_graces * sizes.nodes,
        ),
        livelocks=Livelocks(jobs=has_graces * sizes.jobs),
        score_cache=new_score_cache(len(inputs.arrays["requests"]) * max(flavor_sets, 1), sizes.nodes),
        requests=_with_spare_rows(inputs.arrays["requests"], spare_shapes),
        flavor_sets=sizes.tasks if flavor_sets else 0,
        constraints=_with_spare_rows(inputs.arrays["shapes"]["constraint"], spare_shapes),
    )


def another_cluster(sim: Sim) -> Cluster:
    """Allocates a second cluster, in which a scheduler can model a state other than the present one."""
    shapes = {name: array.shape for name, array in sim.cluster.arrays.items() if name != "head"}
    return Cluster(**shapes, tally=new_tally(most_counts(sim.inputs.arrays)))


def _with_spare_rows(rows: NDArray[Any], spare: int) -> NDArray[Any]:
    """Unlike those of `np.pad`, the spare rows take no memory until they are used."""
    table = np.zeros((len(rows) + spare, *rows.shape[1:]), rows.dtype)
    table[: len(rows)] = rows
    return table


def _words(sizes: Sizes) -> int:
    return -(-sizes.nodes // WORD)


def _new_thresholds(inputs: Inputs, sizes: Sizes, spare_shapes: int, are_used: bool) -> RequestThresholds:
    requests = inputs.arrays["requests"]
    amounts: list[int] = []
    first, by_shape = [], np.zeros((len(requests) + spare_shapes, sizes.resources), np.int32)
    if are_used:
        for resource in range(sizes.resources):
            asked = np.union1d(requests[:, resource], [0])
            kept = asked[:: -(-len(asked) // MOST_THRESHOLDS)]
            first.append(len(amounts))
            by_shape[: len(requests), resource] = len(amounts) + np.searchsorted(kept, requests[:, resource], "right")
            amounts += [-NEVER, *kept, NEVER]  # sentinels, so that `reindex` needs no bounds check
    return RequestThresholds(amounts=amounts, first=first, by_shape=by_shape)
