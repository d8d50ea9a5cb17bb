"""A queue's affinity to groups of nodes, written as in the spec of Volcano's Queue."""

from lab.formats import fields
from lab.formats.fields import Entry, Text


class _Groups(Entry):
    requiredDuringSchedulingIgnoredDuringExecution: list[Text] | None = None
    preferredDuringSchedulingIgnoredDuringExecution: list[Text] | None = None


class _Affinity(Entry):
    nodeGroupAffinity: _Groups | None = None
    nodeGroupAntiAffinity: _Groups | None = None


AFFINITY = fields.Document(_Affinity)
