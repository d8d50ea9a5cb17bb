"""Names a kernel's translation after all that goes into it, so that an edit elsewhere leaves it in the cache."""

import hashlib
import inspect
from collections.abc import Collection, Iterator
from typing import Any

from numba import types

from lab.kernel.jit.calls import Call, KernelType, name_of, result_of
from lab.kernel.jit.lowering import RecordType, StateType, TableType, place_of, type_of
from lab.kernel.jit.references import globals_of
from lab.kernel.jit.tables import CodeType, fields_of, is_kernel


def fingerprint(call: Call) -> str:
    code, named = call.kernel.__code__, globals_of(call.kernel)
    given = [*call.arguments, result_of(call.kernel)]
    given += [KernelType(each) for each in named.values() if is_kernel(each)]
    text = (
        call.symbol,
        (code.co_code, code.co_consts, code.co_names, code.co_varnames, code.co_firstlineno, code.co_linetable),
        [(name, _described(value)) for name, value in named.items()],
        [*_layouts(given, code.co_names, set())],
    )
    return hashlib.sha256(repr(text).encode()).hexdigest()[:32]


def _described(value: Any) -> Any:
    if isinstance(value, CodeType):
        return value.__members__
    return name_of(value) if callable(value) else value


def _layouts(kinds: Collection[Any], names: Collection[str], seen: set[Any]) -> Iterator[Any]:
    """Of all that can be reached from values of these types, by calls and through the fields of these names."""
    for kind in kinds:
        if kind in seen:
            continue
        seen.add(kind)
        yield str(kind)
        if isinstance(kind, types.BaseTuple):
            yield from _layouts(kind.types, names, seen)
        elif isinstance(kind, TableType):
            yield from _layouts([type_of(kind.item)], names, seen)
        elif isinstance(kind, KernelType):
            yield [*inspect.signature(kind.kernel).parameters], str(result_of(kind.kernel))
            yield from _layouts([result_of(kind.kernel)], names, seen)
        elif isinstance(kind, RecordType):
            yield [(name, field) for name, field in kind.hint.dtype.fields.items() if name in names]
        elif isinstance(kind, StateType):
            parts = {name: type_of(hint) for name, hint in fields_of(kind.hint).items() if name in names}
            yield [(name, place_of(kind.hint, name), str(part)) for name, part in parts.items()]
            yield from _layouts(parts.values(), names, seen)
