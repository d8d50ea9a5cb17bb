"""Teaches Numba to call a kernel without looking into it, so that each is translated by itself, in any process.

A call has the result that the kernel's annotation gives, and names its callee by a symbol that the linker resolves.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, NoneType
from typing import Any, get_args, get_origin

from numba import types
from numba.core import typing
from numba.extending import models, register_model, typeof_impl

from lab.kernel.jit.lowering import type_of
from lab.kernel.jit.tables import fields_of, is_kernel


@dataclass(frozen=True)
class Call:
    """A kernel, with the types of its arguments. One that is given two mixes of types is translated twice."""

    kernel: Callable[..., Any]
    arguments: tuple[Any, ...]

    @property
    def symbol(self) -> str:
        return f"{name_of(self.kernel)}({', '.join(map(str, self.arguments))})"


class KernelType(types.Callable, types.Dummy):  # type: ignore[misc]
    def __init__(self, kernel: Callable[..., Any]) -> None:
        self.kernel = kernel
        super().__init__(name_of(kernel))

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        parameters = inspect.signature(self.kernel)
        given = parameters.bind(*arguments, **keywords).args
        return typing.signature(result_of(self.kernel), *map(_widened, given)).replace(pysig=parameters)

    def get_call_signatures(self) -> tuple[tuple[()], bool]:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self.kernel


register_model(KernelType)(models.OpaqueModel)
_type_other_function = typeof_impl.dispatch(FunctionType)


@typeof_impl.register(FunctionType)
def _type_function(function: FunctionType, context: Any) -> Any:
    return KernelType(function) if is_kernel(function) else _type_other_function(function, context)


def name_of(kernel: Callable[..., Any]) -> str:
    return f"{kernel.__module__}.{kernel.__qualname__}"


def result_of(kernel: Callable[..., Any]) -> Any:
    hint = fields_of(kernel)["return"]
    if get_origin(hint) is tuple:
        return types.Tuple([type_of(each) for each in get_args(hint)])
    return types.none if hint is NoneType else type_of(hint)


def _widened(given: Any) -> Any:
    """A constant is passed as any other number is."""
    return types.Tuple([*map(_widened, given)]) if isinstance(given, types.BaseTuple) else types.unliteral(given)
