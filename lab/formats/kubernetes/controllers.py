"""A scheduler's own objects: its ConfigMap, and its Deployment, whose image says which version runs."""

import re
from dataclasses import dataclass, replace

from lab.formats import fields
from lab.formats.documents import Place, parse_yaml
from lab.formats.kubernetes.manifests import Manifest, items_of
from lab.formats.kubernetes.sections import parsed

VOLCANO_RELEASES = {
    "0.4.0": "0.4.0",
    "0.4.2": "0.4.2",
    "1.5.1": "1.5",
    "1.6.0": "1.6",
    "1.7.0": "1.7",
    "1.8.2": "1.8",
    "1.9.0": "1.9",
    "1.10.2": "1.10",
    "1.11.2": "1.11",
    "1.12.0": "1.12",
    "1.13.3": "1.13",
    "1.14.4": "1.14",
    "1.15.1": "1.15",
}
"""Each tag that was modelled, with the lab's name for that version. Another patch release may decide otherwise."""
KUEUE_RELEASES = {"0.19.2": "0.19"}
KUEUE_CONFIG_GROUP = "config.kueue.x-k8s.io"
KUEUE_DATA_KEY = "controller_manager_config.yaml"
GATES, GATES_FLAG = "featureGates", "--feature-gates"
PREEMPTORS_FIRST, NO_WAITING = "PrioritizePreemptorWorkloads", "DisableWaitForPodsReady"
WITHIN_NOMINAL, FAST_RELEASE = "FairSharingPreemptWithinNominal", "FastQuotaReleaseInPodIntegration"
KUEUE_GATES = (PREEMPTORS_FIRST, NO_WAITING, WITHIN_NOMINAL, FAST_RELEASE)
"""The feature gates that are modelled."""

_CONF_KEY = r"volcano-scheduler.*\.conf|kube-batch-conf\.yaml"
_IMAGE = re.compile(r"(?:.*/)?([^/:@]+)(?::([^/:@]+))?(@.*)?")
_SCHEDULERS = {"vc-scheduler": "volcano", "kueue": "kueue"}
_BESIDE_THEM = ("vc-controller-manager", "vc-webhook-manager")
_RESTRICTING = ("--node-selector", GATES_FLAG)
_TRUTHS = {"true": True, "t": True, "1": True, "false": False, "f": False, "0": False}
_HARMLESS_FLAG = re.compile(
    r"2>&1|--?(v|vmodule|(also)?logtostderr|([\w-]+-)?(log|healthz?|metrics|pprof|leader-elect|kube-api|listen|threads)"
    r"(-[\w-]+)?)([= ].*)?"
)


@dataclass(frozen=True)
class Controller:
    scheduler: str
    image: Place
    """With the tag as its value, since a registry's name is not the lab's to show."""
    arguments: Place
    """The command-line arguments that can affect scheduling."""
    replicas: Place
    manifest: Manifest

    @property
    def version(self) -> str | None:
        return version_in(self.image.value)

    @property
    def is_modelled(self) -> bool:
        releases = VOLCANO_RELEASES if self.scheduler == "volcano" else KUEUE_RELEASES
        return self.version in (*releases, *releases.values())

    @property
    def policy(self) -> str:
        """The bundled policy for this release, or for its minor version, or else the newest."""
        near = (self.version, ".".join((self.version or "").split(".")[:2])) if self.scheduler == "volcano" else ()
        return next((f"volcano-{each}" for each in near if each in VOLCANO_RELEASES.values()), self.scheduler)

    @property
    def is_stopped(self) -> bool:
        return str(self.replicas.value) == "0"

    @property
    def restrictions(self) -> list[str]:
        return [flag for flag in _RESTRICTING if any(each.startswith(flag) for each in self.arguments.value)]

    @property
    def gates(self) -> dict[str, bool | None]:
        """What the flag of feature gates sets. A gate that is not modelled, or has no truth value, has None."""
        flags = [each for each in self.arguments.value if each.startswith(GATES_FLAG)]
        listed = flags[-1][len(GATES_FLAG) + 1 :].split(",") if flags else []
        pairs = (each.strip(" '\"").partition("=") for each in listed if each.strip())
        known = KUEUE_GATES if self.scheduler == "kueue" else ()
        return {gate: _TRUTHS.get(value.strip().lower()) if gate in known else None for gate, _, value in pairs}

    def mounts(self, config_map: Manifest) -> bool:
        """Whether the scheduler mounts the ConfigMap. A Deployment that lists no volumes is assumed to."""
        volumes = self.manifest.body.place.at("spec", "template", "spec", "volumes")
        names = {str(each.at("configMap", "name").value) for each in _items(volumes)} - {"None"}
        spaces = {str(each.body.place.at("metadata", "namespace").value) for each in (self.manifest, config_map)}
        return not names or (config_map.name in names and len(spaces - {"None"}) < 2)


def controller_in(manifest: Manifest) -> Controller | None:
    for container, program, tag in _programs(manifest):
        if program in _SCHEDULERS:
            listed = [container.at(key).value for key in ("command", "args")]
            words = [str(word) for each in listed if isinstance(each, list) for word in each]
            # A flag's value may be a word of its own.
            flags = re.split(r" (?=-|2>&1)", " ".join(words))
            image = replace(container.at("image"), value=tag)
            telling = [flag for flag in flags if flag and not _HARMLESS_FLAG.fullmatch(flag)]
            arguments = replace(container.at("args"), value=telling)
            replicas = manifest.body.place.at("spec", "replicas")
            return Controller(_SCHEDULERS[program], image, arguments, replicas, manifest)
    return None


def conf_key(config_map: Place) -> str | None:
    data = config_map.at("data").value
    if config_map.at("kind").value not in ("ConfigMap", None) or not isinstance(data, dict):
        return None
    return next((key for key in data if re.fullmatch(_CONF_KEY, key)), None)


def conf_in(config_map: Place) -> Place | None:
    """The scheduler's configuration in a ConfigMap, with the lines that it has in the file."""
    if not (key := conf_key(config_map)):
        return None
    text = config_map.at("data", key)
    documents = parse_yaml("\n" * (text.line or 0) + parsed(text, fields.text), text.file)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise text.error("this is not a scheduler's configuration; write `actions` and `tiers` in it")
    return documents[0]


def holds_configuration(place: Place) -> bool:
    is_bare = str(place.at("apiVersion").value).startswith(f"{KUEUE_CONFIG_GROUP}/")
    return is_bare or place.at("data", KUEUE_DATA_KEY).value is not None


def version_in(tag: str) -> str | None:
    """None for a tag such as `latest`."""
    found = re.match(r"v?([0-9]{1,4}(?:\.[0-9]{1,4}){1,2})", tag)
    return found[1] if found else None


def is_cluster_software(manifest: Manifest) -> bool:
    """Whether this is part of a scheduler or a device plugin. The little room that these take is ignored."""
    return any(
        program in (*_SCHEDULERS, *_BESIDE_THEM) or "device-plugin" in program for _, program, _ in _programs(manifest)
    )


def _items(place: Place) -> list[Place]:
    return items_of(place) if isinstance(place.value, list) else []


def _programs(manifest: Manifest) -> list[tuple[Place, str, str]]:
    """Each container, with the name and the tag of its image."""
    if manifest.kind not in ("Deployment", "DaemonSet"):
        return []
    containers = _items(manifest.body.place.at("spec", "template", "spec", "containers"))
    images = ((each, _IMAGE.fullmatch(str(each.at("image").value)[-300:])) for each in containers)
    return [(each, image[1], (image[2] or "latest") + (image[3] or "")) for each, image in images if image]
