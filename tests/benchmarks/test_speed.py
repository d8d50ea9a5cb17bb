import pytest

from lab.model.policy import DISCIPLINES, PLACEMENTS
from lab.model.volcano.versions import VERSIONS, WITHOUT_EVICTION, policy_name
from tests.benchmarks.timing import kernel_seconds, run

POLICIES = ("strict", *DISCIPLINES, "volcano", "kueue", "kueue-fair")


def measure(benchmark, yardstick, note, folder, policy, settings=(), rounds=5):
    """The yardstick is timed before each round, so that both meet the same machine."""
    summaries, yardsticks = [], []
    benchmark.pedantic(
        lambda: summaries.append(run(folder, policy, folder / "cluster.yaml", settings)),
        setup=lambda: yardsticks.append(yardstick()),
        rounds=rounds,
    )
    speed = summaries[0]["jobs"] / kernel_seconds(summaries)
    note(yardsticks=speed / max(yardsticks), jobs_a_second=speed, yardstick=max(yardsticks))
    assert summaries[0]["finished"] == summaries[0]["jobs"]


@pytest.mark.parametrize("policy", POLICIES)
def test_calm(benchmark, standard_trace, yardstick, note, policy):
    measure(benchmark, yardstick, note, standard_trace(1_000_000), policy)


@pytest.mark.parametrize("evicts", [False, True], ids=["default", "evicting"])
@pytest.mark.parametrize("version", VERSIONS)
def test_volcano_on_venus(benchmark, shared, note, version, evicts):
    if evicts and version in WITHOUT_EVICTION:
        pytest.skip("its preempt and reclaim are not modelled")
    folder = shared / "traces/helios/venus-2020-09"
    settings = ["policy.actions=enqueue, allocate, preempt, reclaim, backfill"] * evicts
    arguments = (folder / "cluster_log.csv", policy_name(version), folder / "cluster.yaml", settings)
    summary = benchmark.pedantic(run, arguments, rounds=1)
    note(seconds=kernel_seconds([summary]))
    assert summary["finished"] == 23_859


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_placements(benchmark, standard_trace, yardstick, note, placement):
    measure(benchmark, yardstick, note, standard_trace(100_000), "greedy", f"policy.placement={placement}", rounds=2)


@pytest.mark.parametrize("policy", POLICIES)
def test_overloaded(benchmark, standard_trace, note, policy):
    small, large = (standard_trace(jobs, overloaded=True) for jobs in (100_000, 1_000_000))
    summaries = {small: [], large: []}

    def replay(folder):
        summaries[folder].append(run(folder, policy, folder / "cluster.yaml"))

    rounds = 1 if policy in ("easy", "srtf", "volcano", "kueue", "kueue-fair") else 3
    benchmark.pedantic(lambda: replay(large), setup=lambda: replay(small), rounds=rounds)
    seconds = {folder: kernel_seconds(each) for folder, each in summaries.items()}
    note(seconds_100k=seconds[small], seconds_1m=seconds[large], growth=seconds[large] / seconds[small])
    assert summaries[large][0]["finished"] == 1_000_000
