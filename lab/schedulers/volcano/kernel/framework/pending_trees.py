"""For each queue, a treap of the first jobs of its pending job classes, in job order. Its record is `AdmissionCache`.

Each entry knows the least `minResources` below it, resource by resource, so a search passes over a whole branch in
which every job asks for too much.
"""

from lab.kernel.containers.treap import insert_below, remove
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.state import Job, Volcano
from lab.schedulers.volcano.kernel.tiers import job_precedes, update_order_keys


@kernel
def add_head(s: Volcano, job: Job) -> None:
    cache, entries = s.admission_cache, s.admission_cache.trees.entries
    update_order_keys(s, job)
    parent, below, to_left = NONE, cache.trees.roots[job.queue], False
    while below != NONE:
        parent, to_left = below, job_precedes(s, job, s.jobs[below])
        below = entries[below].left if to_left else entries[below].right
    insert_below(cache.trees, job.queue, parent, to_left, job.row, 0, 0)
    _recount_path(s, _inner_leaf(s, entries[job.row].left, False), job.row)
    _recount_path(s, _inner_leaf(s, entries[job.row].right, True), job.row)
    _recount(s, job.row)
    _recount_above(s, entries[job.row].parent)
    lower_to(cache.least_of_all, s.min_resources[job.row])
    cache.head.classes += 1


@kernel
def remove_head(s: Volcano, job: Job) -> None:
    entry = s.admission_cache.trees.entries[job.row]
    parent = entry.parent
    s.admission_cache.head.classes -= 1
    remove(s.admission_cache.trees, job.queue, job.row)
    _recount_path(s, entry.parent, parent)  # the entries that were rotated above it
    _recount_above(s, parent)


@kernel
def _inner_leaf(s: Volcano, row: int, goes_left: bool) -> int:
    """The end of the path along which the rotations for a new entry have moved others down."""
    entries, last = s.admission_cache.trees.entries, NONE
    while row != NONE:
        last, row = row, entries[row].left if goes_left else entries[row].right
    return last


@kernel
def _recount_path(s: Volcano, row: int, end: int) -> None:
    while row != NONE and row != end:
        _recount(s, row)
        row = s.admission_cache.trees.entries[row].parent


@kernel
def _recount_above(s: Volcano, row: int) -> None:
    while row != NONE and _recount(s, row):
        row = s.admission_cache.trees.entries[row].parent


@kernel
def _recount(s: Volcano, row: int) -> bool:
    """Returns whether the least amounts below the entry have changed."""
    entry, least, own = s.admission_cache.trees.entries[row], s.admission_cache.least, s.min_resources[row]
    left = own if entry.left == NONE else least[entry.left]
    right = own if entry.right == NONE else least[entry.right]
    has_changed = False
    for resource in range(len(own)):
        amount = min(own[resource], left[resource], right[resource])
        has_changed |= amount != least[row][resource]
        least[row][resource] = amount
    return has_changed


@kernel
def lower_to(least: Table[int], amounts: Table[int]) -> None:
    for resource in range(len(least)):
        least[resource] = min(least[resource], amounts[resource])


@kernel
def are_within(amounts: Table[int], room: Table[int]) -> bool:
    fits = True
    for resource in range(len(room)):
        fits &= amounts[resource] <= room[resource]
    return fits


@kernel
def may_hold_a_fit(s: Volcano, row: int, room: Table[int]) -> bool:
    """Whether a job in the branch below this row, which may be NONE, could fit the room."""
    return row != NONE and are_within(s.admission_cache.least[row], room)


@kernel
def first_head(s: Volcano, row: int, room: Table[int], after: int) -> int:
    """Goes down a branch to its first entry that may fit the room and come after the job `after`, which may be NONE."""
    entries = s.admission_cache.trees.entries
    while True:
        is_behind = after == NONE or job_precedes(s, s.jobs[after], s.jobs[row])
        below = entries[row].left if is_behind else entries[row].right
        if not may_hold_a_fit(s, below, room):
            return row if is_behind else _next_above(s, row)
        row = below


@kernel
def next_head(s: Volcano, row: int, room: Table[int]) -> int:
    """The next entry that may fit the room, or NONE."""
    right = s.admission_cache.trees.entries[row].right
    return first_head(s, right, room, NONE) if may_hold_a_fit(s, right, room) else _next_above(s, row)


@kernel
def _next_above(s: Volcano, row: int) -> int:
    entries = s.admission_cache.trees.entries
    while entries[row].parent != NONE and entries[entries[row].parent].right == row:
        row = entries[row].parent
    return entries[row].parent
