"""What an export has gathered: objects, the commands that bring them about, and warnings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lab.formats.kubernetes.annotations import IGNORED, STEP
from lab.formats.kubernetes.writers.values import (
    Body,
    namespace_name,
    object_name,
    quantities,
    real,
    seconds,
    valid_resource,
)
from lab.model.errors import quoted
from lab.model.kueue.plain import rounded_up

_MOST_NAMES = 3


def manifest(version: str, kind: str, name: Any, namespace: Any = None, **body: Any) -> Body:
    metadata = {"name": name, "namespace": namespace, "labels": {}, "annotations": {}}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **body}


def as_manifest(written: Body) -> Body:
    """Gives an object what `manifest` does, and valid names."""
    metadata = {"labels": {}, "annotations": {}} | written["metadata"]
    metadata["name"] = (namespace_name if written["kind"] == "Namespace" else object_name)(metadata["name"])
    if "namespace" in metadata:
        metadata["namespace"] = namespace_name(metadata["namespace"])
    return written | {"metadata": metadata}


def for_the_cluster_only(body: Body) -> Body:
    body["metadata"]["annotations"][IGNORED] = "true"
    return body


def name_of(body: Body) -> str:
    """On the cluster."""
    return str(real(body["metadata"]["name"]))


def annotate(body: Body, **values: object) -> None:
    """Underscores stand for dashes. What is not text is written as JSON."""
    body["metadata"]["annotations"] |= {
        f"lab/{name.replace('_', '-')}": value if isinstance(value, str) else json.dumps(value)
        for name, value in values.items()
        if value is not None
    }


@dataclass
class Plan:
    objects: list[Body] = field(default_factory=list)
    """In the order in which the lab is to read them, which need not be that of the steps."""
    commands: dict[int | None, list[str]] = field(default_factory=dict)
    """By time; None is the setting up."""
    pod_label_keys: set[str] = field(default_factory=set)
    """Those that some term of pod affinity selects on."""
    grace: int | None = None
    """The policy's, which every pod gets in place of its own."""
    has_nodes: bool = True
    """Whether the scenario has any."""
    _steps: int = 0
    _lost: dict[str, dict[str, None]] = field(default_factory=dict)

    def run(self, at: int | None, command: str) -> None:
        self.commands.setdefault(at, []).append(command)

    def apply(self, at: int | None, *bodies: Body) -> None:
        """As one step. Their names are valid ones, and so safe in a script."""
        if bodies:
            step = self.schedule(at, *bodies)
            what = f"{bodies[0]['kind']} {name_of(bodies[0])}" + (f" and {len(bodies) - 1} more" * (len(bodies) > 1))
            self.run(at, f"apply {step}  # {what}")

    def schedule(self, at: int | None, *bodies: Body) -> int:
        """Gives them a step, but no command."""
        self._steps += 1
        for body in bodies:
            real(body["metadata"]["labels"])[STEP] = str(self._steps)
            annotate(body, at=None if at is None else seconds(at))
        return self._steps

    def note_deletion(self, at: int, body: Body) -> None:
        self._steps += 1
        before = json.loads(body["metadata"]["annotations"].get("lab/deleted-at", "{}"))
        annotate(body, deleted_at=before | {str(self._steps): seconds(at)})

    def note_change(self, at: int, job: Body, change: Body) -> None:
        self._steps += 1
        before = json.loads(job["metadata"]["annotations"].get("lab/changes", "[]"))
        given = {key: value for key, value in change.items() if value is not None}
        annotate(job, changes=[*before, {"step": self._steps, "at": seconds(at), **given}])

    def accepted(self, amounts: Mapping[str, int], owner: str) -> dict[str, str]:
        """Kubernetes takes fractions of cores only."""
        whole = {resource: rounded_up(amount, resource) for resource, amount in amounts.items()}
        if whole != amounts:
            self.differs("a fraction of a GPU or another device is rounded up", owner)
        return {valid_resource(resource): text for resource, text in quantities(whole).items()}

    def differs(self, how: str, name: str) -> None:
        """The lab reads the scenario as it was, and a cluster gets something else."""
        self._lost.setdefault(f"on a cluster, {how}", {})[name] = None

    def cannot_carry(self, how: str, name: str) -> None:
        """Not even the lab reads it as it was."""
        self._lost.setdefault(f"in manifests, {how}", {})[name] = None

    @property
    def warnings(self) -> list[str]:
        return [
            f"{how}: {', '.join(map(quoted, list(names)[:_MOST_NAMES]))}"
            + (f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else "")
            for how, names in self._lost.items()
        ]
