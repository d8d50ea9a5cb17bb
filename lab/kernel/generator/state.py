"""The generator's state for a batch of cases, and access to the rows of the current case."""

from lab.kernel.generator.choices import EDITS, JOBS, NODES, QUEUES, TASKS_A_JOB, QueueChoice
from lab.kernel.inputs import Change, Inputs
from lab.kernel.jit import Grid, Int32, Record, State, Table, kernel


class Rules(Record):
    """What the schedulers under test accept."""

    features: int  # a bit for each
    most_pods: int  # of a task
    step: int  # in milliseconds
    has_cluster: bool  # the user gave one, so cases have only jobs
    has_objects: bool  # queues are Kueue's objects
    nests_quotas: bool  # as Volcano's webhook demands
    one_elastic_task: bool  # of a job's tasks, only the last may be elastic


class Batch(Record):
    """What one call of the generator does."""

    cases: int
    draws: bool  # if not, the choices are given
    keeps: bool  # if not, each case overwrites the rows of the last
    seed: int
    row: int  # of the current case


class Rng(Record):
    key: int
    other_key: int
    count: int
    features: int
    focus: int  # the resource that is scarce


class Limit(Record):
    resource: Int32
    amount: Int32


class LeafQueue(Record):
    """A queue that takes jobs, with the limits near which their sizes are drawn."""

    queue: Int32  # as `JobChoice.QUEUE` names it
    first_limit: Int32
    end_limit: Int32


class SummarySize(Record):
    leaves: int
    limits: int
    kinds: int


class ClusterSummary(State):
    """What drawing jobs needs to know about the cluster."""

    size: SummarySize
    leaves: Table[LeafQueue]
    limits: Table[Limit]
    kinds: Grid[Int32]  # of node: their amounts
    selectors: Table[Int32]  # by kind: one that it satisfies, or 0
    changes: Table[Change]  # the user's


class Packing(Record):
    """How the scheduler reads a scenario, and how many rows of `CaseGenerator.inputs` are filled."""

    pods_column: int  # or NONE
    pods_a_node: int
    lone_task_shrinks: bool  # the only task of a job has the job's minimum as its own
    with_quotas: bool
    jobs: int
    tasks: int
    job_classes: int
    nodes: int
    queues: int
    changes: int
    revisions: int
    quota_nodes: int
    limit_revisions: int


class CaseGenerator(State):
    rules: Rules
    batch: Batch
    rng: Rng
    summary: ClusterSummary
    packing: Packing
    numbers: Table[int]  # of the cases to draw
    nodes: Grid[Int32]
    queues: Grid[Int32]
    edits: Grid[Int32]
    resource_quotas: Grid[Int32]
    jobs: Grid[Int32]
    tasks: Grid[Int32]
    edited: Grid[Int32]  # the queues after the edits so far, and a scratch copy
    order: Table[Int32]  # of the jobs, by arrival
    queue_numbers: Table[Int32]  # by `JobChoice.QUEUE`
    constraints: Table[Int32]  # by `TaskChoice.ZONE_RULE`, and then by `TaskChoice.SELECTOR`
    quota_node_numbers: Table[Int32]
    units: Table[int]  # by resource
    inputs: Inputs


@kernel
def node_at(s: CaseGenerator, slot: int) -> Table[Int32]:
    return s.nodes[s.batch.row * NODES + slot]


@kernel
def queue_at(s: CaseGenerator, slot: int) -> Table[Int32]:
    return s.queues[s.batch.row * QUEUES + slot]


@kernel
def edit_at(s: CaseGenerator, slot: int) -> Table[Int32]:
    return s.edits[s.batch.row * EDITS + slot]


@kernel
def resource_quota_of(s: CaseGenerator) -> Table[Int32]:
    return s.resource_quotas[s.batch.row]


@kernel
def job_at(s: CaseGenerator, slot: int) -> Table[Int32]:
    return s.jobs[s.batch.row * JOBS + slot]


@kernel
def task_at(s: CaseGenerator, job: int, slot: int) -> Table[Int32]:
    return s.tasks[(s.batch.row * JOBS + job) * TASKS_A_JOB + slot]


@kernel
def clear(row: Table[int]) -> None:
    for choice in range(len(row)):
        row[choice] = 0


@kernel
def copy(source: Table[int], target: Table[int]) -> None:
    for choice in range(len(source)):
        target[choice] = source[choice]


@kernel
def is_alike(one: Table[int], other: Table[int]) -> bool:
    for choice in range(len(one)):
        if one[choice] != other[choice]:
            return False
    return True


@kernel
def is_leaf(queues: Grid[int], first: int, slot: int) -> bool:
    """Whether a queue is present and has no children. The case's queues begin at row `first`."""
    for child in range(slot + 1, QUEUES):
        if queues[first + child][QueueChoice.PARENT] == slot + 1:
            return False
    return queues[first + slot][QueueChoice.PRESENT] > 0
