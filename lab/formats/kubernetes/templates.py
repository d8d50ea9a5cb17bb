"""Objects that jobs name, and that ask for nothing by themselves: TrainJobs' runtimes, and templates of claims."""

from collections.abc import Iterable

from lab.formats.documents import Place
from lab.formats.kubernetes.manifests import Manifest

CLAIM_TEMPLATE = "ResourceClaimTemplate"
RUNTIME_KINDS = ("ClusterTrainingRuntime", "TrainingRuntime")
TEMPLATE_GROUPS = {CLAIM_TEMPLATE: "resource.k8s.io", **dict.fromkeys(RUNTIME_KINDS, "trainer.kubeflow.org")}


def is_template(manifest: Manifest) -> bool:
    return manifest.kind in TEMPLATE_GROUPS and manifest.group == TEMPLATE_GROUPS[manifest.kind]


def template_key(kind: str, namespace: str, name: str) -> str:
    return f"{kind}/{name}" if kind == RUNTIME_KINDS[0] else f"{kind}/{namespace}/{name}"


def templates_in(manifests: Iterable[Manifest]) -> dict[str, Place]:
    """Their specs."""
    templates = filter(is_template, manifests)
    return {template_key(each.kind, each.namespace, each.name): each.body.place.at("spec") for each in templates}
