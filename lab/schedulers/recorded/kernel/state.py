"""The state of `recorded`."""

from lab.kernel.containers.heap import Heap
from lab.kernel.engine.state import Sim
from lab.kernel.jit import State, Table
from lab.kernel.placement.state import Placer


class Recorded(State):
    sim: Sim
    placer: Placer
    starts: Table[int]  # by job, and never before its submit; NEVER for one that the record does not start
    due: Heap  # the jobs that wait, by their starts
