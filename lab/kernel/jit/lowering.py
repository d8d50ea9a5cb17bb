"""Teaches Numba the types of `tables.py`.

Python hands a compiled kernel one *directory*: for each table of the state, its address, length and width.
A state is then a pointer into the directory, a record a pointer into a table, and no call copies or counts anything.
Each load and store names its field, so that LLVM knows that writing one field changes no other.
"""

import operator
from functools import cache
from itertools import takewhile
from typing import Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
    typeof_impl,
)

from lab.kernel.jit.tables import (
    CodeType,
    Grid,
    Record,
    State,
    Table,
    call_address,
    dtype_of,
    fields_of,
    is_state,
    lowest_bit,
    prefetch,
)

WORD = ir.IntType(64)
ENTRY_WORDS = 3


class _Named(types.Type):  # type: ignore[misc]
    def __init__(self, hint: Any) -> None:
        self.hint = hint
        super().__init__(f"{hint.__module__}.{hint.__name__}")


class StateType(_Named):
    pass


class RecordType(_Named):
    pass


class CodesType(_Named):
    pass


class TableType(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any, is_grid: bool) -> None:
        self.item, self.is_grid, self.layout = item, is_grid, dtype_of(item)
        super().__init__(f"{'Grid' if is_grid else 'Table'}[{type_of(item)}, {self.layout.itemsize}]")


register_model(StateType)(models.OpaqueModel)
register_model(RecordType)(models.OpaqueModel)
register_model(CodesType)(models.OpaqueModel)


@register_model(TableType)
class _TableModel(models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, table: TableType) -> None:
        super().__init__(manager, table, [("data", types.voidptr), ("length", types.int64), ("width", types.int64)])


@cache
def type_of(hint: Any) -> Any:
    if get_origin(hint) in (Table, Grid):
        return TableType(get_args(hint)[0], get_origin(hint) is Grid)
    if isinstance(hint, type) and issubclass(hint, State | Record):
        return StateType(hint) if is_state(hint) else RecordType(hint)
    return types.int64 if dtype_of(hint).kind == "i" else from_dtype(dtype_of(hint))


@cache
def place_of(state: type[State], name: str) -> int:
    """How many tables come before this field in the state's directory."""
    fields = fields_of(state)
    return sum(_count_tables(fields[other]) for other in takewhile(name.__ne__, fields))


def _count_tables(hint: Any) -> int:
    return sum(map(_count_tables, fields_of(hint).values())) if is_state(hint) else 1


def _offset(builder: Any, pointer: Any, size: Any) -> Any:
    return builder.gep(pointer, [WORD(size) if isinstance(size, int) else size], inbounds=True)


def _tagged(builder: Any, access: Any, tag: str) -> Any:
    module = builder.module
    kind = module.add_metadata([tag, module.add_metadata(["lab"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


def _typed(context: Any, builder: Any, pointer: Any, dtype: np.dtype[Any]) -> Any:
    return builder.bitcast(pointer, context.get_data_type(from_dtype(dtype)).as_pointer())


def _load(context: Any, builder: Any, pointer: Any, dtype: np.dtype[Any], tag: str) -> Any:
    value = _tagged(builder, builder.load(_typed(context, builder, pointer, dtype)), tag)
    if dtype.kind == "b":
        return builder.trunc(value, ir.IntType(1))
    return builder.sext(value, WORD) if dtype.kind == "i" else value


def _store(context: Any, builder: Any, pointer: Any, dtype: np.dtype[Any], tag: str, value: Any, given: Any) -> Any:
    value = context.cast(builder, value, given, types.int64 if dtype.kind == "i" else from_dtype(dtype))
    pointer = _typed(context, builder, pointer, dtype)
    if dtype.kind != "f":
        value = (builder.zext if dtype.kind == "b" else builder.trunc)(value, pointer.type.pointee)
    _tagged(builder, builder.store(value, pointer), tag)
    return context.get_dummy_value()


@infer_getattr
class _StateFields(AttributeTemplate):  # type: ignore[misc]
    key = StateType

    def generic_resolve(self, state: StateType, name: str) -> Any:
        return type_of(fields_of(state.hint)[name]) if name in fields_of(state.hint) else None


@infer_getattr
class _RecordFields(AttributeTemplate):  # type: ignore[misc]
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return type_of(record.hint.__annotations__[name]) if name in record.hint.dtype.names else None


@typeof_impl.register(CodeType)
def _type_codes(codes: CodeType, _: Any) -> Any:
    return CodesType(codes)


@lower_constant(CodesType)
def _get_codes(context: Any, *_: Any) -> Any:
    return context.get_dummy_value()


@infer_getattr
class _Codes(AttributeTemplate):  # type: ignore[misc]
    key = CodesType

    def generic_resolve(self, codes: CodesType, name: str) -> Any:
        return types.int64 if name in codes.hint.__members__ else None


@lower_getattr_generic(CodesType)
def _get_code(context: Any, builder: Any, codes: CodesType, value: Any, name: str) -> Any:
    return WORD(int(codes.hint[name]))


@lower_getattr_generic(StateType)
def _get_part(context: Any, builder: Any, state: StateType, directory: Any, name: str) -> Any:
    entry = _offset(builder, directory, place_of(state.hint, name) * ENTRY_WORDS * 8)
    part = type_of(fields_of(state.hint)[name])
    if isinstance(part, StateType):
        return entry
    address, length, width = (_look_up(builder, entry, word) for word in range(ENTRY_WORDS))
    data = builder.inttoptr(address, cgutils.voidptr_t)
    return data if isinstance(part, RecordType) else cgutils.pack_struct(builder, [data, length, width])


def _look_up(builder: Any, entry: Any, word: int) -> Any:
    """No kernel writes the directory, so what was read before a call still holds after it."""
    value = builder.load(builder.bitcast(_offset(builder, entry, word * 8), WORD.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return _tagged(builder, value, "directory")


def _field(builder: Any, record: RecordType, pointer: Any, name: str) -> tuple[Any, np.dtype[Any], str]:
    dtype, offset = record.hint.dtype.fields[name]
    return _offset(builder, pointer, offset), dtype, f"{record.name}.{name}"


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, record: RecordType, pointer: Any, name: str) -> Any:
    return _load(context, builder, *_field(builder, record, pointer, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> Any:
    field = _field(builder, signature.args[0], arguments[0], name)
    return _store(context, builder, *field, arguments[1], signature.args[1])


@type_callable(operator.getitem)
def _type_get_item(_: Any) -> Any:
    def item_type(table: Any, index: Any) -> Any:
        if isinstance(table, TableType) and isinstance(index, types.Integer):
            return TableType(table.item, False) if table.is_grid else type_of(table.item)
        return None

    return item_type


@type_callable(operator.setitem)
def _type_set_item(_: Any) -> Any:
    return lambda table, index, value: types.none if isinstance(table, TableType) else None


@type_callable(len)
def _type_length(_: Any) -> Any:
    return lambda table: types.int64 if isinstance(table, TableType) else None


def _item_address(context: Any, builder: Any, table: TableType, value: Any, index: Any) -> Any:
    data, length, width = cgutils.unpack_tuple(builder, value, ENTRY_WORDS)
    if config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            context.call_conv.return_user_exc(builder, IndexError, (f"index outside {table}",))
    items = builder.mul(index, width, flags=["nsw"]) if table.is_grid else index
    return _offset(builder, data, builder.mul(items, WORD(table.layout.itemsize), flags=["nsw"]))


@lower_builtin(operator.getitem, TableType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = signature.args[0]
    pointer = _item_address(context, builder, table, *arguments)
    if table.is_grid:
        width = builder.extract_value(arguments[0], 2)
        return cgutils.pack_struct(builder, [pointer, width, width])
    return pointer if table.layout.names else _load(context, builder, pointer, table.layout, table.layout.name)


@lower_builtin(operator.setitem, TableType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table = signature.args[0]
    pointer = _item_address(context, builder, table, *arguments[:2])
    return _store(context, builder, pointer, table.layout, table.layout.name, arguments[2], signature.args[2])


@lower_builtin(len, TableType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@type_callable(lowest_bit)
def _type_lowest_bit(_: Any) -> Any:
    return lambda word: types.int64


@lower_builtin(lowest_bit, types.int64)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


@type_callable(prefetch)
def _type_prefetch(_: Any) -> Any:
    return lambda table, index: types.none


@lower_builtin(prefetch, TableType, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    size, flag = signature.args[0].layout.itemsize, cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    row = builder.gep(builder.extract_value(arguments[0], 0), [builder.mul(arguments[1], WORD(size))])
    for byte in {0, size - 1} if size > 8 else {0}:  # a record may lie across two cache lines
        builder.call(function, [builder.gep(row, [WORD(byte)]), flag(0), flag(3), flag(1)])
    return context.get_dummy_value()


@type_callable(call_address)
def _type_call_address(_: Any) -> Any:
    return lambda address, state: types.float64


@lower_builtin(call_address, types.int64, StateType)
def _call_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function = builder.inttoptr(arguments[0], ir.FunctionType(ir.DoubleType(), [WORD]).as_pointer())
    return builder.call(function, [builder.ptrtoint(arguments[1], WORD)])


def opener(state: type[State]) -> Any:
    """A function for compiled code that takes the address of a directory and gives the state."""

    @intrinsic
    def open_state(_: Any, address: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], cgutils.voidptr_t)

        return StateType(state)(types.int64), lower

    return open_state
