"""Replay GPU cluster traces under scheduling policies, and audit every decision.

These names are the public API. Each is imported when it is first used, so that `lab --help` waits for nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lab.model.errors import InputError
    from lab.model.result import CheckResult, Result
    from lab.study.check import check
    from lab.study.compile import compile
    from lab.study.generate import generate
    from lab.study.run import run
    from lab.study.show import list, show

__all__ = ["CheckResult", "InputError", "Result", "check", "compile", "generate", "list", "run", "show"]

_HOMES = {"InputError": "model.errors", "Result": "model.result", "CheckResult": "model.result", "list": "study.show"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'lab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"lab.{_HOMES.get(name, f'study.{name}')}"), name)


def __dir__() -> Any:
    return __all__
