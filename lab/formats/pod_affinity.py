"""A pod's labels, terms of affinity and host ports, which scenarios, tables and manifests write as Kubernetes does."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from lab.formats import fields
from lab.formats.fields import BadKeyError, Entry, Name, Text, whole
from lab.formats.kubernetes.selectors import label_key, label_value
from lab.formats.node_rules import LabelKey, one_word_of

SOFT = "ScheduleAnyway"

_Value = Annotated[str, BeforeValidator(label_value)]


class _LabelRequirement(Entry):
    key: LabelKey
    operator: Annotated[str, one_word_of("In", "NotIn", "Exists", "DoesNotExist")]
    values: list[_Value] | None = None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        self.values = sorted(set(self.values or ())) or None
        if bool(self.values) != (self.operator in ("In", "NotIn")):
            problem = "takes no values; remove them" if self.values else "needs values; list at least one"
            raise BadKeyError("values", f"the operator {self.operator} {problem}")
        return self


def _pairs(written: Any) -> dict[str, str]:
    return dict(sorted(fields.by_key(lambda key, value: label_key(key) and label_value(value))(written).items()))


class _LabelSelector(Entry):
    matchLabels: Annotated[dict[str, Text], BeforeValidator(_pairs)] | None = None
    matchExpressions: list[_LabelRequirement] | None = None


class _PodTerm(Entry):
    topologyKey: LabelKey
    labelSelector: _LabelSelector | None = None
    matchLabelKeys: list[LabelKey] | None = None
    mismatchLabelKeys: list[LabelKey] | None = None
    namespaces: list[Name] | None = None
    namespaceSelector: _LabelSelector | None = None

    @model_validator(mode="after")
    def _agrees(self) -> Self:
        for name in ("matchLabelKeys", "mismatchLabelKeys"):
            if getattr(self, name) and self.labelSelector is None:
                raise BadKeyError(name, "this needs a labelSelector; add one, such as `labelSelector: {}`")
        if not set(self.matchLabelKeys or ()).isdisjoint(self.mismatchLabelKeys or ()):
            raise BadKeyError("mismatchLabelKeys", "matchLabelKeys has the same key; keep it in one of them")
        return self


class _PreferredTerm(Entry):
    weight: Annotated[int, whole(1, 100)]
    podAffinityTerm: _PodTerm


class _Spread(Entry):
    topologyKey: LabelKey
    maxSkew: Annotated[int, whole(1, 2**31 - 1)]
    whenUnsatisfiable: Annotated[str, one_word_of(SOFT)] = SOFT
    labelSelector: _LabelSelector | None = None
    matchLabelKeys: list[LabelKey] | None = None


class _HostPort(Entry):
    hostPort: Annotated[int, whole(1, 65_535)]
    protocol: Annotated[str, one_word_of("TCP", "UDP", "SCTP")] | None = None
    hostIP: Name | None = None


def _port(written: Any) -> Any:
    return written if isinstance(written, dict) else {"hostPort": written}


def _labels(written: Any) -> dict[str, str | None]:
    return dict(sorted(fields.by_key(lambda _, value: None if value is None else fields.text(value))(written).items()))


LABELS = fields.Document(Annotated[dict[str, Text | None], BeforeValidator(_labels)])
TERMS = fields.Document(list[_PodTerm])
PREFERRED_TERMS = fields.Document(list[_PreferredTerm])
SPREAD, SPREADS = fields.Document(_Spread), fields.Document(list[_Spread])
PORTS = fields.Document(list[Annotated[_HostPort, BeforeValidator(_port, json_schema_input_type=int | _HostPort)]])
