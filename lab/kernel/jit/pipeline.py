"""A compile pipeline that about halves the compile time. It is the lab's only use of Numba's private API.

Numba optimises and emits machine code for each function together with all its callees, and again for each caller.
Kernels are never called from Python, so it is enough to link them, and to leave the rest to the entry point.
"""

from typing import Any

import numba
from numba.core import codegen, compiler

TESTED_VERSIONS = ("0.68.",)


def kernel_options() -> dict[str, Any]:
    """Nothing on other versions of Numba: kernels then compile in the ordinary, slower way."""
    return {"pipeline_class": _LinkOnlyCompiler} if numba.__version__.startswith(TESTED_VERSIONS) else {}


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _LinkOnlyCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = _LinkOnlyLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        result = super().compile_extra(function)
        key = object().__sizeof__  # Numba files a function under its entry point; any unique builtin will do.
        state.targetctx.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)
