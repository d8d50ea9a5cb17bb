from datetime import datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from tests.support.tables import TWIN

TABLES = {
    "nodes": [
        {
            "name": "a",
            "count": 2,
            "cpu": 8,
            "gpu": 2,
            "resource:example.com/nic": 1,
            "gpu_model": "A",
            "labels": {"zone": "x"},
        },
        {"name": "b", "cpu": 8, "gpu": 4, "pods": 3, "gpu_model": "B"},
    ],
    "queues": [{"name": "top", "capability:gpu": 6}, {"name": "q", "parent": "top", "weight": 2, "guarantee:gpu": 1}],
    "jobs": [
        {"job": "snap", "submit": 0, "duration": 30, "replicas": 2, "gpu": 0.5, "placed": '{"b": 2}'},
        {"job": "ps", "task": "p", "queue": "q", "submit": 1, "duration": 50, "min_replicas": 2, "cpu": 2}
        | {"resource:example.com/nic": 1, "node_selector": "zone=x"},
        {"job": "endless", "queue": "q", "submit": 2, "cpu": 1},
        {
            "job": "ps",
            "task": "w",
            "submit": 1,
            "replicas": 8,
            "task_min_replicas": 1,
            "gpu": 1.0,
            "gpu_models": ["A", "B"],
        },
    ],
    "changes": [
        {"at": 10, "queue": "top", "set": {"capability": {"gpu": 8}}},
        {"at": 20, "remove_node": "a-1"},
        {"at": 25, "add_node": '{"name": "c", "resources": {"gpu": 4}, "gpu_model": "B"}'},
        {"at": 40, "cancel": "endless"},
    ],
}


def test_tables_hold_all_that_a_scenario_can_say(write, tmp_path):
    for name, rows in TABLES.items():
        pl.DataFrame(rows).write_parquet(tmp_path / f"{name}.parquet")
    tables, scenario = lab.run(tmp_path), lab.run(write("twin.yaml", TWIN))
    assert set(tables.events["reason"]) >= {"snapshot", "node-removed", "cancelled"}
    assert_frame_equal(tables.events, scenario.events)
    assert_frame_equal(tables.jobs, scenario.jobs)


@pytest.fixture
def one_gpu(write):
    return write("cluster.yaml", "nodes: [{name: n, resources: {gpu: 1, cpu: 0.3}}]")


def test_rows_need_no_order_and_ties_keep_theirs(write, one_gpu):
    jobs = lab.run(write("j.csv", "submit,duration,gpu\n5,10,1\n0,10,1\n5,10,1\n"), "fifo", cluster=one_gpu).jobs
    assert jobs.select("job", "start").rows() == [(0, 10), (1, 0), (2, 20)]


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64, pl.String, pl.Decimal(10, 3)])
def test_a_tenth_is_a_hundred_thousandths(tmp_path, one_gpu, dtype):
    pl.DataFrame({"submit": 0, "duration": 5, "cpu": pl.Series(["0.1"] * 3).cast(dtype)}).write_parquet(
        tmp_path / "j.parquet"
    )
    assert lab.run(tmp_path / "j.parquet", cluster=one_gpu).jobs["start"].to_list() == [0, 0, 0]


@pytest.mark.parametrize(
    "text",
    ["submit;duration\r\n3;1h\r\n", "\ufeff Submit \tduration\n3\t3600\n\t\n", '"submit","duration"\n"3","3600"'],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_csv_as_spreadsheets_save_it(write, text, encoding):
    content = (text if encoding == "utf-8" else text.lstrip("\ufeff")).encode(encoding)
    assert lab.run(write("j.csv", content)).jobs.select("submit", "end").rows() == [(3, 3603)]


def test_timestamps_start_the_clock_and_honour_zones(write):
    path = write(
        "j.csv", "submit,duration\n2024-03-31 01:00:00,1\n2024-03-31 04:00:00,1\n2024-03-31T06:00:00.5+02:00,1\n"
    )
    assert lab.run(path).jobs["submit"].to_list() == [0, 3 * 3600, 3 * 3600 + 0.5]
    assert lab.run(path, timezone="Europe/Paris").jobs["submit"].to_list() == [0, 2 * 3600, 4 * 3600 + 0.5]


def test_each_trace_has_its_own_clock_and_may_lie_in_several_parts(tmp_path):
    jobs = pl.DataFrame({"trace": [7, 3, 7, 3], "submit": [datetime(2024, 1, day) for day in (5, 1, 3, 2)]})
    (tmp_path / "jobs.parquet").mkdir()
    for first in (0, 2):
        jobs.slice(first, 2).with_columns(duration=timedelta(minutes=1)).write_parquet(
            tmp_path / f"jobs.parquet/{first}.parquet"
        )
    found = lab.run(tmp_path).jobs.select("trace", "job", "end").rows()
    assert found == [(3, 1, 60), (3, 3, 86_460), (7, 0, 172_860), (7, 2, 60)]


def test_what_is_not_modelled_is_named(write, one_gpu):
    summary = lab.run(write("j.csv", "submit,duration,gpu,usr\n0,3600,1,2\n0,7200,1,\n"), cluster=one_gpu).summary
    assert summary["unmodelled"] == [{"name": "jobs column 'usr'", "jobs": 1, "gpu_hours": 1}]
    assert summary["warnings"] == ["not modelled, and passed over: jobs column 'usr'; did you mean 'user'?"]
    summary = lab.run(write("s.yaml", "jobs: [{name: a}]\nmanifests: [{kind: Topology}]"), cluster=one_gpu).summary
    assert summary["unmodelled"] == [{"name": "manifest 'Topology'", "jobs": 1, "gpu_hours": 0}]


def test_without_nodes_the_cluster_is_sized_for_the_largest_gang(write):
    text = "jobs: [{name: a, duration: 1, replicas: 9, requests: {gpu: 5, memory: 1Pi}, node_selector: {a: b}}]"
    summary = lab.run(write("s.yaml", text)).summary
    assert summary["finished"] == 1
    assert "9 nodes of 8 GPUs" in summary["warnings"][0]


def test_unwise_guarantees_load_with_a_warning(write):
    text = "nodes: [{name: n, resources: {gpu: 2}}]\njobs: [{name: j}]\n"
    text += "queues: [{name: q, guarantee: {gpu: 4}, capability: {gpu: 3}}]"
    summary = lab.run(write("s.yaml", text)).summary
    assert summary["warnings"][:2] == [
        "queue 'q' is guaranteed 4 gpu, above its capability of 3",
        "the queues are guaranteed 4 gpu in all, and the cluster has 2",
    ]
    assert "guarantee-kept" in summary["not_applicable"]


def test_names_stay_as_written_and_anchors_merge(write):
    text = "jobs:\n- &base {name: no, queue: 1.10, duration: 5}\n- {<<: *base, name: '007', submit: 1}\n"
    assert lab.run(write("s.yaml", text)).jobs.select("job", "queue", "end").rows() == [
        ("no", "1.10", 5),
        ("007", "1.10", 6),
    ]


def test_helios_totals_become_a_gang(write):
    rows = [
        "1,u,v,11,22,2,COMPLETED,2020-01-01 00:00:00,3600,9",
        "2,u,v,1,1,1,FAILED,2020-01-01 00:00:01,0,0",
        "3,u,v,0,0,1,FAILED,2020-01-01 00:00:02,5,0",
    ]
    result = lab.run(
        write("log.csv", "\n".join(["job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,duration,queue", *rows]))
    )
    assert result.events.filter(kind="start")["devices"].list.len().to_list() == [6, 5]
    assert result.summary["skipped"] == {"zero-duration": 1, "no-resources": 1}
    assert list(result.summary["queues"]) == ["v"]
