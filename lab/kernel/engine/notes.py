"""The watched job, and the notes that a scheduler takes of why it lacks pods. Nothing here changes a decision."""

from lab.kernel.jit import NONE, Int8, Int32, KernelEnum, Record, State, Table, kernel

MOST_NOTES = 256


class Hold(KernelEnum):
    """Rules that only a note can have. The others are a `Reason`, whose numbers these leave free."""

    BEHIND = 64
    RESERVED = 65
    BACKING_OFF = 66
    PARTLY_ADMITTED = 67
    BARRED = 68
    LIVELOCK = 69
    BELOW_MINIMUM = 70
    WITHIN_LIMIT = 71
    NO_ROOM = 72
    MAKING_WAY = 73
    PIPELINED = 74
    PART = 75  # no refusal: a step in the division of shares
    NOT_ADMITTED = 76


class Note(Record):
    """A rule said no: more was `asked` than was `available` beside what was `used`."""

    asked: int
    available: int
    used: int
    job: Int32  # the watched one, or one that it waits behind
    other: Int32
    task: Int32
    queue: Int32
    resource: Int32
    flavor: Int32
    stage: Int8
    rule: Int8


class WatchHead(Record):
    job: int
    subject: int  # whom the notes are about just now
    notes: int
    steps: int  # of the scheduler's loop, so far
    until: int  # a time
    last_step: int  # the last that is not after `until`
    gist: int  # a digest of the job's state and notes, without their figures
    is_on: bool
    takes_notes: bool
    is_listening: bool  # the tests that run now are to note what they refuse
    is_midway: bool  # through an instant
    is_past: bool  # `until`


class Watch(State):
    head: WatchHead
    notes: Table[Note]  # of the last instant
    request: Table[int]  # scratch, by resource


@kernel
def note(watch: Watch, stage: int, rule: int, queue: int, resource: int) -> Note:
    """The caller fills in the figures. When the table is full, its last row is written over."""
    watch.head.notes = min(watch.head.notes + 1, len(watch.notes))
    row = watch.notes[watch.head.notes - 1]
    row.job, row.stage, row.rule, row.queue, row.resource = watch.head.subject, stage, rule, queue, resource
    row.other = row.task = row.flavor = NONE
    row.asked = row.available = row.used = 0
    return row
