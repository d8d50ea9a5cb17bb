"""Says why Kueue passed over a flavor for a pod, before it looked at any quota."""

import json

from lab.model.kueue.objects import Flavor
from lab.model.node_matching import GPU_MODEL_LABEL, Constraint, index_flavors, selects, tolerations_of
from lab.model.node_wording import affinity_text
from lab.model.taints import NO_EXECUTE, NO_SCHEDULE, untolerated


def why_passed_over(flavor: Flavor, pod: Constraint) -> str:
    labels, index = dict(flavor.labels), index_flavors([flavor])
    for taint in untolerated(flavor.taints, tolerations_of(pod, [flavor]), NO_SCHEDULE, NO_EXECUTE):
        return f"its pods do not tolerate the flavor's taint {taint}"
    for key, value in json.loads(pod.node_selector or "{}").items():
        if labels.get(key, value) != value:
            return f"its pods select {key}={value}, and the flavor has {key}={labels[key]}"
    if not selects(index, Constraint(gpu_models=pod.gpu_models))[0]:
        return f"its pods ask for a GPU model of {pod.gpu_models}, and the flavor has {labels[GPU_MODEL_LABEL]}"
    return f"the flavor's {', '.join(map('='.join, flavor.labels))} fails its node affinity, {affinity_text(pod)}"
