"""A run over time, reduced to what a report draws."""

from lab.model.comparison import Profile
from lab.model.policy import Policy
from lab.model.units import SECOND
from lab.replay.driver import Replayed
from lab.replay.profile.gantt import gantt
from lab.replay.profile.idle import idle_gpu_hours
from lab.replay.profile.levels import cluster_levels, queue_levels
from lab.replay.profile.run_timeline import RunTimeline
from lab.replay.profile.timelines import timelines


def profile(replayed: Replayed, policy: Policy, warmup: int) -> Profile:
    """Profiles the batch's first trace. The replay must have kept the requests and the moves."""
    run = RunTimeline(replayed, int(replayed.trace.ids[0]))
    levels = cluster_levels(run)
    return Profile(
        trace=run.number,
        began=run.began / SECOND,
        ended=run.ended / SECOND,
        levels=levels,
        queues=queue_levels(run),
        idle=idle_gpu_hours(run, min(run.began + warmup, run.ended), policy.traits.keeps_guarantees),
        timelines=timelines(replayed),
        gantt=gantt(run),
    )
