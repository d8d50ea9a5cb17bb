import pytest

from lab.formats.flags import parse_axes, parse_slos
from lab.model.errors import InputError


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("load=1, 1.5,1", "1 1.5"),
        ("nodes.n.count=8..32:8", "8 16 24 32"),
        ("nodes.n.count=1..3,10", "1 2 3 10"),
        ("nodes.n.count=10..25:10", "10 20"),
        ("load=0.8..1.1:0.1", "0.8 0.9 1 1.1"),
        ("policy.restart_cost=0..2m:1m", "0m 1m 2m"),
        ("queues.a.priority=-1..1", "-1 0 1"),
        ("policy.thresholds=[1,2],[3]", "[1,2] [3]"),
        ("queues.a.capability={gpu:1,cpu:2},null", "{gpu:1,cpu:2} null"),
        ("policy.actions='enqueue,allocate',allocate", "'enqueue,allocate' allocate"),
        ("policy.target=../a.csv,1/../b.csv", "../a.csv 1/../b.csv"),
    ],
)
def test_values(text, values):
    assert parse_axes([text])[0].values == tuple(values.split())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("load", "write PATH=V1,V2"),
        ("load=1,,2", "write PATH=V1,V2"),
        ("laod=1,2", "did you mean 'load'"),
        ("load=3..1", "lower end first"),
        ("load=1..3:0", "step above 0"),
        ("load=1..x", "is not a range"),
        ("policy.restart_cost=1m..2h", "mixes units"),
        ("load=1..999999999999", "limit"),
    ],
)
def test_bad_values(text, words):
    with pytest.raises(InputError, match=f"^--vary .*{words}"):
        parse_axes([text])


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("wait_p95 < 30m", (None, "wait_p95", "<", 1800, None)),
        ("research.wait_p99<=1h30m", ("research", "wait_p99", "<=", 5400, None)),
        ("a.b>c.wait_mean <= 12 min", ("a.b>c", "wait_mean", "<=", 720, None)),
        ("gpu_utilization > 70%", (None, "gpu_utilization", ">", 0.7, None)),
        ("rejected == 0", (None, "rejected", "==", 0, None)),
        ("*.wait_p95 <= base*1.1", ("*", "wait_p95", "<=", 0, 1.1)),
        ("wait_p95 <= 2 * base + 5m", (None, "wait_p95", "<=", 300, 2)),
        ("gpu_utilization >= base-0.02", (None, "gpu_utilization", ">=", -0.02, 1)),
    ],
)
def test_slos(text, parts):
    (slo,) = parse_slos([text], has_base=True)
    assert (slo.queue, slo.metric, slo.operator, slo.offset, slo.factor) == parts


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wait_p95", "METRIC OP VALUE"),
        ("wait_p96 < 1", "did you mean 'wait_p9"),
        ("wait_p95 =< 1", "is not a comparison"),
        ("wait_p95 < soon", "is not a time"),
        ("wait_p95 < nan", "is not a time"),
        ("rejected < 1h", "is not a number"),
        ("gpu_utilization > 70", "0.7 or 70%"),
        ("a.makespan < 1", "whole cluster"),
        ("wait_p95 < base/2", "is not a bound"),
        ("wait_p95 < base", "add --against"),
    ],
)
def test_bad_slos(text, words):
    with pytest.raises(InputError, match=f"^--slo .*{words}"):
        parse_slos([text])
