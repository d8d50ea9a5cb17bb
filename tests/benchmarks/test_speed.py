"""The kernels, on one core."""

import pytest

import lab
from lab.model.policy import PLACEMENTS
from lab.schedulers.volcano.versions import VERSIONS, WITHOUT_EVICTION, policy_name
from tests.benchmarks.page import rough
from tests.benchmarks.timing import BUNDLED, EVICTING, MILLION, kernel_seconds, row_of, run

IN_PYTHON = ("qssf", "fair-share", "priority-packing")
REAL = {
    "Venus": ("helios/venus-2020-09/cluster_log.csv", "helios/venus-2020-09/cluster.yaml"),
    "Philly": ("philly/philly.csv.gz", "philly/cluster.yaml"),
    "RICC": ("swf/RICC-2010-2.swf.gz",),
}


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
        return summaries[0] | {"speed": speed, "yardsticks": speed / max(yardsticks)}

    return measure


@pytest.mark.parametrize("policy", [EVICTING, *BUNDLED])
def test_calm(measure, standard_trace, note, policy):
    found = measure(standard_trace(MILLION), policy, rounds=2)
    cells = {"calm: jobs a second": found["speed"], "calm: yardsticks": found["yardsticks"]}
    note("production", row_of(policy), cells)


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    folders = {name: tmp_path_factory.mktemp(name) for name in REAL}
    for name, files in REAL.items():
        log, *cluster = (shared / "traces" / each for each in files)
        lab.load(log, cluster=cluster, out=folders[name])
    return folders


@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("policy", [*BUNDLED, *IN_PYTHON])
def test_real_traces(benchmark, real, note, policy, name):
    summaries = []
    benchmark.pedantic(lambda: summaries.append(run(real[name], policy, ())), rounds=1 if name == "RICC" else 3)
    note("real", f"`{policy}`", {name: summaries[0]["jobs"] / kernel_seconds(summaries)})
    assert summaries[0]["finished"] > 0.99 * summaries[0]["jobs"]


@pytest.mark.parametrize("policy", [each for each in (*BUNDLED, *IN_PYTHON) if each != "volcano"])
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
