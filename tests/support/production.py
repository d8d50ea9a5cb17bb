"""Random scenarios that look like a busy site's: nearly every job has its own shape, and queues borrow."""

import json
import math
import random

from lab.commands.inputs import Inputs

FEATURES = ("capability", "guarantee", "elastic", "tasks", "grace", "pinned", "cpu jobs", "changes")
MODELS = ("new", "old")
NODE_GPUS = 8


def load_production(folder, seed=0, *, traces=1, policy="fifo", settings=(), **options):
    """One batch of such scenarios, with `.policy`, and `.load()` for its trace. `options` go to `scenario`."""
    path = folder / f"production-{seed}.jsonl"
    path.write_text("".join(json.dumps(scenario(f"{seed}-{index}", **options)) + "\n" for index in range(traces)))
    return Inputs(path, (), settings, "UTC").batches(policy)[0]


def production_trace(folder, seed=0, **options):
    return load_production(folder, seed, **options).load()


def scenario(seed, jobs=300, nodes=12, queues=4, load=1.5, features=None):
    """`load` is the mean demand for GPUs, over their supply. By default, the seed chooses the `features`."""
    rng = random.Random(f"production-{seed}")
    on = {each for each in FEATURES if rng.random() < 0.3} if features is None else set(features)
    assert on <= set(FEATURES)
    listed = [job(rng, on, index, nodes, queues) for index in range(jobs)]
    set_submit_times(rng, listed, load * NODE_GPUS * nodes)
    return {
        "nodes": [node(index) for index in range(nodes)],
        "queues": [queue(rng, on, index, NODE_GPUS * nodes // queues) for index in range(queues)],
        "jobs": listed,
        "changes": changes(rng, listed, nodes, queues) if "changes" in on else [],
    }


def node(index):
    resources = {"cpu": 64, "memory": "512Gi", "gpu": NODE_GPUS}
    return {"name": f"n{index}", "gpu_model": MODELS[index % 2], "resources": resources}


def queue(rng, on, index, share):
    entry = {"name": f"q{index}", "deserved": {"gpu": share}}
    if "capability" in on and rng.random() < 0.6:
        entry["capability"] = {"gpu": max(NODE_GPUS, int(share * rng.uniform(1, 2.5)))}
    if "guarantee" in on and rng.random() < 0.6:
        entry["guarantee"] = {"gpu": rng.randint(0, share // 2)}
    return entry


def requests(rng, gpu):
    """Some ask for more CPU or memory than a node has for so many GPUs, so that each resource binds somewhere."""
    cpu, memory = (min(64, max(gpu, 1) * rng.uniform(0.5, 10)), min(512, max(gpu, 1) * rng.uniform(2, 80)))
    return {"cpu": round(cpu, 1), "memory": f"{round(memory)}Gi", "gpu": gpu}


def job(rng, on, index, nodes, queues):
    (gpu,) = rng.choices([0, 1, 2, 4, 8], [2 * ("cpu jobs" in on), 9, 4, 3, 3])
    replicas = rng.choice([1, 1, 2, 3, max(1, nodes // 4)]) if gpu == NODE_GPUS or rng.random() < 0.15 else 1
    pods = {"replicas": replicas, "requests": requests(rng, gpu)}
    if rng.random() < 0.4:
        pods["gpu_models"] = rng.choices(MODELS, [3, 1])
    duration = round(min(20 + rng.lognormvariate(6, 1), 7200))
    entry = {
        "name": f"j{index}",
        "queue": f"q{rng.choices(range(queues), [1 / (each + 2) for each in range(queues)])[0]}",
        "priority": rng.choices([0, 10, 20], [3, 5, 2])[0],
        "duration": duration,
        "estimate": round(duration * rng.uniform(0.9, 3)),
    }
    if "tasks" in on and rng.random() < 0.25:
        entry["tasks"] = [{"name": "launcher", "replicas": 1, "requests": requests(rng, 0)}, pods | {"name": "worker"}]
    else:
        entry |= pods
        if "elastic" in on and rng.random() < 0.4:
            entry |= {"min_replicas": replicas, "replicas": replicas + rng.randint(1, 3)}
    if "grace" in on:
        entry["grace"] = rng.choice([0, 5, 30])
    if "pinned" in on:
        entry["preemptible"] = rng.random() < 0.8
    return entry


def set_submit_times(rng, jobs, demanded_gpus):
    """Jobs come half as fast again at the peak of a day. A day is short, so that every trace has two."""
    work = sum(
        job["duration"] * task["replicas"] * task["requests"]["gpu"] for job in jobs for task in job.get("tasks", [job])
    )
    span, now = max(1, work / demanded_gpus), 0.0
    for each in jobs:
        now += rng.expovariate(len(jobs) / span * (1 + math.sin(4 * math.pi * now / span) / 2))
        each["submit"] = round(now)


def changes(rng, jobs, nodes, queues):
    def when():
        return rng.randint(0, jobs[-1]["submit"])

    cancelled = rng.sample(jobs, len(jobs) // 20)
    listed = [{"at": each["submit"] + rng.randint(0, 600), "cancel": each["name"]} for each in cancelled]
    for field in ("deserved", "capability"):
        amount = {"gpu": rng.randint(NODE_GPUS, NODE_GPUS * nodes)}
        listed.append({"at": when(), "queue": f"q{rng.randrange(queues)}", "set": {field: amount}})
    cordoned = when()
    return [
        *listed,
        {"at": cordoned, "node": "n0", "set": {"unschedulable": True}},
        {"at": cordoned + 1 + when() // 4, "node": "n0", "set": {"unschedulable": False}},
        {"at": when(), "add_node": node(nodes)},
        {"at": when(), "remove_node": f"n{nodes - 1}"},
    ]
