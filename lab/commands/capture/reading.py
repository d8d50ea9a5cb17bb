"""Reads a cluster's objects into a capture, and keeps count of what it got and what it was refused."""

import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from lab.formats.capture.configurations import Scheduler, scheduler_in, with_the_unseen
from lab.formats.capture.files import History, Snapshot
from lab.formats.capture.kubectl import ForbiddenError, Kubectl, KubectlError, NotFoundError, Object
from lab.formats.capture.pruning import pruned
from lab.formats.capture.resources import CONFIG_MAPS, Resource
from lab.formats.kubernetes.captures import record
from lab.model.errors import InputError, quoted
from lab.replay.progress import ProgressListener

_OBJECTS_A_STEP = 500


class ClusterReader:
    def __init__(self, kubectl: Kubectl, capture: Snapshot | History, listener: ProgressListener) -> None:
        self.kubectl, self.capture, self.listener = kubectl, capture, listener
        self.counts: dict[str, int] = {}
        """By resource, the objects in its last list."""
        self.refused: dict[str, str] = {}
        """By resource, the RBAC rule that would allow it."""
        self.warnings: list[str] = []
        self._lock = threading.Lock()
        self._deployed: dict[object, Scheduler] = {}
        self._schedulers: list[dict[str, Any]] = []

    def read_all(self, resources: Sequence[Resource]) -> dict[Resource, set[str]]:
        """Returns the UIDs in each list."""
        listed, forbidden = {}, []
        for resource in resources:
            try:
                listed[resource] = self.read(resource)
            except ForbiddenError:
                forbidden.append(resource)
            except NotFoundError:  # its definition has just been deleted
                continue
        if not listed:
            raise InputError(
                "this user may list none of the kinds that the lab reads, in all namespaces; bind the ClusterRole "
                "of the lab's deploy/clusterrole.yaml to it, or name another --context"
            )
        for resource in forbidden:
            self.refuse(resource.name, resource.rule())
        self.read_configurations(resources)
        return listed

    def read(self, resource: Resource) -> set[str]:
        """Returns the UIDs in the list."""
        uids, count = set[str](), 0
        self.listener.doing(f"Reading {resource.plural}")
        with closing(self.kubectl.listing(resource)) as objects:
            for count, each in enumerate(objects, 1):
                uids.add(self.add(resource, each))
                if count % _OBJECTS_A_STEP == 0:
                    self.listener.doing(f"Reading {resource.plural}: {count:,}")
        self.counts[resource.name] = count
        return uids

    def add(self, resource: Resource, written: Object) -> str:
        """Returns the object's UID."""
        metadata = written.get("metadata")
        if written.get("kind") != resource.kind or not isinstance(metadata, dict):
            raise KubectlError(f"kubectl answers with a {quoted(written.get('kind'))} when asked for {resource.name}")
        if resource.kind == "Deployment" and (scheduler := scheduler_in(written)):
            self._deployed[scheduler.namespace, metadata.get("name")] = scheduler
        self.capture.add(pruned(written))
        return str(metadata.get("uid"))

    def read_configurations(self, resources: Sequence[Resource]) -> None:
        schedulers = with_the_unseen(list(self._deployed.values()), {each.group for each in resources})
        self._schedulers = [
            {"name": each.name, "version": each.version, "configuration": self._configuration(each)}
            for each in dict.fromkeys(schedulers)  # the shards of one scheduler share a ConfigMap
        ]

    def _configuration(self, scheduler: Scheduler) -> str | None:
        """Adds its ConfigMap, and returns where that is."""
        forbidden = []
        for name in scheduler.config_maps:
            try:
                found = self.kubectl.named(CONFIG_MAPS, scheduler.namespace, name)
            except ForbiddenError:
                forbidden.append(name)
                continue
            if found and (kept := pruned(found)).get("data"):
                self.capture.add(kept)
                return f"{scheduler.namespace}/{name}"
        for name in forbidden:
            self.refuse(f"ConfigMap {scheduler.namespace}/{name}", CONFIG_MAPS.rule(name))
        if not forbidden:
            self.warn(
                f"the configuration of {scheduler.name} is not in {scheduler.namespace}/{scheduler.config_maps[0]}, "
                "so the lab will assume its defaults; give it to each command with -p"
            )
        return None

    def refuse(self, name: str, rule: str) -> None:
        """Notes in the capture that something may not be read."""
        with self._lock:
            if name in self.refused:
                return
            self.refused[name] = rule
        self.capture.add(record(refused={"resource": name, "rule": rule}))
        self.warn(f"this user may not read {name}, which stays a caveat of the trace; add the RBAC rule {rule}")

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def summary(self) -> dict[str, Any]:
        return {
            "objects": dict(self.counts),
            "schedulers": self._schedulers,
            "refused": [{"resource": name, "rule": rule} for name, rule in list(self.refused.items())],
            "warnings": list(self.warnings),
        }
