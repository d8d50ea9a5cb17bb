"""A sweep of Venus on Dask's workers, on this machine."""

import time

import lab
from tests.benchmarks.page import rough
from tests.benchmarks.timing import grid
from tests.support.loopback import local_cluster

VARIANTS = 100


def test_two_workers_against_one(benchmark, note, shared):
    """The scheduler shares the client's process."""
    from distributed import Client

    folder = shared / "traces/helios/venus-2020-09"

    def timed(client, vary):
        def clocks():
            return time.perf_counter(), time.process_time(), sum(client.run(time.process_time).values())

        before = clocks()
        assert lab.sweep(folder / "cluster_log.csv", "fifo", cluster=folder / "cluster.yaml", vary=vary, dask=client).ok
        return [now - then for now, then in zip(clocks(), before, strict=True)]

    def on(workers):
        with local_cluster(workers, LAB_JIT="always") as cluster, Client(cluster) as client:
            timed(client, "load=1..4")
            return timed(client, grid(VARIANTS))

    (one, _, _), (two, client, workers) = benchmark.pedantic(lambda: (on(1), on(2)), rounds=1)
    note("dask", "two workers against one, by the clock", {"figure": f"{rough(one / two)} times as fast"})
    for row, seconds in (("a variant on a worker", workers), ("a variant in the client and the scheduler", client)):
        note("dask", row, {"figure": f"{rough(1000 * seconds / VARIANTS)} ms of CPU"})
