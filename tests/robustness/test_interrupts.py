"""Ctrl-C and SIGTERM end a command that would otherwise never end."""

import signal
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")

ENDLESS = """
import pathlib, time

def order(job):
    pathlib.Path("under-way").touch()
    time.sleep(600)
"""
DEAF = """
import ctypes, pathlib

pathlib.Path("under-way").touch()
while True:
    try:
        ctypes.CDLL(None).sleep(600)
    except BaseException:
        pass

def order(job):
    return 0
"""
COMMANDS = [
    "run small.yaml -p endless.py",
    "run small.yaml -p endless.py --out out --report report.md",
    "check small.yaml -p endless.py",
    "compare small.yaml -p endless.py -p fifo --report report.md",
    "sweep small.yaml -p endless.py --vary load=1,2 --out out",
    "fuzz -p endless.py --out out",
    "explain small.yaml j-1 -p endless.py",
    "lint small.yaml -p deaf.py --out out",
    "compile -p deaf.py",
]


@pytest.fixture
def interrupted(home, write):
    write("endless.py", ENDLESS)
    write("deaf.py", DEAF)

    def interrupted(words, sign=signal.SIGINT):
        before, mark = set(home.iterdir()), home / "under-way"
        with subprocess.Popen([sys.executable, *words], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                if "-" in words:
                    process.stdin.write(b"x" * 2**20)  # more than a pipe holds, so it is being read
                    process.stdin.flush()
                while "-" not in words and not mark.exists() and process.poll() is None:
                    time.sleep(0.02)
                process.send_signal(sign)
                process.wait(60)
            finally:
                process.kill()
            assert set(home.iterdir()) - {mark} == before
            return process.returncode, process.stderr.read().decode().strip()

    return interrupted


@pytest.mark.sampled(2)
@pytest.mark.parametrize("command", [*COMMANDS, "import - --out out"])
def test_ctrl_c(interrupted, command):
    assert interrupted(["-m", "lab", *command.split()]) == (130, "Interrupted.")


@pytest.mark.parametrize("command", [COMMANDS[1], COMMANDS[-1]])
def test_sigterm(interrupted, command):
    assert interrupted(["-m", "lab", *command.split()], signal.SIGTERM) == (130, "Interrupted.")


def test_a_command_that_cannot_unwind_leaves_nothing(interrupted):
    program = """
import lab.cli, lab.commands.generate, runpy
lab.commands.generate.draw = lambda *_: runpy.run_path("deaf.py")
lab.cli.main()
"""
    assert interrupted(["-c", program, "generate", "--out", "out"]) == (130, "Interrupted.")


def test_in_python(interrupted):
    program = "import lab, os\ntry: lab.run('small.yaml', 'endless.py')\nexcept KeyboardInterrupt: os._exit(3)"
    assert interrupted(["-c", program]) == (3, "")
