import json
import shlex
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Works in a copy of one folder of `cases`."""

    def case(name):
        shutil.copytree(CASES / name, tmp_path, dirs_exist_ok=True)
        monkeypatch.chdir(tmp_path)

    return case


@pytest.fixture
def gate(call):
    """The JSON of `lab check`, with all `failures` and the names to `accept`."""

    def gate(words, *more):
        status, out, errors = call("check", *shlex.split(words), *more, "--format=json")
        assert status in (0, 1), errors
        result = json.loads(out)
        details = [each for verdict in result["results"] for each in verdict["details"]]
        assert status == bool(details)
        for each in details:
            is_unjudged = each["message"].startswith("cannot judge: ")
            assert is_unjudged == each["message"].endswith(f"--accept {each['accept']}")
            assert shlex.quote(each["accept"] or "-") == (each["accept"] or "-")
        return result | {
            "failures": [each["message"] for each in details if not each["accept"]],
            "accept": [each["accept"] for each in details if each["accept"]],
            "changed": [(each["path"], each["before"], each["after"]) for each in result["edits"]],
        }

    return gate


@pytest.fixture
def kubectl():
    if not shutil.which("kubectl"):
        pytest.skip("needs kubectl on the PATH; conda-forge has it as kubernetes-client")
