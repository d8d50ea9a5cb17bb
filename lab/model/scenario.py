"""The parts of a scenario that are not tables: its name, its policy and its expectations."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class PolicyChoice:
    """A policy as it was named or written. It is read only if it is to run."""

    written: Any
    file: str
    line: int | None
    keys: tuple[str | int, ...]
    folder: Path  # paths are relative to this
    under: str | None = field(default=None, kw_only=True)
    """A bundled policy of the same scheduler, which gives its version to a configuration."""


@dataclass(frozen=True)
class Expectation:
    policy: PolicyChoice | None
    at: int | None
    state: Mapping[str, Mapping[str, Any]]  # by key, such as `running`, and then by job or queue
    violates: tuple[str, ...]
    holds: tuple[str, ...]
    places: Mapping[str, str] = field(default_factory=dict)  # by key, for messages


@dataclass(frozen=True)
class Scenario:
    name: str
    about: str | None = None
    policy: PolicyChoice | None = None
    expectations: tuple[Expectation, ...] = ()
    has_manifests: bool = False
    configuration: PolicyChoice | None = None
    """The policy that its manifests imply."""
