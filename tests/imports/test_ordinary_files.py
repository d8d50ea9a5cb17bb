"""Tables as people and their programs write them: each is read rightly, or refused with a mend that works."""

import gzip
from datetime import datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from tests.imports.samples import SACCT_HEADER, SAMPLES, SWF

GIB = 2**30
NODES = "nodes: [{name: n, count: 2, resources: {cpu: 64, memory: 512Gi, gpu: 8}}]\n"


@pytest.fixture
def table(write):
    """A file of jobs with these cells in one column."""

    def table(column, *cells):
        columns = {"submit": "0", "duration": "1", "gpu": "1"} | {column: list(cells)}
        return write("jobs.csv", pl.DataFrame(columns).write_csv())

    return table


@pytest.fixture(params=[(), "gpu=gpu"], ids=["own", "mapped"])
def load(request):
    return lambda path, **flags: lab.load(path, map=request.param, **flags)


def first_submit(found):
    return datetime.fromisoformat(found.summary["first_submit"]).replace(tzinfo=None)


@pytest.mark.parametrize("header", ["Name,Capability:gpu", "NAME,CAPABILITY:GPU", "name,Capability: NVIDIA.com/GPU"])
def test_quotas_in_any_case(write, header):
    jobs = write("jobs.csv", "job,queue,submit,duration,gpu\n" + "".join(f"b{n},b,0,3600,2\n" for n in range(3)))
    cluster = [write("n8.yaml", NODES), write("queues.csv", f"{header}\na,8\nb,2\n")]
    assert lab.run(jobs, cluster=cluster).jobs["start"].to_list() == [0, 3600, 7200]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Resource:NVIDIA.com/gpu", "gpu"),
        ("RESOURCE:CPU", "cpu"),
        ("RESOURCE:EXAMPLE.COM/NIC", "resource:example.com/nic"),
        ("Resource:example.com/FPGA", "resource:example.com/FPGA"),
        ("Resource:RDMA", "resource:rdma"),
    ],
)
def test_resources_in_any_case(write, written, read):
    path = write("jobs.csv", f"SUBMIT,Duration,{written}\n0,1,2\n")
    assert [lab.load(path, map=map).jobs[read].item() for map in ((), "Submit=submit")] == [2, 2]


@pytest.mark.parametrize("header", ["gpu,GPU", "Resource:gpu,gpu", "Queue,queue"])
def test_one_column_in_two_spellings(write, refusal, header):
    assert "this is the same as the column" in refusal(write("jobs.csv", f"submit,duration,{header}\n0,1,1,2\n"))


@pytest.mark.parametrize(
    "written",
    [
        *("3/15/24 9:30", "15.03.24 09:30", "15/03/24 09:30", "03-15-24 9:30 AM", "15-Mar-24 09:30", "15 Mar 24 9:30"),
        *("Fri Mar 15 09:30:00 2024", "Fri Mar 15 09:30:00 UTC 2024", "15/Mar/2024:10:30:00 +0100", "15MAR2024:09:30"),
        *("March 15th, 2024 at 9:30 a.m.", "Mar. 15, 2024, 9:30\u202fAM", "2024-Mar-15 09:30", "15. 3. 2024 9:30"),
        *("20240315T093000Z", "20240315 09:30", "2024年3月15日 9:30", "2024-03-15 11:30 UTC+2", "03.15.2024 9:30"),
        *(
            "Fri Mar 15 2024 10:30:00 GMT+0100 (CET)",
            "2024-03-15T10:30+01:00[Europe/Paris]",
            "15 March 2024 3 PM +05:30",
        ),
    ],
)
def test_a_date_with_one_meaning(table, load, written):
    assert first_submit(load(table("submit", written))) == datetime(2024, 3, 15, 9, 30)


@pytest.mark.parametrize(
    ("cells", "first", "days"),
    [
        (["3/15/24", "3/4/24"], datetime(2024, 3, 4), 11),
        (["15/3/24", "3/4/24"], datetime(2024, 3, 15), 19),
        (["15/01/24", "15/03/24"], datetime(2024, 1, 15), 60),
        (["15-03-24", "16-03-24"], datetime(2024, 3, 15), 1),
        (["31.12.99", "01.01.00"], datetime(1999, 12, 31), 1),
        (["15 Sept 2024", "2024-09-16"], datetime(2024, 9, 15), 1),
    ],
)
def test_the_column_settles_its_dates(table, load, cells, first, days):
    found = load(table("submit", *cells))
    assert (first_submit(found), found.jobs["submit"].max()) == (first, days * 86_400)


@pytest.mark.parametrize(
    ("column", "cells", "message", "mended", "values"),
    [
        ("submit", ["3/4/24", "3/5/24"], "day first, or month first?", ["2024-03-04", "2024-03-05"], [0, 86_400]),
        ("submit", ["24-03-15", "24-03-16"], "year first, or year last?", ["2024-03-15", "2024-03-16"], [0, 86_400]),
        ("submit", ["24-03-15 09:30"], "year first, or year last?", ["2024-03-15 09:30"], [0]),
        ("submit", ["24/03/15", "24/04/01"], "year first, or year last?", ["2024-03-15"], [0]),
        ("submit", ["20240131", "20240201"], "may be a date or a number", ["20240131s"], [20_240_131]),
        ("submit", ["20240131.0"], "may be a date or a number", ["2024-01-31 09:30:00"], [0]),
        ("submit", ["202401310930"], "may be a date or a number", ["2024-01-31 09:30:00"], [0]),
        ("submit", ["31012024", "01022024"], "may be a date or a number", ["2024-01-31"], [0]),
        ("submit", ["45366.25", "45367"], "may be days since 1900", ["45366.25s"], [45_366.25]),
        ("submit", ["09:00", "09:30"], "looks like a time of day", ["9h", "9h30m"], [32_400, 34_200]),
        ("submit", ["9:30:00 PM"], "looks like a time of day", ["2024-03-01 09:30"], [0]),
        ("submit", ["23:50:00", "00:10:00"], "looks like a time of day", ["23h50m", "24h10m"], [85_800, 87_000]),
        (
            "submit",
            ["2024-03-15 09:30:00 PST", "2024-03-15 09:30:00 CET"],
            "a name like PST or CST has several meanings",
            ["2024-03-15 09:30:00 -08:00", "2024-03-15 09:30:00 +01:00"],
            [9 * 3600, 0],
        ),
        ("duration", ["3,600"], "write numbers without marks for thousands", ["3600"], [3600]),
        ("duration", ["1:30"], "Write 1h30m or 1m30s", ["1h30m", "1m30s"], [5400, 90]),
        ("duration", ["2-01:30"], "Write 2d01h30m or 2d01m30s", ["2d01h30m"], [178_200]),
        ("memory", ["400", "400"], "write the unit, like 400Gi or 400Mi", ["400Gi", "400B"], [400 * GIB, 400]),
        ("memory", ["16Gi", "64000.0"], "'64000.0' has no unit", ["64000Mi"], [64_000 * 2**20]),
        ("memory", ["512m"], "is too few bytes; write 512Mi or 512M", ["512M"], [512 * 10**6]),
    ],
)
def test_two_meanings_are_refused_and_the_mend_works(table, load, column, cells, message, mended, values):
    with pytest.raises(lab.InputError, match=rf"jobs\.csv:[23]: {column}: ") as refused:
        load(table(column, *cells))
    assert message in str(refused.value)
    assert load(table(column, *mended)).jobs[column].to_list() == values


@pytest.mark.parametrize(("column", "cell"), [("memory", "400"), ("submit", "20240131"), ("submit", "3/4/24")])
def test_a_column_in_doubt_is_not_skipped(table, refusal, column, cell):
    assert f"{column}: '{cell}'" in refusal(table(column, cell), "--skip-bad-rows")


def test_a_mapped_unit_ends_the_doubt(table, refusal):
    assert refusal(table("memory", "400")).endswith(", or give --map memory=memory:GiB\n")
    assert lab.load(table("memory", "400"), map="memory=memory:GiB").jobs["memory"].item() == 400 * GIB
    assert lab.load(table("memory", "400"), map="memory=memory:B").jobs["memory"].item() == 400
    assert lab.load(table("submit", "20240131"), map="submit=submit:s").jobs["submit"].item() == 20_240_131


def test_the_names_of_the_given_zone_are_read(table, load):
    path = table("submit", "2024-11-03 01:30 PDT", "2024-11-03 01:30 PST", "2024-11-03 02:30 America/Los_Angeles")
    found = load(path, timezone="America/Los_Angeles")
    assert (first_submit(found), found.jobs["submit"].to_list()) == (datetime(2024, 11, 3, 8, 30), [0, 3600, 7200])


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("duration", {"1:30:00": 5400, "01:30:00": 5400, "36:00:00": 129_600, "2-01:30:00": 178_200, "7": 7}),
        ("duration", {"0 days 01:30:00.5": 5400.5, "1 day, 0:00:01": 86_401, "PT1H30M": 5400, "P1D": 86_400}),
        ("duration", {"90 min": 5400, "1.5 Hours": 5400, "1h 30m": 5400, "2 days": 172_800, "5ms": 0.005}),
        ("submit", {"09:00:00": 32_400, "09:30:00": 34_200}),
        ("submit", {"1-00:10:00": 87_000, "23:50:00": 85_800}),
        ("submit", {"1710460800": 1_710_460_800, "1710460801.5": 1_710_460_801.5}),
        ("submit", {"20240131": 20_240_131, "20240140": 20_240_140, "20250000": 20_250_000}),
        (
            "memory",
            {"400GB": 4e11, "400 GiB": 400 * GIB, "400gb": 4e11, "1.5 TB": 1.5e12, "16g": 16e9, "2 Gi": 2 * GIB},
        ),
        ("memory", {"512mb": 512e6, "1KB": 1000, "0": 0, "1048576": 2**20, "1288490188800m": 1_288_490_189}),
    ],
)
def test_values_with_one_meaning(table, load, column, values):
    assert load(table(column, *values)).jobs[column].to_list() == list(values.values())


def test_sizes_beside_semicolons_and_tabs(write, refusal):
    found = lab.load(write("jobs.csv", "submit;duration;memory\n0;1,5 h;1,5 GB\n"))
    assert found.jobs.select("duration", "memory").rows() == [(5400, 1.5e9)]
    assert "may mark thousands" in refusal(write("jobs.csv", "submit\tduration\tmemory\n0\t1\t1,024 MB\n"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nodes.csv", "name,count,cpu,memory,gpu\nn,2,64,512,8\n", "nodes.csv:2: memory: '512' has no unit"),
        ("nodes.csv", "name,memory\nn,2063000\n", "nodes.csv:2: memory: '2063000' has no unit"),
        ("queues.csv", "name,capability:memory\na,512\n", "queues.csv:2: capability:memory: '512' has no unit"),
        ("c.yaml", "nodes: [{name: n, resources: {memory: 512}}]", "resources.memory: '512' has no unit"),
        ("c.yaml", "jobs: [{name: a, requests: {memory: 400000m}}]", "requests.memory: '400000m' counts thousandths"),
        ("c.yaml", "jobs: [{name: a, requests: {memory: 400GB}}]", "is not a quantity; write 400G, as Kubernetes"),
    ],
)
def test_memory_of_a_cluster_or_a_scenario(write, refusal, name, text, message):
    assert message in refusal(write(name, text))


@pytest.mark.parametrize(("column", "value"), [("memory", 400), ("submit", 20_240_131)])
def test_typed_numbers_are_in_the_same_doubt(tmp_path, refusal, column, value):
    frame = pl.DataFrame({"submit": [0], "duration": 1} | {column: [value]})
    frame.write_parquet(tmp_path / "jobs.parquet")
    frame.write_ndjson(tmp_path / "jobs.jsonl")
    assert all(f"{column}: '{value}'" in refusal(tmp_path / name) for name in ("jobs.parquet", "jobs.jsonl"))
    with pytest.raises(lab.InputError, match=f"row 1: {column}: '{value}'"):
        lab.load(frame)


def test_a_typed_duration_is_in_no_doubt():
    frame = pl.DataFrame({"submit": [timedelta(seconds=45_366.25)], "duration": 1})
    assert lab.load(frame).jobs["submit"].item() == 45_366.25


def test_what_the_lab_stored_means_what_it_says(write, tmp_path):
    text = "nodes: [{name: n, resources: {memory: 0.5k}}]\n"
    text += "jobs: [{name: '1.0', submit: 20240131, duration: 1:30:00, requests: {memory: 0.4k, Own: 1}}]\n"
    text += "changes: [{at: 1, add_node: {name: m, resources: {memory: 0.5k, Own: 1}}}]\n"
    lab.load(write("s.yaml", text), out=tmp_path / "trace")
    assert lab.run(tmp_path / "trace").jobs.select("job", "end").rows() == [("1.0", 20_245_531)]


def test_ids_as_pandas_writes_them(write, load):
    found = load(write("jobs.csv", "job,queue,user,submit,duration,replicas,gpu\n101.0,7.0,1001.0,0.0,5.0,2.0,1.0\n"))
    assert found.jobs.select("job", "queue", "user", "replicas").rows() == [("101", "7", "1001", 2)]


def test_names_that_are_versions_keep_their_points(table, load):
    assert load(table("job", "1.0", "1.1")).jobs["job"].to_list() == ["1.0", "1.1"]


def sacct(*rows, header="JobID|User|Submit|Start|ElapsedRaw|AllocTRES"):
    lines = (f"{row}|2024-03-05T09:30:00|2024-03-05T09:31:00|3600.0|cpu=8,gres/gpu=4,node=1" for row in rows)
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize("separator", ["|", "\t", ";"])
@pytest.mark.parametrize(
    ("rows", "jobs", "steps"),
    [
        (["101.0|ann", "102.0|bob"], ["101", "102"], 0),
        (["101.0|ann", "101.0|", "101.1|", "102.0|bob"], ["101", "102"], 2),
        (["101|ann", "101.0|ann", "102_1|bob", "102_1.0|"], ["101", "102_1"], 2),
        (["101.0_3.0|ann", "102.0|ann", "103_1|bob"], ["101_3", "102", "103_1"], 0),
        (["101.0|", "102|bob"], ["102"], 1),
    ],
)
def test_slurms_ids_and_steps(write, rows, jobs, steps, separator):
    found = lab.load(write("sacct.txt", sacct(*rows).replace("|", separator)))
    assert (found.jobs["job"].to_list(), found.summary["skipped"].get("job-step", 0)) == (jobs, steps)


def test_slurms_ids_without_a_field_that_tells_steps(write, refusal):
    header = "JobID|Submit|Start|ElapsedRaw|AllocTRES"
    assert lab.load(write("a", sacct("101.0", "102.0", header=header))).jobs["job"].to_list() == ["101", "102"]
    assert "b:3: JobID: '101.0' is there twice" in refusal(write("b", sacct("101.0", "101.0", header=header)))


def test_a_whole_export_after_pandas(write):
    row = "|ann|bio|gpu|normal|FAILED|2024-03-05T09:40:00||{}|2024-03-05T11:41:00|7200.0|1440.0|2.0|cpu=16|{}\n".format
    text = f"{SACCT_HEADER}\n102.0{row('2024-03-05T09:41:00', 'gres/gpu=16,mem=64G')}103.0{row('None', '')}"
    found = lab.load(write("sacct.txt", text))
    assert found.jobs.select("job", "duration", "estimate", "replicas", "memory").rows() == [
        ("102", 7200, 86_400, 2, 32 * GIB)
    ]
    assert found.summary["skipped"] == {"never-started": 1}


CUT = "job,submit,gpu,duration\na,0,8,3600\nb,0,8,3600\nc,0,8,"


@pytest.mark.parametrize("pack", [str.encode, lambda text: text.encode("utf-16"), lambda t: gzip.compress(t.encode())])
def test_a_last_row_cut_short(write, refusal, pack):
    assert "cut.csv:4: duration: the file ends within this cell" in refusal(write("cut.csv", pack(CUT)))
    assert lab.load(write("cut.csv", pack(CUT)), skip_bad_rows=True).summary["skipped"] == {"bad-row": 1}
    assert lab.load(write("cut.csv", pack(CUT + "\n"))).jobs["duration"].to_list() == [3600, 3600, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("duration,submit\n1,3/15/2024 9:30\n1,3/16/20", "cut:3: submit: the file ends within"),
        ("duration,submit\n1,2024-03-15\n1,2024-03-1", "cut:3: submit: the file ends within"),
        ('"submit","duration"\n"0","3600"\n"0","36', "cut:3: not valid CSV"),
        (sacct("1|ann", "2|bob").removesuffix(",gres/gpu=4,node=1\n"), "cut:3: AllocTRES: the file ends within"),
        (sacct("1|ann", "2|bob").removesuffix("cpu=8,gres/gpu=4,node=1\n"), "cut:3: AllocTRES: the file ends within"),
    ],
)
def test_other_cuts(write, refusal, text, message):
    assert message in refusal(write("cut", text))


@pytest.mark.parametrize(
    "text",
    [CUT + "60", "submit,duration,notes\n0,1,a\n0,1,b\n0,1,", "submit,duration,user\n0,1,\n0,1,\n0,1,"],
)
def test_a_whole_last_row_needs_no_line_break(write, text):
    assert lab.load(write("jobs.csv", text)).summary["jobs"] == 3


def parted_by(mark, padding=""):
    return "".join((line + padding if line[0] == ";" else mark.join(line.split())) + "\n" for line in SWF.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        "My trace\n" + SWF,
        "2024 trace, by the hour\n# from the archive\n\n" + SWF,
        SWF.replace(";\n", ";\nJob Submit Wait Run\n"),
        parted_by(","),
        parted_by(", "),
        "Title,,,\n,,,\n" + parted_by(",", ",,,") + ",,,\n",
        parted_by(";", ";;;"),
    ],
    ids=range(7),
)
def test_swf_as_people_save_it(write, text):
    found, plain = lab.load(write("saved", text)), lab.load(write("plain", SWF))
    assert_frame_equal(found.jobs, plain.jobs)
    assert_frame_equal(found.nodes, plain.nodes)


def test_words_among_the_rows_of_swf_are_refused(write, refusal):
    assert "log:11: the row: it has fewer than 18 numbers" in refusal(write("log", SWF + "The end\n"))


@pytest.mark.parametrize(
    "text",
    [
        "job;queue;submit;duration;gpu\na;équipe;0;3600;8\n",
        '{"submit": 0, "duration": 1, "queue": "équipe"}\n',
        SAMPLES["sacct"].replace("bio", "équipe"),
    ],
)
def test_windows_1252_is_refused(write, refusal, text):
    assert "this is not UTF-8 text; save the file as UTF-8" in refusal(write("jobs", text.encode("cp1252")))
