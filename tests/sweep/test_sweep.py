import itertools
import json
import shlex

import polars as pl
import pytest
import yaml

import lab
from lab.cli import dispatch
from lab.commands.sweep.search import Search, Space
from lab.formats.flags import parse_axes
from lab.model.sweep import Goal, Term

COUNT = "nodes.gpu.count"
FEWEST = {"minimize": COUNT, "slo": "b.wait_p99 < 35"}


def test_each_variant_is_what_run_gives(trace):
    result = lab.sweep(trace, ["fifo", "sjf"], vary=[f"{COUNT}=2..6:4", "load=1,2"], set="queues.a.weight=2")
    assert len(result.summary["variants"]) == result.variants.height == 8
    for each in result.summary["variants"]:
        alone = lab.run(trace, each["policy"], set=each["set"]).summary
        assert (each["metrics"], each["violations"]) == (alone["metrics"], alone["violations"])
    assert result.variants[COUNT].to_list() == [2, 2, 6, 6] * 2
    assert result.variants["queues"][-1].struct["wait_p95"][1] == alone["queues"]["b"]["wait_p95"]


def test_the_command(trace, tmp_path, capsys):
    words = ["sweep", str(trace), "-p", "fifo", "--vary", f"{COUNT}=7..11", "--minimize", COUNT]
    words += ["--out", str(out := tmp_path / "out")]
    assert dispatch([*words, "--slo", "b.wait_p99 < 35", "--format", "json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["best"]["set"], printed["reused"]) == ([f"{COUNT}=9"], 0)
    assert printed["best"] in printed["variants"]
    assert pl.read_parquet(out / "variants.parquet")["ok"].to_list() == [False, False, True, True, True]
    assert dispatch([*shlex.split(printed["repeat"])[1:], "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["metrics"] == printed["best"]["metrics"]

    assert dispatch([*words, "--slo", "b.wait_p99 < 1"]) == 1
    assert f"The nearest is {COUNT}=11" in capsys.readouterr().out
    assert json.loads((out / "summary.json").read_text())["reused"] == 5
    assert not (out / "best").exists()


@pytest.mark.parametrize(("policy", "kind"), [("volcano", "Queue"), ("kueue", "ClusterQueue")])
def test_the_best_as_manifests(trace, tmp_path, policy, kind):
    vary = ["queues.a.capability.gpu=1,2", "load=2"]
    result = lab.sweep(trace, policy, vary=vary, minimize="b.wait_mean", out=tmp_path / "out")
    assert result.best["set"][0] == "queues.a.capability.gpu=1"
    assert result.summary["repeat"].endswith("--set load=2")
    objects = list(yaml.safe_load_all((tmp_path / "out/best/manifests.yaml").read_text()))
    assert [each["metadata"]["name"] for each in objects if each["kind"] == kind] == ["a", "b"]
    assert not any(each["kind"] in ("Node", "Job") or "labels" in each["metadata"] for each in objects)


def test_the_best_under_a_policy_in_python(trace, tmp_path, write):
    mine = write("mine.py", "def order(job):\n    return -job.estimate")
    result = lab.sweep(trace, mine, vary=f"{COUNT}=2,6", minimize="wait_mean", out=tmp_path / "out")
    assert [each.name for each in (tmp_path / "out/best").iterdir()] == ["cluster.yaml"]
    assert str(mine) in shlex.split(result.summary["repeat"])
    assert lab.run(trace, mine, cluster=tmp_path / "out/best/cluster.yaml").summary["metrics"] == result.best["metrics"]


def test_files_that_would_give_another_run_are_not_written(tmp_path):
    jobs = pl.DataFrame({"trace": [0, 0, 1, 1], "submit": 0, "duration": 10, "gpu": 1})
    nodes = pl.DataFrame({"trace": [0, 1], "name": "n", "gpu": [1, 2]})
    result = lab.sweep({"jobs": jobs, "nodes": nodes}, "fifo", vary="load=1,2", out=tmp_path)
    assert result.ok and not (tmp_path / "best").exists()
    assert any("not written as files" in each for each in result.summary["warnings"])


def test_the_front_is_what_nothing_beats(trace):
    result = lab.sweep(trace, ["fifo", "srtf"], vary=f"{COUNT}=1..13:3", minimize=["gpus", "*.wait_mean"])
    pairs = [tuple(each["measures"].values()) for each in result.summary["variants"]]
    unbeaten = {one for one in pairs if not any(x <= one[0] and y <= one[1] and (x, y) != one for x, y in pairs)}
    assert sorted(itertools.compress(pairs, result.variants["front"])) == sorted(unbeaten)
    assert 1 < len(unbeaten) < len(pairs)


def test_a_weighted_sum_and_a_maximum(trace):
    result = lab.sweep(trace, "fifo", vary=f"{COUNT}=8,9,12", minimize=f"{COUNT}*10 + b.wait_mean")
    assert result.variants["goal"].to_list() == [80 + 50, 90 + 15, 120]
    assert lab.sweep(trace, "fifo", vary=f"{COUNT}=2,40", maximize="gpu_utilization").best["gpus"] == 2


def test_a_long_range_is_bisected(trace):
    result = lab.sweep(trace, "fifo", vary=f"{COUNT}=1..200", **FEWEST)
    assert (result.summary["search"], result.best["gpus"]) == ("bisect", 9)
    assert result.variants.height < 14
    cut = lab.sweep(trace, "fifo", vary=f"{COUNT}=1..200", budget=3, **FEWEST)
    assert cut.variants.height == 3 and "ended the bisection early" in cut.summary["warnings"][0]


def test_a_quota_that_harms_another_queue_is_not_left_to_bisection(trace):
    path = "queues.a.capability.gpu"
    flags = {"vary": f"{path}=1..5", "minimize": path, "slo": "b.wait_mean < 20", "budget": 4, "seed": 1}
    assert lab.sweep(trace, "fifo", search="bisect", **flags).variants["ok"].to_list() == [False]
    result = lab.sweep(trace, "fifo", **flags)
    assert (result.summary["search"], result.variants.height, result.best["set"]) == ("sample", 4, [f"{path}=1"])


def test_a_variant_that_cannot_be_judged_stops_no_other(trace):
    result = lab.sweep(trace, "fifo", vary="load=10,1", warmup=20)
    assert result.variants["error"].to_list() == ["--warmup: no job comes after it; make it shorter", None]


def test_an_slo_that_room_does_not_ease_is_not_bisected(trace):
    result = lab.sweep(trace, "fifo", vary=f"{COUNT}=1..4", minimize=COUNT, slo="gpu_utilization > 0.9", budget=3)
    assert result.summary["search"] == "sample"


@pytest.mark.parametrize("sign", [1, -1])
def test_bisection_finds_every_boundary_of_every_line(sign):
    space, goal = Space([], parse_axes(["load=1..20", "nodes.a.count=0..21"])), Goal("load", (Term("load"),), sign)
    tried = []

    def is_met(point):
        return (point[1] if sign > 0 else 19 - point[1]) >= point[2]

    Search(space, "bisect", 10**4, 0, goal).run(lambda points: tried.extend(points) or list(map(is_met, points)))
    assert len(tried) == len(set(tried)) < space.size / 2
    assert {(0, line if sign > 0 else 19 - line, line) for line in range(20)} <= set(tried)


def test_bisection_steps_over_an_anomaly():
    space, tried = Space([], parse_axes(["load=0..99"])), []
    search = Search(space, "bisect", 100, 0, Goal("load", (Term("load"),)))
    search.run(lambda points: tried.extend(points) or [each[1] >= 30 and each[1] != 49 for each in points])
    assert (0, 30) in tried


def test_a_sample_is_seeded_and_grows(trace, tmp_path):
    def sample(budget, **more):
        vary = [f"{COUNT}=1..20", "queues.a.weight=1..9999", "queues.b.weight=1..9999"]
        return lab.sweep(trace, "fifo", vary=vary, budget=budget, **more)

    small, large = sample(3, out=tmp_path / "out"), sample(5, out=tmp_path / "out")
    assert (large.variants.height, large.summary["reused"]) == (5, 3)
    assert set(sample(3, seed=1).variants["name"]).isdisjoint(small.variants["name"])
    space = Space(["fifo", "sjf"], parse_axes(["load=1..30"]))
    assert sorted(space.shuffled(3)) == [space.point(number) for number in range(60)]


def test_an_slo_has_to_hold_with_every_seed(write):
    scenario = {
        "nodes": [{"name": "gpu", "count": 2, "resources": {"gpu": 2}}],
        "jobs": [
            {"name": "small", "count": 2, "duration": 100, "requests": {"gpu": 1}},
            {"name": "large", "duration": 100, "requests": {"gpu": 2}},
        ],
    }
    path, random = write("trace.json", json.dumps(scenario)), "policy.placement=random"
    waits = [lab.run(path, "fifo", set=random, seed=seed).summary["metrics"]["wait_mean"] for seed in range(6)]
    result = lab.sweep(path, "fifo", vary=random, seeds=6, slo="wait_mean < 33")
    assert result.variants["wait_mean"][0] == pytest.approx(sum(waits) / 6)
    assert sum(waits) / 6 < 33 < max(waits) and not result.ok


def test_a_variant_that_fails_stops_no_other(trace):
    result = lab.sweep(trace, "fifo", vary=[f"{COUNT}=0,9", "policy.placement=nowhere,spread"], **FEWEST)
    assert result.variants["error"].is_null().to_list() == [False, False, False, True]
    assert "--vary 'policy.placement=nowhere'" in result.variants["error"][2]
    assert (result.summary["failed"], result.best["gpus"]) == (3, 9)


def test_a_best_that_turns_jobs_away_is_doubted(trace):
    result = lab.sweep(trace, "strict", vary="nodes.gpu.resources.gpu=1,2", set="jobs.a.requests.gpu=2")
    assert result.best["gpus"] == 2
    assert any("to rule that out, add --slo" in each for each in result.summary["warnings"])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"vary": "nodes.gpus.count=1..5000"}, "did you mean 'gpu'"),
        ({"vary": f"{COUNT}=x,y"}, "--vary 'nodes.gpu.count=x'"),
        ({"vary": ["load=1..1000", f"{COUNT}=1..1000"]}, "--budget"),
        ({"vary": ()}, "nothing to sweep"),
        ({"policy": ["fifo", "fofi"]}, "fofi"),
        ({"minimize": "wait_p96"}, "is neither a metric"),
        ({"minimize": "a.makespan"}, "whole cluster"),
        ({"minimize": "c.wait_p95"}, "no queue 'c'"),
        ({"vary": "policy.placement=spread", "minimize": "policy.placement"}, "not all numbers"),
        ({"slo": "c.wait_p95 < 1", "vary": "load=1..9999"}, "no queue 'c'"),
        ({"slo": "wait_p95 < base"}, "no base"),
        ({"search": "bisect"}, "needs an --slo"),
        ({"budget": 0}, "--budget"),
        ({"warmup": "1d"}, "--warmup"),
    ],
)
def test_bad_input_writes_nothing(trace, tmp_path, flags, words):
    with pytest.raises(lab.InputError, match=words):
        lab.sweep(trace, **{"vary": "load=1,2"} | flags, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_users_files_are_safe(trace, write, tmp_path):
    mine = write("out/report.md", "mine")
    with pytest.raises(lab.InputError, match="--force"):
        lab.sweep(trace, "fifo", out=mine.parent)
    with pytest.raises(lab.InputError, match="holds the input"):
        lab.sweep(trace, "fifo", out=tmp_path, force=True)
    assert mine.read_text() == "mine"


def test_names_stay_text(tmp_path):
    name = "<img src>"
    jobs = pl.DataFrame({"submit": 0, "duration": [5, 5], "gpu": 1, "queue": name})
    result = lab.sweep(jobs, "fifo", vary=f"queues.{name}.weight=1,2", slo=f"{name}.wait_p95 < 1h", out=tmp_path)
    for page in (result._repr_html_(), (tmp_path / "report.html").read_text(), (tmp_path / "report.md").read_text()):
        prose = page.split("```")[0]
        assert name not in prose and "&lt;img src&gt;" in prose


def test_a_recipe_draws_jobs_for_each_seed(write, tmp_path):
    recipe = write("recipe.yaml", yaml.safe_dump(yaml.safe_load(lab.show("research")["text"]) | {"jobs": 20}))
    hours = [lab.generate(recipe, out=tmp_path / str(seed), seed=seed)["gpu_hours"] for seed in (0, 1)]
    result = lab.sweep(recipe, "fifo", seeds=2, out=tmp_path / "out")
    assert result.best["metrics"]["gpu_hours"] == pytest.approx(sum(hours) / 2)
    assert lab.sweep(recipe, "fifo", seeds=2, out=tmp_path / "out").summary["reused"] == 1
