"""Tells a profiler which kernel and line each instruction comes from, also after inlining."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core.debuginfo import DummyDIBuilder


class LineTables(DummyDIBuilder):  # type: ignore[misc]
    """Numba's own debug information also describes every variable, and makes the code slower."""

    def __init__(self, module: ir.Module, kernel: Callable[..., Any]) -> None:
        self._describe, word = module.add_debug_info, ir.IntType(32)
        file = self._describe("DIFile", {"filename": kernel.__module__, "directory": ""})
        kinds = {"language": ir.DIToken("DW_LANG_C"), "emissionKind": ir.DIToken("LineTablesOnly")}
        unit = self._describe("DICompileUnit", {"file": file, **kinds}, is_distinct=True)
        kind = self._describe("DISubroutineType", {"types": module.add_metadata([])})
        details = {"name": kernel.__name__, "file": file, "type": kind, "unit": unit, "isDefinition": True}
        self._scope = self._describe("DISubprogram", details, is_distinct=True)
        module.add_named_metadata("llvm.dbg.cu", unit)
        module.add_named_metadata("llvm.module.flags", [word(2), "Debug Info Version", word(3)])

    def mark_subprogram(self, function: ir.Function, **_: Any) -> None:
        function.set_metadata("dbg", self._scope)
        set.add(function.attributes, '"frame-pointer"="all"')  # llvmlite does not know this attribute

    def mark_location(self, builder: ir.IRBuilder, line: int) -> None:
        builder.debug_metadata = self._describe("DILocation", {"line": line, "scope": self._scope})
