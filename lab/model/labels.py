"""Kubernetes' label selectors, which choose namespaces and pods."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Requirement:
    key: str
    operator: str
    """In, NotIn, Exists or DoesNotExist."""
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        holds = labels.get(self.key) in self.values if self.values else self.key in labels
        return holds == (self.operator in ("In", "Exists"))

    def __str__(self) -> str:
        """As `kubectl --selector` takes it."""
        if not self.values:
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if len(self.values) == 1:
            return f"{self.key}{'=' if self.operator == 'In' else '!='}{self.values[0]}"
        return f"{self.key} {self.operator.lower()} ({','.join(self.values)})"

    def as_written(self) -> dict[str, Any]:
        return {"key": self.key, "operator": self.operator} | ({"values": list(self.values)} if self.values else {})


@dataclass(frozen=True)
class Selector:
    """All requirements must hold, so an empty selector matches everything."""

    requirements: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(each.matches(labels) for each in self.requirements)

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))

    def as_written(self) -> dict[str, Any]:
        return {"matchExpressions": [each.as_written() for each in self.requirements]} if self.requirements else {}


EVERYTHING = Selector()
