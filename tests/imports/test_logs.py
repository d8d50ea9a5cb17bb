"""The public traces: what each column becomes."""

import gzip
import io
import tarfile

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from tests.imports.samples import GPU_HOURS, PAI, SAMPLES, SWF

GIB = 2**30


@pytest.fixture
def sample(write):
    return lambda name: lab.load(write("history", SAMPLES[name]))


@pytest.mark.sampled(4)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_content_tells_the_format_and_the_import_runs_as_the_file_does(write, tmp_path, name):
    path = write("history.dat", gzip.compress(SAMPLES[name].encode()))
    summary = lab.load(path, out=tmp_path / "trace").summary
    assert (summary["format"], summary["jobs"], summary["gpu_hours"]) == (name.split()[0], 2, pytest.approx(GPU_HOURS))
    assert (summary["unmodelled"], summary["rows"]) == ([], 2 + sum(summary["skipped"].values()))
    assert_frame_equal(lab.run(path).events, lab.run(tmp_path / "trace").events)
    assert lab.show(tmp_path / "trace")["first_submit"] == summary["first_submit"]


def test_acme_runs_from_start_to_end(sample):
    found = sample("acme")
    assert found.jobs.select("queue", "submit", "duration", "replicas", "gpu", "memory").rows() == [
        ("Eval", 0, 7200, 1, 1, 2 * GIB),
        ("Pretrain", 3600, 3600, 2, 4, 2 * GIB),
    ]
    assert found.summary["first_submit"] == "2024-03-15 00:00:00"


def test_phillys_digest_has_pods_of_eight(sample):
    assert sample("philly").jobs.select("job", "queue", "replicas", "gpu").rows() == [
        (0, "1e5", 2, 8),
        (1, "ab12", 1, 1),
    ]


def test_phillys_log_adds_up_whole_attempts(sample):
    found = sample("philly log")
    assert found.jobs.select("job", "duration", "recorded_start", "replicas", "gpu").rows() == [
        ("a", 7200, 60, 1, 1),
        ("b", 3600, 3600, 2, 3),
        ("b", 3600, 3600, 1, 2),
    ]
    assert found.summary["skipped"] == {"never-started": 1}


@pytest.mark.parametrize("header", ["", "machineId,number of GPUs,single GPU mem\n"])
def test_phillys_machines(write, header):
    nodes = lab.load(write("cluster_machine_list", f"{header}m1,8, 24GB\nm2,2, 12GB\n")).nodes
    assert nodes.select("name", "gpu", "gpu_model").rows() == [("m1", 8, "24GB"), ("m2", 2, "12GB")]


def test_phillys_virtual_clusters(write):
    found = lab.load([write("a", SAMPLES["philly"]), write("b", "vc,node num\n1e5,2\nab12,1\n")])
    assert (found.summary["gpus"], found.queues["capability:gpu"].to_list()) == (24, [16, 8])


def test_the_daily_quotas_of_helios(write, tmp_path):
    write("venus/cluster_log.csv", SAMPLES["helios"])
    days = ["14,0,0,0", "15,8,0,8", "16,8,16,24", "17,80,80,160"]
    write("venus/cluster_gpu_number.csv", "date,vcA,vcB,total\n" + "".join(f"2024-03-{day}\n" for day in days))
    found = lab.load(tmp_path / "venus", out=tmp_path / "trace")
    assert found.queues.select("name", "capability:gpu", "deserved:gpu").rows() == [("vcA", 8, 8), ("vcB", 0, 0)]
    assert (found.changes.select("at", "queue").rows(), found.summary["gpus"]) == ([(86_400, "vcB")], 24)
    assert lab.run(tmp_path / "trace", "fifo").jobs["outcome"].to_list() == ["finished"] * 2


def test_swf(write):
    found = lab.load(write("log", SWF))
    assert found.jobs.select("job", "queue", "user", "submit", "cpu", "estimate", "recorded_start").rows() == [
        ("1", "3", "7", 0, 1, 9000, 60),
        ("2", "default", "8", 100, 8, None, None),
    ]
    assert found.summary["skipped"] == {"checkpoint-part": 1, "never-started": 1, "zero-duration": 1, "no-resources": 1}
    assert found.nodes.select("name", "cpu").rows() == [("pool", 16)]
    assert found.summary["core_load"] == pytest.approx(10 * 36 / 16)


@pytest.mark.parametrize("policy", ["volcano", "kueue"])
def test_the_processors_of_swf_are_not_held_to_a_kubelets_pods(write, policy):
    rows = "".join(f"{job} 0 0 60 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1\n" for job in range(1, 113))
    assert lab.run(write("log", f"; MaxProcs: 112\n{rows}"), policy).jobs["start"].to_list() == [0] * 112


def test_swf_without_a_header(write):
    found = lab.load(write("log", SWF.split(";\n")[1]))
    assert (found.summary["format"], found.summary["jobs"], found.nodes.height) == ("swf", 2, 0)


def test_alibaba_2023(write):
    nodes = write("nodes", "sn,cpu_milli,memory_mib,gpu,model\nn0,32000,1024,0,\nn1,64000,4096,8,T4\n")
    found = lab.load([write("pods", SAMPLES["alibaba-2023"]), nodes])
    assert found.jobs.select("queue", "cpu", "memory", "gpu", "gpu_models").rows() == [
        ("LS", 1.5, GIB, 0.5, ["T4", "A10"]),
        ("BE", 8, 2 * GIB, 8, None),
    ]
    assert found.nodes.select("cpu", "gpu_model").rows() == [(32, None), (64, "T4")]


def test_pods_without_times_are_packed(write, tmp_path):
    pods = write("pods", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1,1,1,600\nb,1,1,1,600\nc,1,1,1,400\n")
    nodes = write("list", "sn,cpu_milli,memory_mib,gpu,model\nn,1000,1024,1,T4\n")
    lab.load([pods, nodes], out=tmp_path / "trace")
    for result in (lab.run(pods, cluster=nodes), lab.run(tmp_path / "trace")):
        assert result.summary["policy"] == "greedy"
        assert result.jobs.select("submit", "outcome").rows() == [(0, "running"), (1, "waiting"), (2, "running")]
    timed = lab.load(write("timed", SAMPLES["alibaba-2023"]), from_="alibaba-2023-packing")
    assert timed.jobs.select("submit", "duration").rows() == [(0, None), (1, None), (2, None)]


def test_alibaba_2025_fills_in_both_ends(sample):
    columns = ["submit", "duration", "resource:rdma", "resource:ephemeral-storage"]
    assert sample("alibaba-2025").jobs.select(columns).rows() == [(0, 21_600, 25, 1.5 * GIB), (7000, 14_400, 1, GIB)]


def test_alibaba_2026(write):
    nodes = write("nodes", "gpu_model,gpu_capacity_num,cpu_num,node_name\nA10,1,128,0\n")
    found = lab.load([write("jobs", SAMPLES["alibaba-2026"]), nodes])
    assert found.jobs.select("queue", "replicas", "gpu_models", "priority", "preemptible").rows() == [
        ("13", 1, ["A10"], 1, False),
        ("57", 4, ["A100"], 0, True),
    ]
    assert found.nodes.select("name", "gpu").rows() == [("0", 1)]


def archived(name, text):
    content, member = io.BytesIO(), tarfile.TarInfo(f"{name}.csv")
    member.size = len(text)
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def test_alibaba_2020(write, tmp_path):
    paths = [write(f"pai/{name}.tar.gz", archived(name, text)) for name, text in PAI.items()]
    write("pai/pai_job_table.header", "job_name,inst_id,user,status,start_time,end_time\n")
    found = lab.load(tmp_path / "pai")
    assert found.jobs.select("job", "task", "submit", "duration", "replicas", "cpu", "memory", "gpu").rows() == [
        ("j1", "ps", 100, 7200, 1, 6, 30_000 * 2**20, 0),
        ("j1", "worker", 100, 7200, 2, 4, 2 * GIB, 0.5),
        ("j2", "worker", 200, 3600, 1, 1, GIB, 8),
    ]
    assert found.summary["skipped"] == {"never-started": 1, "task-without-job": 1}
    assert found.nodes.select("gpu_model", "gpu").rows() == [(None, 0), ("V100", 8)]
    assert_frame_equal(lab.load(paths[1]).jobs, found.jobs)


def test_alibaba_2020_needs_both_tables(write, refusal):
    assert "this needs pai_task_table.csv" in refusal(write("jobs", PAI["pai_job_table"]))


def test_a_bad_task_takes_its_job_along(write):
    tasks = write("t", PAI["pai_task_table"].replace("800.0", "much"))
    summary = lab.load([write("j", PAI["pai_job_table"]), tasks], skip_bad_rows=True).summary
    assert (summary["jobs"], summary["skipped"]["bad-row"]) == (1, 1)


def test_a_log_in_parquet(write, tmp_path, sample):
    pl.read_csv(write("log.csv", SAMPLES["helios"]), try_parse_dates=True).write_parquet(tmp_path / "log")
    assert_frame_equal(lab.load(tmp_path / "log").jobs, sample("helios").jobs)


BAD = [
    ("helios", "2,bob,vcB,8", "2,bob,vcB,x", "history:3: gpu_num: 'x' is not a number"),
    ("helios", "3600,0", "3600", "history:3: 11 cells where the header has 12"),
    ("acme", "b,bob,2", ",bob,2", "history:3: job_id: this is empty"),
    ("philly", "1800.0", "soon", "history:2: duration: 'soon' is not a time"),
    ("philly log", "2024-03-15 02:30:00", "2024-03-15 29:30:00", "history: [1]: start_time: '2024-03-15 29:30:00'"),
    (
        "philly log",
        '"detail": [\n     {\n      "ip": "m0",\n      "gpus": [\n       "gpu0"\n      ]',
        '"detail": [{"gpus": 1',
        "[0]: '1' stands where an array",
    ),
    ("alibaba-2023", "1,500", "1,1500", "history:2: gpu_milli: '1500' is out of range"),
    ("alibaba-2025", "40.0,1.0,7000", "4e9,1.0,7000", "history:3: memory_request: '4e9' is above the limit"),
    ("alibaba-2026", ",60,", ",-60,", "history:3: submit_time: '-60' is negative"),
    ("supercloud", "1001=8", "1001=x", "history:3: tres_alloc: "),
    ("sacct", "gres/gpu=8,gres/gpumem", "gres/gpu=8x,gres/gpumem", "history:4: AllocTRES: 'cpu=8,gres/gpu=8x"),
    ("sacct", "2024-03-15T01:00:00|Unknown|3600", "noon|Unknown|3600", "history:4: Start: 'noon' is not a timestamp"),
    ("sacct", "|3600|UNLIMITED|2|", "|3600|", "history:4: the row: 13 cells where the header has 15"),
    ("sacct-json", '"elapsed": 3600', '"elapsed": "long"', "jobs[1]: ElapsedRaw: 'long' is not a time"),
    ("prometheus", '"8"', '"NaN"', "data.result[8].value: 'NaN' is not a number"),
]


@pytest.mark.parametrize(("name", "good", "bad", "message"), BAD, ids=[f"{each[0]}-{n}" for n, each in enumerate(BAD)])
def test_a_bad_row_stops_the_import_or_is_counted(write, refusal, name, good, bad, message):
    assert SAMPLES[name].count(good) == 1
    path = write("history", SAMPLES[name].replace(good, bad))
    assert message in refusal(path)
    summary = lab.load(path, skip_bad_rows=True).summary
    assert (summary["skipped"]["bad-row"], summary["jobs"]) == (1, 2 if name == "prometheus" else 1)
    assert any(message in warning for warning in summary["warnings"])


def test_a_short_row_of_swf(write, refusal):
    path = write("log", SWF + "7 600 0 10")
    assert "log:11: the row: it has fewer than 18 numbers" in refusal(path)
    assert lab.load(path, skip_bad_rows=True).summary["skipped"]["bad-row"] == 1
