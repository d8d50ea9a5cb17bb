from pathlib import Path

import pytest

from lab.cli import dispatch

pytest_plugins = ["tests.sampling", "tests.workers"]

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "cases").is_dir():
        pytest.skip("needs ../shared, which holds the reference results and the public traces")
    return SHARED


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def call(capsys):
    def call(*arguments):
        status = dispatch([str(each) for each in arguments])
        return status, *capsys.readouterr()

    return call
