"""On a real scheduler with two worker processes. Every socket is on 127.0.0.1."""

import json
import os
import signal
import socket

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lab
from lab.commands.fuzz import campaign
from lab.formats import sources
from lab.replay.executors import executor_for
from tests.support.loopback import local_cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with local_cluster(2, LAB_JIT="never") as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def address(client):
    client.wait_for_workers(2, timeout=120)
    return client.scheduler.address


@pytest.fixture
def many(tmp_path, monkeypatch):
    """Six traces, in several parts."""
    monkeypatch.setattr(sources, "PART_ROWS", 30)
    lab.generate(jobs=10, traces=6, out=tmp_path / "many")
    assert len(sources.open_source(tmp_path / "many").parts) > 2
    return tmp_path / "many"


def test_every_socket_is_on_loopback(client, address):
    import psutil

    processes = map(psutil.Process, [os.getpid(), *client.run(os.getpid).values()])
    assert {each.laddr.ip for process in processes for each in process.net_connections()} == {"127.0.0.1"}


def test_a_sweep_gives_the_same_table(trace, write, address, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # where the workers are not, so that they could not find the policy's file
    flags = {"policy": [write("mine.yaml", "extends: sjf").name, "strict"], "vary": "nodes.gpu.count=0..4:2"}
    here, there = (lab.sweep(trace.name, **flags, dask=dask) for dask in (None, address))
    assert_frame_equal(here.variants, there.variants, check_exact=True)
    assert there.summary["failed"] == 2


def test_a_run_of_many_traces_gives_the_same_tables(many, address):
    here, there = (lab.run(many, "fifo", dask=dask) for dask in (None, address))
    for table in ("jobs", "events", "violations"):
        assert_frame_equal(getattr(here, table), getattr(there, table), check_exact=True)
    assert here.summary | {"seconds": 0} == there.summary | {"seconds": 0}


def test_frames_and_a_client_of_the_callers(client):
    jobs = pl.DataFrame({"submit": 0, "duration": [5, 7], "gpu": 1})
    assert lab.run(jobs, "fifo", dask=client).jobs["end"].to_list() == [5, 7]
    assert client.status == "running"


def test_an_edit_that_names_nothing_in_any_part_is_refused(many, address):
    with pytest.raises(lab.InputError, match="no queue 'nobody'"):
        lab.run(many, "fifo", set="queues.nobody.weight=2", dask=address)


def test_a_fuzz_finds_the_same(address, monkeypatch):
    catches = []  # shrinking is the client's work either way, and slow when interpreted
    monkeypatch.setattr(campaign, "_causes", lambda *arguments: catches.append(arguments[-1]) or [])
    here, there = (lab.fuzz("fifo", invariant="all", traces=45, dask=dask) for dask in (None, address))
    assert any(here.broken.values()) and (here.broken, here.traces) == (there.broken, there.traces)
    first, second = ({symptom: list(numbers) for symptom, numbers in each.samples.items()} for each in catches)
    assert first == second


def test_the_task_goes_to_each_worker_once(address):
    arrival = []

    def task(item):
        arrival.append(item)
        yield os.getpid(), len(arrival)

    with executor_for(task, 1, address) as executor:
        answers = list(executor.in_order(range(30)))
    assert len(set(answers)) == 30 and len({pid for pid, _ in answers}) == 2


def test_workers_that_lack_the_parts_are_refused(address, many, monkeypatch):
    monkeypatch.setattr("lab.replay.executors.on_worker.mark", lambda _: "another file")
    with pytest.raises(lab.InputError, match=r"does not have .*jobs\.parquet"):
        lab.run(many, "fifo", dask=address)


def test_a_worker_of_another_version_is_refused(client, address, trace, tmp_path):
    def swap(version):
        from lab.replay.executors import on_worker

        before, on_worker._BUILD = on_worker._BUILD, version
        return before

    worker = [*client.nthreads()][:1]
    before = client.run(swap, "0.0.1", workers=worker)[worker[0]]
    try:
        with pytest.raises(lab.InputError, match=f"worker {worker[0]} has the lab 0.0.1"):
            lab.sweep(trace, "fifo", dask=address, out=tmp_path / "out")
    finally:
        client.run(swap, before, workers=worker)
    assert not (tmp_path / "out").exists()


@pytest.mark.thorough
def test_a_lost_worker_loses_nothing(client, address, trace, tmp_path, under_way):
    vary, victim = "nodes.gpu.count=1..40", next(iter(client.run(os.getpid).values()))
    process = under_way(tmp_path / "out", trace, "-p", "fifo", "--vary", vary, "--dask", address)
    os.kill(victim, signal.SIGKILL)
    assert not (tmp_path / "out/variants.parquet").exists()
    assert json.loads(process.communicate(timeout=300)[0])["failed"] == 0
    whole = lab.sweep(trace, "fifo", vary=vary).variants
    assert_frame_equal(pl.read_parquet(tmp_path / "out/variants.parquet"), whole, check_exact=True)


@pytest.mark.thorough
def test_workers_that_come_later_get_the_task(client, address):
    with executor_for(lambda item: iter([item * 2]), 1, address) as executor:
        client.restart(timeout=120)
        assert list(executor.in_order(range(5))) == [0, 2, 4, 6, 8]


@pytest.mark.thorough
def test_an_item_that_kills_its_workers_fails_in_the_end(address, monkeypatch):
    monkeypatch.setattr("lab.replay.executors.workers.MOST_RETURNS", 1)
    with executor_for(lambda _: os._exit(1), 1, address) as executor:
        [(_, outcome)] = executor.as_done([0])
    assert "every worker that ran this task died" in str(outcome)


@pytest.mark.thorough
def test_a_lost_scheduler_ends_the_sweep(trace, tmp_path, under_way, stored):
    with local_cluster(1, LAB_JIT="never") as cluster:
        process = under_way(tmp_path / "out", trace, "--vary", "load=1..500", "--dask", cluster.scheduler_address)
    errors = process.communicate(timeout=200)[1]
    assert (process.returncode, errors.count("\n"), "the scheduler is gone" in errors) == (2, 1, True), errors
    assert stored(tmp_path / "out") > 0


def test_an_address_without_a_scheduler(trace, monkeypatch):
    monkeypatch.setattr("lab.replay.executors.workers.CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(lab.InputError, match="no scheduler answers"):
            lab.run(trace, dask=f"127.0.0.1:{ours.getsockname()[1]}")


@pytest.mark.parametrize("address", ["", "tcp://", "127.0.0.1", "127.0.0.1:99999"])
def test_what_is_no_address_is_never_dialled(trace, address, monkeypatch):
    class Mock:
        def __init__(self, *_, **__):
            pytest.fail("dialled")

    monkeypatch.setattr("lab.replay.executors.workers.Client", Mock)
    with pytest.raises(lab.InputError, match="not a scheduler's address"):
        lab.run(trace, dask=address)
