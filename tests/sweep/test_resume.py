import json
import os
import signal
import subprocess
import sys

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab

VARY = "nodes.gpu.count=1..40"


def test_threads_change_nothing(trace):
    one, two = (lab.sweep(trace, ["fifo", "srtf"], vary="load=1..3", threads=threads) for threads in (1, 2))
    assert_frame_equal(one.variants, two.variants, check_exact=True)


@pytest.mark.thorough
def test_a_sweep_goes_on_after_ctrl_c_and_a_kill(trace, tmp_path, under_way, stored):
    out, counts = tmp_path / "out", []
    for sign, status in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        process = under_way(out, trace, "-p", "fifo", "--vary", VARY, "--threads", 1)
        process.send_signal(signal.SIGSTOP)
        with pytest.raises(lab.InputError, match="another sweep is running"):
            lab.sweep(trace, "fifo", vary=VARY, out=out)
        process.send_signal(sign)
        process.send_signal(signal.SIGCONT)
        assert process.wait() == status
        counts.append(stored(out))
        assert [each.name for each in out.iterdir()] == ["runs.sqlite"]
    assert 0 < counts[0] < counts[1] < 40
    assert lab.sweep(trace, "fifo", vary=VARY, out=out).summary["reused"] == counts[1]
    whole = lab.sweep(trace, "fifo", vary=VARY).variants
    assert_frame_equal(pl.read_parquet(out / "variants.parquet"), whole, check_exact=True)


@pytest.mark.thorough
def test_a_changed_input_is_noticed(trace, write, tmp_path):
    policy = write("mine.yaml", "extends: fifo")

    def again(**flags):
        return lab.sweep(trace, policy, vary="load=1,2", out=tmp_path / "out", **flags).summary

    first, text = again(), trace.read_text()
    assert again()["reused"] == 2
    trace.write_text(text.replace("100", "200"))
    changed = again()
    assert changed["reused"] == 0 and "has changed" in changed["warnings"][0]
    assert changed["best"]["metrics"] != first["best"]["metrics"]
    trace.write_text(text)
    assert again()["reused"] == 2
    assert [again(**flag)["reused"] for flag in ({"set": "nodes.gpu.count=3"}, {"warmup": 10}, {"seed": 1})] == [0] * 3
    policy.write_text("extends: sjf")
    assert again()["reused"] == 0


@pytest.mark.thorough
def test_another_process_knows_each_policy_again(trace, tmp_path):
    policies = [word for name in ("volcano", "kueue-fair", "edl", "las") for word in ("-p", name)]
    command = [sys.executable, "-m", "lab", "sweep", trace, *policies, "--out", tmp_path / "out", "--format", "json"]
    printed = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert [json.loads(each)["reused"] for each in printed] == [0, 4]


def test_a_changed_frame_is_noticed(tmp_path):
    def reused(duration):
        jobs = pl.DataFrame({"submit": 0, "duration": [duration], "gpu": 1})
        return lab.sweep(jobs, "fifo", out=tmp_path).summary["reused"]

    assert [reused(5), reused(5), reused(6)] == [0, 1, 0]


def test_a_damaged_journal_is_named(trace, write):
    with pytest.raises(lab.InputError, match=r"runs\.sqlite is damaged"):
        lab.sweep(trace, "fifo", out=write("out/runs.sqlite", "no database " * 100).parent)
