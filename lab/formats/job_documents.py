"""The forms of the columns that only the readers of manifests fill, such as `containers` and `under_kueue`."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from lab.formats import fields
from lab.formats.fields import Boolean, Entry, Name, Priority, Text, one_of, whole
from lab.model import limits
from lab.model.containers import ROLES
from lab.model.observations import POD_GROUP, STATES, WORKLOAD

_Amounts = dict[Name, Annotated[int, whole(0, limits.AMOUNT)]]
_Offset = Annotated[int, whole(0, limits.TIME_MS)]
"""Milliseconds since the job's submit."""
_Count = Annotated[int, whole(0, limits.REPLICAS)]


class _Container(Entry):
    limits: _Amounts | None = None
    requests: _Amounts | None = None
    role: Annotated[str, one_of(*ROLES)]


class _UnderKueue(Entry):
    """The cells that differ under Kueue. An empty text or a 0 stands for an empty cell."""

    queue: Text | None = None
    local_queue: Text | None = None
    priority: Priority | None = None
    priority_class: Text | None = None
    preemptible: Boolean | None = None
    min_replicas: _Count | None = None
    is_pod_by_pod: Boolean | None = None


class _Success(Entry):
    at: _Offset
    task: _Count
    pods: Annotated[int, whole(1, limits.REPLICAS)]


class _Run(Entry):
    start: _Offset
    end: _Offset | None = None
    successes: list[_Success] | None = None


def _in_order(runs: list[_Run]) -> list[_Run]:
    times = [time for run in runs for time in (run.start, limits.TIME_MS if run.end is None else run.end)]
    if times != sorted(times):
        raise ValueError("a run ends after it starts, and before the next one starts; put them in order")
    return runs


class _ClusterMessage(Entry):
    source: Text
    reason: Text | None = None
    message: Text | None = None


class _Observed(Entry):
    state: Annotated[str, one_of(*STATES)]
    admitted_as: Annotated[str, one_of(WORKLOAD, POD_GROUP)] | None = None
    pods: _Count | None = None
    lacks_pods: Boolean | None = None
    age: _Offset | None = None
    requeue_in: _Offset | None = None
    requeues: Annotated[int, whole(0, 2**31 - 1)] | None = None
    messages: list[_ClusterMessage] | None = None


class _Admission(Entry):
    pods: _Count
    flavors: dict[Name, Name] | None = None
    usage: _Amounts | None = None


def _listed(written: Any) -> Any:
    if written == []:
        raise ValueError("a pod has at least one container; list one, or leave the cell empty")
    return written


CONTAINERS = fields.Document(Annotated[list[_Container], BeforeValidator(_listed)])
RECORDED_RUNS = fields.Document(Annotated[list[_Run], AfterValidator(_in_order)])
UNDER_KUEUE = fields.Document(_UnderKueue)
OBSERVED = fields.Document(_Observed)
ADMISSION = fields.Document(_Admission)
OTHER_PODS = fields.Document(dict[Name, _Amounts])
