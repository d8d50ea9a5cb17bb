"""Loads an entry point's machine code. That needs LLVM, but not Numba, whose import takes longer than many a run."""

import ctypes
import pickle

from llvmlite import binding as llvm

from lab.kernel.jit.tables import State

ENTRY = "lab_entry"


class _Raised(ctypes.Structure):
    """How Numba hands over an exception: its class and arguments, pickled."""

    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


_Kernel = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)


class MachineCode:
    """Runs without the GIL."""

    def __init__(self, object_file: bytes) -> None:
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
        self._engine.finalize_object()
        self.address = self._engine.get_function_address(ENTRY)
        self._kernel = _Kernel(self.address)

    def __call__(self, state: State) -> None:
        result, raised = ctypes.c_void_p(), ctypes.POINTER(_Raised)()
        if self._kernel(ctypes.byref(result), ctypes.byref(raised), state.directory.ctypes.data) > 0:
            kind, arguments, _ = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.size))
            raise kind(*arguments)


def processor() -> str:
    return f"{llvm.get_host_cpu_name()} {llvm.get_host_cpu_features().flatten()}"
