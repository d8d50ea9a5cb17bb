"""Which fuzz cases suit a Volcano conf."""

import numpy as np

from lab.kernel.generator.choices import Feature
from lab.kernel.inputs import Inputs
from lab.model.errors import InputError
from lab.model.policy import Policy
from lab.schedulers.fuzzing import COMMON_FEATURES, Fuzzing
from lab.schedulers.volcano.causes import BEST_EFFORT_GANG, PARENT_UNPROTECTED
from lab.schedulers.volcano.conf import Conf

_THREADS = {
    ("no-queue-overuse", "count_inqueue=whole"): "https://github.com/volcano-sh/volcano/issues/921",
    ("no-queue-overuse", "allocatable=free"): "https://github.com/volcano-sh/volcano/issues/834",
    ("no-false-rejection", "admit_dims=asked"): "https://github.com/volcano-sh/volcano/issues/2246",
    ("fair-share-complete", "deserved_loop=all-above"): "https://github.com/kubernetes-sigs/kube-batch/pull/730",
}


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
        signs={BEST_EFFORT_GANG.name: _has_best_effort_pods, PARENT_UNPROTECTED.name: _is_of_an_ancestor},
        threads=_THREADS,
    )


def _is_of_an_ancestor(inputs: Inputs, violation: np.void) -> bool:
    return bool(violation["queue"] != inputs.arrays["jobs"]["queue"][violation["job"]])


def _has_best_effort_pods(inputs: Inputs, violation: np.void) -> bool:
    arrays = inputs.arrays
    job = arrays["jobs"][violation["job"]]
    requests = arrays["requests"][arrays["tasks"]["shape"][job["first_task"] : job["end_task"]]]
    return not requests[:, arrays["divisible"]].any(axis=1).all()
