"""Kubernetes' ResourceQuotas as kernels read them: a part of the inputs, and empty if there are none.

A *limit* is one key of one ResourceQuota, such as its `requests.cpu`. Limits are numbered through the batch. Each edit
of the ResourceQuotas makes a new *revision* of their amounts.
"""

from lab.kernel.jit import Grid, Int32, Record, State, Table


class Charge(Record):
    """What one pod takes of one limit of its namespace."""

    amount: int
    limit: Int32
    is_in_scope: bool  # if not, it takes nothing. Volcano's plugin counts it all the same
    is_unspecified: bool  # the pod does not state the amount, and is refused for that


class Charges(Record):
    first: Int32
    end: Int32


class ResourceQuotas(State):
    of_shape: Table[Charges]
    charges: Table[Charge]
    resources: Table[Int32]  # by limit; NONE if it counts pods, or a resource that no pod asks for
    hard: Grid[int]  # by revision and limit; NEVER where there is none
    since: Table[int]  # by revision; NONE for a trace's first
    first_revisions: Table[Int32]  # by trace


def no_resource_quotas() -> ResourceQuotas:
    return ResourceQuotas(of_shape=0, charges=0, resources=0, hard=(0, 0), since=0, first_revisions=0)
