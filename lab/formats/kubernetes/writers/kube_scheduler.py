"""Writes the KubeSchedulerConfiguration under which a cluster places pods as the lab did."""

import yaml

from lab.formats.kubernetes.kube_scheduler import as_manifest, profiles_of
from lab.formats.kubernetes.writers.plan import Plan, manifest
from lab.model.kube_scheduler import DEFAULT_PROFILE, Scoring
from lab.model.policy import Policy
from lab.model.trace import Trace

_NAME, _KEY = "kube-scheduler-config", "config.yaml"


def write_profiles(plan: Plan, trace: Trace, policy: Policy) -> list[str]:
    """Returns sentences about what the cluster must have. No step can do it, since kube-scheduler reads a file."""
    if not policy.places_as_kubernetes:
        return []
    given = profiles_of(trace)
    named = set(trace.jobs["scheduler_name"]) if "scheduler_name" in trace.jobs.columns else set()
    if len(given) == 1 and named.isdisjoint([*given, DEFAULT_PROFILE]):  # the lab has followed it for every pod
        given = dict.fromkeys([DEFAULT_PROFILE], *given.values())
    profiles = {
        name: each.edited(policy.kube_scheduler) for name, each in ({DEFAULT_PROFILE: Scoring()} | given).items()
    }
    version = profiles[DEFAULT_PROFILE].version
    needs = [f"Its kube-scheduler must be {version}."] if version != Scoring().version else []
    if profiles == {DEFAULT_PROFILE: Scoring(version=version)}:
        return needs
    text = yaml.safe_dump(as_manifest(profiles), sort_keys=False)
    plan.objects.append(manifest("v1", "ConfigMap", _NAME, "kube-system", data={_KEY: text}))
    return [*needs, f"Start kube-scheduler with the `profiles` of the ConfigMap {_NAME} in its --config."]
