"""Fair share by decayed usage, like Slurm's multifactor priority: whoever has lately used least goes first.

A user's factor is Slurm's classic 2 ** -(part of all usage / share), with an equal share for each. Age adds a little.
"""

extends = "greedy"
remember = ("usage", "as_of", "users")
reorder_every = "5m"


def decayed(holder, now, half_life):
    return holder.usage * 0.5 ** ((now - holder.as_of) / half_life)


def order(job, user, cluster, half_life=604_800, age_weight=0.1, oldest=604_800):
    part = decayed(user, cluster.now, half_life) / max(decayed(cluster, cluster.now, half_life), 1)
    return -(2 ** (-part * cluster.users) + age_weight * min(job.waited / oldest, 1))


def account(job, user, cluster, half_life=604_800):
    cluster.users += user.as_of == 0
    user.usage = decayed(user, cluster.now, half_life) + job.held_gpus * job.held_for
    cluster.usage = decayed(cluster, cluster.now, half_life) + job.held_gpus * job.held_for
    user.as_of = cluster.as_of = cluster.now
