"""How kernels are written, and the two ways to run them: compiled and interpreted."""

from lab.kernel.jit.tables import (
    NEVER,
    NONE,
    Grid,
    Int8,
    Int16,
    Int32,
    KernelEnum,
    Record,
    State,
    Table,
    call_address,
    kernel,
    lowest_bit,
    prefetch,
)

__all__ = [
    "NEVER",
    "NONE",
    "Grid",
    "Int8",
    "Int16",
    "Int32",
    "KernelEnum",
    "Record",
    "State",
    "Table",
    "call_address",
    "kernel",
    "lowest_bit",
    "prefetch",
]
