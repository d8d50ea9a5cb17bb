"""The switches of PaddlePaddle's elastic autoscaler. The defaults are its last upstream version."""

from dataclasses import dataclass

VERSIONS = ("edl-2017-10", "edl", "edl-fixed")


@dataclass(frozen=True)
class Edl:
    floor: bool = True
    one_way_sweeps: bool = True
    """It implies `floor`."""
    max_load: float = 0.97
    """The part of the cluster's CPUs and GPUs to stay within."""
    node_check: bool = True
    pending_unlocks: bool = True
    stays_within: bool = False
    """This and the next are the lab's own."""
    makes_way: bool = False


WORDS = {
    "floor": {
        "off": "overload takes trainers from a job whether or not it has any left",
        "on": "overload never takes a job below its minimum",
    },
    "one_way_sweeps": {
        "off": "both sweeps add and remove trainers",
        "on": "the up sweep ignores overload, and the down sweep never adds",
    },
    "node_check": {
        "off": "a step up needs room only in the cluster's sums",
        "on": "a step up needs a node with room",
    },
    "pending_unlocks": {
        "off": "a job with a pending trainer is never planned",
        "on": "while some job has no running trainer, every job is planned",
    },
    "stays_within": {
        "off": "GPUs are filled to the total, and emptied to `max_load`",
        "on": "no step up leaves the cluster over `max_load`",
    },
    "makes_way": {
        "off": "jobs shrink only while the cluster's sums are over",
        "on": "while a job is short of its minimum, none grows, and surplus trainers go one by one",
    },
}
