"""A reader that has left, and a full disk behind standard output."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab import cli
from tests.support.stand_in_kubectl import StandInKubectl, small_cluster

PRINTING = [
    "run small.yaml",
    "capture --out out",
    "check small.yaml",
    "compare small.yaml -p fifo -p easy",
    "explain small.yaml j-1 --no-remedies",
    "export small.yaml --to volcano",
    "fuzz -p fifo --traces 1",
    "generate --jobs 5 --out out",
    "import small.yaml",
    "lint small.yaml",
    "list",
    "show small.yaml",
    "sweep small.yaml --vary load=1,2 --out out",
    "compile -p fifo",
]
OTHER_FORMS = ["list --format json", "check small.yaml --format junit", "check small.yaml --format github", "--help"]
FULL = Path("/dev/full")


def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    return os.fdopen(writer, "w")


@pytest.fixture
def main(home, monkeypatch):
    """The real entry point, without the cost of a process."""
    StandInKubectl(home / "bin", monkeypatch, small_cluster())

    def main(command, out):
        with monkeypatch.context() as patch, out, (home / "errors").open("w") as errors:
            patch.setattr("lab.commands.compile.load_kernels", lambda *_: None)
            patch.delenv("GITHUB_STEP_SUMMARY", raising=False)
            patch.setattr(cli.Interrupts, "listen", lambda _: None)
            patch.setattr(os, "_exit", sys.exit)
            for name, value in (("argv", ["lab", *command.split()]), ("stdout", out), ("stderr", errors)):
                patch.setattr(sys, name, value)
            with pytest.raises(SystemExit) as left:
                cli.main()
            with contextlib.suppress(cli.StreamError):
                sys.stdout.close()
        said = (home / "errors").read_text().splitlines()
        return left.value.code, [line for line in said if not line.startswith("warning: ")]

    return main


def test_every_command_is_tried():
    assert {command.split()[0] for command in PRINTING} == set(cli.lab.commands)


@pytest.mark.parametrize("command", [*PRINTING, *OTHER_FORMS])
def test_a_closed_pipe_ends_it_quietly_and_is_no_failed_check(main, command):
    assert main(command, closed_pipe()) == (141, [])


@pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["run small.yaml", *OTHER_FORMS])
def test_a_full_disk_is_named(main, command):
    assert main(command, FULL.open("w")) == (2, ["error: standard output cannot be written: No space left on device"])


@pytest.mark.skipif(not FULL.exists(), reason="needs /dev/full")
@pytest.mark.parametrize(("redirection", "status"), [(">&-", 0), (">&- 2>&-", 0), (">/dev/full 2>&1", 2)])
def test_in_a_shell(redirection, status):
    done = subprocess.run(["sh", "-c", f'"$0" -m lab --help {redirection}', sys.executable], capture_output=True)
    assert (done.returncode, done.stderr) == (status, b"")
