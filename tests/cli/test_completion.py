import os
import re
import shutil
import subprocess
import sys

import pytest
from click.shell_completion import ShellComplete

import lab
from lab.cli import commands
from lab.model.invariants import INVARIANTS

FILES, FOLDERS = ["<file>"], ["<dir>"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def offered(line):
    *words, start = line.split(" ")
    items = ShellComplete(commands.lab, {}, "lab", "_LAB_COMPLETE").get_completions(words, start)
    return sorted(item.value if item.type == "plain" else f"<{item.type}>" for item in items)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("comp", ["compare", "compile"]),
        ("run --inv", ["--invariant"]),
        ("run guarantee-r", ["guarantee-raised"]),
        ("run demo -p kueue-", ["kueue-0.19", "kueue-fair"]),
        ("compare demo -p strict -p ea", ["easy"]),
        ("compare res", ["research"]),
        ("check demo dem", ["demo"]),
        ("fuzz --against edl-f", ["edl-fixed"]),
        ("fuzz --invariant gang", ["gang-atomic"]),
        ("export demo --to k", ["kueue"]),
        ("run ./", FILES),
        ("run demo -p mine", FILES),
        ("import ", FILES),
        ("run demo --report ", FILES),
        ("run demo --out ", FOLDERS),
    ],
)
def test_what_is_offered(line, expected):
    assert offered(line) == expected


def test_the_names_are_those_that_the_lab_takes():
    listed = lab.list()
    assert offered("run -p ") == sorted(listed["policies"])
    assert offered("run ") == sorted(listed["traces"])
    assert offered("generate ") == sorted(listed["recipes"])
    assert offered("check --invariant ") == sorted([*INVARIANTS, "all"])


def test_a_bundled_name_does_not_hide_a_file(write):
    write("demo-2.yaml", "")
    write("demos/jobs.csv", "")
    assert offered("run dem") == ["demo", "demo-2.yaml", "demos/"]


def test_whatever_takes_a_name_or_a_path_is_completed():
    for name, command in commands.lab.commands.items():
        for option in command.params:
            if option.metavar in ("POLICY", "FILE", "DIR", "TRACE", "BASE") and option.opts[0].startswith("-"):
                assert offered(f"{name} {option.opts[0]} "), (name, option.name)


def test_a_tab_imports_nothing_heavy():
    asked = {"_LAB_COMPLETE": "bash_complete", "COMP_WORDS": "lab run demo --map a=b -p stri", "COMP_CWORD": "6"}
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "lab"], capture_output=True, text=True, env=os.environ | asked
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.stdout, "click" in imported) == ("plain,strict\n", True)
    assert not imported & {"polars", "numpy", "numba", "rich", "pydantic", "yaml"}


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("bash", '{}; COMP_WORDS=(lab run -p stri); COMP_CWORD=3; _lab_completion lab; echo "${{COMPREPLY[@]}}"'),
        (
            "zsh",
            "compdef() :; compadd() print $completions; {}; words=(lab run -p stri); CURRENT=4; _lab_completion",
        ),
        ("fish", "{}; complete --do-complete 'lab run -p stri'"),
    ],
)
def test_the_line_in_the_help_sets_a_shell_up(call, write, shell, script):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    program = write("bin/lab", f'#!/bin/sh\nexec "{sys.executable}" -m lab "$@"\n')
    program.chmod(0o755)
    line = re.search(rf"^ +{shell}: +(.*)", call("--help")[1], re.MULTILINE)[1]
    path = {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", "HOME": str(program.parent)}
    done = subprocess.run([shell, "-c", script.format(line)], capture_output=True, text=True, env=os.environ | path)
    assert done.stdout.split() == ["strict"], done.stderr
