"""Random scenarios for Kueue: the general ones with their plain queues, and the same under random objects."""

import json
import random

from tests.support.random_scenarios import FEATURES, scenario

API = "kueue.x-k8s.io/v1beta2"
AMOUNTS = {"cpu": [0, 4, 8, 16], "memory": ["8Gi", "32Gi"], "nvidia.com/gpu": [0, 2, 4, 8], "example.com/nic": [1, 9]}
NOT_Z = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["z"]}]}


def write_scenarios(path, seed, count):
    scenarios = [_scenario(random.Random(f"{seed}-{index}")) for index in range(count)]
    path.write_text("".join(json.dumps(each) + "\n" for each in scenarios))


def _scenario(rng):
    made = scenario(rng, FEATURES, crowded=rng.random() < 0.7)
    kinds = [job for job in made["jobs"] if "placed" not in job][: rng.randint(1, 8)]
    for index, job in enumerate(made["jobs"]):
        if kinds and "placed" not in job and rng.random() < 0.6:
            made["jobs"][index] = rng.choice(kinds) | {key: job[key] for key in ("name", "submit", "queue")}
    if rng.random() < 0.3:
        made["jobs"] = [{key: value for key, value in job.items() if key != "placed"} for job in made["jobs"]]
        made["nodes"], made["changes"] = [], [each for each in made["changes"] if "node" not in "".join(each)]
    for job in made["jobs"] if rng.random() < 0.5 else ():
        job["namespace"] = rng.choice(["x", "y", "z"])
    if rng.random() < 0.3:
        _deactivate_some(rng, made)
    if rng.random() < 0.3:
        return made
    flavors = [f"f{index}" for index in range(rng.choice([1, 1, 3]))]
    names = [queue["name"] for queue in made.pop("queues")]
    made["manifests"] = [
        *(manifest("ResourceFlavor", name, **flavor(rng)) for name in flavors),
        manifest("Cohort", "east", parentName="org", **quotas(rng, flavors, True) if rng.random() < 0.5 else {}),
        manifest("Cohort", "west", parentName="org", fairSharing={"weight": rng.randint(0, 2)}),
        *(cluster_queue(rng, name, flavors) for name in names),
    ]
    if rng.random() < 0.2:
        limits = {"limits": [{"type": "Container", "min": {"cpu": 2}}]}
        made["manifests"].append({"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "l"}, "spec": limits})
    for job in made["jobs"] if rng.random() < 0.2 else ():
        job |= {"namespace": "unmanaged", "queue": "default"} if rng.random() < 0.2 else {}
    return _with_edits(made, lambda name: cluster_queue(rng, name, flavors))


def _deactivate_some(rng, made):
    for job in made["jobs"]:
        job |= {"max_execution_time": rng.choice([3, 10, 25])} if rng.random() < 0.2 else {}
        for kind in ("deactivate", "activate") if rng.random() < 0.3 else ():
            made["changes"].append({"at": 5 * rng.randint(0, 14), kind: job["name"]})


def with_cohorts(rng, made):
    """A production-like scenario with one flavor, random rules for its queues, and at times many priorities."""
    cohorts = rng.choice([["org"], ["org", "east", "west"], ["org", "other", None]])
    names = [queue["name"] for queue in made.pop("queues")]

    def queue(name):
        entry, cohort = cluster_queue(rng, name, ["f0"]), rng.choice(cohorts)
        gpus = rng.choice([8, 16, 16, 24])
        amounts = {"nvidia.com/gpu": gpus, "cpu": gpus * rng.choice([4, 8]), "memory": f"{gpus * 64}Gi"}
        limits = rng.choice([[], [], ["borrowingLimit"], ["lendingLimit"]]) if cohort else []
        resources = [
            {"name": resource, "nominalQuota": amount} | dict.fromkeys(limits if resource != "memory" else [], gpus)
            for resource, amount in amounts.items()
        ]
        group = {"coveredResources": list(amounts), "flavors": [{"name": "f0", "resources": resources}]}
        entry["spec"] |= {"cohortName": cohort, "resourceGroups": [group]}
        entry["spec"] |= {"flavorFungibility": {}, "namespaceSelector": {}, "stopPolicy": "None"}
        return entry

    for job in made["jobs"] if rng.random() < 0.3 else ():
        job["priority"] = rng.randrange(50)
    made["manifests"] = [
        manifest("ResourceFlavor", "f0"),
        *(manifest("Cohort", name, parentName="org") for name in ("east", "west") if name in cohorts),
        *map(queue, names),
    ]
    return _with_edits(made, queue)


def _with_edits(made, queue):
    """Each change to a plain queue becomes a new ClusterQueue."""
    changes = [
        {"at": each["at"], "apply": [queue(each["queue"])]} if "queue" in each else each for each in made["changes"]
    ]
    return made | {"changes": changes}


def flavor(rng):
    return {"nodeLabels": rng.choice([{}, {}, {"zone": "x"}]), "tolerations": rng.choice([[], [], [{"key": "t"}]])}


def manifest(kind, name, **spec):
    return {"apiVersion": API, "kind": kind, "metadata": {"name": name}, "spec": spec}


def quotas(rng, flavors, has_parent):
    def quota(name):
        nominal = rng.choice(AMOUNTS.get(name, [3, 20]))
        limits = rng.choice([{}, {}, {}, {"borrowingLimit": nominal}, {"lendingLimit": 0}]) if has_parent else {}
        return {"name": name, "nominalQuota": nominal, **limits}

    names = [*AMOUNTS, *["pods"] * (rng.random() < 0.1)]
    groups = filter(None, (names[: (cut := rng.choice([0, 0, 2]) * (len(flavors) > 1))], names[cut:]))
    return {
        "resourceGroups": [
            {
                "coveredResources": group,
                "flavors": [{"name": each, "resources": list(map(quota, group))} for each in own],
            }
            for group, own in zip(groups, [flavors[:1], flavors[1:]] if cut else [flavors], strict=True)
        ]
    }


def cluster_queue(rng, name, flavors):
    cohort, reclaims = (
        rng.choice([None, "org", "org", "org", "east", "west"]),
        rng.choice(["Never", "LowerPriority", "Any", "Any"]),
    )
    preemption = {
        "withinClusterQueue": rng.choice(["Never", "LowerPriority", "LowerOrNewerEqualPriority"]),
        "reclaimWithinCohort": reclaims,
        "borrowWithinCohort": {"policy": "LowerPriority" if reclaims != "Never" and rng.random() < 0.3 else "Never"},
    }
    next_flavor = {"whenCanBorrow": "TryNextFlavor", "whenCanPreempt": "TryNextFlavor"}
    return manifest(
        "ClusterQueue",
        name,
        namespaceSelector=rng.choice([NOT_Z, *[{}] * 3]),
        cohortName=cohort,
        preemption=preemption,
        admissionScope=rng.choice([None, {"admissionMode": "UsageBasedAdmissionFairSharing"}]),
        queueingStrategy=rng.choice(["StrictFIFO", *["BestEffortFIFO"] * 3]),
        stopPolicy=rng.choice(["Hold", "HoldAndDrain", *["None"] * 12]),
        fairSharing={"weight": rng.randint(0, 3)},
        flavorFungibility=rng.choice(
            [
                {},
                {},
                {"whenCanPreempt": "MayStopSearch"},
                next_flavor,
                next_flavor | {"preference": "PreemptionOverBorrowing"},
            ]
        ),
        **quotas(rng, flavors, cohort is not None),
    )
