"""Replay GPU cluster traces under scheduling policies, and audit every decision.

These names are the public API. Each is imported when it is first used, so that `lab --help` waits for nothing.
"""

import functools
import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lab.commands.capture import capture
    from lab.commands.check import check
    from lab.commands.compare import compare
    from lab.commands.compile import compile
    from lab.commands.explain import explain
    from lab.commands.export import export
    from lab.commands.fuzz import fuzz
    from lab.commands.generate import generate
    from lab.commands.lint import lint
    from lab.commands.load import load
    from lab.commands.run import run
    from lab.commands.show import list, show
    from lab.commands.sweep import sweep
    from lab.model.comparison import CompareResult
    from lab.model.errors import InputError
    from lab.model.explanation import Explanation
    from lab.model.pending import PendingJobs
    from lab.model.result import CheckResult, FuzzResult, Imported, LintResult, Result
    from lab.model.sweep import SweepResult

__all__ = ["CheckResult", "CompareResult", "Explanation", "FuzzResult", "Imported", "InputError", "LintResult"]
__all__ += ["Result", "SweepResult", "check", "compare", "compile", "explain", "export", "fuzz", "generate", "lint"]
__all__ += ["PendingJobs", "capture", "list", "load", "run", "show", "sweep"]

_HOMES = {
    "CompareResult": "model.comparison",
    "Explanation": "model.explanation",
    "InputError": "model.errors",
    **dict.fromkeys(("CheckResult", "FuzzResult", "Imported", "LintResult", "Result"), "model.result"),
    "list": "commands.show",
    "PendingJobs": "model.pending",
    "SweepResult": "model.sweep",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'lab' has no attribute {name!r}")
    return _public(name)


@functools.cache
def _public(name: str) -> Any:
    found = getattr(importlib.import_module(f"lab.{_HOMES.get(name, f'commands.{name}')}"), name)
    if isinstance(found, type):
        return found
    function = importlib.import_module("lab.commands.arguments").checked(found)
    function.__module__ = __name__  # where pickle looks for it
    return function


def __dir__() -> Any:
    return __all__
