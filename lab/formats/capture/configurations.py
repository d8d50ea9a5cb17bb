"""Finds the schedulers' own ConfigMaps, by the Deployments that mount them or else by their installers' names."""

from collections.abc import Collection
from typing import NamedTuple

from lab.formats.capture.kubectl import Object
from lab.formats.capture.pruning import manifest_of, mounted_config_maps
from lab.formats.kubernetes import kueue, volcano
from lab.formats.kubernetes.controllers import controller_in


class Installed(NamedTuple):
    """How a scheduler's own installer leaves it."""

    group: str
    namespace: str
    config_map: str


USUAL = {
    "volcano": Installed(volcano.SCHEDULING, "volcano-system", "volcano-scheduler-configmap"),
    "kueue": Installed(kueue.GROUP, "kueue-system", "kueue-manager-config"),
}
_KUBE_SCHEDULER = "kube-scheduler"


class Scheduler(NamedTuple):
    name: str
    version: str | None
    namespace: str
    config_maps: tuple[str, ...]
    """Its configuration is in one of these."""


def scheduler_in(deployment: Object) -> Scheduler | None:
    manifest = manifest_of(deployment)
    controller, mounted = controller_in(manifest), mounted_config_maps(manifest)
    if controller is None:
        containers = manifest.body.place.at("spec", "template", "spec", "containers").value or ()
        programs = {str(each.get("image")).rpartition("/")[2].partition(":")[0] for each in containers}
        is_scheduler = _KUBE_SCHEDULER in programs and mounted
        return Scheduler(_KUBE_SCHEDULER, None, manifest.namespace, tuple(mounted)) if is_scheduler else None
    usual = USUAL[controller.scheduler].config_map
    # Helm puts the name of its release in place of the first word.
    likely = [each for each in mounted if each.endswith(usual.partition("-")[2])] or mounted or [usual]
    return Scheduler(controller.scheduler, controller.version, manifest.namespace, tuple(likely))


def with_the_unseen(seen: Collection[Scheduler], groups: Collection[str]) -> list[Scheduler]:
    """Adds each scheduler whose kinds are installed, and whose Deployment is elsewhere or has an unknown image."""
    unseen = (name for name, each in USUAL.items() if each.group in groups and all(name != one.name for one in seen))
    return [*seen, *(Scheduler(name, None, USUAL[name].namespace, (USUAL[name].config_map,)) for name in unseen)]
