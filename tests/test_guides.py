"""The guides, followed step by step in an empty folder, print what they show. So does the README's demo.

A sentence like "Save this as `NAME`" makes a file of the block after it. In a `console` block, `$` starts a command,
which exits 0 unless its comment says otherwise. In the output, `...` stands for any text in a line, or alone for any
lines.
"""

import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.stand_in_kubectl import StandInKubectl, small_cluster

ROOT = Path(__file__).parents[1]
GUIDES = sorted((ROOT / "docs/guides").glob("*.md"))
BLOCK = re.compile(r"(.*?)^```(\w+)\n(.*?)^```\n", re.DOTALL | re.MULTILINE)


def assert_shows(shown, printed):
    lines = (
        r"(?:.*\n)*?" if line == "..." else re.escape(line).replace(re.escape("..."), ".*") + r" *\n"
        for line in shown.splitlines()
    )
    assert re.fullmatch("".join(lines), printed), f"the page shows:\n{shown}\nbut this is printed:\n{printed}"


def follow(session, call):
    for step in re.split(r"^\$ ", session.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program == "lab":
            status, printed, errors = call(*arguments)
        else:
            done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
            status, printed, errors = done.returncode, done.stdout, done.stderr
        assert (status, "warning" in errors) == (int(command.endswith("# exits 1")), False), f"{command}\n{errors}"
        assert_shows(shown, printed)


@pytest.mark.sampled(1)
@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide(guide, call, write, tmp_path, tmp_path_factory, monkeypatch):
    if "$ lab capture" in guide.read_text():
        StandInKubectl(tmp_path_factory.mktemp("cluster") / "bin", monkeypatch, small_cluster())
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LAB_ALLOW_CODE", raising=False)
    blocks = BLOCK.findall(guide.read_text())
    assert any(language == "console" for _, language, _ in blocks)
    for prose, language, block in blocks:
        if language == "console":
            follow(block, call)
        elif saved := re.search(r"\b[Ss]ave\b[^.]* as `([^`]+)`", prose):
            write(saved[1], block)


def test_the_readme_shows_what_the_demo_prints(call):
    (_, _, commands), (_, _, shown) = BLOCK.findall((ROOT / "README.md").read_text())[:2]
    status, printed, _ = call(*shlex.split(commands.splitlines()[0].removeprefix("uv run lab "), comments=True))
    assert status == 0
    assert_shows(shown, printed)


@pytest.mark.parametrize("shown", ["one\ntwo", "two\n...", "...\none\nthree", "one ...\n..."])
def test_other_output_is_noticed(shown):
    with pytest.raises(AssertionError):
        assert_shows(shown, "one\ntwo\nthree\n")
