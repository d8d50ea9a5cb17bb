"""Which flavors a pod may be given."""

import json
import re
from collections.abc import Mapping, Sequence

from lab.model.kueue.objects import Flavor, Taint, Toleration

GPU_MODEL_LABEL = "nvidia.com/gpu.product"
INTEGER = re.compile(r"[+-]?[0-9]{1,18}")


def suits(flavor: Flavor, gpu_models: str | None, node_selector: str | None, node_rules: str | None) -> bool:
    """From the cells of `Trace.jobs`. Only the keys among the flavor's own labels are compared."""
    labels, rules = dict(flavor.labels), json.loads(node_rules or "{}")
    tolerations = [*flavor.tolerations, *(Toleration(**each) for each in rules.get("tolerations", ()))]
    barriers = (taint for taint in flavor.taints if taint.effect != "PreferNoSchedule")
    return (
        all(any(_tolerates(each, taint) for each in tolerations) for taint in barriers)
        and all(labels.get(key, value) == value for key, value in json.loads(node_selector or "{}").items())
        and (not gpu_models or _meets(labels, GPU_MODEL_LABEL, "In", gpu_models.split("|")))
        and any(all(_meets(labels, **each) for each in term) for term in rules.get("affinity") or [[]])
    )


def _tolerates(toleration: Toleration, taint: Taint) -> bool:
    return (
        toleration.effect in ("", taint.effect)
        and toleration.key in ("", taint.key)
        and (toleration.operator == "Exists" or toleration.value == taint.value)
    )


def _meets(labels: Mapping[str, str], key: str, operator: str, values: Sequence[str]) -> bool:
    if key not in labels:
        return True
    label = labels[key]
    if operator in ("Gt", "Lt") and INTEGER.fullmatch(label):
        return int(label) > int(values[0]) if operator == "Gt" else int(label) < int(values[0])
    return {"In": label in values, "NotIn": label not in values, "Exists": True}.get(operator, False)
