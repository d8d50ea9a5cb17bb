"""What a snapshot says of a job, as the columns `observed` and `admission` hold it."""

import json
from dataclasses import dataclass

OBSERVED, ADMISSION, OTHER_PODS = "observed", "admission", "other_pods"
WORKLOAD, POD_GROUP = "workload", "podgroup"

RUNNING, STARTING, ADMITTED, RESERVED = HOLDING = ("running", "starting", "admitted", "reserved")
"""A job that is starting has its nodes. One that is reserved has quota, and awaits its admission checks."""
PENDING, BACKING_OFF, DEACTIVATED = UNADMITTED = ("pending", "backing-off", "deactivated")
FINISHED, FAILED = ENDED = ("finished", "failed")
STATES = (*HOLDING, *UNADMITTED, *ENDED)


@dataclass(frozen=True)
class ClusterMessage:
    """The cluster's own words on why a job is pending."""

    source: str
    """The kind and the name of the object that has them."""
    reason: str | None = None
    message: str | None = None

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.source, self.reason, self.message)))


@dataclass(frozen=True)
class Observation:
    state: str
    admitted_as: str | None = None
    """The kind of object by which its scheduler admits it, if the dump tells whether that has happened."""
    pods: int = 0
    """Those that have a node."""
    lacks_pods: bool = False
    """Whether the dump has pods, and no live one of this job."""
    age: int = 0
    """The milliseconds since its creation."""
    requeue_in: int = 0
    requeues: int = 0
    messages: tuple[ClusterMessage, ...] = ()

    @property
    def is_pending(self) -> bool:
        return self.state not in (RUNNING, *ENDED)

    @property
    def has_ended(self) -> bool:
        return self.state in ENDED

    def as_text(self) -> str:
        messages = [{key: text for key, text in vars(each).items() if text} for each in self.messages]
        return json.dumps({key: value for key, value in (vars(self) | {"messages": messages}).items() if value})

    @classmethod
    def from_text(cls, text: str) -> "Observation":
        cells = json.loads(text)
        return cls(**cells | {"messages": tuple(ClusterMessage(**each) for each in cells.get("messages", ()))})
