"""The rows of the sketch at hand."""

from lab.kernel.generator.genes import EDITS, JOBS, NODES, QUEUES, TASKS_A_JOB, QueueGene
from lab.kernel.generator.state import Sketcher
from lab.kernel.jit import Grid, Table, kernel


@kernel
def node_at(s: Sketcher, slot: int) -> Table[int]:
    return s.nodes[s.task.row * NODES + slot]


@kernel
def queue_at(s: Sketcher, slot: int) -> Table[int]:
    return s.queues[s.task.row * QUEUES + slot]


@kernel
def edit_at(s: Sketcher, slot: int) -> Table[int]:
    return s.edits[s.task.row * EDITS + slot]


@kernel
def job_at(s: Sketcher, slot: int) -> Table[int]:
    return s.jobs[s.task.row * JOBS + slot]


@kernel
def task_at(s: Sketcher, job: int, slot: int) -> Table[int]:
    return s.tasks[(s.task.row * JOBS + job) * TASKS_A_JOB + slot]


@kernel
def clear(row: Table[int]) -> None:
    for gene in range(len(row)):
        row[gene] = 0


@kernel
def copy(source: Table[int], target: Table[int]) -> None:
    for gene in range(len(source)):
        target[gene] = source[gene]


@kernel
def is_alike(one: Table[int], other: Table[int]) -> bool:
    for gene in range(len(one)):
        if one[gene] != other[gene]:
            return False
    return True


@kernel
def is_leaf(queues: Grid[int], first: int, slot: int) -> bool:
    """Among the queues from row `first` on."""
    for child in range(slot + 1, QUEUES):
        if queues[first + child][QueueGene.PARENT] == slot + 1:
            return False
    return queues[first + slot][QueueGene.PRESENT] > 0
