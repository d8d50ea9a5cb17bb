"""The fields of sacct, in their old and new forms."""

import pytest
from polars.testing import assert_frame_equal

import lab
from tests.imports.samples import SACCT_HEADER, SAMPLES

MIB, GIB = 2**20, 2**30
TIMES = {"Submit": "2024-03-15T00:00:00", "Start": "2024-03-15T00:00:00", "End": "2024-03-15T01:00:00"}


@pytest.fixture
def one(write):
    def one(delimiter="|", **fields):
        row = {"JobID": "1", **TIMES, "NCPUS": "4", **fields}
        return lab.load(write("sacct", f"{delimiter.join(row)}\n{delimiter.join(row.values())}\n"))

    return one


def test_the_documented_export(write):
    found = lab.load(write("sacct", SAMPLES["sacct"]))
    columns = ["job", "queue", "user", "duration", "estimate", "replicas", "cpu", "gpu", "memory", "recorded_start"]
    assert found.jobs.select(columns).rows() == [
        ("11", "bio", "ann", 7200, 14_400, 1, 4, 1, 1.5 * GIB, 60),
        ("12_1", "gpu", "bob", 3600, None, 2, 4, 4, 0, 3600),
    ]
    assert found.summary["skipped"] == {"job-step": 1, "never-started": 1}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "|\n"),
        lambda text: text.removeprefix(SACCT_HEADER + "\n"),
        lambda text: text.replace("|", "|#"),
        lambda text: text.replace("|", ";"),
        lambda text: text.replace("|", "\t"),
        lambda text: "".join('"' + line.replace("|", '","') + '"\n' for line in text.splitlines()),
        lambda text: "\ufeffJobs of March\n\n" + text.replace("\n", "\r\n\r\n"),
        lambda text: text.replace(SACCT_HEADER, SACCT_HEADER.upper()),
        lambda text: text.replace("12_1|", f"{SACCT_HEADER}\n12_1|"),
        lambda text: text.replace("2024-03-15T", "15.03.2024 "),
    ],
    ids=["-p", "-n", "two marks", "semicolons", "tabs", "CSV", "title", "capitals", "joined", "other dates"],
)
def test_other_ways_to_write_it(write, change):
    assert_frame_equal(lab.load(write("b", change(SAMPLES["sacct"]))).jobs, lab.load(write("a", SAMPLES["sacct"])).jobs)


@pytest.mark.parametrize(
    ("fields", "column", "value"),
    [
        ({"Elapsed": "1-02:03:04"}, "duration", 93_784),
        ({"Elapsed": "03:04"}, "duration", 184),
        ({}, "duration", 3600),
        ({"Submit": "1710460000", "Start": "1710460800", "End": "1710460810"}, "recorded_end", 810),
        ({"Timelimit": "2-00:00:00"}, "estimate", 172_800),
        ({"AllocTRES": "gres/gpu:a=1,gres/gpu:b=2,gres/gpuutil=90"}, "gpu", 3),
        ({"AllocTRES": "", "ReqTRES": "cpu=6"}, "cpu", 6),
        ({"AllocGRES": "gpu:tesla:2,mic:1", "NNodes": "2"}, "gpu", 2),
        ({"ReqGRES": "gpu"}, "gpu", 1),
        ({"ReqMem": "2Gn", "NNodes": "2"}, "memory", 2 * GIB),
        ({"ReqMem": "4GB"}, "memory", 4 * GIB),
        ({"ReqMem": "500Mc"}, "memory", 2000 * MIB),
        ({"ReqMem": "8G", "NNodes": "2"}, "memory", 4 * GIB),
        ({"ReqMem": "2147484648Mn"}, "memory", 4000 * MIB),
        ({"ReqMem": "9223372036854779808Mn"}, "memory", 0),
        ({"Elapsed": "INVALID"}, "duration", 3600),
        ({"ReqMem": "9Gn", "AllocTRES": "mem=100"}, "memory", 100 * MIB),
    ],
)
def test_a_field(one, fields, column, value):
    assert one(**fields).jobs[column].to_list() == [value]


def test_gpus_that_do_not_divide(one):
    assert one(AllocTRES="cpu=3,gres/gpu=7,node=3").jobs.select("replicas", "gpu").rows() == [(1, 3), (2, 2)]


def test_an_old_version_gives_a_job_without_nodes_a_start(one):
    assert one(NodeList="None assigned", Start=TIMES["End"]).summary["skipped"] == {"never-started": 1}


@pytest.mark.parametrize("name", ["a|b|c", "a\nb", "a\n\nb"])
def test_free_text_that_breaks_its_row(one, name):
    assert one(JobName=name, Account="bio").jobs["queue"].to_list() == ["bio"]


def test_a_delimiter_that_may_be_in_either_text_is_refused(one):
    with pytest.raises(lab.InputError, match="sacct:2: the row: 9 cells where the header has 8"):
        one(JobName="a|b", Account="bio", Comment="c")


def test_a_requeued_job_and_exports_that_overlap(write):
    row = "7|2024-03-15T00:00:00|2024-03-15T0{}:00:00|{}|cpu=1\n".format
    header = "JobID|Submit|Start|ElapsedRaw|AllocTRES\n"
    found = lab.load([write("march", header + row(1, 60) + row(2, 10)), write("april", header + row(2, 500))])
    assert found.jobs.select("job", "duration").rows() == [("7", 60), ("7#2", 500)]
    assert found.summary["skipped"] == {"duplicate": 1}


def test_a_start_before_the_first_submit_survives_the_import(one, write, tmp_path):
    one(Start="2024-03-14T23:59:00")
    lab.load(tmp_path / "sacct", out=tmp_path / "trace")
    assert lab.show(tmp_path / "trace")["recorded_wait_mean"] == -60


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "JobID    JobName  AllocCPUS  State\n-------- -------- --------- -----\n1  long_na+  4  FAILED\n",
            "without -P",
        ),
        ("JobID|JobName|AllocCPUS|State|ExitCode\n1|a|4|FAILED|0:0\n", "Submit: the lab needs this field"),
        ("1|ann|2024-03-15T00:00:00|60\n", "no line names the fields"),
    ],
)
def test_an_export_that_will_not_do_is_answered_with_the_command(write, refusal, text, message):
    said = refusal(write("sacct", text))
    assert message in said
    assert SACCT_HEADER.replace("|", ",") in said


def test_supercloud(write):
    jobs = lab.load(write("log", SAMPLES["supercloud"])).jobs
    assert jobs.select("job", "user", "estimate", "memory", "replicas").rows() == [
        ("71", "9", None, GIB, 1),
        ("71#2", "9", 5400, 0, 2),
    ]


def test_json_without_jobs(write):
    text = '{"meta": {"plugin": {}, "Slurm": {}}, "errors": [], "jobs": []}'
    assert lab.load(write("sacct.json", text)).summary["warnings"] == ["the trace has no jobs"]
