"""Input that is odd, yet has one meaning: it is read that way, or named in a warning."""

import polars as pl
import pytest

import lab
from lab.formats import sources

NODE = "nodes: [{name: n, gpu_model: B, labels: {zone: a}, resources: {gpu: 8, example.com/nic: 1}}]\n"


def test_csv_oddities(write):
    assert lab.run(write("empty.csv", "submit,duration")).summary["jobs"] == 0
    result = lab.run(write("j.csv", 'Trace,submit,duration,^a.*$,*\n0,0,1,"x\ny",z\n \n1,0,1,x,z\n'))
    assert result.summary["traces"] == 2
    assert [each["name"] for each in result.summary["unmodelled"]] == ["jobs column '^a.*$'", "jobs column '*'"]


def test_a_helios_header_in_capitals(write):
    log = write("log.csv", "JOB_ID,VC,GPU_NUM,CPU_NUM,Submit_Time,Duration\n7,a,1,1,2020-09-01 00:00:00,5\n")
    assert lab.run(log).jobs.select("job", "queue", "end").rows() == [("7", "a", 5)]


def test_parquet_oddities(tmp_path):
    (tmp_path / "jobs").mkdir()
    for name, job, dtype in (("part-10.parquet", 10, pl.UInt64), ("part-2", 2, pl.Int64)):
        submit = pl.Series(["2024-03-01 10:00"], dtype=pl.Categorical)
        columns = {"job": pl.Series([job], dtype=dtype), "submit": submit, "duration": 1, "preemptible": 1.0}
        pl.DataFrame(columns | {"^a.*$": [1]}).write_parquet(tmp_path / "jobs" / name)
    assert lab.run(tmp_path, out=tmp_path / "out").jobs["job"].to_list() == [2, 10]


@pytest.mark.parametrize("models", ["A,B", "A | B", "['A' 'B']", "['A', 'B']"])
def test_gpu_models_as_text(write, models):
    cluster = write("c.yaml", NODE)
    scenario = write("s.yaml", f'jobs: [{{name: a, duration: 1, requests: {{gpu: 1}}, gpu_models: "{models}"}}]')
    table = write("j.csv", f'submit;duration;gpu;gpu_models\n0;1;1;"{models}"\n')
    assert [lab.run(each, cluster=cluster).summary["finished"] for each in (scenario, table)] == [1, 1]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("queues: [{name: q, capability: {amd.com/gpu: 1}}]", "names 'amd.com/gpu', which no job and no node has"),
        ("jobs: [{name: a, requests: {example.com/fpga: 1}}]", "jobs ask for 'example.com/fpga', which no node has"),
        ("jobs: [{name: a, requests: {cpu: 1}}]", "jobs ask for 'cpu', which no node has"),
        ("jobs: [{name: a, gpu_models: [A]}]", "jobs ask for gpu_models 'A', which no node has"),
        ("jobs: [{name: a, node_selector: {zone: b}}]", "jobs ask for node_selector"),
    ],
)
def test_names_that_nothing_has(write, text, warning):
    (warned,) = lab.run(write("s.yaml", NODE + text)).summary["warnings"]
    assert warning in warned


def test_a_setting_may_name_what_only_some_traces_have(write, monkeypatch):
    monkeypatch.setattr(sources, "PART_ROWS", 1)
    jobs = write("j.csv", "trace,submit,duration,queue\n0,0,1,a\n1,0,1,b\n")
    assert lab.run(jobs, set="queues.b.state=closed").jobs["outcome"].to_list() == ["finished", "rejected"]
    with pytest.raises(lab.InputError, match="there is no queue 'c'"):
        lab.run(jobs, set="queues.c.state=closed")


def test_another_discipline_is_another_policy():
    assert lab.run("demo", "fifo", set="policy.discipline=sjf").summary["policy"] == "sjf"


def test_a_folder_of_scenarios_as_the_cluster(write):
    folder = write("cluster/nodes.yaml", NODE).parent
    write("cluster/queues.yaml", "queues: [{name: a, capability: {gpu: 2}}]\n")
    write("cluster/example.yaml", "nodes: [{name: other}]\njobs: [{name: j}]\n")
    result = lab.run(write("j.csv", "submit,duration,gpu,queue\n0,1,2,a\n0,1,2,a\n"), "fifo", cluster=folder)
    assert result.events.filter(kind="start").select("time", "node").rows() == [(0, "n"), (1, "n")]
    assert ["example.yaml" in each for each in result.summary["warnings"]] == [True]


def test_a_slip_in_such_a_folder_is_named(write):
    with pytest.raises(lab.InputError, match=r"nodes\.yaml:2: "):
        lab.run("demo", cluster=write("cluster/nodes.yaml", "nodes:\n\t- name: n\n").parent)


def test_a_python_policy_in_place_of_a_trace(write):
    with pytest.raises(lab.InputError, match="this is Python; if it is a policy, give it with -p"):
        lab.run(write("mine.py", "def order(job):\n    return job.gpus\n"))


def test_a_scenario_may_count_all_its_memory_in_small_numbers(write):
    text = (
        "nodes: [{name: n, resources: {memory: %s}}]\njobs: [{name: j, count: 2, duration: 9, requests: {memory: 40}}]"
    )
    assert lab.run(write("s.yaml", text % "64")).jobs["wait"].to_list() == [0, 9]
    with pytest.raises(lab.InputError, match="'40' has no unit"):
        lab.run(write("s.yaml", text % "64Gi"))
