"""The plan alone: against calls of the upstream planner, and against a planner that just keeps going."""

import json
import random
from dataclasses import asdict, replace
from pathlib import Path

import pytest

from lab.kernel.jit.interpreter import interpret
from lab.schedulers.edl.kernel.planner import make_plan, open_plan
from lab.schedulers.edl.kernel.setup import new_planner
from lab.schedulers.edl.settings import Edl
from lab.schedulers.policies import named_choice, read_policy

SAMPLE = Path(__file__).with_name("plans.jsonl")
SUMS = {"cpu_milli": ("cpu", 1), "memory_mb": ("memory", 1), "gpu": ("gpu", 1000)}


def megabytes(job):
    return -(-job["memory_bytes"] // 10**6)


def plan(case, switches, fast_paths=True):
    """The diffs and the scratch requests, or None for a plan that never ends."""
    jobs, nodes, outcome = [job for job in case["jobs"] if job["min"] < job["max"]], case.get("node_free", []), []

    def body(p):
        for key, (field, scale) in SUMS.items():
            setattr(p.total, field, case["total"][key] * scale)
            setattr(p.requested, field, case["requested"][key] * scale)
        open_plan(p)
        p.plan.candidates, p.plan.nodes = len(jobs), len(nodes)
        for index, (cpu, memory) in enumerate(nodes):
            vars(p.nodes[index]).update(cpu=cpu, memory=memory, is_up=True)
        for index, job in enumerate(jobs):
            vars(p.candidates[index]).update(
                job=index, minimum=job["min"], maximum=job["max"], remembered=job["current"]
            )
            vars(p.candidates[index]).update(cpu=job["cpu_milli"], gpu=job["gpu"] * 1000, memory=megabytes(job))
            p.candidates[index].memory_bytes = job["memory_bytes"]
        if make_plan(p):
            diff = {job["name"]: p.candidates[index].planned - job["current"] for index, job in enumerate(jobs)}
            outcome.append({job["name"]: 0 for job in case["jobs"]} | diff)
            outcome.append({key: getattr(p.requested, field) // scale for key, (field, scale) in SUMS.items()})

    interpret(body, new_planner(asdict(switches), fast_paths, len(jobs), len(nodes)))
    return outcome or None


def disagreements(path, fast_paths):
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    switches = {name: read_policy(named_choice(name)).config for name in ("edl", "edl-2017-10")}
    assert {case["endless"] for case in cases} == {True, False}
    return [
        case["name"]
        for case in cases
        if plan(case, replace(switches[case["policy"]], max_load=case["max_load"]), fast_paths)
        != (None if case["endless"] else [case["diff"], case["requested_after"]])
    ]


@pytest.mark.parametrize("fast_paths", [True, False])
def test_the_sample(fast_paths):
    assert disagreements(SAMPLE, fast_paths) == []


@pytest.mark.parametrize("fast_paths", [True, False])
def test_all_recorded_plans(shared, fast_paths):
    assert disagreements(shared / "cases/edl-plans.jsonl", fast_paths) == []


def keep_going(case, switches, rounds):
    """Upstream's way, with no test for an endless plan. It has no node check."""
    total, asked, counts = case["total"], dict(case["requested"]), {job["name"]: job["current"] for job in case["jobs"]}
    cpus, gpus = (int(total[key] * switches.max_load) for key in ("cpu_milli", "gpu"))

    def step(job, is_down):
        count, is_over = counts[job["name"]], asked["cpu_milli"] > cpus or asked["gpu"] > gpus
        if switches.one_way_sweeps and is_down:
            return -(count > job["max"] or (is_over and count > job["min"]))
        if is_over and not switches.one_way_sweeps:
            return 0 if switches.floor and count <= job["min"] else -1
        has_room = (
            total["memory_mb"] - asked["memory_mb"] > megabytes(job) and cpus - asked["cpu_milli"] >= job["cpu_milli"]
        )
        has_room &= job["gpu"] == 0 or total["gpu"] - asked["gpu"] >= job["gpu"]
        return job["max"] - count if count >= job["max"] else int(has_room)

    def rank(job):
        return (
            (job["current"] - job["min"]) / (job["max"] - job["min"]),
            job["gpu"],
            job["cpu_milli"],
            job["memory_bytes"],
        )

    jobs = sorted(case["jobs"], key=rank)
    for _ in range(rounds):
        has_moved = False
        for job, is_down in [*((job, False) for job in jobs), *((job, True) for job in reversed(jobs))]:
            taken = step(job, is_down)
            has_moved |= taken != 0
            counts[job["name"]] += taken
            for key, size in (("cpu_milli", job["cpu_milli"]), ("memory_mb", megabytes(job)), ("gpu", job["gpu"])):
                asked[key] += taken * size
        if not has_moved:
            return [{job["name"]: counts[job["name"]] - job["current"] for job in jobs}, asked]
    return None


def random_case(rng):
    def sums(spread):
        return {"cpu_milli": 1000 * spread(40), "memory_mb": 1000 * spread(60), "gpu": spread(12)}

    def job(name):
        least = rng.randint(1, 3)
        sizes = {"cpu_milli": 1000 * rng.choice([0, 1, 3]), "memory_bytes": rng.choice([0, 10**9, 5 * 10**9])}
        bounds = {"min": least, "max": least + rng.randint(1, 9), "current": rng.randint(-3, 12)}
        return {"name": name, "gpu": rng.choice([0, 0, 1, 2, 4]), **sizes, **bounds}

    requested = sums(lambda most: rng.randint(0, most + 4))
    return {"total": sums(int), "requested": requested, "jobs": [job(f"j{n}") for n in range(rng.randint(1, 5))]}


@pytest.mark.sampled(1)
@pytest.mark.parametrize(("floor", "one_way"), [(False, False), (True, False), (True, True)])
def test_a_plan_is_called_endless_just_when_it_is(floor, one_way):
    rng, endless = random.Random(f"{floor}{one_way}"), 0
    for _ in range(600):
        case, switches = random_case(rng), Edl(floor, one_way, rng.choice([1.0, 0.97, 0.7]), node_check=False)
        expected = keep_going(case, switches, rounds=200)
        assert plan(case, switches) == expected, case
        endless += expected is None
    assert 30 < endless < 570


def test_a_plan_may_end_after_many_thousand_rounds():
    job = {"name": "j", "min": 1, "max": 9, "current": 9, "cpu_milli": 1, "memory_bytes": 0, "gpu": 0}
    sums = {"cpu_milli": 1000, "memory_mb": 0, "gpu": 0}
    case = {"total": sums, "requested": sums | {"cpu_milli": 21_001}, "jobs": [job]}
    for fast_paths in (True, False):
        assert plan(case, Edl(False, False, 1.0, False), fast_paths) == [{"j": -20_001}, sums]
