"""Counts of pods by group and topology domain. It is a hash table, so only the counts that are not 0 take room."""

from lab.kernel.jit import Int32, Record, State, Table, kernel

ANYWHERE = -2
"""The domain under which a group's total is kept."""
MOST_COUNTS = 2**21


class Count(Record):
    group: Int32
    domain: Int32
    pods: Int32
    epoch: Int32  # the slot is free unless this is the tally's


class TallyHead(Record):
    epoch: int
    counts: int


class Tally(State):
    head: TallyHead
    slots: Table[Count]  # a power of 2, of which at most half are used


def new_tally(counts: int) -> Tally:
    return Tally(head={"epoch": 1}, slots=2 << max(min(counts, MOST_COUNTS) - 1, 0).bit_length())


@kernel
def clear_tally(tally: Tally) -> None:
    tally.head.epoch += tally.head.counts > 0
    tally.head.counts = 0


@kernel
def pods_in(tally: Tally, group: int, domain: int) -> int:
    slot = tally.slots[_find(tally, group, domain)]
    return slot.pods if slot.epoch == tally.head.epoch else 0


@kernel
def add_pods(tally: Tally, group: int, domain: int, pods: int) -> None:
    index = _find(tally, group, domain)
    slot = tally.slots[index]
    if slot.epoch != tally.head.epoch:
        if 2 * tally.head.counts >= len(tally.slots):
            raise OverflowError("pods running at once")
        slot.group, slot.domain, slot.pods, slot.epoch = group, domain, 0, tally.head.epoch
        tally.head.counts += 1
    slot.pods += pods
    if slot.pods == 0:
        _free(tally, index)


@kernel
def _home(tally: Tally, group: int, domain: int) -> int:
    mixed = group * 0x2545_F491 + domain * 0x1B87_3593
    return (mixed ^ mixed >> 17) & (len(tally.slots) - 1)


@kernel
def _find(tally: Tally, group: int, domain: int) -> int:
    """The slot that has the count, or else the free one that would."""
    index = _home(tally, group, domain)
    while tally.slots[index].epoch == tally.head.epoch:
        if tally.slots[index].group == group and tally.slots[index].domain == domain:
            break
        index = (index + 1) & (len(tally.slots) - 1)
    return index


@kernel
def _free(tally: Tally, gap: int) -> None:
    """Moves later counts into the gap where it would cut them off from their home slot."""
    mask = len(tally.slots) - 1
    index = (gap + 1) & mask
    while tally.slots[index].epoch == tally.head.epoch:
        slot, place = tally.slots[index], tally.slots[gap]
        if (index - _home(tally, slot.group, slot.domain)) & mask >= (index - gap) & mask:
            place.group, place.domain, place.pods = slot.group, slot.domain, slot.pods
            gap = index
        index = (index + 1) & mask
    tally.slots[gap].epoch = 0
    tally.head.counts -= 1
