"""The policy `recorded`, and how close a run's waits come to the record."""

import pytest

import lab

HEADER = "job,queue,submit,recorded_start,duration,replicas,gpu\n"


@pytest.fixture(params=["never", "always"])
def replay(write, monkeypatch, request):
    monkeypatch.setenv("LAB_JIT", request.param)

    def replay(rows, cluster=None, policy="recorded"):
        return lab.run(write("j.csv", HEADER + rows), policy, cluster=[write("c.yaml", cluster)] if cluster else [])

    return replay


def broken(result):
    return result.violations.filter(~result.violations["invariant"].is_in(["work-conserving"]))["message"].to_list()


def test_jobs_start_when_they_did(replay):
    result = replay("a,q,0,50,10,1,1\nb,q,5,5,10,2,0.5\nc,q,9,7,10,1,1\nd,q,9,,10,1,1\n")
    assert result.jobs.select("start", "end").rows() == [(50, 60), (5, 15), (9, 19), (None, None)]
    assert (result.violations.height, result.summary["unchecked"]) == (0, [])
    assert "no-node-overcommit" in result.summary["not_applicable"]
    assert "`recorded` never starts 1 job without a recorded start" in result.summary["warnings"]


def test_a_history_is_judged_against_its_quotas(replay):
    result = replay("a,q,0,0,10,1,2\nb,q,0,9,10,1,1\nc,q,0,19,10,1,2\n", "queues: [{name: q, capability: {gpu: 2}}]")
    assert result.violations.select("time", "invariant", "job").rows() == [(9, "no-queue-overuse", "b")]


def test_nodes_are_judged_by_their_sum(replay):
    nodes = "nodes: [{name: n, count: 2, resources: {gpu: 4}}]"
    scattered = "a,q,0,0,10,1,3\nb,q,0,0,10,1,3\nc,q,0,0,10,1,1\nd,q,0,0,10,1,0.5\ne,q,0,10,10,2,4\n"
    assert broken(replay(scattered.replace("c,q,0,0,10,1,1\nd,q,0,0,10,1,0.5", "c,q,0,0,10,1,2"), nodes)) == []
    assert broken(replay(scattered + "f,q,0,5,1,1,1\n", nodes)) == [
        "starting f puts 8.5 gpu on the cluster, which has 8"
    ]


def test_cancels_lost_nodes_and_a_recorded_end(write):
    write("t/jobs.csv", "job,submit,recorded_start,recorded_end,duration,gpu\na,0,0,30,,1\nb,0,20,,5,1\nc,0,0,,50,0\n")
    write("t/nodes.csv", "name,count,gpu\nn,2,1\n")
    folder = write("t/changes.csv", "at,cancel,remove_node\n5,,n-0\n10,b,\n15,c,\n").parent
    result = lab.run(folder, "recorded")
    assert result.jobs.select("start", "end", "outcome").rows() == [
        (0, 30, "finished"),
        (None, 10, "cancelled"),
        (0, 15, "cancelled"),
    ]
    assert broken(result) == []


def test_a_trace_without_a_record():
    assert lab.run("demo").summary["recorded_waits"] is None
    with pytest.raises(lab.InputError, match="no job has a `recorded_start`"):
        lab.run("demo", "recorded")


def test_closeness_overall_and_by_queue(replay):
    rows = "a,x,0,0,100,1,1\nb,x,0,130,100,1,1\nc,y,0,500,100,1,1\nd,y,0,,100,1,1\ne,y,0,0,100,1,2\n"
    close = replay(rows, "nodes: [{name: n, resources: {gpu: 1}}]", "fifo").summary["recorded_waits"]
    assert (close["jobs"], close["recorded"]["wait_mean"], close["simulated"]["wait_mean"]) == (3, 210, 100)
    assert (close["error_mean"], close["error_p50"], close["rank_correlation"]) == (110, 30, 1)
    assert (close["within_a_minute"], close["distance"]) == pytest.approx((2 / 3, 1 / 3))
    assert {name: each["error_mean"] for name, each in close["queues"].items()} == {"x": 15, "y": 300}
