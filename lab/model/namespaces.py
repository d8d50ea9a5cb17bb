"""A Namespace, and the objects in it that bound its pods. Amounts are in the lab's units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lab.model.labels import Requirement

NAMESPACE, LIMIT_RANGE, RESOURCE_QUOTA = "Namespace", "LimitRange", "ResourceQuota"
NAMESPACE_KINDS = (NAMESPACE, LIMIT_RANGE, RESOURCE_QUOTA)
DEFAULT_NAMESPACE = "default"
NAME_LABEL = "kubernetes.io/metadata.name"

Amounts = Mapping[str, int]


@dataclass(frozen=True)
class Namespace:
    labels: tuple[tuple[str, str], ...] = ()
    volcano_queue: str | None = None


def labels_of(name: str, namespaces: Mapping[str, Namespace]) -> dict[str, str]:
    """Every namespace has its name as a label, and one that is not declared has no other."""
    return {**dict(namespaces.get(name, Namespace()).labels), NAME_LABEL: name}


@dataclass(frozen=True)
class Limits:
    """One item of a LimitRange, with the defaults that the API server gives it."""

    type: str
    """Container or Pod."""
    default_request: Amounts = field(default_factory=dict)
    default: Amounts = field(default_factory=dict)
    min: Amounts = field(default_factory=dict)
    max: Amounts = field(default_factory=dict)
    max_ratio: Mapping[str, float] = field(default_factory=dict)
    """Of a limit to its request."""


@dataclass(frozen=True)
class LimitRange:
    limits: tuple[Limits, ...] = ()


@dataclass(frozen=True)
class ResourceQuota:
    hard: Amounts = field(default_factory=dict)
    """By its key as written, like `requests.cpu` or `count/jobs.batch`. A count is in thousandths, as `pods` is."""
    scopes: tuple[Requirement, ...] = ()
    """Those of `scopes`, with the operator Exists, and those of `scopeSelector`. The key is the scope's name."""
