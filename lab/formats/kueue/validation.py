"""For `lab lint`: refuses what Kueue refuses, although the lab can tell what is meant and so runs it.

That is what the schemas of its objects, its webhooks, and the strict reading of its Configuration rule out. What has no
clear meaning is refused by the readers, under every command.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.kubernetes.sections import parsed
from lab.formats.kueue.configuration import configuration_in
from lab.formats.kueue.specs import api_version
from lab.model.errors import InputError, quoted, suggestion

Problems = Iterator[InputError]
EACH = "*"
"""In a path, every item of a list."""

_GROUPS = {
    "resourceGroups.*": "coveredResources flavors",
    "resourceGroups.*.flavors.*": "name resources",
    "resourceGroups.*.flavors.*.resources.*": "name nominalQuota borrowingLimit lendingLimit",
    "fairSharing": "weight",
}
_KEYS = {
    "ResourceFlavor": {"": "nodeLabels nodeTaints tolerations topologyName"},
    "Cohort": {"": "parentName resourceGroups fairSharing", **_GROUPS},
    "ClusterQueue": {
        "": "resourceGroups cohort@1 cohortName@2 queueingStrategy namespaceSelector flavorFungibility preemption "
        "admissionChecks@1 admissionChecksStrategy stopPolicy fairSharing admissionScope concurrentAdmissionPolicy@2",
        "flavorFungibility": "whenCanBorrow whenCanPreempt preference",
        "preemption": "reclaimWithinCohort borrowWithinCohort withinClusterQueue",
        "preemption.borrowWithinCohort": "policy maxPriorityThreshold",
        "admissionChecksStrategy": "admissionChecks",
        "admissionChecksStrategy.admissionChecks.*": "name onFlavors",
        **_GROUPS,
    },
    "LocalQueue": {"": "clusterQueue stopPolicy fairSharing", "fairSharing": "weight"},
    "AdmissionCheck": {"": "controllerName parameters retryDelayMinutes@1", "parameters": "apiGroup kind name"},
    "Configuration": {
        "": "apiVersion kind namespace webhook leaderElection metrics health pprofBindAddress controller tls "
        "manageJobsWithoutQueueName managedJobsNamespaceSelector internalCertManagement waitForPodsReady "
        "clientConnection integrations multiKueue fairSharing admissionFairSharing resources featureGates "
        "objectRetentionPolicies queueVisibility@1 visibilityServer@2",
        "waitForPodsReady": "enable@1 timeout blockAdmission requeuingStrategy recoveryTimeout",
        "fairSharing": "enable@1 preemptionStrategies",
        "admissionFairSharing": "usageHalfLifeTime usageSamplingInterval resourceWeights",
        "resources": "excludeResourcePrefixes transformations deviceClassMappings quotaCheckStrategy@2",
        "integrations": "frameworks externalFrameworks labelKeysToCopy podOptions@1",
        "multiKueue": "gcInterval origin workerLostTimeout dispatcherName externalFrameworks clusterProfile@2 "
        "incrementalDispatcherConfig@2",
        "clientConnection": "qps burst",
        "controller": "groupKindConcurrency cacheSyncTimeout",
        "health": "healthProbeBindAddress readinessEndpointName livenessEndpointName",
        "internalCertManagement": "enable webhookServiceName webhookSecretName",
        "metrics": "bindAddress enableClusterQueueResources customLabels localQueueMetrics",
        "objectRetentionPolicies": "workloads",
        "objectRetentionPolicies.workloads": "afterFinished afterDeactivatedByKueue",
        "webhook": "port host certDir",
    },
}
"""By kind and by path in its spec: the keys that a mapping may have. `@1` marks those of v1beta1 alone."""

_LONGEST = {
    "resourceGroups": 16,
    "resourceGroups.*.flavors": 64,
    "admissionChecksStrategy.admissionChecks": 64,
    "nodeLabels": 8,
    "nodeTaints": 8,
    "tolerations": 8,
    "podSets": 18,
}
_MOST_FLAVORS, _MOST_QUOTAS_A_GROUP = 256, 512
_NAMES = ("cohort", "cohortName", "parentName", "clusterQueue", "topologyName", "resourceGroups.*.flavors.*.name")
_DURATIONS = (
    *("waitForPodsReady.timeout", "waitForPodsReady.recoveryTimeout"),
    *("admissionFairSharing.usageHalfLifeTime", "admissionFairSharing.usageSamplingInterval"),
)
_LISTS = ("fairSharing.preemptionStrategies", "resources.excludeResourcePrefixes", "integrations.frameworks")
_FRAMEWORKS = (
    *("batch/job", "pod", "deployment", "statefulset", "jobset.x-k8s.io/jobset", "trainer.kubeflow.org/trainjob"),
    *(f"kubeflow.org/{kind}job" for kind in ("mpi", "paddle", "pytorch", "tf", "xgboost", "jax")),
    *("ray.io/rayjob", "ray.io/raycluster", "ray.io/rayservice", "workload.codeflare.dev/appwrapper"),
    *("leaderworkerset.x-k8s.io/leaderworkerset", "sparkoperator.k8s.io/sparkapplication"),
)

_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAME = rf"(?=[^/]{{1,253}}(/|$)){_PART}(\.{_PART})*"
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_FORMS = {
    "name": (_NAME, "lower-case letters, digits, - and ., with a letter or digit at each end"),
    "key": (rf"({_NAME}/)?{_WORD}", "at most 63 letters, digits, -, _ and ., perhaps after a domain and a slash"),
    "label's value": (rf"({_WORD})?", "at most 63 letters, digits, -, _ and ., with a letter or digit at each end"),
    "duration": (r"0|([0-9.]+(ns|us|ms|[smh]))+", "one like 90s or 1h30m"),
}


def refuse_as_kueue_does(manifest: Place) -> None:
    """Raises an `InputError` for the first problem. A manifest that is not Kueue's has none."""
    if configuration := configuration_in(manifest):
        problems = _of_configuration(configuration)
    elif str(manifest.at("apiVersion").value).startswith("kueue.x-k8s.io/v1beta"):
        problems = _of_object(manifest)
    else:
        return
    for problem in problems:
        raise problem


def _at(place: Place, path: str) -> Iterator[Place]:
    """The values that are written at a path."""
    key, _, rest = path.partition(".")
    if not key:
        yield from [place] * (place.value is not None)
    elif key == EACH:
        for index in range(len(place.value) if isinstance(place.value, list) else 0):
            yield from _at(place.at(index), rest)
    else:
        yield from _at(place.at(key), rest)


def _malformed(place: Place, form: str, text: Any = None) -> Problems:
    (pattern, advice), text = _FORMS[form], parsed(place, fields.text) if text is None else str(text)
    if not re.fullmatch(pattern, text[:400]):
        yield place.error(f"Kueue refuses the {form} {quoted(text)}; write {advice}")


def _unknown_keys(body: Place, keys: Mapping[str, str], version: str) -> Problems:
    for path, words in keys.items():
        versions = {key: only for key, _, only in (word.partition("@") for word in words.split())}
        known = [key for key, only in versions.items() if version.endswith(only)]
        for place in _at(body, path):
            for key in (key for key in parsed(place, fields.mapping) if key not in known):
                advice = f"only v1beta{versions[key]} has it" if key in versions else suggestion(key, known)
                yield place.at(key).error(f"Kueue refuses the key {quoted(key)} in {version}; {advice}")


def _of_object(manifest: Place) -> Problems:
    spec, version = manifest.at("spec"), api_version(manifest.at("apiVersion"))
    yield from _unknown_keys(spec, _KEYS.get(str(manifest.at("kind").value), {}), version)
    for place in (*_at(manifest, "metadata.name"), *(each for path in _NAMES for each in _at(spec, path))):
        yield from _malformed(place, "name") if place.value != "" else ()
    for path, most in _LONGEST.items():
        for place in _at(spec, path):
            if isinstance(place.value, list | dict) and len(place.value) > most:
                yield place.error(f"Kueue refuses more than {most} of these; remove some")
    for key, old in (("whenCanBorrow", "Borrow"), ("whenCanPreempt", "Preempt")):
        if (place := spec.at("flavorFungibility", key)).value == old and version != "v1beta1":
            yield place.error(f"Kueue refuses {quoted(old)} in {version}; write MayStopSearch")
    yield from _of_groups(spec)
    yield from _of_checks(spec)
    yield from _of_flavor(spec)


def _of_groups(spec: Place) -> Problems:
    for group in _at(spec, "resourceGroups.*"):
        covered = list(_at(group, "coveredResources.*"))
        for place in covered:
            yield from _malformed(place, "key")
        names = [str(each.value) for each in covered]
        for resources in _at(group, "flavors.*.resources"):
            own = [str(each.value) for each in _at(resources, "*.name")]
            if own != names and sorted(own) == sorted(names):
                yield resources.error(f"Kueue refuses another order than that of coveredResources: {', '.join(names)}")
        if len(list(_at(group, "flavors.*.resources.*"))) > _MOST_QUOTAS_A_GROUP:
            yield group.error(f"Kueue refuses more than {_MOST_QUOTAS_A_GROUP} quotas in one group; split it")
    for place in list(_at(spec, "resourceGroups.*.flavors.*"))[_MOST_FLAVORS:]:
        yield place.error(f"Kueue refuses more than {_MOST_FLAVORS} flavors in one queue; merge some")


def _of_checks(spec: Place) -> Problems:
    for strategy in _at(spec, "admissionChecksStrategy"):
        if spec.at("admissionChecks").value:
            yield strategy.error("Kueue refuses this beside admissionChecks; keep one of them")
        if not strategy.at("admissionChecks").value:
            yield strategy.error("Kueue refuses this without admissionChecks; list one, or remove it")
        flavors = [str(each.value) for each in _at(spec, "resourceGroups.*.flavors.*.name")]
        yield from _not_among(_at(strategy, "admissionChecks.*.onFlavors.*"), flavors, "a flavor of this queue")


def _not_among(places: Iterator[Place], known: Collection[str], what: str) -> Problems:
    for place in places:
        if (name := str(place.value)) not in known:
            yield place.error(f"Kueue refuses {quoted(name)}, which is not {what}; {suggestion(name, known)}")


def _of_flavor(spec: Place) -> Problems:
    for labels in _at(spec, "nodeLabels"):
        for key in parsed(labels, fields.mapping):
            yield from _malformed(labels.at(key), "key", key)
            yield from _malformed(labels.at(key), "label's value") if labels.at(key).value else ()
    if spec.at("topologyName").value and not spec.at("nodeLabels").value:
        yield spec.at("topologyName").error("Kueue refuses a topology without nodeLabels; add one")
    for path, form in (("key", "key"), ("value", "label's value")):
        for place in (*_at(spec, f"nodeTaints.*.{path}"), *_at(spec, f"tolerations.*.{path}")):
            yield from _malformed(place, form) if place.value else ()
    seen = set()
    for taint in _at(spec, "nodeTaints.*"):
        if (pair := (str(taint.at("key").value), str(taint.at("effect").value))) in seen:
            yield taint.error("Kueue refuses two taints with the same key and effect; keep one")
        seen.add(pair)


def _of_configuration(body: Place) -> Problems:
    version = api_version(body.at("apiVersion"))
    yield from _unknown_keys(body, _KEYS["Configuration"], version)
    for place in (each for path in _DURATIONS for each in _at(body, path)):
        yield from _malformed(place, "duration")
    for place in (each for path in _LISTS for each in _at(body, path) if not isinstance(each.value, list)):
        yield place.error("Kueue refuses anything but a list here; write one, like [a]")
    for sharing in _at(body, "fairSharing") if version != "v1beta1" else ():
        if not sharing.at("preemptionStrategies").value:
            yield sharing.error(
                f"Kueue refuses this without preemptionStrategies in {version}; "
                "add preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]"
            )
    known = (*_FRAMEWORKS, *["kubeflow.org/mxjob"] * (version == "v1beta1"))  # which the releases of that time had
    yield from _not_among(_at(body, "integrations.frameworks.*"), known, "one of its integrations")
    frameworks = list(_at(body, "integrations.frameworks.*"))
    for index, place in enumerate(frameworks):
        if any(place.value == each.value for each in frameworks[:index]):
            yield place.error(f"Kueue refuses {quoted(place.value)} twice; keep one")
    for strategy in _at(body, "resources.quotaCheckStrategy"):
        yield from _not_among(iter([strategy]), ("BlockUndeclared", "IgnoreUndeclared"), "a strategy")
        if strategy.value == "IgnoreUndeclared" and body.at("resources", "excludeResourcePrefixes").value:
            yield strategy.error("Kueue refuses this beside excludeResourcePrefixes; keep one of them")
