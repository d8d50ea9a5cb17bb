"""The search alone: drawing, simulating and auditing small traces."""

import pytest

import lab

TRACES = 300_000


@pytest.mark.parametrize("policy", ["fifo", "strict", "volcano", "kueue", "edl-fixed"])
def test_traces_a_second(benchmark, yardstick, note, policy):
    results, yardsticks = {1: [], 2: []}, []

    def search():
        for threads, own in results.items():
            own.append(lab.fuzz(policy, traces=TRACES, threads=threads))

    benchmark.pedantic(search, setup=lambda: yardsticks.append(yardstick()), rounds=2)
    one, two = (TRACES / min(each.seconds for each in own) for own in results.values())
    cells = {"traces a second": one, "yardsticks": one / max(yardsticks), "two cores against one": two / one}
    note("fuzzing", f"`{policy}`", cells)
    assert results[1][0].broken == results[2][0].broken
