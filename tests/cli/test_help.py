"""Each `--help` has examples, and they work as they are printed."""

import io
import re
import shlex

import pytest

from lab.cli.commands import lab
from tests.imports.samples import SAMPLES
from tests.support.manifests import MONDAY, listed
from tests.support.stand_in_kubectl import StandInKubectl, small_cluster
from tests.support.tables import RUNS


@pytest.fixture
def users_folder(write, tmp_path, monkeypatch):
    """With the files that the examples name, a `kubectl`, and the answer of that on standard input."""
    StandInKubectl(tmp_path / "bin", monkeypatch, small_cluster())
    write("sacct.txt", SAMPLES["sacct"])
    write("nodes.yaml", "nodes: [{name: n, count: 2, resources: {cpu: 8, memory: 8Gi, gpu: 8}}]")
    write("runs.csv", RUNS)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(listed(*MONDAY).encode())))
    monkeypatch.chdir(tmp_path)


@pytest.mark.sampled(3)
@pytest.mark.parametrize("command", ["", *lab.commands])
def test_the_examples_run(call, users_folder, command):
    status, text, _ = call(*command.split(), "--help")
    examples = re.search(r"^  Examples:\n((?:    .*\n)+)", text, re.MULTILINE)[1].splitlines()
    assert (status, f"lab {command}" in examples[0]) == (0, True)
    for example in examples:
        program, *arguments = shlex.split(example.rpartition(" | ")[2], comments=True)
        status, out, err = call(*arguments)
        assert (program, status, bool(out)) == ("lab", int(example.endswith("# exits 1")), True), (example, err)


def test_no_summary_of_a_command_is_cut_short(call):
    assert "...\n" not in call("--help")[1].partition("Commands:")[2]
