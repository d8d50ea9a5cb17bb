"""Random Volcano policies, and random scenarios that reach its shortcuts."""

import json
import random

from lab.schedulers.volcano.node_groups import LABEL
from lab.schedulers.volcano.versions import SWITCHES, VERSIONS, WITHOUT_EVICTION
from tests.support.random_scenarios import FEATURES, scenario

FLAGS = (
    *("enableJobOrder", "enableQueueOrder", "enableTaskOrder", "enableJobReady", "enabledAllocatable"),
    *("enablePreemptive", "enabledOverused", "enablePredicate", "enableNodeOrder", "enableJobEnqueued"),
    *("enableJobPipelined", "enableJobStarving", "enablePreemptable", "enableReclaimable"),
)


def policy(seed):
    rng = random.Random(f"policy-{seed}")
    version = VERSIONS[seed % len(VERSIONS)] if seed % 3 else rng.choice(VERSIONS[-7:])
    actions = [each for each in ("enqueue", "allocate", "backfill") if each == "allocate" or rng.random() < 0.85]
    for action in () if version in WITHOUT_EVICTION else ("preempt", "reclaim"):
        if rng.random() < 0.65:
            actions.insert(rng.randint(0, len(actions)), action)
    if rng.random() < 0.05:
        actions.append(rng.choice(actions))
    queues = rng.choice([["proportion"]] * 3 + [["capacity"]] * 3 + [["proportion", "capacity"], []])
    names = ["sla"] * (rng.random() < 0.2) + ["priority", "gang", "conformance", "overcommit", "drf", "predicates"]
    names = [name for name in [*names, *queues, "nodeorder", "binpack"] if rng.random() < 0.88]
    names += ["nodegroup"] * (seed % 7 == 3)
    if rng.random() < 0.3:
        rng.shuffle(names)
    cuts = sorted(rng.choices(range(len(names) + 1), k=2))
    tiers = (names[: cuts[0]], names[cuts[0] : cuts[1]], names[cuts[1] :])
    flipped = rng.sample(list(SWITCHES), rng.choice([0, 0, 0, 1, 4]))
    return {
        "scheduler": "volcano",
        "version": version,
        "switches": {name: rng.choice(list(SWITCHES[name].words)) for name in flipped},
        "actions": ", ".join(actions),
        "tiers": [{"plugins": [plugin(rng, name) for name in tier]} for tier in tiers],
    }


def usual_policy(seed):
    """A version's own tiers or a variation on them, without evictions."""
    rng = random.Random(f"usual-{seed}")
    chosen = {"scheduler": "volcano", "version": rng.choice([*VERSIONS, *VERSIONS[-1:] * 6])}
    if seed % 3 == 0:
        return chosen
    second = ["overcommit"] * (rng.random() < 0.7) + ["drf", "predicates", rng.choice(["proportion", "capacity"])]
    first = rng.choice([["priority", "gang"]] * 4 + [["sla", "priority", "gang"], ["gang"]])
    weights = {f"{name}.weight": rng.randint(0, 3) for name in ("leastrequested", "mostrequested", "balancedresource")}
    scoring = [{"name": "nodeorder", "arguments": weights}, plugin(rng, "binpack")]
    tiers = ([_with_all_flags(rng, name) for name in names] for names in (first, second))
    return chosen | {"tiers": [{"plugins": next(tiers)}, {"plugins": next(tiers) + scoring}]}


def evicting_policy(seed):
    """Likewise, with preempt, reclaim or both."""
    rng = random.Random(f"evicting-{seed}")
    version = rng.choice([*(each for each in VERSIONS if each not in WITHOUT_EVICTION), *VERSIONS[-1:] * 8])
    evicting = rng.choice(["preempt, reclaim"] * 4 + ["reclaim, preempt", "preempt", "reclaim"])
    return usual_policy(seed) | {"version": version, "actions": f"enqueue, allocate, {evicting}, backfill"}


def _with_all_flags(rng, name):
    entry = {key: value for key, value in plugin(rng, name).items() if key not in FLAGS}
    return entry | {"arguments": {"sla-waiting-time": "20m"}} if name == "sla" else entry


def plugin(rng, name):
    entry = {"name": name} | {flag: False for flag in FLAGS if rng.random() < (0.3 if "able" in flag[6:] else 0.04)}
    arguments = {
        "sla": {"sla-waiting-time": rng.choice(["7s", "30s"])},
        "overcommit": {"overcommit-factor": rng.choice([1, 1.2, 3])},
        "capacity": {"ancestorReclaimLevel": rng.randint(0, 2)},
        "nodegroup": {"strict": False},
        "nodeorder": {"mostrequested.weight": rng.choice([0, 2])},
        "binpack": {"binpack.weight": rng.choice([1, 10]), "binpack.resources": "nvidia.com/gpu"},
    }
    tree = {"enableHierarchy": rng.random() < 0.6} if name in ("capacity", "nodegroup") else {}
    return entry | tree | {"arguments": arguments.get(name, {})}


def write_scenarios(path, seed, count):
    scenarios = [_scenario(random.Random(f"{seed}-{index}")) for index in range(count)]
    path.write_text("".join(json.dumps(each) + "\n" for each in scenarios))


def _scenario(rng):
    """Many jobs are alike, so that they share lanes. Some pods ask for nothing, and most jobs are in leaves."""
    made = scenario(rng, FEATURES, crowded=rng.random() < 0.7)
    parents = {queue.get("parent") for queue in made["queues"]}
    leaves = [queue["name"] for queue in made["queues"] if queue["name"] not in parents]
    for job in made["jobs"]:
        if job["queue"] in parents and rng.random() < 0.98:
            job["queue"] = rng.choice(leaves)
        for task in job.get("tasks", [job]):
            if rng.random() < 0.06:
                task["requests"] = {}
    kinds = [job for job in made["jobs"] if "placed" not in job][: rng.randint(1, 6)]
    for index, job in enumerate(made["jobs"]):
        if kinds and "placed" not in job and rng.random() < 0.7:
            own = {key: job[key] for key in ("name", "submit", "duration", "priority") if key in job}
            made["jobs"][index] = rng.choice(kinds) | own
    made = _with_own_rules(rng, made) if rng.random() < 0.4 else made
    if rng.random() < 0.4:
        made["jobs"] = [job | {"grace": rng.choice([0, 3, 10, 10, 40])} for job in made["jobs"]]
    return made


def _with_own_rules(rng, made):
    """Adds what only Volcano follows: soft taints, node groups, dependencies, partitions and restarts."""
    for node in made["nodes"]:
        node["labels"] = node.get("labels", {}) | {LABEL: rng.choice("abc")}
        if soft := rng.sample(["spot", "old"], rng.choice([0, 0, 1, 2])):
            node["taints"] = [*node.get("taints", []), *({"key": key, "effect": "PreferNoSchedule"} for key in soft)]
    for queue in (queue for queue in made["queues"] if rng.random() < 0.8):
        queue["affinity"] = {
            "nodeGroupAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": rng.sample("abc", 2)}
        }
    for job in made["jobs"]:
        job |= {"preempts": rng.random() < 0.8} | ({"max_retry": rng.randint(1, 3)} if rng.random() < 0.3 else {})
        if "tasks" in job:
            tasks = job["tasks"] = [dict(task) for task in job["tasks"]]
            if len(tasks) > 1 and rng.random() < 0.6:
                tasks[-1]["depends_on"] = [tasks[0]["name"]]
                job["min_replicas"] = 1
        elif job.get("replicas", 1) % 2 == 0 and rng.random() < 0.4:
            job["partition_size"] = 2
        if rng.random() < 0.3:
            term = {"matchExpressions": [{"key": LABEL, "operator": "In", "values": [rng.choice("ab")]}]}
            job["preferred_node_affinity"] = [{"weight": 30, "preference": term}]
    return made
