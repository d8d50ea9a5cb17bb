"""The kernels, on one core."""

import time

import pytest

import lab
from lab.model.policy import DISCIPLINES, PLACEMENTS
from lab.schedulers.volcano.versions import VERSIONS, WITHOUT_EVICTION, policy_name
from tests.benchmarks.page import rough
from tests.benchmarks.timing import kernel_seconds, run

MILLION = 1_000_000
POLICIES = ("strict", *DISCIPLINES, "volcano", "kueue", "kueue-fair", "edl-fixed")
IN_PYTHON = ("qssf", "fair-share", "priority-packing")
REAL = {
    "Venus": ("helios/venus-2020-09/cluster_log.csv", "helios/venus-2020-09/cluster.yaml"),
    "Philly": ("philly/philly.csv.gz", "philly/cluster.yaml"),
    "RICC": ("swf/RICC-2010-2.swf.gz",),
}
each_policy = pytest.mark.parametrize("policy", POLICIES)


@pytest.fixture
def measure(benchmark, yardstick):
    def measure(folder, policy, settings=(), rounds=1):
        """The yardstick is timed before each round, so that both meet the same machine."""
        summaries, yardsticks = [], []
        benchmark.pedantic(
            lambda: summaries.append(run(folder, policy, list(folder.glob("cluster.yaml")), settings)),
            setup=lambda: yardsticks.append(yardstick()),
            rounds=rounds,
        )
        assert summaries[0]["finished"] == summaries[0]["jobs"]
        speed = summaries[0]["jobs"] / kernel_seconds(summaries)
        return summaries[0] | {"speed": speed, "yardsticks": speed / max(yardsticks), "yardstick": max(yardsticks)}

    return measure


@each_policy
def test_calm(measure, standard_trace, note, policy):
    found = measure(standard_trace(MILLION), policy, rounds=4)
    cells = {"jobs a second": found["speed"], "the yardstick's": found["yardstick"], "yardsticks": found["yardsticks"]}
    note("speed", f"`{policy}`", cells)


@pytest.mark.parametrize(("column", "kind", "nodes"), [
    ("120 shapes", "varied", 1000), ("100 nodes", "calm", 100), ("10,000 nodes", "calm", 10_000),
])  # fmt: skip
@each_policy
def test_other_clusters(measure, standard_trace, note, policy, column, kind, nodes):
    note("speed", f"`{policy}`", {column: measure(standard_trace(MILLION, kind, nodes), policy)["yardsticks"]})


@each_policy
def test_overloaded(benchmark, standard_trace, note, policy):
    small, large = (standard_trace(jobs, "overloaded") for jobs in (MILLION // 10, MILLION))
    summaries = {small: [], large: []}

    def replay(folder):
        summaries[folder].append(run(folder, policy, folder / "cluster.yaml"))

    rounds = 3 if policy in ("fifo", "greedy", "sjf", "drf") else 1
    benchmark.pedantic(lambda: replay(large), setup=lambda: replay(small), rounds=rounds)
    few, many = (kernel_seconds(each) for each in summaries.values())
    note("overloaded", f"`{policy}`", {"100,000 jobs": few, "1 million": many, "growth": many / few})
    assert summaries[large][0]["finished"] == MILLION


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in REAL}
    for name, files in REAL.items():
        log, *cluster = (shared / "traces" / each for each in files)
        lab.load(log, cluster=cluster, out=folders[name])
    return folders


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("policy", [*POLICIES, *IN_PYTHON])
def test_real_traces(benchmark, real, note, policy, name):
    summaries = []
    benchmark.pedantic(lambda: summaries.append(run(real[name], policy, ())), rounds=1 if name == "RICC" else 3)
    note("real", f"`{policy}`", {name: summaries[0]["jobs"] / kernel_seconds(summaries)})
    assert summaries[0]["finished"] > 0.99 * summaries[0]["jobs"]


@pytest.mark.parametrize("policy", [each for each in (*POLICIES, *IN_PYTHON) if each != "volcano"])
def test_placements(benchmark, standard_trace, yardstick, note, policy):
    folder, speeds = standard_trace(MILLION // 10), {}

    def each_placement():
        for placement in PLACEMENTS:
            summary = run(folder, policy, folder / "cluster.yaml", f"policy.placement={placement}")
            speeds[f"`{placement}`"] = summary["jobs"] / kernel_seconds([summary])
            assert summary["finished"] == summary["jobs"]

    unit = yardstick()
    benchmark.pedantic(each_placement, rounds=1)
    note("placements", f"`{policy}`", {column: speed / unit for column, speed in speeds.items()})


@pytest.mark.parametrize("policy", ["fifo", "strict", "kueue", "volcano"])
def test_around_the_kernels(benchmark, standard_trace, note, tmp_path, policy):
    """In CPU time, since Polars and the writer have threads of their own."""
    folder = standard_trace(MILLION)

    def timed(out):
        began = time.process_time()
        summary = run(folder, policy, folder / "cluster.yaml", out=out)
        return time.process_time() - began, summary

    def both():
        return [timed(None) for _ in range(2)], timed(tmp_path)[0]

    plain, written = benchmark.pedantic(both, rounds=1)
    whole, kernels = min(seconds for seconds, _ in plain), kernel_seconds([summary for _, summary in plain])
    cells = {"simulating and auditing": kernels, "loading and metrics": whole - kernels, "`--out`": written - whole}
    note("around", f"`{policy}`", cells)


def test_kube_scheduler_against_first_fit(benchmark, standard_trace, note):
    """Spreading leaves no whole nodes for large pods, so Kueue also has far more to evict and to admit again."""
    folder = standard_trace(MILLION)

    def seconds(placement):
        return kernel_seconds([run(folder, "kueue", folder / "cluster.yaml", f"policy.placement={placement}")])

    plain, real = benchmark.pedantic(lambda: (seconds("first-fit"), seconds("kube-scheduler")), rounds=1)
    row = "the calm trace under `kueue`, with `kube-scheduler`"
    note("others", row, {"figure": f"{rough(plain / real)} of the speed with `first-fit`"})


def test_elastic(measure, note, tmp_path):
    lab.generate("elastic", jobs=MILLION, out=tmp_path)
    found = measure(tmp_path, "edl-fixed", rounds=2)
    row = "1 million jobs of the recipe `elastic` under `edl-fixed`"
    note("others", row, {"figure": f"{rough(found['yardsticks'])} yardsticks"})
    assert {name for name, count in found["violations"].items() if count} <= set(found["waived"])


def test_sjf_in_python(benchmark, standard_trace, note, write):
    folder, summaries = standard_trace(MILLION), {}
    policies = ("sjf", write("mine.py", "def order(job):\n    return job.estimate"))

    def both():
        for policy in policies:
            summaries.setdefault(policy, []).append(run(folder, policy, folder / "cluster.yaml"))

    benchmark.pedantic(both, rounds=3)
    built_in, own = summaries.values()
    ratio = kernel_seconds(built_in) / kernel_seconds(own)
    note("others", "`sjf` as a policy in Python", {"figure": f"{rough(ratio)} of the built-in's speed"})
    assert own[0]["metrics"] == built_in[0]["metrics"]


@pytest.mark.parametrize("evicts", [False, True], ids=["default", "evicting"])
def test_each_volcano_on_venus(benchmark, real, note, evicts):
    versions = [each for each in VERSIONS if not (evicts and each in WITHOUT_EVICTION)]
    settings = ["policy.actions=enqueue, allocate, preempt, reclaim, backfill"] if evicts else []
    summaries = benchmark.pedantic(
        lambda: [run(real["Venus"], policy_name(each), (), settings) for each in versions], rounds=1
    )
    seconds = [kernel_seconds([each]) for each in summaries]
    row = "the same with `preempt` and `reclaim`" if evicts else "Venus under each version of Volcano"
    note("others", row, {"figure": f"{rough(min(seconds))} to {rough(max(seconds))} s"})
    assert {each["finished"] for each in summaries} == {23_859}
