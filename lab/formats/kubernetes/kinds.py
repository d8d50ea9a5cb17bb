"""Hands each manifest to the reader of its kind. A family of kinds is a module with `KINDS`, listed here."""

from collections.abc import Callable, Iterable

from lab.formats.draft import BadRows
from lab.formats.kubernetes import core, jobset, kubeflow, kueue, live_pods, paddle, volcano
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission
from lab.model.errors import InputError, quoted

READERS: dict[tuple[str, str], Callable[[Manifest, Inventory], None]] = {
    **core.KINDS,
    **volcano.KINDS,
    **kueue.KINDS,
    **paddle.KINDS,
    **jobset.KINDS,
    **kubeflow.KINDS,
    **live_pods.KINDS,
}
"""By API group and kind."""

JOB_KINDS = ("Job", "PodGroup", "Workload", "TrainingJob", "JobSet", "Pod", *kubeflow.JOB_KINDS)
_NAMESPACED = (*JOB_KINDS, "ConfigMap", "LocalQueue")


def take_inventory(manifests: Iterable[Manifest], bad: BadRows | None = None) -> Inventory:
    """With `bad`, an object that cannot be read is counted there."""
    found = Inventory()
    seen: dict[tuple[object, ...], Manifest] = {}
    for manifest in manifests:
        if bad is None:
            _read(manifest, found, seen)
            continue
        try:
            _read(manifest, own := Inventory(), seen)
            found.add(own)
        except InputError as error:
            bad.add_unread(1, str(error))
    return found


def _read(manifest: Manifest, found: Inventory, seen: dict[tuple[object, ...], Manifest]) -> None:
    if manifest.group is None and _groups_of(manifest.kind):
        raise manifest.body.place.at("apiVersion").error("this is required; add it")
    reader = READERS.get((manifest.group or "", manifest.kind))
    if reader is None:
        found.unknown.append(manifest)
        return
    if reader is not kueue.read_configuration and not manifest.is_unnamed:
        identity = (reader, manifest.kind, manifest.kind in _NAMESPACED and manifest.namespace, manifest.name)
        if (first := seen.setdefault(identity, manifest)) is not manifest:
            raise manifest.name_place.error(
                f"the {manifest.kind} {quoted(manifest.name)} is also at {first.name_place}; rename or remove one"
            )
    reader(manifest, found)
    manifest.body.forget_parts()


def unknown_kind(manifest: Manifest, verb: str) -> Omission:
    """A known kind under another API group is another kind, or a slip of the pen."""
    groups = _groups_of(manifest.kind)
    if groups and manifest.group not in groups:
        known = ", ".join(group or "v1" for group in groups)
        return Omission(
            f"{verb} {quoted(manifest.kind)} of {quoted(manifest.group or 'v1')}", f"; the lab reads {known}"
        )
    like = next((kind for _, kind in READERS if kind.lower() == manifest.kind.lower() and not groups), None)
    return Omission(f"{verb} {quoted(manifest.kind)}", f"; did you mean {quoted(like)}?" if like else "")


def _groups_of(kind: str) -> list[str]:
    return [group for group, known in READERS if known == kind]
