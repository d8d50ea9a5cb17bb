"""Compiles a user's functions to addresses that a kernel can call."""

import inspect
import re
import warnings
from collections.abc import Mapping
from types import FunctionType
from typing import Any

import numba
from numba.extending import overload

from lab.kernel.jit import lowering
from lab.kernel.jit.tables import State

_CALLER = """
def caller(address):
    views = open_views(address)
    try:
        return as_number({call}, {fallback})
    except Exception:
        views.call.has_failed = True
        return 0.0
"""


class UncompilableError(Exception):
    def __init__(self, why: str, line: int | None) -> None:
        self.why, self.line = why, line


def _as_number(result: Any, for_none: Any) -> Any:
    raise NotImplementedError("only compiled code calls this")


@overload(_as_number)
def _type_as_number(result, for_none):  # type: ignore[no-untyped-def]
    if result == numba.none:
        return lambda result, for_none: for_none
    if isinstance(getattr(result, "type", result), numba.types.Integer | numba.types.Float | numba.types.Boolean):
        return lambda result, for_none: for_none if result is None else result * 1.0
    return None


def compile_call(names: Mapping[str, Any], file: str, call: str, fallback: str, views: type[State]) -> Any:
    """`call` is over the file's `names` and `views`. Keep the result while its `address` is used."""
    own = dict(names)
    for name, value in names.items():
        if inspect.isfunction(value) and value.__code__.co_filename == file:
            copy = FunctionType(value.__code__, own, name, value.__defaults__, value.__closure__)
            own[name] = numba.njit(copy, boundscheck=True)
    outer = {"hooks_" + name: value for name, value in own.items() if isinstance(name, str)}
    outer |= {"open_views": lowering.opener(views), "inf": float("inf"), "nan": float("nan"), "__name__": __name__}
    outer["as_number"] = _as_number
    exec(_CALLER.format(call=f"hooks_{call}", fallback=fallback), outer)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return numba.cfunc("float64(int64)")(outer["caller"])
    except Exception as error:
        text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
        place = re.search(rf'{re.escape(file.rpartition("/")[2])}"?,? (?:line |\()(\d+)', text)
        why = next((line for line in text.splitlines() if line and not line.startswith("Failed in")), "")
        raise UncompilableError(why.strip()[:120], place and int(place[1])) from None
