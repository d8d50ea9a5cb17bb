"""Higher priority first, evicting the jobs that have run least; GPUs are packed, and no user takes over the cluster."""

extends = "fifo"


def order(job):
    return -job.priority


def admit(job, user, cluster, most_of_cluster=0.5):
    return user.held_gpus == 0 or user.held_gpus + job.gpus <= most_of_cluster * cluster.gpus


def score(pod, node):
    return pod.gpus - node.free_gpus


def victim(job, other):
    return other.ran * other.held_gpus if other.priority < job.priority else None
