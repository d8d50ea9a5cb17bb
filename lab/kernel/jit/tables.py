"""The vocabulary of kernels: records, tables of them, and states that group tables.

A kernel is a plain Python function over these. It cannot allocate: Python makes every table beforehand.
Whatever its width in a table, a whole number is 64 bits wide once a kernel has read it.
Numba cannot type `:=` on the result of a call, so kernels do without it.
"""

from collections.abc import Callable, Mapping
from enum import EnumType, IntEnum
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar, get_args, get_origin, get_type_hints
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

NONE = -1
"""The index of nothing."""
NEVER = 2**62
"""An endless time or an unlimited amount. Real ones stay far enough below that adding one cannot overflow."""

Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

KERNELS: set[Callable[..., Any]] = set()


def kernel(function: Function) -> Function:
    """Marks a function as compilable. Its result must be annotated."""
    KERNELS.add(function)
    return function


def is_kernel(value: object) -> bool:
    return callable(value) and value in KERNELS


def lowest_bit(word: int) -> int:
    """The position of the lowest set bit. One instruction when compiled."""
    return (word & -word).bit_length() - 1


def prefetch(table: "Table[Any]", index: int) -> None:
    """Says that a row will be read soon. It changes nothing, and the row need not exist."""


CALLABLES: "WeakValueDictionary[int, Callable[[Any], float]]" = WeakValueDictionary()
"""What an interpreted kernel calls in place of each address."""


def call_address(address: int, state: "State") -> float:
    """Calls a C function of the address of a state's directory."""
    return CALLABLES[address](state)


class CodeType(EnumType):
    pass


class KernelEnum(IntEnum, metaclass=CodeType):
    """Named numbers. Compiled, each is a plain integer, so it mixes with what a table holds."""


class Record:
    """One row of a table. A subclass lists its fields as annotations; all start as zero."""

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        cls.dtype = np.dtype([(name, dtype_of(hint)) for name, hint in cls.__annotations__.items()], align=True)


def dtype_of(hint: Any) -> np.dtype[Any]:
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[1]
    found: np.dtype[Any] = hint.dtype if issubclass(hint, Record) else np.dtype(np.int64 if hint is int else hint)
    return found


class Table(Generic[Item]):
    """A row of numbers or records, as kernels see it. Python fills and reads it through `State.arrays`."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...
        def __len__(self) -> int: ...


class Grid(Table[Table[Item]]):
    """A table with two indices: `grid[row][column]`."""


class State:
    """Tables, single records and other states, listed as annotations. Kernels receive it by reference.

    Give each table its size, its shape, its content, or a mapping from field to column. Single records need nothing.
    """

    def __init__(self, **parts: Any) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        for name, dtype, is_single in _layout(type(self)):  # type: ignore[arg-type]
            if dtype is None:
                setattr(self, name, parts.pop(name))
            else:
                self.arrays[name] = _allocate(
                    dtype, parts.pop(name, {}) if is_single else parts.pop(name), int(is_single)
                )
        assert not parts, f"{type(self).__name__} has no {', '.join(parts)}"

    @cached_property
    def _entries(self) -> list[int]:
        entries: list[int] = []
        for name in fields_of(type(self)):
            array = self.arrays.get(name)
            entries += (
                getattr(self, name)._entries if array is None else (array.ctypes.data, len(array), array.shape[-1])
            )
        return entries

    @cached_property
    def directory(self) -> NDArray[np.int64]:
        """What a compiled kernel gets: the address, length and width of each table, depth first."""
        return np.array(self._entries, np.int64)

    def record(self, name: str) -> np.void:
        """A single record, for Python to read and write between calls."""
        record: np.void = self.arrays[name][0]
        return record


fields_of: Callable[..., dict[str, Any]] = cache(partial(get_type_hints, include_extras=True))


def is_state(hint: Any) -> bool:
    return get_origin(hint) is None and issubclass(hint, State)


@cache
def _layout(state: type) -> list[tuple[str, np.dtype[Any] | None, bool]]:
    """For each field: the type of its rows, or None for a state; and whether it is a single record."""
    return [
        (name, None if is_state(hint) else dtype_of((get_args(hint) or [hint])[0]), get_origin(hint) is None)
        for name, hint in fields_of(state).items()
    ]


def _allocate(dtype: np.dtype[Any], content: ArrayLike | Mapping[str, ArrayLike], least: int) -> NDArray[Any]:
    # np.zeros takes memory only where it is touched, so generous sizes are free.
    if isinstance(content, (int, tuple)):
        return np.zeros(content, dtype)
    if isinstance(content, np.ndarray) or not isinstance(content, Mapping):
        return np.ascontiguousarray(content, dtype)
    if not content:
        return np.zeros(least, dtype)
    array = np.zeros(max([least, *(np.size(column) for column in content.values())]), dtype)
    for field, column in content.items():
        array[field] = column
    return array
