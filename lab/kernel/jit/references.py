"""What a kernel's code refers to."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from lab.kernel.jit.tables import is_kernel


def globals_of(kernel: Callable[..., Any]) -> dict[str, Any]:
    """The constants and functions that it may name, by themselves or as members of a module."""
    names = kernel.__code__.co_names
    found = {name: kernel.__globals__[name] for name in names if name in kernel.__globals__}
    for prefix, module in [*found.items()]:
        if isinstance(module, ModuleType):
            found |= {f"{prefix}.{name}": vars(module)[name] for name in names if name in vars(module)}
    return {name: value for name, value in found.items() if not isinstance(value, ModuleType)}


def reached_from(kernel: Callable[..., Any]) -> set[Callable[..., Any]]:
    """The kernel, and all that it may call."""
    reached, waiting = {kernel}, [kernel]
    while waiting:
        new = {*filter(is_kernel, globals_of(waiting.pop()).values())} - reached
        reached |= new
        waiting += new
    return reached
