"""`--force` replaces like with like, two runs never share a folder, and a killed run is in nobody's way."""

import itertools
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import lab
from lab.formats.output import output_folder
from lab.formats.staging import move_into_place
from tests.support.disks import contents

RELEASED = Path(__file__).with_name("format-1")
WRITING = {
    "run": "run small.yaml --out out",
    "import": "import small.yaml --out out",
    "generate": "generate --jobs 5 --out out",
    "sweep": "sweep small.yaml -p volcano --vary load=1,2 --out out",
    "export": "export small.yaml --to volcano --out out",
    "fuzz": "fuzz -p fifo --only 1 --keep --out out",
}
each_command = pytest.mark.parametrize("command", WRITING)


@pytest.fixture
def do(home, call):
    return lambda command, *more: call(*WRITING[command].split(), *more)


@pytest.mark.parametrize("first", WRITING)
def test_only_the_same_kind_is_replaced(do, home, first):
    assert do(first)[0] == 0
    shutil.copytree("out", "before")
    before = contents(home / "before")
    for second in WRITING:
        status, pair = do(second, "--force")[0], {first, second}
        if first == second or pair == {"import", "generate"}:
            assert status == (2 if (first, second) == ("import", "generate") else 0)  # its changes would stay
        else:
            assert status == (2 if "run" in pair and pair & {"import", "generate", "sweep"} else 0)
            assert before.items() <= contents(home / "out").items()
        shutil.rmtree("out")
        shutil.copytree("before", "out")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *itertools.product(["run", "import", "generate"], ["jobs.parquet", "jobs.csv"]),
        *itertools.product(["run", "sweep"], ["summary.json"]),
        *itertools.product(["import", "generate"], ["nodes.parquet", "nodes.csv"]),
        *itertools.product(["sweep"], ["report.md", "variants.parquet", "best/cluster.yaml"]),
        *itertools.product(["export"], ["manifests.yaml", "steps.sh"]),
        *itertools.product(["fuzz"], ["trace-1.yaml", "trace/jobs.parquet"]),
    ],
)
def test_a_file_of_the_users_stays(do, write, command, name):
    mine = write(f"out/{name}", '{"mine": 1}')
    if mine.suffix == ".parquet":
        pl.DataFrame({"submit": [0], "duration": [1]}).write_parquet(mine)
    before = mine.read_bytes()
    status, _, errors = do(command, "--force")
    assert (status, mine.name in errors, mine.read_bytes()) == (2, True, before)


def test_kept_traces_and_a_trace_do_not_replace_each_other(do, call):
    assert call("generate", "--jobs", 5, "--traces", 2, "--out", "out/trace")[0] == 0
    assert "is part of a trace" in do("fuzz", "--force")[2]
    shutil.rmtree("out")
    assert do("fuzz")[0] == 0
    assert "findings of `lab fuzz`" in call("generate", "--jobs", 5, "--out", "out/trace", "--force")[2]


@pytest.mark.parametrize(("folder", "same", "other"), [("trace", "generate", "run"), ("result", "run", "generate")])
def test_what_the_first_release_wrote_has_its_kind(do, folder, same, other):
    shutil.copytree(RELEASED / folder, "out")
    assert [do(command, "--force")[0] for command in (other, same)] == [2, 0]


def test_a_report_replaces_no_data(do, call, write):
    do("run")
    write("notes.md", "mine")
    for words in ("run small.yaml --report notes.md", "compare small.yaml -p fifo --report out/summary.json"):
        status, _, errors = call(*words.split(), "--force")
        assert (status, "is not a lab report; name another, or remove it" in errors) == (2, True)


def test_a_report_may_go_into_the_new_folder(do, home):
    assert do("run", "--report", "out/report.md")[0] == 0
    assert len(list((home / "out").iterdir())) == 5


def sweep(nodes, policy="volcano", **flags):
    return lab.sweep("small.yaml", policy, vary=f"nodes.n.count={nodes}", out="out", **flags)


@pytest.mark.parametrize("name", ["cluster.yaml", "policy.yaml", "manifests.yaml"])
def test_an_edited_best_file_stays(home, name):
    sweep(2)
    sweep(3)
    edited = home / "out/best" / name
    edited.write_text(mine := edited.read_text() + "# mine\n")
    for force in (False, True):
        with pytest.raises(lab.InputError, match=f"{name} has changed since a sweep wrote it"):
            sweep(4, "fifo", force=force)
    assert edited.read_text() == mine
    edited.unlink()
    sweep(4, "fifo")
    assert sorted(each.name for each in edited.parent.iterdir()) == ["cluster.yaml", "policy.yaml"]


@pytest.mark.parametrize(
    ("report", "best", "nodes", "is_replaced"),
    [(1, 1, 3, True), (1, 60, 3, False), (0, 0, 3, False), (0, 0, 2, True)],
    ids=["untouched", "touched later", "a copy", "a copy with the same best"],
)
def test_best_files_without_digests(home, report, best, nodes, is_replaced):
    sweep(2)
    with closing(sqlite3.connect("out/runs.sqlite")) as base:
        base.execute("DROP TABLE written")
    for pattern, time in (("summary.json", 0), ("report.md", report), ("best/*", best)):
        for path in (home / "out").glob(pattern):
            os.utime(path, (time, time))
    if is_replaced:
        sweep(nodes)
    else:
        with pytest.raises(lab.InputError, match="has changed since a sweep wrote it"):
            sweep(nodes)
    assert f"count: {nodes if is_replaced else 2}" in (home / "out/best/cluster.yaml").read_text()


@each_command
@pytest.mark.parametrize("is_new", [True, False])
def test_of_two_runs_the_second_is_refused(do, home, command, is_new):
    if not is_new:
        (home / "out").mkdir()
    with output_folder(Path("out"), force=True) as output:
        output.write_json("summary.json", "first")
        for flags in ([], ["--force"]):
            status, _, errors = do(command, *flags)
            assert (status, "another run is writing out" in errors) == (2, True)
    assert contents(home / "out") == {Path("summary.json"): b'"first"\n'}
    assert not list(home.glob(".lab-*"))


def test_a_run_that_is_overtaken_is_refused(do, home):
    def overtaken():
        with output_folder(Path("out"), force=False) as output:
            output.write_json("summary.json", "slow")
            (home / "out").mkdir()
            assert do("run")[0] == 0

    with pytest.raises(lab.InputError, match="another run"):
        overtaken()
    assert "outcomes" in (home / "out/summary.json").read_text()


@each_command
@pytest.mark.parametrize("is_new", [True, False])
def test_what_a_kill_left_is_tidied_up(do, home, write, command, is_new):
    if not is_new:
        write("out/.lab-0123abcd.part/jobs.parquet", "half")
    program = "import os, pathlib, lab.formats.staging as s\nwith s.claimed(pathlib.Path('out')): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 9
    assert list(home.rglob(".lab-*"))
    assert do(command)[0] == 0
    assert not list(home.rglob(".lab-*"))


def test_ctrl_c_waits_for_the_last_file(write, tmp_path, monkeypatch):
    def replace_and_interrupt(part, place):
        monkeypatch.undo()
        part.replace(place)
        raise KeyboardInterrupt

    places = {write(f"{name}.part", name): tmp_path / name for name in "ab"}
    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        move_into_place(places)
    assert contents(tmp_path) == {Path("a"): b"a", Path("b"): b"b"}
