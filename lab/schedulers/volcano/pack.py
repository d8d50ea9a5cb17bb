"""From a Volcano conf and version to the kernel's plugin chains, switches and arguments."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from lab.formats.kubernetes.volcano import JOBS
from lab.kernel.engine.setup import Tuning
from lab.kernel.events import Stage
from lab.kernel.inputs import Obstacle
from lab.kernel.jit import NEVER
from lab.model.job_namespaces import cells_of
from lab.model.job_queues import moved_to_queue
from lab.model.policy import Policy
from lab.model.trace import DEFAULT_QUEUE, Notes, Trace, passing_over
from lab.model.units import CPU, MEMORY, parse_time, resource_name
from lab.replay.pack import Packed
from lab.replay.pod_limits import with_pod_limits
from lab.schedulers.volcano.conf import ACTIONS, OVERCOMMIT_FACTOR, QUEUE_PLUGINS, Conf
from lab.schedulers.volcano.kernel import conf as kernel
from lab.schedulers.volcano.kernel.conf import ExtensionPoint, Is, Plugin, Switches
from lab.schedulers.volcano.kernel.setup import new_volcano
from lab.schedulers.volcano.kernel.state import Volcano
from lab.schedulers.volcano.node_groups import is_inherited, with_node_groups
from lab.schedulers.volcano.pod_requests import note_miscounted_pods

_RULES = {
    ExtensionPoint.JOB_ORDER: ("enableJobOrder", ("priority", "gang", "drf", "sla")),
    ExtensionPoint.QUEUE_ORDER: ("enableQueueOrder", QUEUE_PLUGINS),
    ExtensionPoint.TASK_ORDER: ("enableTaskOrder", ("priority",)),
    ExtensionPoint.JOB_READY: ("enableJobReady", ("gang",)),
    ExtensionPoint.ALLOCATABLE: ("enabledAllocatable", QUEUE_PLUGINS),
    ExtensionPoint.PREEMPTIVE: ("enablePreemptive", QUEUE_PLUGINS),
    ExtensionPoint.OVERUSED: ("enabledOverused", ("proportion",)),
    ExtensionPoint.PREDICATE: ("enablePredicate", ("predicates",)),
    ExtensionPoint.NODE_ORDER: ("enableNodeOrder", ("nodeorder", "binpack", "nodegroup")),
    ExtensionPoint.JOB_ENQUEUEABLE: ("enableJobEnqueued", ("overcommit", *QUEUE_PLUGINS, "sla", "resourcequota")),
    ExtensionPoint.JOB_PIPELINED: ("enableJobPipelined", ("gang", "sla")),
    ExtensionPoint.JOB_STARVING: ("enableJobStarving", ("priority", "gang")),
    ExtensionPoint.PREEMPTABLE: ("enablePreemptable", ("priority", "gang", "conformance", "drf")),
    ExtensionPoint.RECLAIMABLE: ("enableReclaimable", ("gang", "conformance", *QUEUE_PLUGINS)),
}
"""For each extension point: the flag that enables it, and the plugins that implement it."""


def prepare(trace: Trace, policy: Policy) -> Trace:
    """Gives every node its limit on pods, and warns of settings that the run ignores."""
    conf = Conf.of(policy)
    trace.notes.add(Notes([*conf.warnings, *_unread(trace, policy)]))
    for name, left_out in conf.unmodelled.items():
        trace.notes.add(passing_over(name, left_out.hint, trace.jobs, left_out.is_ignored_upstream))
    if conf.switches["preemption_policy"] == "no" and not trace.jobs["preempts"].all():
        trace.notes.warnings.append(f"under {policy.name}, `preemptionPolicy: Never` has no effect: it came with 1.11")
        trace = replace(trace, jobs=trace.jobs.with_columns(preempts=True))
    note_miscounted_pods(trace, conf.switches["pod_request"])
    trace = _without_namespace_queues(trace, conf.switches["namespace_queue"])
    return with_pod_limits(with_node_groups(trace, conf))


def _without_namespace_queues(trace: Trace, rule: str) -> Trace:
    """Puts back in the queue `default` the jobs that this version does not send to the queue of their Namespace."""
    if rule == "default" or "is_redirected" not in trace.jobs.columns:
        return trace
    stays = cells_of(trace.jobs, "manifest_kind").eq_missing(f"{JOBS}/job") | (rule == "no")
    rows = trace.jobs.select(pl.col("is_redirected") & stays).to_series()
    return moved_to_queue(trace, rows, DEFAULT_QUEUE, is_missing=False)


def _unread(trace: Trace, policy: Policy) -> list[str]:
    """Warns of each field of the queues that is set but has no effect under this conf."""
    conf, queues = Conf.of(policy), trace.queue_states
    switches, has_quotas = conf.switches, any(map(conf.plugin, QUEUE_PLUGINS))
    roots = queues.filter(name="root")["number"].implode()
    unread = {
        "weight": (not conf.plugin("proportion"), pl.col("weight") != 1, "only the proportion plugin reads it"),
        "deserved": (not conf.plugin("capacity"), _is_given("deserved"), "only the capacity plugin reads it"),
        "affinity": (
            not conf.plugin("nodegroup"),
            pl.col("affinity").is_not_null(),
            "only the nodegroup plugin reads it",
        ),
        "parent": (
            not (conf.is_tree or is_inherited(conf)),
            ~pl.col("parent").is_in(roots),
            "it takes capacity with enableHierarchy, from 1.11",
        ),
        "priority": (switches["queue_priority_state"] == "no", pl.col("priority") != 0, "it came with 1.10"),
        "guarantee": (switches["ceiling"] == "raw" or not has_quotas, _is_given("guarantee"), "no plugin reads it"),
        "capability": (
            switches["admission"] == "none" or not has_quotas,
            _is_given("capability"),
            "no plugin reads it",
        ),
    }
    return [
        f"under {policy.name}, a queue's `{field}` has no effect: {why}"
        for field, (is_unread, is_given, why) in unread.items()
        if is_unread and queues.select(is_given.any()).item()
    ]


def _is_given(quota: str) -> pl.Expr:
    return pl.any_horizontal(pl.col(f"^{quota}:.*$").is_not_null())


def new_state(batch: Packed, policy: Policy, tuning: Tuning) -> Volcano:
    conf = Conf.of(policy)
    switches = {name: Is[conf.switches[name].upper().replace("-", "_")] for name in Switches.dtype.names or ()}
    return new_volcano(batch.inputs, tuning, batch.placement, _kernel_conf(conf, tuple(batch.resources)), switches)


@functools.lru_cache(maxsize=64)
def _kernel_conf(conf: Conf, resources: Sequence[str]) -> kernel.Conf:
    admission = conf.switches["admission"]
    actions = [each for each in conf.actions if each in ACTIONS and (each != "enqueue" or admission != "none")]
    listed = {
        name: conf.plugin(name) is not None
        for name in ("gang", "predicates", "nodegroup", "resourcequota", "overcommit", *QUEUE_PLUGINS)
    }
    listed["overcommit"] |= admission == "builtin" and "enqueue" in actions
    chains = [_chain(conf, point) for point in ExtensionPoint]
    width = max(map(len, chains)) + 1
    return kernel.Conf(
        listed=listed | {"enqueue": "enqueue" in actions, "tree": conf.is_tree},
        arguments=_arguments(conf),
        pod_weights=_pod_weights(conf),
        actions=[Stage[action.upper()] for action in actions],
        chains=np.array([chain + [Plugin.END] * (width - len(chain)) for chain in chains]),
        binpack_weights=_binpack_weights(conf, resources),
    )


def _chain(conf: Conf, point: ExtensionPoint) -> list[Plugin]:
    (flag, plugins), switches = _RULES[point], conf.switches
    if point == ExtensionPoint.JOB_ENQUEUEABLE and switches["admission"] == "builtin":
        return [Plugin.PROPORTION] * bool(conf.plugin("proportion")) + [Plugin.OVERCOMMIT, Plugin.END_OF_TIER]
    if point == ExtensionPoint.ALLOCATABLE and switches["allocatable"] == "no":
        return []
    has_flag = switches["queue_flags"] == "yes" or point not in (ExtensionPoint.ALLOCATABLE, ExtensionPoint.OVERUSED)
    able = [name for name in plugins if conf.has(name) and (name != "sla" or _waiting_time(conf) != NEVER)]
    enabled = (
        [each.name for each in tier if each.name in able and (each.flags.get(flag, True) or not has_flag)]
        for tier in conf.tiers
    )
    tiers = ([Plugin[name.upper()] for name in names] for names in enabled)
    return [plugin for tier in tiers if tier for plugin in (*tier, Plugin.END_OF_TIER)]


def _waiting_time(conf: Conf) -> int:
    return parse_time(conf.argument("sla", "sla-waiting-time", "0")) or NEVER


def _arguments(conf: Conf) -> dict[str, float]:
    factor = conf.overcommit_factor
    if conf.switches["admission"] == "builtin":
        enqueue = next((each.arguments for each in conf.configurations if each.name == "enqueue"), {})
        factor = enqueue.get("overcommit-factor", OVERCOMMIT_FACTOR)
    has_levels = conf.is_tree and conf.switches["ancestor_reclaim"] == "yes"
    return {
        "overcommit_factor": factor,
        "ancestor_levels": conf.argument("capacity", "ancestorReclaimLevel", 0) if has_levels else 0,
        "waiting_time": _waiting_time(conf),
        "least_weight": conf.argument("nodeorder", "leastrequested.weight", 1),
        "most_weight": conf.argument("nodeorder", "mostrequested.weight", 0),
        "balanced_weight": conf.argument("nodeorder", "balancedresource.weight", 1),
        "binpack_weight": conf.argument("binpack", "binpack.weight", 1),
        "pod_affinity": _is_on(conf, "PodAffinity"),
        "host_ports": _is_on(conf, "NodePorts"),
        **_soft_weights(conf),
        **_filters(conf),
    }


def _soft_weights(conf: Conf) -> dict[str, float]:
    rule = conf.switches["soft_scores"]
    preference, taints = (2, 3) if rule == "weighted" else (1, 1)
    return {
        "preference_weight": conf.argument("nodeorder", "nodeaffinity.weight", preference),
        "taint_weight": 0 if rule == "affinity" else conf.argument("nodeorder", "tainttoleration.weight", taints),
        "scales_preference": conf.switches["affinity_score"] == "scaled",
    }


def _pod_weights(conf: Conf) -> dict[str, int]:
    rule, is_of_ten = conf.switches["pod_scores"], conf.switches["scores"] == "ten"
    affinity = 2 if conf.switches["soft_scores"] == "weighted" else 1
    return {
        "affinity": conf.argument("nodeorder", "podaffinity.weight", affinity),
        "required_affinity": is_of_ten,
        "top_affinity": 10 if is_of_ten else 100,
        "affinity_from_zero": rule == "from-zero",
        "spread": conf.argument("nodeorder", "podtopologyspread.weight", 2) if rule == "spread" else 0,
        "spreads_by_default": True,
    }


def _filters(conf: Conf) -> dict[str, float]:
    """The filter for cordons has no switch."""
    selectors, taints, is_absolute = (
        _is_on(conf, "NodeAffinity"),
        _is_on(conf, "TaintToleration"),
        conf.switches["cordons"] == "absolute",
    )
    heeded = {
        Obstacle.SELECTOR: selectors,
        Obstacle.TAINT: taints,
        Obstacle.NOT_READY: taints,
        Obstacle.CORDON: True,
        Obstacle.TOLERATED_CORDON: is_absolute,
        Obstacle.OTHER_NAME: True,
    }
    return {
        "selectors": selectors,
        "heeded": sum(obstacle for obstacle, is_heeded in heeded.items() if is_heeded),
        "heeds_as_usual": selectors and taints and not is_absolute,
        "drops_unready": conf.switches["unready_nodes"] == "dropped",
    }


def _is_on(conf: Conf, name: str) -> bool:
    return conf.switches["predicate_flags"] == "no" or bool(
        conf.argument("predicates", f"predicate.{name}Enable", True)
    )


def _binpack_weights(conf: Conf, resources: Sequence[str]) -> list[int]:
    listed = [name.strip() for name in conf.argument("binpack", "binpack.resources", "").split(",")]
    keys = {resource_name(name): f"binpack.resources.{name}" for name in listed}
    keys |= {CPU: "binpack.cpu", MEMORY: "binpack.memory"}
    weights = [conf.argument("binpack", keys[resource], 1) if resource in keys else 0 for resource in resources]
    return [weight if weight >= 0 else 1 for weight in weights]
