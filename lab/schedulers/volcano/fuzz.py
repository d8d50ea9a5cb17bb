"""Which fuzz cases suit a Volcano conf."""

from lab.kernel.generator.choices import Feature
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.schedulers.fuzzing import COMMON_FEATURES, Fuzzing
from lab.schedulers.volcano.conf import Conf


def fuzzing(policy: Policy) -> Fuzzing:
    conf = Conf.of(policy)
    if conf.plugin("nodegroup"):
        raise InputError(f"{policy.name}: the fuzzer draws no groups of nodes; remove the plugin nodegroup to fuzz it")
    has_quotas, switches = bool(conf.plugin("proportion") or conf.plugin("capacity")), conf.switches
    is_read = {
        Feature.CAPABILITY: has_quotas and switches["admission"] != "none",
        Feature.GUARANTEE: has_quotas and switches["ceiling"] != "raw",
        Feature.DESERVED: conf.plugin("capacity"),
        Feature.TREE: conf.is_tree,
        Feature.QUEUE_PRIORITIES: switches["queue_priority_state"] != "no",
    }
    return Fuzzing(
        reads=COMMON_FEATURES - {feature for feature, does in is_read.items() if not does},
        refuses={Feature.NO_NODES, Feature.SHARING},
        nests_quotas=True,  # Volcano's webhook rejects other queues
        one_elastic_task=False,
        queue_objects=None,
        is_model=True,
    )
