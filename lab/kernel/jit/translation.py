"""Translates one kernel to LLVM's bitcode, with those of Numba's passes that kernels need.

This is the lab's only use of Numba's private compiler classes, and the reason why its version is pinned.
"""

from functools import cache
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import (
    bytecode,
    callconv,
    cgutils,
    compiler,
    compiler_lock,
    funcdesc,
    interpreter,
    ir_utils,
    lowering,
    registry,
    ssa,
    targetconfig,
    transforms,
    typed_passes,
)
from numba.core.rewrites import static_getitem, static_raise

from lab.kernel.jit import cache as disk
from lab.kernel.jit.calls import Call, KernelType, result_of
from lab.kernel.jit.line_tables import LineTables


@compiler_lock.global_compiler_lock  # type: ignore[untyped-decorator]
def translate(call: Call) -> tuple[bytes, list[Call]]:
    """The kernel's code, and the calls that it makes."""
    typing_context, target = _contexts()
    flags = compiler.Flags()
    flags.nrt, flags.error_model = False, "numpy"
    with targetconfig.ConfigStack().enter(flags):
        function = _numba_ir(call)
        typed = typed_passes.type_inference_stage(
            typing_context, target, function, call.arguments, result_of(call.kernel)
        )
        function = typed_passes.PreLowerStripPhis()._strip_phi_nodes(function)
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            function, *typed[:3], mangler=lambda *_, **__: call.symbol, inline=False, noalias=False, abi_tags=()
        )
        library = _Library(target.codegen())
        with target.push_code_library(library):
            lower = _Lower(target, library, description, function, metadata={})
            lower.lower()
    return library.bitcode(call.symbol), list(lower.calls)


def target_machine() -> Any:
    return _contexts()[1].codegen()._tm


@cache
def _contexts() -> tuple[Any, Any]:
    typing_context, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
    typing_context.refresh()
    target.refresh()
    _remember_call_types()
    return typing_context, target.subtarget(enable_nrt=False, error_model=callconv.create_error_model("numpy", target))


def _remember_call_types() -> None:
    """Numba searches all its templates for each `+` and `[]` anew, which takes a quarter of the time."""
    search = types.Function.get_call_type
    known = cache(lambda function, context, arguments, keywords: search(function, context, arguments, dict(keywords)))
    types.Function.get_call_type = lambda function, context, arguments, keywords: known(
        function, context, tuple(arguments), tuple(dict(keywords).items())
    )


def _numba_ir(call: Call) -> Any:
    identity = bytecode.FunctionIdentity.from_function(call.kernel)
    function = interpreter.Interpreter(identity).interpret(bytecode.ByteCode(identity))
    function.blocks = transforms.canonicalize_cfg(function.blocks)
    for rewrite in static_raise.RewriteConstRaises(), static_getitem.RewriteConstGetitems():
        for label, block in function.blocks.items():
            if rewrite.match(function, block, None, None):
                function.blocks[label] = rewrite.apply()
    function = ssa.reconstruct_ssa(function)
    function._definitions = ir_utils.build_definitions(function.blocks)
    return function


class _Lower(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        self.calls: dict[Call, None] = {}
        if disk.IS_PROFILING:
            self.debuginfo = LineTables(self.module, self.func_ir.func_id.func)

    def emit_environment_object(self) -> None:
        """Kernels hold no Python objects."""

    def _lower_call_normal(self, callee: Any, expression: Any, signature: Any) -> Any:
        if not isinstance(callee, KernelType):
            return super()._lower_call_normal(callee, expression, signature)
        call, convention = Call(callee.kernel, signature.args), self.call_conv
        self.calls[call] = None
        given = self.fold_call_args(callee, signature, expression.args, expression.vararg, expression.kws)
        kind = convention.get_function_type(signature.return_type, signature.args)
        function = cgutils.get_or_insert_function(self.module, kind, call.symbol)
        status, result = convention.call_function(self.builder, function, signature.return_type, signature.args, given)
        with cgutils.if_unlikely(self.builder, status.is_error):
            convention.return_status_propagate(self.builder, status)
        return result


class _Library:
    """Collects the kernel's module, and those of the functions of Numba's own that it uses, such as `min`."""

    def __init__(self, codegen: Any) -> None:
        self.create_ir_module = codegen._create_empty_module
        self._own: list[ir.Module] = []
        self._used: dict[Any, None] = {}

    def add_ir_module(self, module: ir.Module) -> None:
        self._own.append(module)

    def add_linking_library(self, library: Any) -> None:
        self._used[library] = None

    def bitcode(self, symbol: str) -> bytes:
        module = llvm.parse_assembly(str(*self._own))
        for library in self._used:
            module.link_in(library._get_module_for_linking(), preserve=True)
        for each in (*module.functions, *module.global_variables):
            if not each.is_declaration and each.name != symbol:
                each.linkage = "internal"  # Numba's names are unique within one process only
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(module, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))
        return bytes(module.as_bitcode())
