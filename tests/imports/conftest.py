import pytest

from lab.cli import dispatch


@pytest.fixture
def refusal(capsys, tmp_path):
    """What `lab import` says of bad input, having written nothing."""

    def refusal(*arguments):
        status = dispatch(["import", *map(str, arguments), "--out", str(tmp_path / "refused")])
        out, err = capsys.readouterr()
        assert (status, out, err.count("\n"), (tmp_path / "refused").exists()) == (2, "", 1, False), err
        return err

    return refusal
