"""What a sketch has that a plain one has not. What a shrunk one still has, its finding needs."""

import numpy as np

from lab.kernel.generator.genes import FLAVOR_RESOURCES, TASKS_A_JOB, EditGene, JobGene, NodeGene, QueueGene, TaskGene
from lab.kernel.generator.setup import Genes, tables_of


def needs_of(sketch: Genes) -> frozenset[str]:
    tables = tables_of(sketch)
    nodes, queues, edits, jobs, tasks = (table.T for table in tables.values())
    edited = edits[EditGene.GENE]
    has = {
        "a lost node": nodes[NodeGene.REMOVED_AFTER],
        "a new node": nodes[NodeGene.ADDED_AT],
        "a limit on pods": nodes[NodeGene.POD_LIMIT],
        "a change to a queue": edits[EditGene.AFTER],
        "a tree of queues": queues[QueueGene.PARENT],
        **{
            words: np.append(
                queues[first : first + FLAVOR_RESOURCES], (first <= edited) & (edited < first + FLAVOR_RESOURCES)
            )
            for words, first in (("a capability", QueueGene.CAPABILITY), ("a guarantee", QueueGene.GUARANTEE))
        },
        "two flavors": queues[QueueGene.FLAVORS],
        "strict FIFO": queues[QueueGene.STRICT_FIFO],
        "preemption within a queue": queues[QueueGene.WITHIN_QUEUE],
        "preemption while borrowing": queues[QueueGene.WHILE_BORROWING],
        "priorities": jobs[JobGene.PRIORITY],
        "a job that is not preemptible": jobs[JobGene.PINNED],
        "a job of two tasks": tasks[TaskGene.PRESENT][1::TASKS_A_JOB],
        "an elastic job": np.append(tasks[TaskGene.SLACK], jobs[JobGene.LOOSE]),
        "a selector": tasks[TaskGene.SELECTOR],
        "a shared GPU": tasks[TaskGene.QUARTERS],
    }
    return frozenset(words for words, genes in has.items() if genes.any())
