"""A scheduler's own Deployment, whose image says which version runs."""

import re
from dataclasses import dataclass, replace

from lab.formats.documents import Place
from lab.formats.kubernetes.manifests import Manifest
from lab.model.policy import Policy
from lab.schedulers.kueue.settings import VERSION, Configuration
from lab.schedulers.volcano.conf import Conf
from lab.schedulers.volcano.versions import RELEASES, VERSIONS, policy_name

_IMAGE = re.compile(r"(?:.*/)?([^/:@]+)(?::([^/:@]+))?(@.*)?")
_SCHEDULERS = {"vc-scheduler": "volcano", "kueue": "kueue"}
_BESIDE_THEM = ("vc-controller-manager", "vc-webhook-manager")
_OF_KUEUE = (VERSION, f"{VERSION}.2")
_RESTRICTING = ("--node-selector", "--feature-gates")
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
    """Those that can alter scheduling."""
    replicas: Place
    manifest: Manifest

    @property
    def version(self) -> str | None:
        return _version(self.image.value)

    @property
    def is_modelled(self) -> bool:
        return self.version in ((*VERSIONS, *RELEASES) if self.scheduler == "volcano" else _OF_KUEUE)

    @property
    def policy(self) -> str:
        """The bundled one of its release, or of its minor version, or else the newest."""
        near = (self.version, ".".join((self.version or "").split(".")[:2])) if self.scheduler == "volcano" else ()
        return next((policy_name(each) for each in near if each in VERSIONS), self.scheduler)

    @property
    def is_stopped(self) -> bool:
        return str(self.replicas.value) == "0"

    @property
    def restrictions(self) -> list[str]:
        return [flag for flag in _RESTRICTING if any(each.startswith(flag) for each in self.arguments.value)]

    def mounts(self, config_map: Manifest) -> bool:
        """So it is taken to, if its Deployment is an excerpt without volumes."""
        volumes = self.manifest.body.place.at("spec", "template", "spec", "volumes")
        count = len(volumes.value) if isinstance(volumes.value, list) else 0
        names = {str(volumes.at(index, "configMap", "name").value) for index in range(count)} - {"None"}
        spaces = {str(each.body.place.at("metadata", "namespace").value) for each in (self.manifest, config_map)}
        return not names or (config_map.name in names and len(spaces - {"None"}) < 2)


def controller_in(manifest: Manifest) -> Controller | None:
    for container, program, tag in _programs(manifest):
        if program in _SCHEDULERS:
            listed = [container.at(key).value for key in ("command", "args")]
            words = [str(word) for each in listed if isinstance(each, list) for word in each]
            # A flag's value may be a word of its own.
            flags = re.split(r" (?=-|2>&1)", " ".join(words))
            return Controller(
                scheduler=_SCHEDULERS[program],
                image=replace(container.at("image"), value=tag),
                arguments=replace(
                    container.at("args"), value=[w for w in flags if w and not _HARMLESS_FLAG.fullmatch(w)]
                ),
                manifest=manifest,
                replicas=manifest.body.place.at("spec", "replicas"),
            )
    return None


def is_release_of(tag: str, policy: Policy) -> bool:
    version = _version(tag) or ""
    if policy.config_if(Conf):
        return RELEASES.get(version, version) == Conf.of(policy).version
    return bool(policy.config_if(Configuration)) and version in _OF_KUEUE


def _version(tag: str) -> str | None:
    """None for a tag such as `latest`."""
    found = re.match(r"v?([0-9]{1,4}(?:\.[0-9]{1,4}){1,2})", tag)
    return found[1] if found else None


def is_cluster_software(manifest: Manifest) -> bool:
    """A part of a scheduler, or a device plugin. Jobs need it to run, and the little room that it takes is no loss."""
    return any(
        program in (*_SCHEDULERS, *_BESIDE_THEM) or "device-plugin" in program for _, program, _ in _programs(manifest)
    )


def _programs(manifest: Manifest) -> list[tuple[Place, str, str]]:
    """Each container, with the name and the tag of its image."""
    containers = manifest.body.place.at("spec", "template", "spec", "containers")
    count = (
        len(containers.value)
        if manifest.kind in ("Deployment", "DaemonSet") and isinstance(containers.value, list)
        else 0
    )
    images = ((each, _IMAGE.fullmatch(str(each.at("image").value)[-300:])) for each in map(containers.at, range(count)))
    return [(each, image[1], (image[2] or "latest") + (image[3] or "")) for each, image in images if image]
