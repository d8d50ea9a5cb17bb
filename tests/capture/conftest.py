import pytest

from tests.support.stand_in_kubectl import StandInKubectl, small_cluster


@pytest.fixture
def kubectl(tmp_path, monkeypatch):
    """It serves the small cluster, and the working folder is empty."""
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    return StandInKubectl(tmp_path / "bin", monkeypatch, small_cluster())
