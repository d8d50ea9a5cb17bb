"""The Action's last step and the hook's entry, run as their hosts would, in a repository of their own."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def git(*words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *identity, *words], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def act(change, tmp_path, tmp_path_factory, monkeypatch, write):
    """A shallow clone of a branch that cuts a quota, as a pull request's job has it."""
    for name, source in (("nodes", "nodes"), ("queues", "old")):
        write(f"my cluster/{name}.yaml", Path(f"{source}.yaml").read_text())
    git("init", "-q", "-b", "main")
    git("add", ".")
    git("commit", "-qm", "base")
    base = git("rev-parse", "HEAD")
    git("switch", "-qc", "cut")
    write("my cluster/queues.yaml", Path("queues.yaml").read_text())
    git("commit", "-qam", "cut")
    temp = tmp_path_factory.mktemp("runner")
    git("clone", "-q", "--depth=1", tmp_path.as_uri(), str(temp / "checkout"))
    monkeypatch.chdir(temp / "checkout")
    program = temp / "lab/bin/lab"
    program.parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m lab "$@"\n')
    program.chmod(0o755)

    def act(**inputs):
        known = {name: each.get("default") for name, each in ACTION["inputs"].items()} | {"base": base} | inputs
        values = {f"inputs.{name}": value for name, value in known.items()} | {"runner.temp": str(temp)}
        step = ACTION["runs"]["steps"][-1]
        own = {
            name: re.sub(r"\$\{\{ (.*?) }}", lambda found: values[found[1]], each) for name, each in step["env"].items()
        }
        own |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_STEP_SUMMARY": "summary.md"}
        return subprocess.run(["bash", "-ec", step["run"]], env=os.environ | own, capture_output=True, text=True)

    return act


def test_the_action_fails_a_change_that_hurts(act):
    done = act(trace="jobs.csv", cluster="my cluster\n", slo="rejected == 0\n\n*.wait_p95 <= base*1.1\n", report="r.md")
    assert (done.returncode, done.stderr) == (1, "Wrote r.md\n")
    assert done.stdout.startswith("::error file=my cluster/queues.yaml,line=13,")
    assert "lab check failed" in Path("summary.md").read_text()
    assert "The change hurts queue **b**" in Path("r.md").read_text()
    assert git("status", "--porcelain", "-uno") == ""


def test_without_a_base_the_action_checks_what_it_can(act):
    done = act(trace="jobs.csv", cluster="my cluster", slo="wait_mean < 1h\n*.wait_p95 <= base", base="")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "1 passed, 0 failed")
    assert done.stdout.startswith("::notice")


def commit(message):
    git("add", "-A")
    git("commit", "-qm", message)


FILES = "my cluster/nodes.yaml\n"


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("old", "new", "cluster"),
    [
        ("my cluster/queues.yaml", "my cluster/quotas.yaml", FILES + "my cluster/quotas.yaml"),
        ("my cluster", "gpus", "gpus/"),
    ],
)
def test_the_action_follows_a_rename(act, old, new, cluster):
    Path(new).parent.mkdir(exist_ok=True)
    git("mv", old, new)
    commit("rename")
    done = act(trace="jobs.csv", cluster=cluster)
    assert (done.returncode, "queue b goes from 0 s to 9.5 min" in done.stdout) == (1, True), done.stderr
    assert git("status", "--porcelain", "-uno") == ""


@pytest.mark.thorough
def test_the_action_cannot_judge_a_file_that_is_all_new(act):
    Path("my cluster/queues.yaml").unlink()
    Path("quotas.yaml").write_text("queues: [{name: a}, {name: b, capability: {gpu: 2}}]")
    commit("rewrite")
    inputs = {"trace": "jobs.csv", "cluster": FILES + "quotas.yaml"}
    done = act(**inputs)
    assert (done.returncode, "add --accept no-base-queues" in done.stdout) == (1, True)
    assert act(**inputs, accept="no-base-queues").returncode == 0


@pytest.mark.thorough
def test_the_action_takes_a_base_that_git_does_not_have(act):
    for name, source in (("rendered.yaml", "queues.yaml"), ("rendered-base.yaml", "old.yaml")):
        Path(name).write_text(Path(source).read_text())
    done = act(trace="jobs.csv", cluster=FILES + "rendered.yaml", against="rendered-base.yaml")
    assert (done.returncode, "queue b goes from 0 s to 9.5 min" in done.stdout) == (1, True)
    assert "add --accept no-base-queues" in act(trace="jobs.csv", cluster=FILES + "rendered.yaml").stdout


@pytest.mark.thorough
def test_a_policy_that_the_change_adds_has_no_base(act):
    Path("mine.conf").write_text("actions: enqueue\ntiers: []\n")
    commit("conf")
    assert "add --accept no-base-policy" in act(trace="jobs.csv", cluster="my cluster", policy="mine.conf").stdout


@pytest.mark.thorough
def test_a_draft_that_is_moved_into_the_folder_is_new(act):
    Path("draft.conf").write_text("actions: enqueue\ntiers: []\n")
    commit("draft")
    git("mv", "draft.conf", "my cluster/volcano-scheduler.conf")
    assert "newly left waiting for good" in act(trace="jobs.csv", cluster="my cluster", base="HEAD").stdout


@pytest.mark.thorough
def test_the_nodes_of_a_trace_are_watched_too(act):
    Path("trace").mkdir()
    Path("trace/jobs.csv").write_text(Path("jobs.csv").read_text())
    Path("trace/nodes.csv").write_text("name,gpu\nn,8\n")
    commit("trace")
    inputs = {"trace": "trace", "cluster": "old.yaml", "base": "HEAD"}
    assert act(**inputs).returncode == 0
    Path("trace/nodes.csv").write_text("name,gpu\nn,4\n")
    assert "file=trace/nodes.csv,line=2" in act(**inputs).stdout


@pytest.mark.thorough
def test_the_base_of_a_merge_commit_is_its_first_parent(act, tmp_path, monkeypatch):
    """The target branch has taken the cut since the pull request, which touches only a README, was opened."""
    for name in ("GITHUB_SHA", "GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH"):
        monkeypatch.delenv(name, raising=False)
    origin = ["-C", str(tmp_path)]
    git(*origin, "switch", "-qc", "readme", "main")
    (tmp_path / "README").write_text("text")
    git(*origin, "add", "README")
    git(*origin, "commit", "-qm", "readme")
    git(*origin, "switch", "-qc", "merge", "cut")
    git(*origin, "merge", "-q", "--no-ff", "readme", "-m", "merge")
    git("fetch", "-q", "--depth=1", "origin", "merge")
    git("switch", "-q", "--detach", "FETCH_HEAD")
    assert act(trace="jobs.csv", cluster="my cluster").returncode == 0
    assert act(trace="jobs.csv", cluster="my cluster", base="main").returncode == 1


def test_no_step_pastes_an_input_into_a_script():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_hook_lints_the_files_that_it_picks(call, change):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert not any(re.search(hook["files"], name) for name in (".pre-commit-config.yaml", ".github/workflows/ci.yml"))
    assert re.search(hook["files"], "deploy/queues.yaml")
    assert call(*hook["entry"].split()[1:], "queues.yaml")[0] == 0
    Path("queues.yaml").write_text(Path("queues.yaml").read_text() + "  guarantee: {resource: {nvidia.com/gpu: 6}}\n")
    assert call(*hook["entry"].split()[1:], "queues.yaml")[0] == 1
