"""The forms of the columns `containers` and `under_kueue`, which the readers of manifests fill."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from lab.formats import fields
from lab.formats.fields import Boolean, Entry, Name, Priority, Text, one_of, whole
from lab.model import limits
from lab.model.containers import ROLES

_Amounts = dict[Name, Annotated[int, whole(0, limits.AMOUNT)]]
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


def _listed(written: Any) -> Any:
    if written == []:
        raise ValueError("a pod has at least one container; list one, or leave the cell empty")
    return written


CONTAINERS = fields.Document(Annotated[list[_Container], BeforeValidator(_listed)])
UNDER_KUEUE = fields.Document(_UnderKueue)
