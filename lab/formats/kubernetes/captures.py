"""The records that `lab capture` writes among a cluster's objects: what it took, could not read, and saw deleted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lab.formats import fields
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission, Section, choice, timestamp

GROUP, KIND = "gpu-policy-lab", "Capture"
OF_SNAPSHOT, OF_HISTORY = "snapshot", "history"
_PART_OF = {"nodes": "nodes", "ConfigMap": "policy"}
"""What other files can give in place of a resource that was refused."""


def record(**spec: Any) -> dict[str, Any]:
    return {"apiVersion": f"{GROUP}/v1", "kind": KIND, "metadata": {"generateName": "capture-"}, "spec": spec}


def read_record(manifest: Manifest, found: Inventory) -> None:
    spec = manifest.body.section("spec")
    if spec.written.get("gap"):
        hint = "; a job that came and went while `lab capture --watch` was stopped or cut off is missing"
        found.omissions.append(Omission("a gap in the history", hint, may_matter=False))
    if (refused := spec.section("refused")).written:
        name, rule = (refused.require(key, fields.text) for key in ("resource", "rule"))
        hint = f"; `lab capture` was refused it, so add the RBAC rule {rule}"
        found.omissions.append(Omission(f"the unread {name}", hint, part_of=_PART_OF.get(name.partition(" ")[0])))


KINDS = {(GROUP, KIND): read_record}


@dataclass
class Captured:
    """What the records among some manifests add up to."""

    takes: list[str] = field(default_factory=list)
    """For each file, whether it is a snapshot or part of a history."""
    deleted: dict[str, int] = field(default_factory=dict)
    """By UID, when a watch saw the object deleted."""
    missing: dict[str, int] = field(default_factory=dict)
    """By UID, when a list first lacked an object whose deletion no watch saw."""

    @property
    def is_snapshot(self) -> bool:
        return self.takes == [OF_SNAPSHOT]

    @property
    def is_history(self) -> bool:
        return OF_HISTORY in self.takes


def captured(manifests: Iterable[Manifest]) -> Captured:
    found = Captured()
    for spec in _specs(manifests):
        if taken := spec.get("takes", choice(OF_SNAPSHOT, OF_HISTORY)):
            found.takes.append(taken)
        for key, times in (("deleted", found.deleted), ("missing", found.missing)):
            if uid := spec.text(key):
                times.setdefault(uid, spec.require("time", timestamp) or 0)
    return found


def _specs(manifests: Iterable[Manifest]) -> Iterator[Section]:
    return (each.body.section("spec") for each in manifests if each.kind == KIND and each.group == GROUP)
