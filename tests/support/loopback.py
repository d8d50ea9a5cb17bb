"""A Dask scheduler and worker processes whose every socket is on 127.0.0.1."""


def local_cluster(workers, **environment):
    import dask
    from distributed import LocalCluster

    # The scheduler would go on calling a killed worker for 30 seconds.
    dask.config.set({"distributed.comm.timeouts.connect": "10s"})
    # Some time after a worker's death, the cluster would close its nanny if it is just then restarting once more.
    dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,  # in one process, Dask finds its own address by way of a public one
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        env={"POLARS_MAX_THREADS": "1", **environment},
    )
