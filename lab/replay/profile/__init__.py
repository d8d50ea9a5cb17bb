"""A run over time, reduced to what a report draws."""

from lab.model.comparison import Profile
from lab.model.policy import Policy
from lab.model.units import SECOND
from lab.replay.driver import Replayed
from lab.replay.profile.course import Course
from lab.replay.profile.gantt import gantt
from lab.replay.profile.idle import idle_gpu_hours
from lab.replay.profile.levels import cluster_levels, queue_levels
from lab.replay.profile.timelines import timelines


def profile(replayed: Replayed, policy: Policy, warmup: int) -> Profile:
    """Of the batch's first trace. It needs the requests and the moves."""
    course = Course(replayed, int(replayed.trace.ids[0]))
    levels = cluster_levels(course)
    return Profile(
        course.number,
        course.began / SECOND,
        course.ended / SECOND,
        levels,
        queue_levels(course),
        idle_gpu_hours(course, min(course.began + warmup, course.ended), policy.traits.keeps_guarantees),
        timelines(replayed),
        gantt(course),
    )
