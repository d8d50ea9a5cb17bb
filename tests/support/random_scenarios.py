"""Small random scenarios. Each switches some features of the format on, and keeps its amounts near the limits."""

import json
import random

FEATURES = (
    *("gangs", "elastic", "tasks", "sharing", "models", "selectors", "extended", "pod limits", "many nodes"),
    *("capability", "guarantee", "deserved", "tree", "unreclaimable", "priorities"),
    *("endless", "estimates", "pinned", "cancels", "queue changes", "node changes", "snapshots", "taints"),
    "successes",
)


def write_scenarios(path, seed, count, crowded=False):
    """In crowded ones, many queues and long jobs contend for few nodes."""
    scenarios = [scenario(random.Random(f"{seed}-{index}"), FEATURES, crowded) for index in range(count)]
    path.write_text("".join(json.dumps(each) + "\n" for each in scenarios))
    return scenarios


def scenario(rng, features, crowded=False):
    on = {feature for feature in features if rng.random() < 0.5}
    on -= {"many nodes", "models", "unreclaimable"} if crowded else set()
    nodes = [node(rng, on, f"n{index}") for index in range(rng.randint(1, 5))]
    if "many nodes" in on and rng.random() < 0.3:
        nodes.insert(0, {"name": "small", "count": rng.choice([12, 62, 70]), "resources": {"cpu": 1}})
    queues = [queue(rng, on, index) for index in range(rng.randint(2, 6) if crowded else rng.randint(1, 4))]
    jobs = [job(rng, on, f"j{index}", nodes[-1], queues) for index in range(rng.randint(1, 18) + 12 * crowded)]
    for each in jobs if crowded else ():
        each |= {"duration": each["duration"] * 3} if "duration" in each else {}
    return {"nodes": nodes, "queues": queues, "jobs": jobs, "changes": changes(rng, on, nodes, queues, jobs)}


def node(rng, on, name):
    entry = {
        "name": name,
        "resources": {"cpu": rng.choice([4, 8, 16]), "memory": "16Gi", "gpu": rng.choice([0, 2, 4, 4, 8])},
    }
    if "models" in on:
        entry["gpu_model"] = rng.choice("AB")
    if "selectors" in on:
        entry["labels"] = {"zone": rng.choice("xy")}
    if "taints" in on and rng.random() < 0.4:
        entry |= node_state(rng)
    if "extended" in on:
        entry["resources"]["example.com/nic"] = rng.randint(0, 3)
    if "pod limits" in on and rng.random() < 0.5:
        entry["resources"]["pods"] = rng.randint(1, 4)
    return entry


def node_state(rng):
    taint = {"key": "t", "effect": rng.choice(["NoSchedule", "NoExecute", "NoExecute", "PreferNoSchedule"])}
    lifted = {"taints": [], "unschedulable": False, "ready": True}
    return rng.choice(
        [{"taints": [taint]}, {"taints": [taint]}, {"unschedulable": True}, {"ready": False}, lifted, lifted]
    )


def queue(rng, on, index):
    entry = {"name": f"q{index}", "weight": rng.randint(1, 3)}
    if "capability" in on and rng.random() < 0.7:
        entry["capability"] = rng.choice([{"gpu": rng.randint(2, 8)}, {"cpu": rng.randint(4, 16)}])
    if "guarantee" in on and rng.random() < 0.5:
        entry["guarantee"] = rng.choice([{"gpu": rng.randint(1, 2)}, {"gpu": 1, "cpu": rng.randint(1, 4)}])
    if "deserved" in on and rng.random() < 0.8:
        entry["deserved"] = {name: rng.randint(0, 8) for name in rng.choice([["gpu"], ["cpu"], ["gpu", "cpu"]])}
    if "unreclaimable" in on:
        entry["reclaimable"] = rng.random() < 0.7
    if "priorities" in on:
        entry["priority"] = rng.randint(0, 1)
    if "tree" in on and index and rng.random() < 0.7:
        entry["parent"] = f"q{rng.randrange(index)}"
    return entry


def pods(rng, on):
    gpu = rng.choice([0.25, 0.3, 0.5, 0.7, 1, 2] if "sharing" in on else [0, 1, 1, 2, 4])
    entry = {"requests": {"cpu": rng.choice([0, 1, 1, 2, 5]), "memory": rng.choice(["1Gi", "6Gi"]), "gpu": gpu}}
    entry["replicas"] = rng.randint(1, 4) if on & {"gangs", "elastic"} else 1
    if "extended" in on and rng.random() < 0.3:
        entry["requests"]["example.com/nic"] = 1
    if "models" in on and rng.random() < 0.3:
        entry["gpu_models"] = rng.sample("ABC", 2)
    if "selectors" in on and rng.random() < 0.3:
        entry["node_selector"] = {"zone": rng.choice("xy")}
    if "taints" in on and rng.random() < 0.5:
        entry["tolerations"] = [{"key": "t"} | rng.choice([{}, {}, {"effect": "NoExecute", "tolerationSeconds": 7}])]
    if "taints" in on and rng.random() < 0.2:
        term = {"matchExpressions": [{"key": "zone", "operator": "NotIn", "values": ["x"]}]}
        entry |= rng.choice(
            [{"node_affinity": [term]}, {"preferred_node_affinity": [{"weight": 9, "preference": term}]}]
        )
    return entry


def job(rng, on, name, some_node, queues):
    entry = {"name": name, "queue": rng.choice(queues)["name"], "submit": 5 * rng.randint(0, 8)}
    if "tasks" in on and rng.random() < 0.5:
        entry["tasks"] = [pods(rng, on) | {"name": f"t{index}"} for index in range(rng.randint(1, 3))]
        for task in entry["tasks"] if "elastic" in on else ():
            task["min_replicas"] = rng.randint(0, task["replicas"])
    else:
        entry |= pods(rng, on)
    replicas = sum(task["replicas"] for task in entry.get("tasks", [entry]))
    if "elastic" in on and rng.random() < 0.6:
        entry["min_replicas"] = rng.randint(1, replicas)
    if "endless" not in on or rng.random() < 0.85:
        entry["duration"] = rng.choice([5, 10, 10, 17, 20, 30, 60] + [0] * ("endless" in on))
    if "estimates" in on:
        entry["estimate"] = rng.choice([5, 10, 20, 40, 100])
    if "priorities" in on:
        entry["priority"] = rng.randint(-1, 2)
    if "pinned" in on:
        entry["preemptible"] = rng.random() < 0.6
        entry["preempts"] = replicas % 3 > 0
    if "snapshots" in on and rng.random() < 0.2:
        entry["placed"] = {some_node["name"]: rng.randint(1, replicas)}
    return entry


def changes(rng, on, nodes, queues, jobs):
    def when():
        return 5 * rng.randint(0, 14)

    listed = []
    for each in rng.sample(jobs, min(len(jobs), 3)) if "cancels" in on else ():
        listed.append({"at": when(), "cancel": each["name"]})
    for each in rng.choices(jobs, k=len(jobs)) if "successes" in on else ():
        listed.append(
            {"at": each["submit"] + rng.choice([0, 2, 5, 15]), "complete": each["name"], "pods": rng.randint(1, 2)}
        )
    for _ in range(3 if "queue changes" in on else 0):
        index = rng.randrange(len(queues))
        fields = [
            {"capability": {"gpu": rng.randint(1, 8)}},
            {"capability": {}},
            {"weight": rng.choice([0, 5])},
            {"deserved": {"gpu": rng.randint(0, 6)}},
            {"reclaimable": False},
            {"guarantee": {"gpu": 1}},
        ]
        fields += [{"state": "closed"}, {"state": "open"}, {"parent": f"q{rng.randrange(index)}" if index else ""}]
        listed.append({"at": when(), "queue": f"q{index}", "set": rng.choice(fields)})
    lost = rng.choice([each for each in nodes if "count" not in each])["name"] if "node changes" in on else None
    staying = [each["name"] for each in nodes if "count" not in each and each["name"] != lost]
    for _ in range(4 if "taints" in on and staying else 0):
        listed.append({"at": when(), "node": rng.choice(staying), "set": node_state(rng)})
    if lost:
        listed.append({"at": when(), "add_node": node(rng, on, "spare")})
        at = max([when(), *(each["submit"] + 1 for each in jobs if lost in each.get("placed", ()))])
        listed.append({"at": at, "remove_node": lost})
        if rng.random() < 0.5:
            listed.append({"at": at + when(), "add_node": node(rng, on, lost)})
    return listed
