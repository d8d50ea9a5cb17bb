"""Cuts an object down to what the lab reads, or names as not modelled.

The readers decide most of that. What is declared here is checked against them by tests/capture/test_pruning.py.
"""

from collections.abc import Callable, Collection
from typing import Any

from lab.formats.capture.credentials import without_credentials
from lab.formats.capture.kubectl import Object
from lab.formats.capture.unread_fields import BLANK, remove_unread
from lab.formats.documents import Place
from lab.formats.kubernetes import pods
from lab.formats.kubernetes.controllers import KUEUE_DATA_KEY, conf_key, controller_in, is_cluster_software
from lab.formats.kubernetes.kinds import JOB_KINDS, reader_of
from lab.formats.kubernetes.manifests import SCHEDULERS_DOMAINS, Manifest, kube_scheduler_configurations
from lab.formats.kubernetes.namespaces import places_pods
from lab.formats.kubernetes.other_kinds import OF_PODS, WITH_PODS
from lab.formats.kubernetes.sections import Section
from lab.formats.kubernetes.templates import is_template

_METADATA = {
    *("name", "generateName", "namespace", "uid", "resourceVersion", "labels", "ownerReferences"),
    *("creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
}
_OTHER_ANNOTATIONS = ("ray.io/ft-enabled", "kubernetes.io/config.mirror")
"""Those that are read, beside the schedulers' and the lab's own."""
_STATUS = {
    *("conditions", "phase", "state", "reason", "allocatable", "capacity", "nominatedNodeName", "jobDeploymentStatus"),
    *("admission", "reclaimablePods", "requeueState", "schedulingStats", "rayClusterName"),
    "fairSharing",
}
"""Beside times, the counts of a job, admission checks, and the states of containers."""
_CONTAINER_STATES = {
    "waiting": ("reason", "message"),
    "running": ("startedAt",),
    "terminated": ("startedAt", "finishedAt", "exitCode", "reason"),  # its message is the container's own output
}

_PRIVATE = {
    *(pods.HARMLESS_IN_POD | pods.UNREAD_IN_CONTAINER) - {"name", "restartPolicy"},
    # These stand where no reader passes: in wrapped objects, in templates, and in an object that is refused.
    *("data", "stringData", "binaryData", "initializer", "config", "entrypoint", "arguments", "envs"),
    *("runtimeEnv", "runtimeEnvYAML", "rayStartParams", "serveConfigV2"),
    *("sparkConf", "hadoopConf", "envVars", "javaOptions", "inputs", "script"),
}
_WITH_FREE_KEYS = {
    *("labels", "nodeSelector", "NodeSelector", "node_selector", "clusterSelector", "affinity", "tolerations"),
    *("resources", "resourcesPerNode", "overhead", "minResources", "minTaskMember"),
}
_READ_WITH_OTHERS = ("Pod", "TrainJob")
"""Not shown to their readers. A TrainJob's would need its runtime, and all of a pod's fields are declared."""


def manifest_of(written: Object) -> Manifest:
    version = str(written.get("apiVersion"))
    return Manifest(version.rpartition("/")[0], str(written.get("kind")), Section(Place(written, ""), []), version)


def pruned(written: Object) -> Object:
    """This may edit its argument."""
    manifest = manifest_of(written)
    kind, reader = manifest.kind, reader_of(manifest)
    if reader and kind not in _READ_WITH_OTHERS:
        remove_unread(manifest, reader)
    kept = {"apiVersion": manifest.version, "kind": kind, "metadata": _metadata(written.get("metadata"), kind)}
    if kind == "ConfigMap":
        return kept | {"data": _configuration(manifest.body.place)}
    kept |= {key: value for key, value in written.items() if key not in (*kept, "spec", "status")}
    if "spec" in written and kind != "Namespace":
        has_pods = kind in WITH_PODS or is_template(manifest)
        kept["spec"] = _without_private(written["spec"]) if has_pods else written["spec"]
    if kind in WITH_PODS and not reader:
        kept["spec"] = _of_software(manifest, _outline(kept.get("spec")) or {})
    if isinstance(status := written.get("status"), dict):
        kept["status"] = _status(status, has_counts=kind in JOB_KINDS)
    return kept


def _metadata(written: Any, kind: str = "") -> Any:
    if not isinstance(written, dict):
        return written
    kept = _only(written, _METADATA)
    annotations = _annotations(written.get("annotations"))
    if kind == "Namespace":  # only the names of these are reported
        annotations = dict.fromkeys(filter(places_pods, written.get("annotations") or ()), BLANK) | annotations
    return kept | {"annotations": annotations} if annotations else kept


def _annotations(written: Any) -> Object:
    return {key: value for key, value in written.items() if _is_read(key)} if isinstance(written, dict) else {}


def _is_read(annotation: str) -> bool:
    domain = annotation.partition("/")[0]
    is_schedulers = domain.endswith(SCHEDULERS_DOMAINS) and not domain.startswith("provreq.")
    return is_schedulers or domain == "lab" or annotation in _OTHER_ANNOTATIONS


def _configuration(config_map: Place) -> Object:
    keys = {conf_key(config_map), KUEUE_DATA_KEY, *kube_scheduler_configurations(config_map)}
    return {key: without_credentials(text) for key, text in (config_map.at("data").value or {}).items() if key in keys}


def _without_private(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_private, value))
    if not isinstance(value, dict):
        return value
    kept: Object = {}
    for key, each in value.items():
        if key in _WITH_FREE_KEYS or each == BLANK:
            kept[key] = each
        elif key not in _PRIVATE:
            kept[key] = _SPECIAL.get(key, _without_private)(each)
    return kept


def _volumes(written: Any) -> Any:
    """Only the types of those that may tie a pod to a node."""
    if not isinstance(written, list):
        return written
    types = (key for each in written if isinstance(each, dict) for key in each if key not in pods.ON_ANY_NODE)
    return [{key: {}} for key in dict.fromkeys(types)]


_SPECIAL: dict[str, Callable[[Any], Any]] = {
    "metadata": _metadata,
    "annotations": _annotations,
    "volumes": _volumes,
    "plugins": lambda plugins: {name: [] for name in plugins} if isinstance(plugins, dict) else None,  # no arguments
    "gcsFaultToleranceOptions": lambda options: options and {},  # only whether it is there counts
}


def _outline(value: Any) -> Any:
    """Of an object that no reader takes, the fields by which the lab judges whether it could matter."""
    if isinstance(value, list):
        parts = [_outline(each) or {} for each in value]
        return parts if any(parts) else None
    if not isinstance(value, dict):
        return None
    is_whole = (*OF_PODS, "containers", "labels", "annotations")
    return {
        key: each if key in is_whole else part
        for key, each in value.items()
        if (part := _outline(each)) or key in is_whole
    }


def _of_software(manifest: Manifest, spec: Object) -> Object:
    """Adds what tells a scheduler or a device plugin: its image without the registry, its flags and its ConfigMaps."""
    if not is_cluster_software(manifest):
        return spec
    pod, kept = manifest.body.written["spec"]["template"]["spec"], spec["template"]["spec"]
    for container, own in zip(pod["containers"], kept["containers"], strict=True):
        own["image"] = str(container.get("image")).rpartition("/")[2]
    if controller := controller_in(manifest):
        flags = [each for each in controller.arguments.value if each.startswith(tuple(controller.restrictions))]
        kept["containers"][controller.arguments.keys[-2]]["args"] = flags
        kept["volumes"] = [{"configMap": {"name": name}} for name in mounted_config_maps(manifest)]
    return spec


def mounted_config_maps(deployment: Manifest) -> list[str]:
    volumes = deployment.body.place.at("spec", "template", "spec", "volumes").value or ()
    return [name for each in volumes if (name := (each.get("configMap") or {}).get("name"))]


def _status(status: Object, has_counts: bool) -> Object:
    kept: Object = {}
    for key, value in status.items():
        if key in ("containerStatuses", "initContainerStatuses"):
            kept[key] = list(map(_container_status, value or ()))
        elif key == "admissionChecks":  # their `podSetUpdates` hold any annotations
            kept[key] = _without_private(value)
        elif key in _STATUS or key.endswith(("Time", "edAt")) or (has_counts and isinstance(value, int)):
            kept[key] = value
    return kept


def _container_status(status: Object) -> Object:
    states = {
        key: {name: _only(state or {}, _CONTAINER_STATES.get(name, ())) for name, state in status[key].items()}
        for key in ("state", "lastState")
        if status.get(key)
    }
    return _only(status, ("name", "restartCount")) | states


def _only(mapping: Object, keys: Collection[str]) -> Object:
    return {key: value for key, value in mapping.items() if key in keys}
