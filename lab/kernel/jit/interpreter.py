"""Runs kernels as the plain Python that they are: no compile, real tracebacks, and every index checked.

NumPy's scalars are slow and wrap around, so a row becomes Python objects when first touched, and is written back
when the call ends.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, get_origin

from numpy.typing import NDArray

from lab.kernel.jit.tables import State, fields_of, is_state


def interpret(function: Callable[[Any], None], state: State) -> None:
    tables: dict[int, _Rows] = {}
    function(_mirror(state, tables))
    for table in tables.values():
        table.write_back()


class _Rows(dict[int, Any]):
    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __missing__(self, index: int) -> Any:
        self._check(index)
        row = self.array[index]
        if self.array.ndim > 1:
            self[index] = _Rows(row)
        elif row.dtype.names:
            self[index] = SimpleNamespace(**dict(zip(row.dtype.names, row.item(), strict=True)))
        else:
            self[index] = row.item()
        return self[index]

    def write_back(self) -> None:
        for index, row in self.items():
            self._check(index)
            if isinstance(row, _Rows):
                row.write_back()
            elif self.array.flags.writeable:
                self.array[index] = tuple(vars(row).values()) if isinstance(row, SimpleNamespace) else row

    def _check(self, index: int) -> None:
        if not 0 <= index < len(self.array):
            raise IndexError(f"row {index} of a table of {len(self.array)}")


def _mirror(state: State, tables: dict[int, _Rows]) -> SimpleNamespace:
    mirror = SimpleNamespace()
    for name, hint in fields_of(type(state)).items():
        if is_state(hint):
            part: Any = _mirror(getattr(state, name), tables)
        else:
            array = state.arrays[name]
            rows = tables.setdefault(id(array), _Rows(array))
            part = rows if get_origin(hint) else rows[0]
        setattr(mirror, name, part)
    return mirror
