"""Makes Volcano's state for a batch."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.tally import new_tally
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.node_index import WORD
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.engine.state import Sim
from lab.kernel.events import Stage
from lab.kernel.inputs import CPU, MEMORY, Inputs, Sizes
from lab.kernel.jit import NEVER, NONE
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.links import most_counts
from lab.kernel.placement.state import PlacementChoice, new_placer
from lab.schedulers.volcano.kernel.conf import Conf, ExtensionPoint, Is, Plugin
from lab.schedulers.volcano.kernel.convergence import MOST_EVICTIONS
from lab.schedulers.volcano.kernel.eviction_setup import new_eviction_caches, sees_presence
from lab.schedulers.volcano.kernel.loop import simulate_volcano
from lab.schedulers.volcano.kernel.session.queues import MILLI
from lab.schedulers.volcano.kernel.state import (
    Accounts,
    AdmissionCache,
    Blocker,
    Blocks,
    FitCache,
    JobList,
    JobLists,
    PriorityQueues,
    Quota,
    ScoreBounds,
    Scratch,
    Volcano,
    WaterFilling,
    Written,
)

VOLCANO = EntryPoint(simulate_volcano, Volcano)
MOST_PODS = 50_000_000  # at once, running or pending
REMEMBERED_CYCLES = 32


def new_volcano(
    inputs: Inputs, tuning: Tuning, placement: PlacementChoice, conf: Conf, switches: Mapping[str, int]
) -> Volcano:
    sizes, jobs, requests = Sizes.of(inputs), inputs.arrays["jobs"], inputs.arrays["requests"]
    pods = min(int(jobs["replicas"].sum()), MOST_PODS)
    sim = new_sim(
        inputs,
        tuning if _fits_as_engine(conf, switches) else replace(tuning, index_from=NEVER),
        spare_shapes=0,
        count_gpu_kinds=False,
        moves=2 * MOST_EVICTIONS,
        events_a_job=2 * (Stage.OPEN + 1),
    )
    queues = sizes.queues + 1
    by_queue, by_job = (queues, sizes.resources), (sizes.jobs, sizes.resources)
    units, epsilon, slack = _scales(inputs, switches)
    asked = requests // np.maximum(units, 1) * (units > 0)
    return Volcano(
        sim=sim,
        placer=new_placer(sim, placement),
        conf=conf,
        switches=switches,
        cycle={
            "skips_jobs": tuning.fast_paths and _may_skip_jobs(sim, conf),
            "tournament_from": tuning.index_from if tuning.fast_paths else NEVER,
        },
        units=units,
        epsilon=epsilon,
        slack=slack,
        pod_limit=np.flatnonzero(~inputs.arrays["divisible"]),
        requests=asked,
        is_best_effort=(asked < epsilon)[:, inputs.arrays["divisible"]].all(axis=1),
        shapes=_shapes(inputs, conf),
        row_of=sizes.jobs,
        job_rows=_blocks(sizes.jobs, 1),
        role_rows=_blocks(sizes.tasks, int((jobs["end_task"] - jobs["first_task"]).max(initial=0))),
        pod_rows=_blocks(pods, int(jobs["replicas"].max(initial=0))),
        jobs=sizes.jobs,
        min_resources=by_job,
        whole_request=by_job,
        roles=sizes.tasks,
        pods=pods,
        nodes={"first_pod": _nothing(sizes.nodes)},
        nodes_in_transition=sizes.nodes // WORD + 1,
        tally=new_tally(most_counts(inputs.arrays)),
        future_gain=(sizes.nodes, sizes.resources),
        queues=queues,
        written=Written(
            capability=by_queue, guarantee=by_queue, floor=by_queue, deserved=by_queue, root_deserved=sizes.resources
        ),
        accounts=Accounts(
            **dict.fromkeys(("allocated", "request", "inqueue", "elastic", "touched_in"), by_queue),
            **dict.fromkeys(
                ("total", "used", "terminating", "unseen", "queued", "enqueued", "overdrawn"), sizes.resources
            ),
        ),
        proportion=Quota(real_capability=by_queue, deserved=by_queue, enqueued=by_queue, share=queues),
        capacity=Quota(real_capability=by_queue, deserved=by_queue, enqueued=by_queue, share=queues),
        enqueued_by_limit=len(inputs.resource_quotas.arrays["resources"]),
        water_filling=WaterFilling(
            portions=queues,
            **dict.fromkeys(("remaining", "increases", "decreases", "offer", "is_closed"), sizes.resources),
            **dict.fromkeys(("limits", "first", "before"), by_queue),
        ),
        job_lists=JobLists(
            first=_nothing(len(JobList), queues),
            heads={"head": _nothing(2 * sizes.job_classes)},
            job_classes=Treaps(roots=_nothing(2 * sizes.job_classes), entries=sizes.jobs),
        ),
        priority_queues=PriorityQueues(queues=queues, suspended=sizes.job_classes),
        dirty_jobs=new_heap(sizes.jobs),
        tracked_jobs=new_heap(sizes.jobs),
        operations=pods,
        candidates=pods,
        fit_cache=FitCache(
            head={
                "covers_gangs": _discards_cleanly(conf, switches),
                "covers_nominated": _covers_nominated(conf, switches),
            },
            jobs=(len(Blocker), sizes.jobs),
            counts=len(Blocker),
            vacated=sizes.nodes,
            request=sizes.resources,
        ),
        admission_cache=AdmissionCache(
            trees=Treaps(roots=_nothing(queues), entries=sizes.jobs),
            least=by_job,
            **dict.fromkeys(("least_of_all", "cluster_room", "room"), sizes.resources),
        ),
        score_bounds=ScoreBounds(
            nodes=sizes.nodes, bound={"applies": _has_score_bounds(inputs, conf, switches)}, parts=sizes.nodes
        ),
        refusals=(sizes.jobs, Stage.OPEN),
        logged_deserved=by_queue,
        digests=REMEMBERED_CYCLES,
        scratch=Scratch(
            held=sizes.resources,
            freed=sizes.resources,
            copies=by_queue,
            guarantees=(queues + 1, sizes.resources),
            capabilities=queues,
            top_down=queues,
            jobs=sizes.jobs,
            nodes=sizes.nodes,
            scores=sizes.nodes,
        ),
        evictions=new_eviction_caches(sizes, pods, conf, switches, tuning.fast_paths),
    )


def _shapes(inputs: Inputs, conf: Conf) -> dict[str, NDArray[Any]]:
    constraints, classes = inputs.arrays["shapes"]["constraint"], inputs.arrays["job_classes"]
    is_scored, weights = Plugin.NODEORDER in conf.arrays["chains"][ExtensionPoint.NODE_ORDER], conf.record("arguments")

    def has_any(table: str, weight: str) -> NDArray[Any]:
        if not (is_scored and weights[weight] and len(inputs.arrays[table])):
            return np.zeros(len(constraints), np.bool_)
        return np.asarray(inputs.arrays[table].any(axis=1))[constraints]  # type: ignore[no-any-return]

    queues = np.zeros(len(constraints), np.int32)
    if conf.record("listed")["nodegroup"]:
        queues[classes["shape"]] = classes["queue"]
    return {
        "queue": queues,
        "has_soft_taints": has_any("soft_taints", "taint_weight"),
        "has_preference": has_any("preference", "preference_weight"),
    }


def _fits_as_engine(conf: Conf, switches: Mapping[str, int]) -> bool:
    """Whether a pod gets the idle room of a node only if the engine's index has that node."""
    has_predicates = Plugin.PREDICATES in conf.arrays["chains"][ExtensionPoint.PREDICATE]
    heeds_all = conf.record("arguments")["heeds_as_usual"] and (
        switches["pods_scalar"] or not switches["awaits_victims"]
    )
    return bool(has_predicates and heeds_all and switches["epsilon"] == Is.FINE)


def _has_score_bounds(inputs: Inputs, conf: Conf, switches: Mapping[str, int]) -> bool:
    """`mostrequested` would also count a default for each pod that asks for no CPU or no memory."""
    arguments = conf.record("arguments")
    counts_defaults = arguments["most_weight"] > 0 and not inputs.arrays["requests"][:, [CPU, MEMORY]].all()
    return (
        all(arguments[f"{name}_weight"] >= 0 for name in ("least", "most", "balanced", "binpack"))
        and not (counts_defaults or conf.record("listed")["nodegroup"])
        and switches["scores"] != Is.TEN
        and switches["undo"] == Is.CLEAN
    )


def _covers_nominated(conf: Conf, switches: Mapping[str, int]) -> bool:
    is_apart = not (conf.record("listed")["tree"] or switches["unused_guarantees"] or switches["nominated_first"])
    evicts = Stage.PREEMPT in conf.arrays["actions"] or Stage.RECLAIM in conf.arrays["actions"]
    return bool(evicts and is_apart and switches["queue_pick"] not in (Is.LAGGED, Is.SCAN_STOP))


def _discards_cleanly(conf: Conf, switches: Mapping[str, int]) -> bool:
    """Whether a gang that falls short is always discarded, with no effect on any later decision."""
    chains, failed_gang = conf.arrays["chains"], switches["failed_gang"]
    is_voted_down = failed_gang == Is.VOTE and chains[ExtensionPoint.JOB_PIPELINED][0] == Plugin.GANG
    return (
        Plugin.GANG in chains[ExtensionPoint.JOB_READY]
        and (is_voted_down or failed_gang == Is.DISCARD)
        and switches["undo"] == Is.CLEAN
        and switches["pipelining"] == Is.FUTURE
        and not sees_presence(conf, switches)
    )


def _scales(inputs: Inputs, switches: Mapping[str, int]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    is_pods = ~inputs.arrays["divisible"]
    units = np.where(is_pods, MILLI if switches["pods_scalar"] else 0, 1)
    epsilon = np.full(len(units), 0.1)
    if switches["epsilon"] == Is.COARSE:
        epsilon[~is_pods], epsilon[MEMORY] = 10, 10 * 2**20
    return units, epsilon, np.where(units > 0, np.ceil(epsilon).astype(np.int64), NEVER)


def _nothing(*shape: int) -> NDArray[np.int32]:
    return np.full(shape, NONE, np.int32)


def _blocks(rows: int, longest: int) -> Blocks:
    return Blocks(used=1, first_free=_nothing(longest + 1), next_free=rows)


def _may_skip_jobs(sim: Sim, conf: Conf) -> bool:
    """A role that has failed in one allocate stays so in the next, which a job that was skipped would not know.

    And with pod affinity, a job that found no node may find one once another has been placed.
    """
    allocates = (conf.arrays["actions"] == Stage.ALLOCATE).sum()
    return bool(allocates <= 1 and not sim.record("settings")["has_pod_affinity"])
