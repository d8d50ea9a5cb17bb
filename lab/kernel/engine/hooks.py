"""How a kernel calls a policy that is written in Python, and what that policy sees.

A hook is the address of a function, so the engine need not be compiled again for it. Its arguments are *views*: rows of
floats, whose columns the enums below name. The rows of queues, users and the cluster persist between calls, and have
further columns for the policy's own variables.
"""

import math

from lab.kernel.jit import NEVER, Grid, Int32, KernelEnum, Record, State, Table, call_address, kernel

MANTISSA = 2**50
LEAST_EXPONENT = -1075


class Hook(KernelEnum):
    ORDER = 0
    ADMIT = 1
    SCORE = 2
    VICTIM = 3
    ACCOUNT = 4


class View(KernelEnum):
    JOB = 0
    QUEUE = 1
    USER = 2
    OTHER = 3
    OTHER_QUEUE = 4
    OTHER_USER = 5
    CLUSTER = 6
    POD = 7
    NODE = 8


class JobField(KernelEnum):
    NUMBER = 0
    SUBMIT = 1
    ESTIMATE = 2
    DURATION = 3
    PRIORITY = 4
    PODS = 5
    MIN_PODS = 6
    GPUS = 7
    CPUS = 8
    MEMORY = 9
    WAITED = 10
    RAN = 11
    EVICTIONS = 12
    HELD_GPUS = 13
    HELD_FOR = 14
    IS_DONE = 15


class QueueField(KernelEnum):
    NUMBER = 0
    WEIGHT = 1
    PRIORITY = 2
    HELD_GPUS = 3
    HELD_CPUS = 4
    GPU_CAPABILITY = 5
    GPU_GUARANTEE = 6
    GPU_DESERVED = 7


class UserField(KernelEnum):
    NUMBER = 0
    HELD_GPUS = 1
    RUNNING_JOBS = 2


class ClusterField(KernelEnum):
    NOW = 0
    GPUS = 1
    CPUS = 2
    HELD_GPUS = 3
    RUNNING_JOBS = 4


class PodField(KernelEnum):
    GPUS = 0
    CPUS = 1
    MEMORY = 2


class NodeField(KernelEnum):
    NUMBER = 0
    GPUS = 1
    CPUS = 2
    MEMORY = 3
    FREE_GPUS = 4
    FREE_CPUS = 5
    FREE_MEMORY = 6


class Call(Record):
    hook: int
    has_failed: bool


class Views(State):
    """All that a hook is given."""

    call: Call
    rows: Table[int]  # by view: its row in its table
    parameters: Table[float]
    jobs: Grid[float]
    queues: Grid[float]
    users: Grid[float]
    cluster: Grid[float]
    pods: Grid[float]
    nodes: Grid[float]


class HookSlot(Record):
    address: int  # 0 if the policy has no such hook
    views: int  # a bit for each that it takes


class JobHistory(Record):
    """A job's time on the cluster."""

    since: int  # when its pods were last accounted for
    ran: int  # until then
    held: int  # milli-GPUs
    evictions: Int32
    is_done: bool


class Hooks(State):
    slots: Table[HookSlot]  # by hook
    views: Views
    user_of: Table[Int32]  # by job, from 1; 0 or empty for a job with no user
    histories: Table[JobHistory]  # by job; empty unless the scheduler keeps them


def no_hooks() -> Hooks:
    grids = dict.fromkeys(("jobs", "queues", "users", "cluster", "pods", "nodes"), (0, 0))
    return Hooks(slots=len(Hook), views=Views(rows=0, parameters=0, **grids), user_of=0, histories=0)


@kernel
def has_hook(hooks: Hooks, hook: int) -> bool:
    return hooks.slots[hook].address != 0


@kernel
def call_hook(hooks: Hooks, hook: int) -> float:
    """Calls a hook whose views are filled in.

    If it fails, they are left as they are, so that Python can find out why.
    """
    hooks.views.call.hook = hook
    result = call_address(hooks.slots[hook].address, hooks.views)
    if hooks.views.call.has_failed or math.isnan(result):
        raise FloatingPointError("a hook has failed")
    return result


@kernel
def as_key(number: float) -> int:
    """Maps a float to an integer, keeping the order to 15 digits."""
    if math.isinf(number):
        return NEVER - 1 if number > 0 else 1 - NEVER
    fraction, exponent = math.frexp(abs(number))
    key = 0 if number == 0 else (exponent - LEAST_EXPONENT) * MANTISSA + int((2 * fraction - 1) * MANTISSA)
    return key if number > 0 else -key
