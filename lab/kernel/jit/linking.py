"""Joins the translated kernels of an entry point, and optimises them as a whole program."""

import ctypes
from collections.abc import Sequence
from typing import Any

from llvmlite import binding as llvm

from lab.kernel.jit.machine_code import ENTRY

INLINE_UP_TO = 1500  # in the cost units of LLVM, whose own 250 leaves many small kernels as calls
_OF_THE_C_LIBRARY = ("numba_frexp", "numba_ldexp")  # Numba only wraps these, and is not there when the code runs


def link(bitcodes: Sequence[bytes], symbol: str, machine: Any) -> bytes:
    """An object file, which exports the kernel of that symbol and nothing else."""
    program = _joined(bitcodes)
    for function in program.functions:
        if function.name == symbol:
            function.name = ENTRY
        elif not function.is_declaration:
            function.linkage = "internal"
        elif function.name in _OF_THE_C_LIBRARY:
            function.name = function.name.removeprefix("numba_")
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    # Loops over three resources only lose by being unrolled or vectorised.
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
    tuning.inlining_threshold = INLINE_UP_TO
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(program, passes)
    program.verify()
    for name in (each.name for each in program.functions if each.is_declaration):
        # LLVM would abort the process that loads the code.
        assert name.startswith("llvm.") or hasattr(ctypes.CDLL(None), name), f"kernels cannot use {name}"
    return bytes(machine.emit_object(program))


def _joined(bitcodes: Sequence[bytes]) -> Any:
    """By halves, since each step walks the whole module that is added to."""
    if len(bitcodes) == 1:
        return llvm.parse_bitcode(bitcodes[0])
    first = _joined(bitcodes[: len(bitcodes) // 2])
    first.link_in(_joined(bitcodes[len(bitcodes) // 2 :]))
    return first
