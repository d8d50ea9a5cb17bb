"""Bad input gets exit 2 and one line that says where, what and how to mend it."""

import lzma

import polars as pl
import pytest

from lab.cli import dispatch

NODE = "nodes: [{name: n, resources: {gpu: 8}}]\n"
ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)

SCENARIOS = [
    ("nodes: [{name: n, count: 0}]\njobs: [{name: a}]", "nodes[0].count: with a count of 0 the cluster has no node"),
    (
        "jobs:\n  - name: a\n    replcas: 2\n",
        "s.yaml:3: jobs[0].replcas: unknown key 'replcas'; did you mean 'replicas'?",
    ),
    (
        "jobs:\n  - name: a\n    requests:\n      memory: 4 gigs\n",
        "s.yaml:4: jobs[0].requests.memory: '4 gigs' is not a quantity",
    ),
    (
        "jobs:\n  - name: a\n    replicas: 2\n    min_replicas: 3\n",
        "s.yaml:4: jobs[0].min_replicas: 3 is more than the job's 2",
    ),
    (
        "jobs:\n  - name: a\n    tasks:\n      - {name: t, min_replicas: 2}\n",
        "s.yaml:4: jobs[0].tasks[0].min_replicas: 2 is more",
    ),
    ("jobs: [{name: a, duration: -5}]", "s.yaml:1: jobs[0].duration: '-5' is negative"),
    ("jobs: [{name: a, requests: {cpu: .nan}}]", "jobs[0].requests.cpu: '.nan' is not a quantity"),
    (
        "jobs: [{name: a, requests: {gpu: 1.5}}]",
        "jobs[0].requests.gpu: '1.5' is neither a share of one GPU nor whole GPUs",
    ),
    (
        "jobs: [{name: a, count: 1e12}]",
        "jobs[0].count: '1e12' is out of range; write a whole number from 0 to the limit of",
    ),
    ("jobs: [{name: a, count: 9e6}, {name: b, count: 9e6}]", "jobs[1].count: '9000000' takes the file above the limit"),
    ("jobs: [{name: a, count: 2}, {name: a-1}]", "jobs[1].name: there are two jobs named 'a-1'"),
    (
        "jobs: [{name: a, tasks: [{name: t}]}, {name: a, tasks: [{name: u}]}]",
        "jobs[1].name: there are two jobs named 'a'",
    ),
    ("jobs: [{name: a, tasks: [{name: t}, {name: t}]}]", "jobs[0].tasks[1].name: the job 'a' has two tasks named 't'"),
    ("jobs: [{name: a, replicas: 2, tasks: [{name: t}]}]", "jobs[0].replicas: a job with `tasks` has none of its own"),
    ("jobs: [{duration: 5}]", "jobs[0].name: this is required"),
    ("jobs: {name: a}", "s.yaml:1: jobs: write a list here"),
    (
        "queues: [{name: research}]\njobs: [{name: a, queue: reserch}]",
        "s.yaml:2: jobs[0].queue: there is no queue 'reserch'; did",
    ),
    (
        "queues:\n- {name: a, parent: b}\n- {name: b, parent: a}\n",
        "s.yaml:2: queues[0].parent: the queues form a loop, 'a -> b -> a'",
    ),
    ("queues: [{name: a, parent: z}]", "queues[0].parent: there is no queue 'z'"),
    ("queues: [{name: a}, {name: a}]", "queues[1].name: there are two queues named 'a'"),
    (
        "queues: [{name: a}, {name: b, parent: a}]\nchanges: [{at: 1, queue: a, set: {parent: b}}]",
        "s.yaml:2: changes[0].set: the queues form",
    ),
    ("nodes: [{name: n, count: 2}, {name: n-0}]", "nodes[1].name: there are two nodes named 'n-0'"),
    ("nodes: [{name: n, resources: {gpu: 0.5}}]", "nodes[0].resources.gpu: '0.5' is not a whole number"),
    (NODE + "changes: [{at: 1, remove_node: m}]", "s.yaml:2: changes[0].remove_node: there is no node 'm'"),
    (
        NODE + "changes: [{at: 1, remove_node: n}, {at: 2, remove_node: n}]",
        "changes[1].remove_node: the node 'n' is not there",
    ),
    (NODE + "changes: [{at: 1, add_node: {name: n}}]", "changes[0].add_node: there are two nodes named 'n'"),
    (
        "jobs: [{name: train, count: 2}]\nchanges: [{at: 1, cancel: train-2}]",
        "changes[0].cancel: there is no job 'train-2'; did you",
    ),
    ("changes: [{at: 1, queue: q, set: {weight: 2}}]", "changes[0].queue: there is no queue 'q'"),
    ("jobs: [{name: a}]\nchanges: [{cancel: a}]", "changes[0].at: this is required"),
    ("changes: [{at: 1}]", "a change is exactly one of"),
    (NODE + "jobs: [{name: a, placed: {m: 1}}]", "jobs[0].placed: there is no node 'm'"),
    (NODE + "jobs: [{name: a, placed: {n: 2}}]", "jobs[0].placed: this places more pods than the job's 1 replicas"),
    ("jobs: [{name: a}]\nexpect: [{at: 1, running: {b: 1}}]", "s.yaml:2: expect[0].running: there is no job 'b'"),
    ("jobs: [{name: a}]\nexpect: [{running: {a: 1}}]", "expect[0].at: `running` looks at one instant"),
    ("expect: [{holds: [gang-atomik]}]", "expect[0].holds[0]: 'gang-atomik' is not known; did you mean 'gang-atomic'?"),
    ("name: a\npolicy: fifoo\n", "s.yaml:2: policy: there is no bundled policy or file 'fifoo'; did you mean 'fifo'?"),
    ("policy:\n  extends: las\n  thresholds: [5, 2]\n", "s.yaml:3: policy.thresholds: write up to 100 rising numbers"),
    ("policy: {scheduler: slurm, partitions: 2}", "policy.scheduler: the scheduler 'slurm' is not modelled"),
    ("name: a\nname: b\n", "s.yaml:2: the key 'name' is there twice"),
    ("jobs: [{name: a}\n", "not valid YAML"),
    (ALIASES, "aliases unfold to more than the limit"),
    ("a: &a [*a]", "this alias has no finished anchor"),
    ("[" * 60 + "]" * 60, "nested deeper than the limit"),
    ("", "s.yaml: the file is empty"),
    ("just words", "write a mapping here"),
    (b"name: caf\xe9\n", "s.yaml:1: this is not UTF-8 text"),
]
CSV_FILES = [
    ('submit,duration,user\n0,1,a\n0,1,"b\n0,1,c\n', "j.csv:3: not valid CSV"),
    ('submit,duration,user\n0,1,"a\n0,1,b\n0,1,"c\n', "j.csv:2: not valid CSV"),
    ("submit,duration\n0,1\n  \n0,x\n", "j.csv:4: duration: 'x' is not a time"),
    ("submit,duration\n2024/03/01 25:00,1\n", "j.csv:2: submit: '2024/03/01 25:00' is not a timestamp"),
    (lzma.compress(b"submit,duration\n0,1\n"), "j.csv: this file is compressed"),
    ("submit,duration,memory\n0,5,1Gi\n\n1,5,4 gigs\n", "j.csv:4: memory: '4 gigs' is not a quantity"),
    ("submit,duration\n0,NaN\n", "j.csv:2: duration: 'NaN' is not a time"),
    ("submit,duration,gpu\n0,5,-1\n", "j.csv:2: gpu: '-1' is negative"),
    ("submit,duration\n,5\n", "j.csv:2: submit: this is empty"),
    ("submit,duration,replicas\n0,5,1.5\n", "j.csv:2: replicas: '1.5' is out of range"),
    ("submit,duration,gpu\n0,5,1\n1,5", "j.csv:3: 2 cells where the header has 3; is the file cut off?"),
    (
        "submit,durations\n0,5\n",
        "j.csv: duration: the table needs this column, named in its first row; if 'durations' is meant",
    ),
    ("submit,duration,submit\n0,5,0\n", "the column 'submit' is there twice"),
    ("job,submit,duration\na,0,5\na,1,5\n", "j.csv:3: job: there are two jobs named 'a'"),
    ("job,task,submit,duration\na,x,0,5\na,y,1,5\n", "j.csv:3: submit: this belongs to the job, and its rows differ"),
    (
        "submit,duration\n2024-01-01 10:00:00,5\n2024-13-01 10:00:00,5\n",
        "j.csv:3: submit: '2024-13-01 10:00:00' is not a timestamp",
    ),
    ("submit,duration\n01/02/2024,5\n", "j.csv:2: submit: '01/02/2024' is not a time"),
    (
        "job_id,vc,gpu_num,cpu_num,submit_time,duration\n1,v,x,1,2020-01-01 00:00:00,5\n",
        "j.csv:2: gpu_num: 'x' is not a number",
    ),
]
FLAGS = [
    (["--set", "queues.visoin.weight=2"], "there is no queue 'visoin'; did you mean 'vision'?"),
    (["--set", "queues.vision.capabilty.gpu=2"], "unknown field 'capabilty'; did you mean 'capability'?"),
    (["--set", "nodes.gpu.count=1e12"], "count: '1e12' is out of range"),
    (["--set", "jobs.pretrain.min_replicas=9"], "(after --set 'jobs.pretrain.min_replicas=9')"),
    (["--set", "policy.placement=bestfit"], "placement: 'bestfit' is not known; did you mean 'best-fit'?"),
    (["--set", "load=0"], "--set 'load=0': '0' is out of range"),
    (["--set", "load"], "write PATH=VALUE"),
    (["--seed", "-1"], "--seed: '-1' is out of range"),
    (["--timezone", "Mars/Olympus"], "--timezone: 'Mars/Olympus' is not a time zone"),
    (["--cluster", "missing.yaml"], "missing.yaml: there is no such file"),
    (["-p", "tetris-9"], "-p: there is no bundled policy or file 'tetris-9'"),
]


@pytest.fixture
def refused(capsys):
    def refused(*arguments):
        status = dispatch([str(each) for each in arguments])
        out, err = capsys.readouterr()
        assert (status, out, err.count("\n")) == (2, "", 1), err
        return err

    return refused


@pytest.mark.parametrize(("text", "message"), SCENARIOS, ids=range(len(SCENARIOS)))
def test_scenarios(write, refused, text, message):
    path = write("s.yaml", text)
    assert message in refused("check", path)
    assert message in refused("run", path)


@pytest.mark.parametrize(("text", "message"), CSV_FILES, ids=range(len(CSV_FILES)))
def test_csv_files(write, refused, text, message):
    assert message in refused("run", write("j.csv", text))


@pytest.mark.parametrize(("flags", "message"), FLAGS, ids=range(len(FLAGS)))
def test_flags(refused, flags, message):
    assert message in refused("run", "demo", *flags)


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), -1.0, 1e300])
@pytest.mark.parametrize("column", ["submit", "duration", "cpu", "replicas"])
def test_parquet_numbers(tmp_path, refused, column, bad):
    pl.DataFrame({"submit": 0, "duration": 1} | {column: [1.0, 1.0, bad]}).write_parquet(tmp_path / "jobs.parquet")
    assert f"jobs.parquet: row 3: {column}: " in refused("run", tmp_path, "--out", tmp_path / "a" / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["jobs.parquet"]


def test_a_cut_off_parquet_file(tmp_path, refused):
    path = tmp_path / "jobs.parquet"
    pl.DataFrame({"submit": range(1000), "duration": 1}).write_parquet(path)
    path.write_bytes(path.read_bytes()[:-100])
    assert "jobs.parquet: not a whole Parquet table" in refused("run", path)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"submit": [0], "duration": pl.Series([5], dtype=pl.Duration)}, "b.parquet: duration: this is Duration"),
        ({"submit": [0]}, "b.parquet: duration: a.parquet has this column, and every part needs it"),
        ({"submit": [0], "duration": 1, "gpu_models": [[["A"]]]}, "b.parquet: row 1: gpu_models: a column of type"),
    ],
)
def test_parts_that_differ(tmp_path, refused, second, message):
    (tmp_path / "jobs").mkdir()
    pl.DataFrame({"submit": [0], "duration": 1.0}).write_parquet(tmp_path / "jobs/a.parquet")
    pl.DataFrame(second).write_parquet(tmp_path / "jobs/b.parquet")
    assert message in refused("run", tmp_path)


def test_results_beside_the_tables_of_a_trace(write, refused):
    jobs = write("trace/jobs.csv", "submit,duration\n0,1\n")
    nodes = write("cluster/nodes.csv", "name,cpu\nn,1\n")
    for out in (jobs.parent, nodes.parent):
        assert "holds the trace itself" in refused("run", jobs, "--cluster", nodes.parent, "--out", out, "--force")


def test_a_newer_format(tmp_path, refused):
    pl.DataFrame({"submit": [0], "duration": 1}).write_parquet(
        tmp_path / "jobs.parquet", metadata={"lab.format_version": "99"}
    )
    assert "this file has version '99'" in refused("run", tmp_path)


def test_a_json_line(write, refused):
    assert "s.jsonl:3: jobs[0].replicas: 'true' is not" in refused(
        "run", write("s.jsonl", '{}\n\n{"jobs": [{"replicas": true}]}')
    )


def test_policies_that_extend_each_other(write, refused):
    write("b.yaml", "extends: a.yaml")
    assert "b.yaml:1: extends: 'a.yaml' extends itself" in refused(
        "run", "demo", "-p", write("a.yaml", "extends: b.yaml")
    )


def test_nothing_to_check(write, refused):
    assert "there is nothing to check" in refused("check", write("cluster.yaml", NODE).parent)
    assert "there is nothing to check" in refused("check", "demo", "--expect-only")
