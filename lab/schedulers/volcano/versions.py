"""The versions of Volcano and kube-batch, as one table of named switches. No other code asks for a version's number."""

from collections.abc import Mapping
from dataclasses import dataclass

from lab.formats.kubernetes.controllers import VOLCANO_RELEASES

OLDEST = "kube-batch-0.4"
VERSIONS = (OLDEST, "kube-batch-0.5", *VOLCANO_RELEASES.values())
NEWEST = VERSIONS[-1]
WITHOUT_EVICTION = VERSIONS[:4]
"""Their preempt and reclaim are not modelled."""


@dataclass(frozen=True)
class Switch:
    since: Mapping[str, str]
    """From each of these versions on, its value. Before the first, the switch has no effect."""
    words: Mapping[str, str]
    detail_of: str = ""
    """Flipping that switch takes this one along."""

    def value_in(self, version: str) -> str | None:
        earlier = VERSIONS[: VERSIONS.index(version) + 1]
        return next((self.since[each] for each in reversed(earlier) if each in self.since), None)


def _switch(*behaviours: tuple[str, str, str], detail_of: str = "") -> Switch:
    """Each is: the versions in which it comes in, its value, and what it does."""
    since = {version: value for versions, value, _ in behaviours for version in versions.split()}
    return Switch(since, {value: words for _, value, words in behaviours}, detail_of)


def _proposal(released: str, proposed: str) -> Switch:
    """A fix for one of the bugs in `causes.py`. It is off in every version."""
    return Switch({OLDEST: "no"}, {"no": released, "yes": proposed})


SWITCHES = {
    "epsilon": _switch(
        (OLDEST, "coarse", "amounts within 10 millicores, 10 MiB or 10 milli-units count as equal"),
        ("1.5", "fine", "amounts within 0.1 of the smallest unit count as equal"),
    ),
    "comparisons": _switch(
        (OLDEST, "no-scalars", "amounts with an extended resource, even 0 of it, never fit amounts that have none"),
        ("0.4.0", "small-scalars", "comparisons pass over an extended resource of 10 milli-units or less"),
        ("1.5", "plain", "a missing extended resource compares as 0"),
        detail_of="epsilon",
    ),
    "pods_scalar": _switch(
        (OLDEST, "no", "only the predicates plugin counts a node's pods"),
        ("1.8", "yes", "pods are a resource like any other, in node fit and in shares"),
    ),
    "admission": _switch(
        (OLDEST, "none", "there is no admission: a job has its pods from submission"),
        ("0.4.0", "builtin", "enqueue tests the cluster's room itself, and forgets the jobs of earlier cycles"),
        ("1.5", "vote", "plugins vote on admission"),
    ),
    "enqueue_optional": _switch(
        ("0.4.0", "no", "without the enqueue action, no job is admitted"),
        ("1.7", "yes", "without the enqueue action, every job is admitted"),
    ),
    "min_resources": _switch(
        ("0.4.0 1.7", "first", "a job's minimum is that of its first pods, task by task"),
        ("1.6", "first-no-gpu", "a job's minimum leaves out GPUs and other extended resources"),
        ("1.10", "by-role", "a job's minimum takes each task's own minimum first"),
    ),
    "role_minima": _switch(
        (OLDEST, "no", "tasks have no minimum of their own"),
        ("1.5", "yes", "a gang needs each task's minimum too"),
    ),
    "namespace_queue": _switch(
        (OLDEST, "no", "a Namespace's queue annotation has no effect"),
        ("1.7", "unnamed", "a Namespace's queue takes the PodGroups that name none, and so no Volcano Job"),
        ("1.12", "default", "a Namespace's queue takes every job of the queue default"),
    ),
    "running_phase": _switch(
        ("0.4.0", "at-once", "a job is Running in the cycle that places it"),
        ("1.13", "next-cycle", "a job stays Inqueue through the cycle that places it"),
    ),
    "ceiling": _switch(
        ("0.4.0", "raw", "there are no guarantees, and only admission reads a capability, with 0 for what it omits"),
        ("1.5", "min-zero", "a capability that lists one extended resource allows none of the others"),
        ("1.8", "min-inf", "a capability limits only what it lists"),
    ),
    "count_inqueue": _switch(
        ("0.4.0", "no", "admission does not count the jobs that are admitted and not yet running"),
        ("0.4.2", "whole", "an admitted job counts with its whole minimum, beside the pods that it holds"),
        ("1.14", "whole-exact", "an admitted job counts with its whole minimum, and a running one with what it lacks"),
        ("1.15", "unmet", "an admitted job counts with the part of its minimum that it does not hold"),
    ),
    "shortfall": _switch(
        ("0.4.0", "no", "a running job reserves nothing"),
        ("1.5", "whole-cpu", "a running job reserves a thousandth of the CPUs and GPUs that it lacks"),
        ("1.6", "whole-scalars", "a running job reserves the CPUs, but a thousandth of the GPUs, that it lacks"),
        ("1.14", "exact", "a running job reserves what it lacks of its minimum"),
        detail_of="count_inqueue",
    ),
    "elastic": _switch(
        ("0.4.0", "no", "admission counts all that running jobs hold"),
        ("1.6", "all-above", "admission discounts a job's surplus if it has one in every resource"),
        ("1.10", "per-dim", "admission discounts a job's surplus, resource by resource"),
    ),
    "surplus_scalars": _switch(
        ("1.6", "held", "the scheduler crashes on a surplus if the job holds none of some resource of its minimum"),
        ("1.8", "asked", "a job has no surplus in every resource while it holds none of some resource of its minimum"),
        detail_of="elastic",
    ),
    "admit_dims": _switch(
        ("0.4.0", "all", "admission tests every resource, whatever the job asks for"),
        ("1.10", "asked", "admission tests only the resources that the job asks for"),
    ),
    "deserved_loop": _switch(
        (OLDEST, "any-above", "a queue gets no more once its share is above its request in any one resource"),
        ("kube-batch-0.5", "all-above", "a queue gets more until its share is above its request in every resource"),
        ("1.5", "late-floor", "a share is cut to ceiling and request, and raised to the guarantee once it is judged"),
        ("1.7", "floor", "a share is cut to ceiling and request, and raised to the guarantee before it is judged"),
    ),
    "zero_scalars": _switch(
        ("1.5", "dropped", "a share of 0 in an extended resource counts as not stated"),
        ("1.13", "kept", "a share of 0 in an extended resource counts as stated"),
        detail_of="deserved_loop",
    ),
    "remaining": _switch(
        (OLDEST, "strict", "the scheduler crashes when it hands out more than there is"),
        ("1.10", "partly", "guarantees may exceed the cluster, but other accounts still crash the scheduler below 0"),
        ("1.12", "clamped", "what is left to hand out stops at 0"),
    ),
    "overcommit_room": _switch(
        (OLDEST, "strict", "the scheduler crashes when pods hold more than the overcommit budget"),
        ("1.9", "any", "pods may hold more than the overcommit budget"),
        detail_of="remaining",
    ),
    "overused": _switch(
        (f"{OLDEST} 1.5", "reached", "a queue gets no turn once it has its share in every resource"),
        ("0.4.0", "exceeded", "a queue gets no turn once it is above its share in any resource"),
    ),
    "queue_flags": _switch(
        (OLDEST, "no", "the flags enabledOverused and enabledAllocatable do not exist"),
        ("1.8", "yes", "the flags enabledOverused and enabledAllocatable are read"),
    ),
    "allocatable": _switch(
        (OLDEST, "no", "no pod is tested against its queue's share"),
        ("1.5", "free", "a pod must fit what is left of its queue's share, within the tolerance"),
        ("1.10", "asked", "a pod must fit its queue's share exactly, in what it asks for"),
    ),
    "queue_priority_state": _switch(
        (OLDEST, "no", "the scheduler ignores a queue's priority and state"),
        ("1.10", "priority", "queues of higher priority go first, and the scheduler ignores a queue's state"),
        ("1.12", "yes", "queues of higher priority go first, and a closed queue gets nothing"),
    ),
    "queue_pick": _switch(
        (f"{OLDEST} 1.10", "heap", "the queue with the lowest share has the next turn"),
        ("0.4.0", "scan-stop", "allocate ends for all when the queue with the lowest share has no job left"),
        ("1.5", "scan", "of the queues with a job left, the one with the lowest share has the next turn"),
        ("1.8", "lagged", "the next queue is chosen on the shares from before the last turn"),
    ),
    "failed_gang": _switch(
        (OLDEST, "kept", "a gang that falls short holds its room until the cycle ends"),
        ("0.4.0", "discard", "a gang that falls short gives its room back"),
        ("1.5", "vote", "a gang that falls short gives its room back, unless the rest is promised to it"),
    ),
    "best_effort": _switch(
        (OLDEST, "uncounted", "a pod that asks for nothing counts once it is placed"),
        ("0.4.0", "held", "a pending pod that asks for nothing counts as placed"),
        ("1.9", "ready", "a pending pod that asks for nothing counts towards a ready gang only"),
        detail_of="failed_gang",
    ),
    "no_node": _switch(
        (OLDEST, "stop", "a job's turn ends at the first pod that finds no node"),
        ("1.10", "go-on", "when a pod finds no node, the job's other tasks are still tried"),
    ),
    "pipelining": _switch(
        (OLDEST, "releasing", "a pod is pipelined only if the room being released is enough without the idle room"),
        ("0.4.0", "kept", "a pod is pipelined on future room, and keeps it for the cycle even if its gang falls short"),
        ("1.5", "future", "a pod is pipelined on future room, and gives it back with the rest of its gang"),
    ),
    "idle_first": _switch(
        (OLDEST, "no", "a node whose room is still being freed can win over one that has room"),
        ("1.8", "yes", "nodes that have room now come first"),
    ),
    "nomination": _switch(
        ("1.5", "no", "a pod does not remember the node that it evicted on"),
        ("1.12", "prefer", "a pod goes to the node that it preempted on, if that has room"),
        ("1.13", "bind", "a pod waits for the node that it evicted on, and mostly does not preempt again"),
    ),
    "pod_order": _switch(
        (OLDEST, "created", "a job's pods go task by task"),
        ("1.5", "index", "a job's pods go by index: the first of every task, then the second"),
    ),
    "scores": _switch(
        (OLDEST, "ten", "nodes score 0 to 10, and a full one gets nothing for balance"),
        ("1.5", "diff", "balance is the difference between CPU and memory"),
        ("1.6", "std", "balance is the standard deviation over CPU, memory and GPUs"),
    ),
    "binpack": _switch(
        (OLDEST, "no", "there is no binpack plugin"),
        ("0.4.0", "partial", "binpack gives 0 for a resource that overflows, and counts the others"),
        ("1.8", "zero", "binpack gives 0 to a node on which any resource overflows"),
        detail_of="scores",
    ),
    "scores_follow": _switch(
        (OLDEST, "always", "nodeorder sees the pods placed in this cycle"),
        ("1.8", "predicates", "nodeorder sees the pods placed in this cycle only beside the predicates plugin"),
        detail_of="scores",
    ),
    "balanced_empty": _switch(
        (OLDEST, "scored", "balance is scored for every pod"),
        ("1.13", "zero", "balance is not scored for a pod that asks for no CPU, memory or GPU"),
        detail_of="scores",
    ),
    "undo": _switch(
        ("0.4.0", "stale-pod", "a pod that is taken back still counts in its node's score until the cycle ends"),
        ("1.5", "clean", "a pod that is taken back leaves no trace"),
    ),
    "backfill": _switch(
        (OLDEST, "first", "a pod that asks for nothing goes to the first node that passes"),
        ("1.8", "unordered", "a pod that asks for nothing goes to the node that scores best, and jobs in any order"),
        ("1.9", "scored", "a pod that asks for nothing goes to the node that scores best"),
    ),
    "backfill_no_node": _switch(
        (f"{OLDEST} 1.12", "go-on", "when a pod that asks for nothing finds no node, backfill tries the next"),
        ("1.8", "job", "when a pod that asks for nothing finds no node, backfill goes on to the next job"),
        ("1.9", "stop", "when a pod that asks for nothing finds no node, backfill ends for all jobs"),
    ),
    "victim_tiers": _switch(
        ("1.5", "sticky", "a tier whose plugins agree on no victim ends the search, unless its first offers none"),
        ("1.11", "fresh", "a tier that offers no victim hands the choice to the next"),
    ),
    "preemptible_flag": _switch(
        ("1.5", "no", "any running pod can be evicted"),
        ("1.6", "partly", "a pod that is not preemptible can be evicted for its own job only"),
        ("1.10", "yes", "a pod that is not preemptible is never evicted"),
    ),
    "best_effort_victims": _switch(
        ("1.5", "spared", "preempt never takes a pod that asks for nothing"),
        ("1.9", "alike", "a pod that asks for nothing preempts only its like"),
    ),
    "starving": _switch(
        ("1.5", "roles-met", "a job below its minimum preempts only if each task has its own"),
        ("1.6", "role-short", "a job below its minimum preempts unless each task has its own"),
        ("1.7", "below-min", "any job below its minimum preempts"),
    ),
    "preempt_until": _switch(
        ("1.5", "room", "preempt evicts until the node has room"),
        ("1.6", "not-overused", "preempt evicts until the node has room and the queue is not overused"),
        ("1.9", "allocatable", "preempt evicts until the node and the queue have room"),
    ),
    "node_undo": _switch(
        ("1.5", "no", "evictions on a node that then fails can stand, and queues preempt in any order"),
        ("1.13", "ordered", "evictions on a node that then fails can stand, and queues preempt in queue order"),
        ("1.15", "yes", "evictions on a node that then fails are undone"),
    ),
    "preempt_return": _switch(
        ("1.5", "any", "a job preempts again if any of its pods succeeded"),
        ("1.10", "last", "a job preempts again if its last pod succeeded"),
        detail_of="node_undo",
    ),
    "needs_victim": _switch(
        ("1.5", "yes", "preempt passes over a node with no victim"),
        ("1.8", "no", "preempt also takes a node that has room with no victim"),
    ),
    "affinity_resolvable": _switch(
        ("1.5 1.10", "no", "preempt and reclaim pass over a node that pod anti-affinity rules out"),
        ("1.9 1.13", "yes", "preempt and reclaim try a node that pod anti-affinity rules out, and evict only for room"),
    ),
    "ports_resolvable": _switch(
        ("1.5", "no", "preempt and reclaim pass over a node on which a host port is taken"),
        ("1.9", "yes", "preempt and reclaim try a node on which a host port is taken, and evict only for room"),
    ),
    "eviction_order": _switch(
        ("1.5", "pod", "the pod of lowest priority and highest index goes first"),
        ("1.7", "job", "the last job in job order goes first"),
        ("1.10", "queue", "the last queue in queue order goes first, and its last job"),
        ("1.15", "queue-pod", "the last queue goes first, and of jobs that rank alike the pod of highest index"),
    ),
    "reclaim_order": _switch(
        ("1.5", "listed", "reclaim orders a node's victims once"),
        ("1.9", "heap", "reclaim takes a node's victims from a heap, as preempt does"),
        detail_of="eviction_order",
    ),
    "reclaim": _switch(
        ("1.5", "by-pod", "reclaim ignores idle room, and its evictions stand even if the gang never starts"),
        ("1.14", "evict-first", "reclaim evicts only if the whole gang gets room, but a victim even where it fits"),
        ("1.15", "by-job", "reclaim evicts only what is missing, and only if the whole gang gets room"),
    ),
    "reclaim_claimants": _switch(
        ("1.5", "pending", "any job with a pending pod reclaims"),
        ("1.11", "starving", "only a starving job reclaims"),
        detail_of="reclaim",
    ),
    "reclaim_gate": _switch(
        ("1.5", "allocatable", "a pod reclaims if it is allocatable"),
        ("1.9", "both", "a pod reclaims if it is allocatable, and capacity agrees"),
        ("1.11", "preemptive", "a pod reclaims if its queue's plugin agrees"),
        detail_of="reclaim",
    ),
    "share_victims": _switch(
        ("1.5", "guarded", "nothing is reclaimed from a queue that holds less than the claimant asks for"),
        ("1.11", "above", "any queue above its share can be reclaimed from"),
    ),
    "guard_scalars": _switch(
        ("1.5", "held", "that guard looks at the extended resources that the queue holds"),
        ("1.8", "asked", "that guard looks at the extended resources that the claimant asks for"),
        detail_of="share_victims",
    ),
    "unready_nodes": _switch(
        (f"{OLDEST} 1.11", "counted", "a node that is not ready counts in the cluster's total"),
        ("0.4.0", "dropped", "a node that is not ready is left out of the cluster"),
    ),
    "cordons": _switch(
        (OLDEST, "absolute", "no toleration opens a cordoned node"),
        ("1.5", "taint", "a cordon is a taint, which a pod can tolerate"),
    ),
    "predicate_flags": _switch(
        (OLDEST, "no", "the filters for node affinity and taints are always on"),
        ("1.8", "yes", "arguments of predicates can switch off the filters for node affinity and taints"),
    ),
    "soft_scores": _switch(
        (OLDEST, "affinity", "preferred node affinity has the weight 1, and soft taints do not count"),
        ("1.5", "equal", "preferred node affinity and soft taints each have the weight 1"),
        ("1.8", "weighted", "preferred affinity has the weight 2, and soft taints 3"),
    ),
    "affinity_score": _switch(
        (OLDEST, "sum", "a node scores the sum of the weights of the preferred terms that it meets"),
        ("1.15", "scaled", "the node that meets the most weight of preferred terms scores 100"),
    ),
    "pod_request": _switch(
        (OLDEST, "containers", "a pod asks for the sum of its containers, or for its largest init container"),
        ("1.6", "overhead", "a pod's overhead counts too, and its sidecars count as init containers"),
        ("1.10", "sidecars", "sidecars count as in Kubernetes, and a pod's own resources do not"),
        ("1.15", "whole", "a pod asks for what Kubernetes works out"),
    ),
    "pod_scores": _switch(
        (OLDEST, "from-zero", "the scores of pod affinity are scaled over a range that includes 0"),
        ("1.6", "affinity", "the scores of pod affinity are scaled from the worst node to the best"),
        ("1.7", "spread", "nodeorder also scores topology spread"),
    ),
    "nodegroup": _switch(
        (OLDEST, "no", "there is no nodegroup plugin"),
        ("1.9", "basic", "under nodegroup, a queue uses only the groups that it names itself"),
        ("1.13", "tree", "nodegroup has the argument strict, and a queue can inherit its affinity"),
        ("1.15", "ordered", "nodegroup can also prefer groups in the order in which they are listed"),
    ),
    "preemption_policy": _switch(
        (OLDEST, "no", "a pod's preemptionPolicy is ignored"),
        ("1.11", "yes", "a pod with preemptionPolicy Never neither preempts nor reclaims"),
    ),
    "depends_on": _switch(
        (OLDEST, "no", "tasks have no dependencies"),
        ("1.5", "yes", "a task gets its pods once the tasks that it depends on run"),
    ),
    "partitions": _switch(
        (OLDEST, "no", "tasks have no partitions"),
        ("1.14", "yes", "each partition of a task is a gang of its own"),
    ),
    "arguments": _switch(
        (OLDEST, "text", "an argument is read with quotes or without"),
        ("1.6", "exact", "an argument in quotes is ignored, and so is a factor without a decimal point"),
        ("1.7", "numbers", "an argument in quotes is ignored"),
        ("1.15", "truths", "a number in quotes is ignored, and true or false in quotes is read"),
    ),
    "queue_webhook": _switch(
        (OLDEST, "no", "a Queue may have any weight and any quotas"),
        ("1.12", "weight", "a Queue's weight is at most 65,535"),
        ("1.13", "stated", "a Queue's guarantee, deserved and capability must rise, where it states them"),
        ("1.14", "tree", "a Queue's deserved must cover its guarantee, and its quotas must fit its parent's"),
    ),
    "capacity": _switch(
        (OLDEST, "no", "there is no capacity plugin"),
        ("1.9", "flat", "capacity knows no tree, and cuts a queue's deserved to its request"),
        ("1.10", "flat-fit", "capacity knows no tree, and a pod reclaims only if it fits its queue's deserved"),
        ("1.11", "tree-cut", "capacity cuts deserved to the request, and then checks children against their parent"),
        ("1.12", "tree-checked", "capacity schedules nothing while children claim more than their parent has"),
        ("1.13", "tree-uncut", "capacity checks children against their parent with their deserved as it is written"),
        ("1.14", "tree-leaves", "capacity takes any tree, and reclaims by the deserved of its leaves alone"),
        ("1.15", "tree", "capacity takes any tree, and reclaims resource by resource"),
    ),
    "queue_tree": _switch(
        (OLDEST, "no", "queues have no parent"),
        ("1.11", "checked", "a tree in which children claim more than their parent has stops all scheduling"),
        ("1.14", "any", "children may claim more than their parent has"),
        detail_of="capacity",
    ),
    "cut_to_request": _switch(
        ("1.9", "yes", "capacity cuts a queue's deserved to its request"),
        ("1.12", "no", "under capacity, a queue's deserved does not depend on its request"),
        detail_of="capacity",
    ),
    "tree_deserved": _switch(
        ("1.11", "cut", "in a tree, deserved is cut to the ceiling and raised to the guarantee"),
        ("1.13", "written", "in a tree, deserved counts as it is written"),
        ("1.14", "floor", "in a tree, deserved is raised to the guarantee"),
        detail_of="capacity",
    ),
    "tree_admission": _switch(
        ("1.11", "leaf", "admission tests the job's own queue, and none above it"),
        ("1.12", "all", "admission tests the job's queue and all above it"),
        detail_of="capacity",
    ),
    "inherit_scalars": _switch(
        ("1.11", "no", "a queue inherits its parent's capability of CPU and memory only"),
        ("1.13", "yes", "a queue inherits its parent's capability of each resource that it leaves out"),
        detail_of="capacity",
    ),
    "root_quota": _switch(
        ("1.11", "cluster", "the queue root has the size of the cluster"),
        ("1.13", "kept", "the queue root keeps its deserved when the cluster shrinks, and its capability is read"),
        ("1.14", "written", "the queue root has no limit but its capability"),
        detail_of="capacity",
    ),
    "capacity_gate": _switch(
        ("1.9", "unmet", "under capacity, a queue reclaims until it has all of its deserved"),
        ("1.10", "all", "under capacity, a pod reclaims if it fits deserved in all that it asks for"),
        ("1.13", "any", "under capacity, a pod reclaims if it fits deserved in any resource that it asks for"),
        ("1.15", "ceiling", "under capacity, a pod reclaims if it fits the ceiling, and deserved in any resource"),
        detail_of="capacity",
    ),
    "capacity_victims": _switch(
        ("1.9", "above", "capacity offers any pod of a queue that is above its deserved"),
        ("1.14", "per-dim", "capacity offers the pods that hold what the claimant asks for, resource by resource"),
        detail_of="capacity",
    ),
    "no_deserved": _switch(
        ("1.9", "zero", "under capacity, a queue that deserves nothing has a share of 0, and goes first"),
        ("1.14", "last", "under capacity, a queue that deserves nothing goes after those within their deserved"),
        detail_of="capacity",
    ),
    "ancestor_reclaim": _switch(
        ("1.9", "no", "the argument ancestorReclaimLevel does not exist"),
        ("1.15", "yes", "the argument ancestorReclaimLevel is read"),
        detail_of="capacity",
    ),
    "zero_ceiling": _proposal(
        "proportion forgets a queue's limit in an extended resource that others' guarantees use up",
        "a queue gets none of an extended resource that others' guarantees use up",
    ),
    "root_guarantees": _proposal(
        "in a tree, guarantees are subtracted from the parent's real capability, even if that is unlimited",
        "in a tree, guarantees are subtracted from the cluster's total, if that is less than the parent has",
    ),
    "unused_guarantees": _proposal(
        "each queue is tested alone against what others' guarantees leave",
        "a pod starts only if the unused guarantees of other queues still fit",
    ),
    "victims_ignore_pods": _proposal(
        "under proportion, a queue above its share of pod slots can be reclaimed from",
        "under proportion, pod slots make no queue a victim",
    ),
    "nominated_first": _proposal(
        "a pod that has evicted waits for its turn in allocate like any other",
        "allocate first serves the jobs whose pods have evicted",
    ),
    "empty_ends_tier": _proposal(
        "when two plugins of a tier agree on no victim, the tier's next plugin chooses alone",
        "when two plugins of a tier agree on no victim, the tier offers none",
    ),
    "victims_keep_guarantee": _proposal(
        "under proportion, a pod can be reclaimed whatever that leaves of its queue's guarantee",
        "under proportion, no pod is reclaimed if that leaves its queue below its guarantee",
    ),
    "rechecks_predicates": _proposal(
        "evicting stops once there is room, even if anti-affinity or a host port still rules the node out",
        "evicting goes on until anti-affinity and host ports allow the pod too, and is undone if they never do",
    ),
    "claims_within_deserved": _proposal(
        "under capacity, a pod may reclaim if its queue stays within `deserved` in any one resource",
        "under capacity, a pod may not reclaim if that takes its queue above any amount that its `deserved` names",
    ),
    "promises_not_held": _proposal(
        "pods that are only promised room count toward the guarantee of a victim's queue, and its gang's minimum",
        "only pods that run or are bound count toward the guarantee of a victim's queue, and its gang's minimum",
    ),
    "nominates_gang": _proposal(
        "of a gang that evicts, only the pods that needed an eviction remember their nodes",
        "all the pods of a gang that evicts remember their nodes",
    ),
    "victims_still_count": _proposal(
        "the predicates forget an evicted pod for the rest of the cycle",
        "the predicates count a pod again once its eviction is committed",
    ),
    "awaits_victims": _proposal(
        "the predicates refuse a node on which a terminating pod has the last pod slot, or a host port that is needed",
        "allocate can promise what a terminating pod holds: its slot, its host ports, and its place in anti-affinity",
    ),
    "discard_forgets": _proposal(
        "the pods of a discarded statement are nominated to the nodes on which they would have evicted",
        "a discarded statement nominates no pod",
    ),
    "reclaims_until_allocatable": _proposal(
        "reclaim stops evicting once the node has room, even if a queue above the claimant's has none",
        "reclaim goes on evicting until the pod is allocatable too, and is undone if it never is",
    ),
}


def switches_of(version: str, flipped: Mapping[str, str]) -> dict[str, str]:
    values = {name: _value(switch, version) for name, switch in SWITCHES.items()}
    by_distance = sorted(VERSIONS, key=lambda each: abs(VERSIONS.index(each) - VERSIONS.index(version)))
    for name, switch in SWITCHES.items():
        if switch.detail_of in flipped:
            main = SWITCHES[switch.detail_of]
            nearest = next(each for each in by_distance if _value(main, each) == flipped[switch.detail_of])
            values[name] = _value(switch, nearest)
    return values | dict(flipped)


def _value(switch: Switch, version: str) -> str:
    return switch.value_in(version) or next(iter(switch.words))


def differences(one: str, other: str) -> dict[str, tuple[str, str]]:
    """By switch, its value in each."""
    pairs = {name: (switch.value_in(one), switch.value_in(other)) for name, switch in SWITCHES.items()}
    return {name: (old, new) for name, (old, new) in pairs.items() if old and new and old != new}


def policy_name(version: str) -> str:
    return version if version.startswith("kube-batch") else f"volcano-{version}"
