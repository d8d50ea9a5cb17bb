"""The record behind which a scheduler keeps all that is particular to it."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from lab.formats.kubernetes.writers.timeline import Exporter
from lab.model.kueue.objects import Objects
from lab.model.policy import Policy, SchedulerConfig
from lab.model.trace import Trace
from lab.replay.simulator import Simulator
from lab.schedulers.causes import KnownCause
from lab.schedulers.fuzzing import Fuzzing, NotFuzzable

if TYPE_CHECKING:
    from lab.diagnosis.candidates import Linter
    from lab.diagnosis.explainer import Explainer


def lazy(name: str) -> Callable[[], Any]:
    """Imports `module:attribute` when it is called, so that a plain run does not load the code of other commands."""
    return partial(pkgutil.resolve_name, name)


_DEFAULT_EXPLAINER = lazy("lab.diagnosis.explainer:DEFAULT_EXPLAINER")
_DEFAULT_LINTER = lazy("lab.diagnosis.candidates:DEFAULT_LINTER")
Flips = Mapping[str, str]
"""Values of switches, as `--set` takes them."""


@dataclass(frozen=True, kw_only=True)
class Versions:
    """For a scheduler whose versions differ by named switches."""

    switches: Callable[[Any], dict[str, str]]
    """The value of every switch in a config."""
    meaning: Callable[[str, str], str]
    """Says what a switch does at a value."""
    flipped: Callable[[Any, Flips], SchedulerConfig]
    later: Callable[[Policy, Callable[[str], Policy]], list[Policy]]
    """The policy under each later version. The second argument reads a bundled policy."""


@dataclass(frozen=True, kw_only=True)
class Scheduler:
    simulator: Simulator
    explainer: Callable[[], "Explainer"] = _DEFAULT_EXPLAINER
    linter: Callable[[], "Linter"] = _DEFAULT_LINTER
    fuzzing: Callable[[Policy], Fuzzing] | NotFuzzable
    versions: Versions | None = None
    causes: tuple[KnownCause, ...] = ()
    """Why the real scheduler is known to break invariants. The first whose remedy ends a violation explains it."""
    exporter: Exporter | None = None
    """Writes a scenario as manifests. It is in the scheduler's `export.py`."""
    quota_objects: Callable[[Trace, Policy], Objects] | None = None
    """The ClusterQueues and cohorts that it sees at the start of the first trace."""
