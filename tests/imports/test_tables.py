"""Any table with --map, tables as people save them, and the command itself."""

import gzip
import io
import json
import shlex
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.cli import dispatch
from tests.imports.samples import SAMPLES
from tests.support.tables import RUNS, TWIN

MAP = "job=id,queue=team,submit=created,duration=runtime:min,gpu=num_gpus,memory=mem:GiB"
ROWS = [("a", "bio", 1_078_200, 90, 1, 2**31), ("b", "geo", 0, 72_000, 0.5, 2**32)]


def mapped(path, map=MAP, **flags):
    return lab.load(path, map=map, **flags).jobs.select("job", "queue", "submit", "duration", "gpu", "memory").rows()


def with_dates(first, second):
    return RUNS.replace("2024-03-15 00:00:00", first).replace("2024-03-02 12:30:00", second)


@pytest.mark.parametrize(
    "text",
    [
        RUNS,
        "\ufeffRuns of March,,,,,\r\nExported: today\r\n\r\n" + RUNS.replace("\n", "\r\n,,,,,\r\n"),
        "sep=;\n" + RUNS.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        RUNS.replace(",", "\t").replace("num_gpus", "Num GPUs"),
        RUNS.replace(",", ", ").replace("bio", '"bio"'),
        RUNS.replace("1.5", "0:01:30"),
        with_dates("15/03/2024", "02/03/2024 12:30"),
        with_dates("3/15/2024 12:00 AM", "3/2/2024 12:30:00 PM"),
        with_dates("15.03.2024", "02.03.2024 12:30"),
        with_dates("2024/03/15", "2024/3/2 12:30"),
        with_dates('"Fri, 15 Mar 2024 00:00:00 GMT"', '"March 2, 2024 12:30"'),
        with_dates("2024-03-15 05:30:00 +0530 IST", "2024-03-02T09:00:00-03:30"),
    ],
    ids=range(12),
)
def test_a_table_as_people_save_it(write, text):
    assert mapped(write("runs", text)) == ROWS


@pytest.mark.parametrize("write_as", ["write_parquet", "write_ndjson", "write_json"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_other_kinds_of_table(write, write_as, pack):
    table = pl.read_csv(RUNS.encode()).with_columns(asked=pl.struct(gpus="num_gpus")).drop("num_gpus")
    getattr(table, write_as)(content := io.BytesIO())
    assert mapped(write("runs", pack(content.getvalue())), MAP.replace("num_gpus", "asked.gpus")) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_dates("01/02/2024", "02/03/2024"), "runs:2: created: '01/02/2024' is not a timestamp with one meaning"),
        (with_dates("13/02/2024", "02/13/2024"), "runs:3: created: '02/13/2024' has the month first"),
        (with_dates("24/03/15", "24/03/16"), "runs:2: created: '24/03/15' is not a timestamp"),
        (with_dates("45366.25", "45353.5"), "if a spreadsheet has made days of the dates"),
        (RUNS.replace(",", ";").replace("1.5", "1.500"), "runs:2: runtime: in '1.500', '.' may mark thousands"),
        (RUNS.replace(",", "\t").replace("1200", "1,200"), "runs:3: runtime: in '1,200', ',' may mark thousands"),
        (RUNS.replace("1.5", "1:30"), "runs:2: runtime: '1:30' is not a time"),
        (RUNS.replace("team", "teams"), "--map queue: there is no column 'team'; did you mean 'teams'?"),
        (RUNS + "Total,,,1201.5,1.5,6\n", "runs:4: id: this is a row of totals"),
    ],
    ids=range(9),
)
def test_what_has_two_meanings_or_none_is_refused(write, refusal, text, message):
    assert message in refusal(write("runs", text), "--map", MAP)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--map", "gpus=num_gpus"], "the lab has no column 'gpus'; did you mean 'gpu'?"),
        (["--map", "duration=runtime:weeks"], "'weeks' is no unit of duration"),
        (["--map", "gpu=a,total_gpu=b"], "is mapped twice"),
        (["--map", "created"], "write the lab's name, then your column"),
        (["--map", "submit=created"], "duration: the table needs this column"),
        (["--from", "sacc"], "--from: 'sacc' is not a format; did you mean 'sacct'?"),
        (["--from", "helios"], "job_id: the table needs this column"),
        (["--from", "swf", "--map", MAP], "--map: this goes with a plain table"),
    ],
)
def test_bad_flags(write, refusal, flags, message):
    assert message in refusal(write("runs", RUNS), *flags)


def test_the_suggested_mapping_works(write, refusal):
    path = write("runs", RUNS.replace("runtime", "runtime_min").replace("mem\n", "Mem (GiB)\n"))
    assert mapped(path, refusal(path).partition("try --map ")[2].strip("'\n")) == ROWS


def test_a_unit_in_a_columns_name_is_used_and_named(write):
    found = lab.load(write("t", "at,ran_ms\n0,1500\n"), map={"submit": "at", "duration": "ran_ms"})
    assert found.jobs["duration"].to_list() == [1.5]
    assert "'ran_ms' is taken to be in ms" in found.summary["warnings"][0]


def test_starts_ends_and_totals(write):
    text = "made,began,ended,gpus,hosts\n0,10,70,12,\n5,,,1,1\n6,20,,3,2\n7,30,30,1,1\n"
    found = lab.load(write("t", text), map=["submit=made,start=began,end=ended", "total_gpu=gpus,nodes=hosts"])
    assert found.jobs.select("job", "duration", "replicas", "gpu").rows() == [
        (0, 60, 2, 6),
        (1, 50, 1, 2),
        (1, 50, 1, 1),
    ]
    assert found.summary["skipped"] == {"never-started": 1, "zero-duration": 1}


def test_queues_that_are_spelt_almost_alike(write):
    warnings = lab.load(write("runs", RUNS.replace("geo", "BIO")), map=MAP).summary["warnings"]
    assert warnings == ["these queues are spelt almost alike, and are kept apart: 'bio', 'BIO'"]


def test_any_command_takes_a_map(write, capsys):
    path = str(write("runs", RUNS + "c,bio,soon,1,1,1\n"))
    for command, key, count in (("run", "finished", 2), ("check", "passed", 1), ("show", "jobs", 2)):
        accept = ["--accept", "made-up-cluster"] * (command == "check")
        assert dispatch([command, path, "--map", MAP, "--skip-bad-rows", "--format", "json", *accept]) == 0
        assert json.loads(capsys.readouterr().out)[key] == count


def test_bad_rows_of_the_labs_own_table_are_counted(write):
    rows = ["a,x,0,1,1", "a,y,0,1,1.5", "b,,0,soon,1", "c,,0,1", "d,,,1,1", "e,,0,1,1", "e,,0,1,1", "f,,0,,1"]
    found = lab.load(write("jobs.csv", "\n".join(["job,task,submit,duration,gpu", *rows])), skip_bad_rows=True)
    assert (found.jobs["job"].to_list(), found.summary["skipped"]) == (["e", "f"], {"bad-row": 6})


def test_a_bad_line_of_json(write, refusal):
    path = write("jobs.jsonl", '{"submit": 0, "duration": 5}\n\n{"submit": 1, "dura\n{"submit": 2, "duration": "x"}\n')
    assert "jobs.jsonl:3: not valid JSON" in refusal(path)
    assert lab.load(path, skip_bad_rows=True).summary["skipped"] == {"bad-row": 2}


@pytest.mark.parametrize("content", [SAMPLES["sacct"].encode(), gzip.compress(SAMPLES["prometheus"].encode())])
@pytest.mark.parametrize("command", ["import", "run", "show"])
def test_standard_input(monkeypatch, capsys, command, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert dispatch([command, "-", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["jobs"] == 2


def test_a_cut_off_archive(write, refusal):
    assert "the archive is damaged or cut off" in refusal(
        write("log.gz", gzip.compress(SAMPLES["helios"].encode())[:-20])
    )


def test_the_report(write, tmp_path, capsys):
    nodes = write("cluster.yaml", "nodes: [{name: n, resources: {gpu: 20, cpu: 8, memory: 8Gi}}]")
    assert dispatch(["import", str(write("log", SAMPLES["sacct"])), str(nodes), "--out", str(tmp_path / "t")]) == 0
    said = capsys.readouterr().out
    for words in (
        "4 rows as sacct",
        "1 row job-step",
        "00:00:00 to 2024-03-15 01:00:00",
        "10 GPU-hours",
        "0.5 of the GPUs",
    ):
        assert words in said


def test_jobs_of_two_formats_are_refused(write, refusal):
    assert "import jobs of one format at a time" in refusal(write("a", SAMPLES["sacct"]), write("b", SAMPLES["acme"]))


def test_nothing_is_overwritten_or_mixed_in(write, tmp_path):
    log, out = write("log", SAMPLES["sacct"]), write("trace/nodes.csv", "name\nn\n").parent
    with pytest.raises(lab.InputError, match="is not empty"):
        lab.load(log, out=out)
    with pytest.raises(lab.InputError, match="would become part of the new trace"):
        lab.load(log, out=out, force=True)
    assert [path.name for path in out.iterdir()] == ["nodes.csv"]


def test_a_scenario_runs_the_same_as_tables(write, tmp_path):
    lab.load(scenario := write("twin.yaml", TWIN), out=tmp_path / "trace")
    assert_frame_equal(lab.run(tmp_path / "trace").events, lab.run(scenario).events)


@pytest.mark.parametrize("scheduler", ["kueue", "volcano"])
def test_recorded_scenarios_run_the_same_as_tables(tmp_path, scheduler):
    path = Path(__file__).parents[1] / (
        "kueue/recorded.jsonl" if scheduler == "kueue" else "volcano/recorded/volcano-1.15.1.jsonl"
    )
    lab.load(path, out=tmp_path)
    assert_frame_equal(lab.run(tmp_path, scheduler).events, lab.run(path, scheduler).events)


def test_many_traces_are_imported_a_part_at_a_time(write, tmp_path, monkeypatch):
    monkeypatch.setattr("lab.formats.sources.PART_ROWS", 1)
    write("in/jobs.csv", "trace,submit,duration,gpu,user\n0,0,1,1,\n1,0,2,1,ann\n")
    write("in/nodes.csv", "name,gpu\nn,1\n")
    assert lab.load(tmp_path / "in", out=tmp_path / "out").nodes.height == 1
    assert_frame_equal(lab.run(tmp_path / "out").events, lab.run(tmp_path / "in").events)


def test_the_gate_hands_its_map_on_to_explain(write, call):
    table = write("mine.csv", "id,came,took,cards\na,0,10,1\nb,1,10,1\nc,soon,10,1\n")
    columns = {"job": "id", "submit": "came", "duration": "took", "gpu": "cards"}
    cluster = write("nodes.csv", "name,gpu\nn,1\n")
    result = lab.check(table, "fifo", cluster=cluster, map=columns, skip_bad_rows=True, slo="wait_p99 < 1")
    status, printed, _ = call(*shlex.split(result.verdicts[0].details[0].explain)[1:], "--format", "json")
    assert (status, json.loads(printed)["job"]) == (0, "b")


def test_a_frame_is_imported_as_its_file_is(tmp_path):
    jobs = pl.DataFrame({"job": ["a", "b"], "submit": [0, 1], "duration": 10, "gpu": [1, 2]})
    jobs.write_parquet(tmp_path / "jobs.parquet")
    assert_frame_equal(lab.load(jobs).jobs, lab.load(tmp_path / "jobs.parquet").jobs)
    assert "2 jobs from frame" in lab.load(jobs)._repr_html_()
    with pytest.raises(lab.InputError, match="give frames alone"):
        lab.load([jobs, tmp_path / "jobs.parquet"])
