"""Finds the objects in documents and lists, and reads what all kinds have in common."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from lab.formats import fields
from lab.formats.documents import Place, parse_yaml
from lab.formats.kubernetes.sections import Section, execution_time, labels, listing, parsed, timestamp
from lab.model.errors import quoted

_HARMLESS_METADATA = {
    *("name", "generateName", "namespace", "uid", "resourceVersion", "generation", "selfLink", "clusterName"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "ownerReferences", "finalizers"),
    "managedFields",
}
KUEUE_TIME_LIMIT = "kueue.x-k8s.io/max-exec-time-seconds"
KUEUE_QUEUE, KUEUE_CLASS = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/priority-class"
VOLCANO_QUEUE, MIN_MEMBER = "scheduling.volcano.sh/queue-name", "scheduling.volcano.sh/group-min-member"

SCHEDULERS_DOMAINS = ("volcano.sh", "kueue.x-k8s.io", "scheduling.k8s.io", "sla-waiting-time")
_BOOKKEEPING = (
    *("job-type", "job-name", "job-namespace", "job-version", "task-spec", "task-index", "template-uid"),
    *("createdByJobTemplate", "createdByJobFlow", "closed-by-parent", "queue-name"),
)
_KUEUES_BOOKKEEPING = (
    *("job-uid", "job-owner-gvk", "job-owner-name", "podset", "workload", "managed", "cluster-queue-name"),
    *("local-queue-name", "role-hash", "is-group-workload", "pod-suspending-parent", "component-workload-index"),
    *("pod-group-pod-index", "pod-group-pod-index-label", "pod-index-offset", "multikueue-origin"),
    *("multikueue-origin-uid", "multikueue-worker-workload-pod", "safe-to-forcefully-delete"),
    "elastic-job",  # it allows a job to be applied again with another size, which is an omission of its own
)
_KUBE_SCHEDULER = re.compile(r"""(^kind|"kind"):\s*["']?KubeSchedulerConfiguration\b""", re.MULTILINE)


@lru_cache(1024)
def speaks_to_a_scheduler(key: str) -> bool:
    domain, _, name = key.partition("/")
    bookkeeping = {"volcano.sh": _BOOKKEEPING, "kueue.x-k8s.io": _KUEUES_BOOKKEEPING}.get(domain, ())
    if domain == "provreq.kueue.x-k8s.io":  # a parameter of an admission check, which is an omission of its own
        return False
    return domain.endswith(SCHEDULERS_DOMAINS) and name not in bookkeeping


class Metadata:
    """The metadata of an object or of a pod's template."""

    def __init__(self, owner: Section) -> None:
        self.section = owner.section("metadata")
        self.labels = self.section.get("labels", labels) or {}
        self.annotations = self.section.get("annotations", labels) or {}
        self._read: set[str] = set()
        self.section.omit_unread("metadata", _HARMLESS_METADATA)

    def tag(self, *keys: str) -> Place | None:
        """The first annotation, or else label, that has one of the keys."""
        self._read.update(keys)
        for kind, tags in (("annotations", self.annotations), ("labels", self.labels)):
            for key in keys:
                if tags.get(key):
                    return self.section.place.at(kind, key)
        return None

    def tag_text(self, *keys: str) -> str | None:
        self._read.update(keys)
        for tags in (self.annotations, self.labels):
            for key in keys:
                if text := tags.get(key):
                    return text if text.strip() else parsed(self.tag(key) or self.section.place, fields.name)
        return None

    def label(self, key: str) -> str | None:
        """For a key that its scheduler reads only among the labels."""
        return self._only_among("label", self.labels, self.annotations, key)

    def time_limit(self) -> int | None:
        """The maximum execution time that Kueue reads among the labels."""
        if self.label(KUEUE_TIME_LIMIT) is None:
            return None
        return parsed(self.section.place.at("labels", KUEUE_TIME_LIMIT), execution_time)

    def annotation(self, key: str) -> str | None:
        """For a key that its scheduler reads only among the annotations."""
        return self._only_among("annotation", self.annotations, self.labels, key)

    def _only_among(self, kind: str, tags: dict[str, str], others: dict[str, str], key: str) -> str | None:
        text = tags.get(key) or None
        if key in others and others[key] != text and key not in self._read:
            self._note_ignored("label" if tags is self.annotations else "annotation", key, f"; only the {kind} counts")
        self._read.add(key)
        if text and not text.strip():
            parsed(self.section.place.at(f"{kind}s", key), fields.name)
        return text

    def ignore(self, key: str, hint: str, unless: str | None = None) -> None:
        """For a tag that its scheduler does not read here. It is worth a warning, `unless` it repeats what counts."""
        self._read.add(key)
        for kind, tags in (("annotation", self.annotations), ("label", self.labels)):
            if key in tags and tags[key] != unless:
                self._note_ignored(kind, key, hint)

    def _note_ignored(self, kind: str, key: str, hint: str) -> None:
        self.section.note_no_effect(f"the misplaced {kind} {quoted(key)}", hint, (f"{kind}s", key))

    def omit_unread_tags(self, with_labels: bool = True) -> None:
        """Reports the unread annotations and labels that are meant for a scheduler."""
        for kind, tags in (("annotation", self.annotations), ("label", self.labels if with_labels else {})):
            for key in tags:
                if speaks_to_a_scheduler(key) and key not in self._read:
                    self.section.omit(f"{kind} {quoted(key)}", keys=(f"{kind}s", key))


@dataclass(eq=False)
class Manifest:
    """A Kubernetes object. Only its kind is read at first, so an object of an unknown kind need not be valid."""

    group: str | None
    """Of its `apiVersion`: empty for the core group, None if there is none."""
    kind: str
    body: Section
    version: str | None = None
    """The whole `apiVersion`."""
    belongs_to: tuple[str, str] | None = None
    """The kind and name of the topmost job among its owners."""

    @cached_property
    def metadata(self) -> Metadata:
        return Metadata(self.body)

    @cached_property
    def name(self) -> str:
        metadata = self.metadata.section
        return metadata.require("generateName" if self.is_unnamed else "name", fields.name)

    @property
    def is_unnamed(self) -> bool:
        """Whether `name` is only a prefix, which Kubernetes would complete."""
        return not self.metadata.section.text("name") and bool(self.metadata.section.text("generateName"))

    @property
    def name_place(self) -> Place:
        return self.metadata.section.place.at("generateName" if self.is_unnamed else "name")

    @property
    def namespace(self) -> str:
        return self.metadata.section.text("namespace") or "default"

    @property
    def qualified_kind(self) -> str:
        """As Kueue's `integrations.frameworks` names it."""
        if self.kind in ("ReplicaSet", "Sandbox", "Workflow"):  # Kueue knows only their pods
            return "pod"
        return (self.kind if self.group in (None, "", "apps") else f"{self.group}/{self.kind}").lower()

    @property
    def is_suspended(self) -> bool:
        spec = self.body.written.get("spec")
        owner = (spec.get("runPolicy") or spec) if isinstance(spec, dict) else None
        return isinstance(owner, dict) and str(owner.get("suspend")).lower() in ("true", "yes", "on", "y")

    @property
    def uid(self) -> str | None:
        metadata = self.body.written.get("metadata")
        uid = metadata.get("uid") if isinstance(metadata, dict) else None
        return uid if isinstance(uid, str) else None

    @cached_property
    def owners(self) -> list[tuple[str, str, str | None]]:
        """The kind, name and UID of each."""
        references = self.metadata.section.sections("ownerReferences")
        return [(each.text("kind") or "", each.require("name", fields.name), each.text("uid")) for each in references]

    @property
    def created(self) -> int | None:
        return self.metadata.section.get("creationTimestamp", timestamp)

    def omit_unread(
        self, spec: Section, harmless: Collection[str] = (), usual: Mapping[str, str] | None = None
    ) -> None:
        """Names what was not read of the tags, the spec and the top level. `harmless` and `usual` are the spec's."""
        self.metadata.omit_unread_tags()
        spec.omit_unread(self.kind, harmless, usual)
        self.body.omit_unread(self.kind, ["status"])


def is_manifest(document: Place) -> bool:
    """Whether the document is a Kubernetes object, or an array of them as `jq .items` prints it."""
    first = document.value[0] if isinstance(document.value, list) and document.value else document.value
    keys = set(first) if isinstance(first, dict) else set()
    return "apiVersion" in keys or ("kind" in keys and not keys.isdisjoint(("metadata", "spec", "items")))


def manifests_in(places: Iterable[Place], version: str | None = None, kind: str | None = None) -> Iterator[Manifest]:
    """The items of a typed list, such as a NodeList, take the `version` and `kind` that it gives them."""
    for place in places:
        if isinstance(place.value, list):
            yield from manifests_in(items_of(place), version, kind)
            continue
        if place.value is None:
            parsed(place, fields.mapping)
        body = Section(place, [])
        own_version = body.text("apiVersion") or version
        own_kind = body.text("kind") or kind or body.require("kind", fields.name)
        if own_kind == "List" or (own_kind.endswith("List") and "items" in body.written):
            item_kind = own_kind.removesuffix("List") or None
            yield from manifests_in(items_of(place.at("items")), own_version if item_kind else None, item_kind)
        elif own_kind == "ConfigMap" and (texts := kube_scheduler_configurations(place)):
            rest = {key: text for key, text in place.value["data"].items() if key not in texts}
            yield from manifests_in([replace(place, value=place.value | {"data": rest})], version, kind)
            for text in texts.values():
                # The empty lines make those of the text count as they do in the file, if it is written as a block.
                yield from manifests_in(parse_yaml("\n" * (text.line or 0) + text.value, text.file))
        else:
            yield Manifest(own_version and own_version.rpartition("/")[0], own_kind, body, own_version)


def kube_scheduler_configurations(config_map: Place) -> dict[str, Place]:
    """By their keys. Each counts as an object of its own."""
    data = config_map.at("data")
    written = data.value if isinstance(data.value, dict) else {}
    return {
        key: data.at(key) for key, text in written.items() if isinstance(text, str) and _KUBE_SCHEDULER.search(text)
    }


def items_of(place: Place) -> list[Place]:
    return [] if place.value is None else [place.at(index) for index in range(len(parsed(place, listing)))]
