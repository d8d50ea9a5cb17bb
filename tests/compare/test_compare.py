import json
import shlex

import numpy as np
import polars as pl
import pytest

import lab
from lab.commands.compare.runs import difference, interval
from lab.formats import sources
from lab.model.metrics import METRICS

CLUSTER = ["nodes.yaml", "queues.yaml"]
KUEUE = """\
{apiVersion: kueue.x-k8s.io/v1beta1, kind: ClusterQueue, metadata: {name: team}, spec: {namespaceSelector: {},
  resourceGroups: [{coveredResources: [nvidia.com/gpu], flavors: [{name: f, resources: [
  {name: nvidia.com/gpu, nominalQuota: %d}]}]}]}}
"""


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    lab.generate(out=folder, jobs=200, traces=12, load=20)
    return folder


def test_each_variant_has_the_figures_of_its_own_run():
    result = lab.compare("demo", ["strict", "easy"], vary="queues.vision.capability.gpu=12,null", set="load=2")
    assert result.variants["name"][1] == "strict, vision.capability.gpu=null"
    for variant in result.summary["variants"]:
        alone = lab.run("demo", variant["policy"], set=variant["set"]).summary
        assert [variant[key] for key in ("metrics", "violations")] == [alone["metrics"], alone["violations"]]
    assert (result.variants.height, result.queues.height, result.differences.height) == (4, 16, 3 * len(METRICS))


def test_the_trace_is_read_once_and_threads_change_nothing(change, monkeypatch):
    reads, read = [], sources.read_tables
    monkeypatch.setattr(sources, "read_tables", lambda *given, **named: reads.append(1) or read(*given, **named))
    one, four = (lab.compare("jobs.csv", cluster=CLUSTER, vary="load=1..5", threads=each) for each in (1, 4))
    assert len(reads) == 2
    assert one.variants.equals(four.variants)


def test_a_change_names_whom_it_hurts(call, change):
    status, out, _ = call("compare", *change)
    assert status == 0
    assert "The change hurts queue b: its p95 wait goes from 0 s to 9.5 min." in out
    assert "lab explain jobs.csv b2 --at 0 --cluster nodes.yaml --cluster queues.yaml" in out
    base, changed = json.loads(call("compare", *change, "--format=json")[1])["variants"]
    assert (base["metrics"]["wait_mean"], changed["metrics"]["wait_mean"]) == (0, 200)
    assert {(each["by"], each["name"]) for each in changed["losers"]} == {("queue", "b"), ("size", "2-4 GPUs")}
    assert (changed["winners"], changed["harms"]["delayed"]["queues"]) == ([], {"b": 1})


def test_harms_agree_with_the_tables_of_two_runs():
    harms = lab.compare("demo", ["fifo", "srtf"]).summary["variants"][1]["harms"]
    both = lab.run("demo", "srtf").jobs.join(lab.run("demo", "fifo").jobs, "job")
    more, evicted = pl.col("wait") - pl.col("wait_right"), pl.col("preemptions") > 0
    counts = both.select(delayed=(more > 0).sum(), sooner=(more < 0).sum(), evicted=evicted.sum()).row(0, named=True)
    assert {name: harms[name]["count"] for name in counts} == counts
    assert min(counts.values()) > 0
    assert harms["delayed"]["examples"][0]["job"] == both.sort(more, descending=True, maintain_order=True)["job"][0]


def test_turning_jobs_away_does_not_win(change):
    result = lab.compare("jobs.csv", "fifo", cluster=CLUSTER, vary="queues.b.capability.gpu=2,3,1")
    assert result.variants["wait_mean"].to_list() == [200, 200, 0]
    assert "gpu=1, fewer jobs run, by up to 2 jobs" in result.conclusion
    assert result.summary["variants"][2]["losers"][0]["metric"] == "unserved"


def test_an_edit_reaches_the_base_only_where_the_base_says_nothing(change):
    edits = ["load=2", "queues.b.weight=3", "policy.placement=spread"]
    base, changed = lab.compare("jobs.csv", "fifo", cluster=CLUSTER, against="old.yaml", set=edits).variants["set"]
    assert (base.to_list(), changed.to_list()) == ([edits[0], edits[2]], edits)


def test_each_policy_and_load_has_a_base_of_its_own(change):
    result = lab.compare("jobs.csv", ["fifo", "sjf"], cluster=CLUSTER, against="old.yaml", vary="queues.b.weight=1,2")
    assert result.variants["baseline"].to_list() == [None, *["base, fifo"] * 2, None, *["base, sjf"] * 2]


def test_a_base_may_be_a_policy_or_a_scenario_that_had_no_queues(write):
    assert lab.compare("demo", "easy", against=write("was.yaml", "extends: fifo")).variants["policy"].to_list() == [
        "was",
        "easy",
    ]
    old = "nodes: [{name: n, resources: {gpu: 2}}]\njobs: [{name: j, count: 2, duration: 10, requests: {gpu: 1}}]\n"
    new = write("new.yaml", old + "queues: [{name: default, capability: {gpu: 1}}]")
    assert lab.compare(new, against=write("old.yaml", old)).variants["wait_mean"].to_list() == [0, 5]


def test_a_base_of_kueue_keeps_the_objects_that_it_does_not_give(write):
    flavor = write("flavor.yaml", "{apiVersion: kueue.x-k8s.io/v1beta1, kind: ResourceFlavor, metadata: {name: f}}")
    jobs = write("jobs.csv", "queue,submit,duration,gpu\nteam,0,10,1\nteam,0,10,1\n")
    files = {"cluster": [flavor, write("new.yaml", KUEUE % 1)], "against": write("old.yaml", KUEUE % 2)}
    result = lab.compare(jobs, **files, report=jobs.with_name("no-nodes.html"))
    assert result.variants.select("policy", "wait_mean").rows() == [("kueue", 0), ("kueue", 5)]


def test_a_warm_up_is_run_and_not_counted(write):
    jobs = "[{name: early, submit: 100, duration: 30, requests: {gpu: 4}},"
    jobs += " {name: late, submit: 110, duration: 10, requests: {gpu: 1}}]"
    scenario = write("s.yaml", "nodes: [{name: n, resources: {gpu: 4}}]\njobs: " + jobs)
    (variant,) = lab.compare(scenario, warmup="10s").summary["variants"]
    figures = [variant["metrics"][name] for name in ("wait_mean", "makespan", "gpu_utilization", "gpu_fragmentation")]
    assert (variant["jobs"], figures) == (1, [20, 30, (20 * 4 + 10) / (30 * 4), 1])
    with pytest.raises(lab.InputError, match="--warmup: no job"):
        lab.compare(scenario, warmup="1h")


def test_intervals_over_traces_rest_on_each_traces_difference(traces):
    found = lab.compare(traces, ["fifo", "sjf"]).summary["variants"][1]["differences"]["wait_mean"]["interval"]
    waits = (lab.run(traces, each).jobs.select("trace", "wait") for each in ("fifo", "sjf"))
    fifo, sjf = (each.group_by("trace").mean().sort("trace")["wait"] for each in waits)
    assert (found["samples"], found["mean"]) == (12, pytest.approx((sjf - fifo).mean()))
    assert (sjf - fifo).min() < found["low"] < found["mean"] < found["high"] < (sjf - fifo).max()


def test_seeds_of_a_recipe_draw_other_jobs_and_chance_is_called_noise(call, write):
    recipe = """\
        jobs: 60
        load: 1
        nodes: [{name: n, count: 3, resources: {gpu: 4}}]
        kinds:
          - {name: k, duration: {median: 1h, spread: 1}, sizes: [{requests: {gpu: 1}}, {requests: {gpu: 2}}]}
    """
    varied = ["-p", "greedy", "--vary", "policy.placement=spread,random"]
    _, out, _ = call("compare", write("recipe.yaml", recipe), *varied, "--seeds", 10)
    assert "over 10 seeds, and its 95% interval" in out
    assert ": noise" in out


def test_seeds_that_change_nothing_give_no_interval(change):
    result = lab.compare("jobs.csv", cluster=CLUSTER, against="old.yaml", seeds=3)
    assert result.differences["low"].is_null().all()
    assert "every seed gave the same run" in result.summary["warnings"][-1]


@pytest.mark.parametrize("samples", [10, 30, 1500])
def test_an_interval_holds_the_true_mean_about_19_times_in_20(samples):
    draws = np.random.default_rng(1).normal(size=(400, samples))
    found = [interval(pl.Series(each)) for each in draws]
    assert 0.92 < np.mean([each["low"] < 0 < each["high"] for each in found]) < 0.98


@pytest.mark.parametrize(
    ("samples", "verdict"), [([1, -1, 3], "noise"), ([1, 2, 3], "too-few"), ([1, 2, 3] * 2, "worse")]
)
def test_few_samples_give_a_range(samples, verdict):
    found = difference(METRICS["wait_mean"], 1, 2, pl.Series(samples))
    assert (found["verdict"], found["interval"]["low"]) == (verdict, min(samples))


def test_the_command_repeats_the_comparison(call, change):
    first = lab.compare("jobs.csv", ["fifo", "sjf"], cluster=CLUSTER, vary="queues.b.capability={gpu: 4},null", seed=3)
    again = json.loads(call(*shlex.split(first.summary["command"])[1:], "--format=json")[1])
    assert lab.CompareResult(again).variants.equals(first.variants)


def test_a_narrow_terminal_cuts_no_figure(call, monkeypatch):
    wide = call("compare", "demo", "-p", "strict", "-p", "fifo")[1]
    monkeypatch.setattr("lab.report.screen._UNWRAPPED", 50)
    narrow = call("compare", "demo", "-p", "strict", "-p", "fifo")[1].split("* marks")[0]
    assert set(narrow.split()) == set(wide.split("* marks")[0].split())
    assert max(map(len, narrow.splitlines())) <= 50


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--vary", "queues.visoin.weight=1,2"], "--vary 'queues.visoin.weight=1': there is no queue"),
        (["--vary", "policy.placement=best-fit,worst"], "--vary 'policy.placement=worst'"),
        (["--vary", "load=1..99", "--vary", "queues.vision.weight=1..99"], "9,801 variants"),
        (["--against", "nowhere.yaml"], "nowhere.yaml: there is no such file"),
        (["--against", "fifo", "--against", "sjf"], "are both policies"),
        (["--seeds", "0"], "--seeds: '0' is out of range"),
        (["--warmup", "long"], "--warmup: 'long' is not a time"),
        (["--report", "r.pdf"], ".html, .md or .json"),
        (["--charts"], "add --report FILE.md"),
    ],
)
def test_bad_input_writes_nothing(call, tmp_path, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    status, out, err = call("compare", "demo", "--report", "r.html", *flags)
    assert (status, out, list(tmp_path.iterdir())) == (2, "", [])
    assert words in err


def test_it_warns_if_a_made_up_cluster_follows_the_load(write):
    jobs = write("jobs.csv", "submit,duration,gpu\n" + "".join(f"{60 * each},60,8\n" for each in range(20)))
    assert "clusters of different sizes" in lab.compare(jobs, "fifo", vary="load=1,4").summary["warnings"][-1]
