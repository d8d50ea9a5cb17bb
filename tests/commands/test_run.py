import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pyarrow import parquet

import lab
from lab.commands.run import Request, execute
from lab.formats import sources
from lab.formats.output import output_folder

SMALL = """
policy: {extends: srtf, restart: scratch}
nodes: [{name: n, count: 2, resources: {gpu: 2}}]
queues: [{name: a, capability: {gpu: 2}}, {name: b}]
jobs:
  - {name: long, queue: a, submit: 100, duration: 400, requests: {gpu: 1}}
  - {name: short, queue: b, submit: 200, duration: 100, replicas: 2, requests: {gpu: 2}}
  - {name: huge, queue: b, submit: 200, requests: {gpu: 3}}
  - {name: over, queue: a, submit: 200, replicas: 3, requests: {gpu: 1}}
  - {name: starved, queue: b, submit: 250, replicas: 2, requests: {gpu: 2}}
changes: [{at: 650, cancel: starved}]
"""


def test_metrics_worked_out_by_hand(write):
    result = lab.run(write("s.yaml", SMALL))
    assert result.jobs.drop("queue", "submit").rows() == [
        ("long", 100, 700, 100, 1, "finished", None),
        ("short", 200, 300, 0, 0, "finished", None),
        ("huge", None, 200, None, 0, "rejected", "too-big"),
        ("over", None, 200, None, 0, "rejected", "over-capability"),
        ("starved", None, 650, 400, 0, "cancelled", None),
    ]
    assert result.summary["metrics"] == pytest.approx(
        {"wait_mean": 500 / 3, "wait_p50": 100, "wait_p95": 370, "wait_p99": 394, "jct_mean": 350, "makespan": 600}
        | {
            "gpu_hours": 900 / 3600,
            "gpu_utilization": 900 / 2400,
            "gpu_fragmentation": 500 / 1500,
            "lost_gpu_hours": 100 / 3600,
        }
        | {"slowdown_mean": 1.25, "fairness": 2.5**2 / (2 * 3.25), "preemptions": 1, "never_started": 1, "rejected": 2}
    )
    assert result.summary["rejections"] == {"over-capability": 1, "too-big": 1}
    assert result.events.filter(reason="preempted").select("time", "job", "for_job").rows() == [(200, "long", "short")]


def test_a_starved_job_waits_to_the_end_and_metrics_without_meaning_are_null(write):
    text = "nodes: [{name: n, resources: {cpu: 1}}]\n"
    text += "jobs: [{name: j, count: 2, requests: {cpu: 1}}, {name: z, submit: 90}]"
    result = lab.run(write("s.yaml", text))
    assert result.jobs.select("wait", "end", "outcome").rows()[:2] == [(0, None, "running"), (90, None, "waiting")]
    assert {
        result.summary["metrics"][name] for name in ("gpu_utilization", "gpu_fragmentation", "jct_mean", "fairness")
    } == {None}


@pytest.mark.parametrize(("name", "text"), [("j.csv", "submit,duration\n"), ("s.yaml", "nodes: [{name: n}]")])
def test_no_jobs(write, name, text):
    result = lab.run(write(name, text))
    assert (result.summary["jobs"], result.summary["metrics"]["wait_mean"], result.events.height) == (0, None, 0)


def test_each_scenario_runs_under_its_own_policy(write):
    result = lab.run(write("s.yaml", f"{SMALL}---{SMALL.replace('srtf', 'fifo')}"))
    assert result.summary["policy"] == "srtf, fifo"
    assert result.jobs.filter(job="long").select("trace", "preemptions").rows() == [(0, 1), (1, 0)]


def test_out_holds_the_result_and_its_policy_repeats_the_run(write, tmp_path):
    path, out = write("s.yaml", SMALL), tmp_path / "new" / "out"
    result = lab.run(path, out=out)
    for table in ("jobs", "events", "violations"):
        assert_frame_equal(pl.read_parquet(out / f"{table}.parquet"), getattr(result, table))
        assert pl.read_parquet_metadata(out / f"{table}.parquet")["lab.format_version"] == "1"
    summary = json.loads((out / "summary.json").read_text())
    assert summary == result.summary
    assert_frame_equal(lab.run(path, write("p.json", json.dumps(summary["resolved_policy"]))).events, result.events)


def test_small_pieces_are_written_together_and_in_order(tmp_path):
    whole = pl.select(number=pl.int_range(130_000)).with_columns(
        word=pl.when(pl.col("number") > 70_000).then(pl.lit("a"))
    )
    with output_folder(tmp_path / "out", force=False) as output:
        for piece in whole.iter_slices(1000):
            output.append("events", piece)
    assert_frame_equal(pl.read_parquet(tmp_path / "out/events.parquet"), whole)
    assert parquet.read_metadata(tmp_path / "out/events.parquet").num_row_groups == 3


@pytest.mark.parametrize("policy", ["srtf", "volcano", "kueue"])
def test_stored_tables_are_the_same_with_enums_and_with_a_spare_thread(tmp_path, policy):
    plain = lab.run("demo", policy, threads=1, out=tmp_path / "plain")
    summary = execute(Request(trace="demo", policy=policy, threads=2, out=tmp_path / "quick"))
    assert summary | {"seconds": 0} == plain.summary | {"seconds": 0}
    for table in ("jobs", "events", "violations"):
        frame, file = getattr(plain, table), tmp_path / "quick" / f"{table}.parquet"
        assert_frame_equal(pl.read_parquet(file), frame, check_exact=True)
        assert parquet.read_table(file).equals(frame.to_arrow(compat_level=pl.CompatLevel.oldest()))


def test_the_flavors_of_an_admission_are_stored_compactly(tmp_path):
    lab.run("demo", "kueue", out=tmp_path / "out")
    group = parquet.read_metadata(tmp_path / "out/events.parquet").row_group(0).to_dict()
    nested = [each for each in group["columns"] if each["path_in_schema"].startswith("flavors.")]
    assert [(each["compression"], each["has_dictionary_page"]) for each in nested] == [("ZSTD", True)] * 3


def test_enums_that_differ_from_piece_to_piece_are_stored_as_text(tmp_path):
    pieces = [["a", None, "b"], [None], [f"n{number}" for number in range(300)], [], ["b", "c"]]
    with output_folder(tmp_path / "out", force=False) as output:
        for words in pieces:
            enum = pl.Enum(["left out", *filter(None, words)])
            output.append("events", pl.DataFrame({"node": ["left out", *words]}, {"node": enum}).slice(1))
    stored = pl.read_parquet(tmp_path / "out/events.parquet")
    assert_frame_equal(stored, pl.DataFrame({"node": [word for words in pieces for word in words]}))


def test_nothing_is_overwritten_unasked(write, tmp_path):
    mine = write("out/summary.json", "mine")
    notes = write("out/notes.txt", "mine")
    with pytest.raises(lab.InputError, match="is not empty"):
        lab.run(out=mine.parent)
    assert mine.read_text() == "mine"
    with pytest.raises(lab.InputError, match="was not written by the lab"):
        lab.run(out=mine.parent, force=True)
    mine.unlink()
    lab.run(out=mine.parent, force=True)
    assert (mine.read_text()[0], notes.read_text()) == ("{", "mine")
    lab.generate(jobs=5, out=tmp_path / "trace")
    with pytest.raises(lab.InputError, match="holds the trace itself"):
        lab.run(tmp_path / "trace", out=tmp_path / "trace", force=True)


@pytest.mark.thorough
def test_threads_and_batches_change_nothing(tmp_path, monkeypatch):
    lab.generate("inference", jobs=20, traces=300, load=3, out=tmp_path / "t")

    def run(threads, seed=0):
        return lab.run(tmp_path / "t", "las", set="policy.placement=random", threads=threads, seed=seed)

    whole = run(1)
    monkeypatch.setattr(sources, "PART_ROWS", 500)
    one, four = run(1), run(4)
    for table in ("events", "jobs", "violations"):
        assert_frame_equal(getattr(whole, table), getattr(four, table), check_exact=True)
    assert one.summary | {"seconds": 0} == four.summary | {"seconds": 0}
    assert whole.summary["metrics"] == pytest.approx(four.summary["metrics"])
    assert not run(4, seed=1).events.equals(four.events)


def test_a_key_that_the_policy_has_no_use_for_is_named():
    assert lab.run("demo", {"extends": "easy", "thresholds": [5]}).summary["warnings"] == [
        "policy 'easy': `thresholds` has no effect under easy with first-fit"
    ]


def test_time_at_capability_follows_use_and_changes(write):
    text = """
nodes: [{name: n, resources: {gpu: 8}}]
queues: [{name: capped, capability: {gpu: 2}}, {name: free}]
jobs:
  - {name: a, queue: capped, duration: 100, requests: {gpu: 2}}
  - {name: b, queue: free, submit: 20, duration: 200, requests: {gpu: 4}}
changes: [{at: 40, queue: capped, set: {capability: {gpu: 3}}}, {at: 500, queue: free, set: {capability: {gpu: 1}}}]
"""
    queues = lab.run(write("s.yaml", text)).summary["queues"]
    figures = {name: (each["at_capability"], each["idle_gpus_at_capability"]) for name, each in queues.items()}
    assert figures == {"capped": (40, 4), "free": (0, None)}


def test_las_says_when_it_stops_promoting(write):
    text = "nodes: [{name: n, resources: {gpu: 1}}]\njobs: [{name: j, count: 2, duration: 100, requests: {gpu: 1}}, "
    text += "{name: k, count: 2, submit: 1, duration: 100, requests: {gpu: 1}}]"
    policy = {"extends": "las", "thresholds": [10], "promote_after": 0.5, "restart": "scratch"}
    assert any("stopped promoting" in each for each in lab.run(write("s.yaml", text), policy).summary["warnings"])
