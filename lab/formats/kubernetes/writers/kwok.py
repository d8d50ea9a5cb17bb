"""The Stages under which KWOK treats pods and nodes as the lab does."""

from lab.formats.kubernetes.annotations import READY
from lab.formats.kubernetes.writers.plan import Plan, for_the_cluster_only, manifest
from lab.formats.kubernetes.writers.values import Body

_DELETION = ".metadata.deletionTimestamp"
_NOT_READY = """\
conditions:
- type: Ready
  status: "False"
  reason: NotReadyInTheScenario
"""
_ABOVE_ALL = 10_000
"""Of the stages that match an object KWOK draws one by weight, and its own for nodes have none."""


def set_up_stages(plan: Plan, has_unready_nodes: bool) -> None:
    """KWOK's own stages complete a Job's pods as soon as they run, and delete a pod without its grace."""
    plan.run(None, "kubectl delete stages.kwok.x-k8s.io pod-complete pod-delete --ignore-not-found")
    stages = [
        _stage(
            "lab-pod-exit",
            "Pod",
            selector={"matchExpressions": [{"key": _DELETION, "operator": "Exists"}]},
            delay={"durationFrom": {"expressionFrom": _DELETION}},  # that is when its grace ends
            next={"delete": True},
        )
    ]
    if has_unready_nodes:
        spec = {"selector": {"matchAnnotations": {READY: "false"}}, "next": {"statusTemplate": _NOT_READY}}
        stages.append(_stage("lab-node-not-ready", "Node", weight=_ABOVE_ALL, **spec))
    plan.apply(None, *stages)
    plan.objects += stages


def _stage(name: str, kind: str, **spec: object) -> Body:
    spec = {"resourceRef": {"apiGroup": "v1", "kind": kind}, **spec}
    return for_the_cluster_only(manifest("kwok.x-k8s.io/v1alpha1", "Stage", name, spec=spec))
