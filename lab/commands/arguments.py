"""Checks the public functions' arguments against their annotations, so that a wrong type is bad input."""

import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from decimal import Decimal
from numbers import Real
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from lab.formats.frames import ArrowStream, FrameLike
from lab.model.errors import InputError


class _Client:
    """A stand-in for Dask's client, so that Dask need not be imported."""


_WORDS = {
    os.PathLike: "a path",
    str: "text",
    int: "an int",
    float: "a number",
    bool: "a bool",
    timedelta: "a timedelta",
    datetime: "a datetime",
    ArrowStream: "a Polars, pandas or Arrow frame",
    Mapping: "a dict",
    dict: "a dict",
    _Client: "a distributed.Client",
}
_LISTS = (Iterable, Sequence)


class _MisfitError(Exception):
    def __init__(self, value: object) -> None:
        self.value = value


def checked(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a function to check its arguments, and to convert lookalikes such as NumPy integers."""
    signature, hints = inspect.signature(function), get_type_hints(function, localns={"Client": _Client})

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}(): {error}") from None
        return function(**{name: _argument(signature.parameters[name], hints[name], given[name]) for name in given})

    return call


def _argument(parameter: inspect.Parameter, hint: Any, value: Any) -> Any:
    name, default = parameter.name, parameter.default
    if value is None and (default == () or default is False or name == "warmup"):
        return default
    if name == "timezone" and isinstance(value, tzinfo):
        return str(value)
    try:
        return _fitted(value, hint)
    except _MisfitError as error:
        is_flag = parameter.kind == parameter.KEYWORD_ONLY and "_" not in name
        raise InputError(f"{'--' * is_flag}{name}: {_complaint(error.value, hint)}") from None


def _choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _fitted(value: Any, hint: Any) -> Any:
    misfit, plain = _MisfitError(value), _plain(value)
    for choice in _choices(hint):
        kind, inner = get_origin(choice) or choice, get_args(choice)
        if kind in _LISTS and ArrowStream in _choices(hint):  # the readers know which frames go together
            inner = (inner[0] | FrameLike,)
        try:
            return _as(plain, kind, inner)
        except _MisfitError as error:
            misfit = misfit if error.value is plain else error  # an item says more than its list
    raise misfit


def _plain(value: Any) -> Any:
    if isinstance(value, np.timedelta64 | np.datetime64):
        return value.astype(f"{value.dtype.char}8[us]").item()
    return value.item() if isinstance(value, np.generic | np.ndarray) and not value.shape else value


def _as(value: Any, kind: Any, inner: tuple[Any, ...]) -> Any:
    if kind is bool and isinstance(value, int) and value in (0, 1):
        return bool(value)
    if kind is float and isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return value if isinstance(value, int) else float(value)
    if kind is os.PathLike:
        if isinstance(value, os.PathLike) and isinstance(os.fspath(value), str):
            return Path(value)
    elif kind in (Mapping, dict):
        if isinstance(value, Mapping) and inner[1] == FrameLike and any(map(_is_frame, value.values())):
            return value  # the reader of frames names the table that is wrong
        if isinstance(value, Mapping):
            return {_fitted(key, inner[0]): _fitted(each, inner[1]) for key, each in value.items()}
    elif kind in _LISTS:
        if isinstance(value, Iterable) and not (isinstance(value, str | bytes | Mapping) or _is_frame(value)):
            return [_fitted(each, inner[0]) for each in value]
    elif _is_a(value, kind):
        return value
    raise _MisfitError(value)


def _is_a(value: Any, kind: Any) -> bool:
    if kind is ArrowStream:
        return _is_frame(value)
    if kind is _Client:
        return _descends(value, "distributed", "Client")
    return kind is Any or (isinstance(value, kind) and not isinstance(value, bool))


def _is_frame(value: Any) -> bool:
    """Whether the value is a data frame. A Series has Arrow's interface too, but counts as a list."""
    is_series = _descends(value, "polars", "Series") or _descends(value, "pandas", "Series")
    return (hasattr(type(value), "__arrow_c_stream__") and not is_series) or _descends(value, "pandas", "DataFrame")


def _descends(value: Any, package: str, name: str) -> bool:
    return any(each.__module__.startswith(package) and each.__name__ == name for each in type(value).__mro__)


def _complaint(value: Any, hint: Any) -> str:
    kinds = [get_origin(each) or each for each in _choices(hint)]
    words = list(dict.fromkeys(word for kind, word in _WORDS.items() if kind in kinds))
    words += ["a list of these"] * any(each in _LISTS for each in kinds)
    wanted = ", ".join(words[:-1]) + " or " * (len(words) > 1) + words[-1]
    shown, name = "this frame" if _is_frame(value) else " ".join(reprlib.repr(value).split()), type(value).__name__
    found = "None" if value is None else f"{'an' if name[0] in 'aeiou' else 'a'} {name}"
    return f"{shown} is not {words[0]}; give {wanted}, not {found}"
