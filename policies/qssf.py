"""Quasi-shortest service first: by the GPU time that a job is expected to take, from its user's earlier jobs.

After Hu et al., "Characterization and Prediction of Deep Learning Workloads in Large-Scale GPU Datacenters", SC 2021.
The paper blends a rolling estimate like this one with a learnt model, and matches job names too. This does neither.
"""

extends = "fifo"
remember = ("jobs", "mean")


def order(job, user, cluster):
    return job.gpus * (user.mean if user.jobs else cluster.mean)


def account(job, user, cluster, weight=0.2):
    if job.is_done:
        user.jobs += 1
        user.mean += (job.ran - user.mean) * max(weight, 1 / user.jobs)
        cluster.jobs += 1
        cluster.mean += (job.ran - cluster.mean) / cluster.jobs
