"""The record behind which a scheduler keeps all that is particular to it."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from lab.model.policy import Policy
from lab.replay.simulator import Simulator
from lab.schedulers.fuzzing import Fuzzing, NotFuzzable

if TYPE_CHECKING:
    from lab.diagnosis.candidates import Linter
    from lab.diagnosis.explainer import Explainer


def lazy(name: str) -> Callable[[], Any]:
    """Imports `module:attribute` when it is called, so that a plain run does not load the code of other commands."""
    return partial(pkgutil.resolve_name, name)


_DEFAULT_EXPLAINER = lazy("lab.diagnosis.explainer:DEFAULT_EXPLAINER")
_DEFAULT_LINTER = lazy("lab.diagnosis.candidates:DEFAULT_LINTER")


@dataclass(frozen=True, kw_only=True)
class Scheduler:
    simulator: Simulator
    explainer: Callable[[], "Explainer"] = _DEFAULT_EXPLAINER
    linter: Callable[[], "Linter"] = _DEFAULT_LINTER
    fuzzing: Callable[[Policy], Fuzzing] | NotFuzzable
