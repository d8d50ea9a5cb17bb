import json
import os
import signal
import subprocess
import sys
import time

import pytest

import lab

LAB = [sys.executable, "-m", "lab"]


@pytest.mark.parametrize("words", [[], ["trace"]])
def test_the_demo_says_what_it_is_and_fits_a_screen(call, words):
    status, out, err = call("run", *words)
    assert (status, "bundled demo" in err, "No violations" in out) == (0, True, True)
    assert len(out.splitlines()) <= 24


def test_the_demo_tells_a_true_story(call):
    _, out, _ = call("run")
    assert "vision waited longest" in out
    lifted, textbook, _ = (line.split("#")[0].split()[1:] for line in out.split("Try next\n")[1].splitlines())
    assert "share-reclaimable finds waste once" in call(*textbook)[1]
    assert "Worth a look" not in call(*lifted)[1]
    waits = {name: each["wait_p95"] for name, each in json.loads(call(*lifted, "--format=json")[1])["queues"].items()}
    assert waits == {"vision": 7200, "language": 0, "speech": 0, "serving": 0}


def test_json_is_alone_on_standard_output(call, write):
    status, out, err = call("run", "trace", write("j.csv", "submit,duration\n0,5\n"), "--format", "json")
    assert (status, json.loads(out)["finished"], err.startswith("warning: no nodes")) == (0, 1, True)


def test_run_reports_violations_and_rejections_and_exits_0(call, write):
    text = "nodes: [{name: n, resources: {gpu: 2}}]\nqueues: [{name: q, guarantee: {gpu: 2}}]\n"
    text += "jobs: [{name: a, requests: {gpu: 1}}, {name: b, requests: {gpu: 4}}]"
    status, out, _ = call("run", write("s.yaml", text), "-p", "greedy")
    assert status == 0
    assert "guarantee-kept is broken once (waived" in out
    assert "1 job: 1 too big for the empty cluster" in out


def test_check_exits_1_on_a_failure(call, write):
    status, out, _ = call("check", write("s.yaml", "jobs: [{name: a}]\nexpect: [{at: 0, running: {a: 2}}]"))
    assert (status, "running of a is 1, expected 2" in out, "0 passed, 1 failed" in out) == (1, True, True)


@pytest.mark.parametrize("command", ["run", "show"])
def test_names_stay_text(call, write, command):
    _, out, _ = call(command, write("s.yaml", 'jobs: [{name: a, queue: "[red]x:smile:\\e[2J"}]'))
    assert "[red]x:smile:\\x1b[2J" in out


def test_all_that_is_listed_can_be_shown(call):
    _, listing, _ = call("list")
    for name in (name for kind in ("policies", "traces", "recipes") for name in lab.list()[kind]):
        status, out, _ = call("show", name)
        assert (name in listing, status, len(out) > 100) == (True, 0, True)


def imports_of(code, **environment):
    script = f"import sys; from lab.cli import dispatch; dispatch({code!r}); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True, env=os.environ | environment
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    assert not imports_of(["--help"]) & {"polars", "numpy", "numba", "rich", "pydantic", "yaml"}


def test_the_demo_needs_no_compile(tmp_path):
    assert "numba" not in imports_of(["run"], LAB_CACHE_DIR=str(tmp_path), LAB_JIT="auto")


def test_a_compile_announces_itself_and_can_be_interrupted(tmp_path):
    with subprocess.Popen(
        [*LAB, "compile"], stderr=subprocess.PIPE, text=True, env=os.environ | {"LAB_CACHE_DIR": str(tmp_path)}
    ) as process:
        assert "happens once" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130


def test_a_second_process_finds_the_cache_filled():
    lab.compile()
    done = subprocess.run(
        [*LAB, "compile", "-p", "easy", "--format", "json"], capture_output=True, text=True, check=True
    )
    assert (json.loads(done.stdout)["compiled"], done.stderr) == (False, "")


def test_ctrl_c_leaves_nothing_half_written(tmp_path):
    lab.generate(jobs=300_000, out=tmp_path / "trace")
    command = [*LAB, "run", tmp_path / "trace", "--out", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | {"LAB_JIT": "never"}) as process:
        while not list(tmp_path.glob(".lab-*/events.parquet")) and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, "Interrupted.")
    assert [path.name for path in tmp_path.iterdir()] == ["trace"]


def test_a_recipe_given_as_a_trace_points_to_generate(call):
    status, _, err = call("check", "research")
    assert (status, "`lab generate research" in err) == (2, True)


def test_a_report_cannot_take_the_place_of_the_summary(call, tmp_path):
    status, _, err = call("run", "--out", tmp_path / "o", "--report", tmp_path / "o/summary.json")
    assert (status, "where --out puts the summary" in err, list(tmp_path.iterdir())) == (2, True, [])


def test_lint_reads_a_table_with_a_map(call, write):
    table = write("runs.csv", "created,runtime,num_gpus\n0,10,1\n")
    nodes = write("nodes.yaml", "nodes: [{name: n, resources: {gpu: 2}}]")
    assert call("lint", table, nodes)[0] == 2
    assert call("lint", table, nodes, "--map", "submit=created,duration=runtime,gpu=num_gpus")[0] == 0
