"""A compile pipeline that is quicker than Numba's own, and gives faster code. It is the lab's only use of private API.

Numba optimises and emits machine code for each function together with all its callees, and again for each caller.
Kernels are never called from Python, so they are only translated. The entry point links each once, makes them private,
and optimises the whole program in one go.
"""

from typing import Any

from llvmlite import binding as llvm
from numba.core import codegen, compiler

INLINE_UP_TO = 1500  # in the cost units of LLVM, whose own 250 leaves many small kernels as calls


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.callees: dict[Any, None] = {}

    def add_linking_library(self, library: Any) -> None:
        self.callees |= {library: None, **getattr(library, "callees", {})}

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _EntryLibrary(_Library):
    def finalize(self) -> None:
        self._linking_libraries = list(self.callees)
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        # Loops over three resources only lose by being unrolled or vectorised.
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
        tuning.inlining_threshold = INLINE_UP_TO
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.library = _KernelLibrary(state.targetctx.codegen(), function.__qualname__)
        state.flags.no_compile = True
        result = super().compile_extra(function)
        key = object().__sizeof__  # Numba files a function under its entry point; any unique builtin will do.
        state.targetctx.insert_user_function(key, result.fndesc, [result.library])
        return result._replace(entry_point=key)


class EntryCompiler(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
