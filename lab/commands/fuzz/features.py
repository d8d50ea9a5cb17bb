"""Which features and rules the sketches have: what bears on some policy under test, and none of them would refuse."""

from collections.abc import Sequence

from lab.commands.fuzz.entries import STEP, Setting
from lab.kernel.generator.genes import Feature
from lab.model.policy import Policy
from lab.model.units import SECOND

_OF_KUEUE = {Feature.NO_NODES, Feature.FLAVORS, Feature.PREEMPTION, Feature.STRICT_FIFO}
_OF_PLAIN_QUEUES = {Feature.PINNED, Feature.UNRECLAIMABLE, Feature.QUEUE_PRIORITIES}
_OWN_PODS, _USERS_PODS = 6, 4096


def rules_for(policies: Sequence[Policy], given: Setting | None) -> dict[str, int]:
    features = set.union(*map(_bearing_on, policies)) - set.union(*map(_refused_by, policies))
    schedulers = {policy.scheduler for policy in policies}
    return {
        "features": sum(1 << feature for feature in features),
        "most_pods": _USERS_PODS if given else _OWN_PODS,
        "step": (given.step if given else STEP) * SECOND,
        "has_cluster": given is not None,
        "has_objects": "kueue" in schedulers,
        "nests_quotas": "volcano" in schedulers,
        "trainers_only": bool(schedulers & {"kueue", "edl"}),
    }


def _bearing_on(policy: Policy) -> set[Feature]:
    features = set(Feature) - (set() if policy.kueue else _OF_KUEUE)
    features -= set() if policy.scheduler == "classic" else {Feature.ESTIMATES}
    if conf := policy.volcano:
        has_quotas, switches = bool(conf.plugin("proportion") or conf.plugin("capacity")), conf.switches
        is_read = {
            Feature.CAPABILITY: has_quotas and switches["admission"] != "none",
            Feature.GUARANTEE: has_quotas and switches["ceiling"] != "raw",
            Feature.DESERVED: conf.plugin("capacity"),
            Feature.TREE: conf.is_tree,
            Feature.QUEUE_PRIORITIES: switches["queue_priority_state"] == "yes",
        }
        features -= {feature for feature, does in is_read.items() if not does}
    return features


def _refused_by(policy: Policy) -> set[Feature]:
    """Kubernetes has no part of a GPU, and Kueue and EDL no gang below the sum of its tasks'."""
    refused = set() if policy.kueue else {Feature.NO_NODES}
    refused |= {Feature.SHARING} if policy.volcano or policy.kueue or policy.edl else set()
    refused |= {Feature.LOOSE_GANGS} if policy.kueue or policy.edl else set()
    return refused | (_OF_PLAIN_QUEUES if policy.kueue else set())
