"""Numba's compiler, with less of its work repeated. This halves the wait of a first run.

By default every function is optimised three times and turned into machine code, and then all that
is done again inside each of its callers. Here a subroutine is only tidied, and a kernel is
optimised once, together with its subroutines.

The pipeline's class is Numba's documented hook. The methods that are overridden are not.
"""

from typing import Any, ClassVar

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.targetconfig import ConfigStack


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Numba's output is very wordy, so shrink it before it is copied into callers."""
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _SubroutineLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the kernels that link it."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Keeps a copy.
        for function in self.get_defined_functions():
            function.linkage = "available_externally"  # So it gets no machine code.
        super()._finalize_final_module()


class KernelCompiler(Compiler):
    library: ClassVar[type[JITCodeLibrary]] = _KernelLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        # A callee is compiled again for each set of its callers' flags, even those of wrappers.
        flags = ConfigStack().top()
        flags.no_cpython_wrapper, flags.release_gil = True, False
        return super().define_pipelines()


class SubroutineCompiler(KernelCompiler):
    library = _SubroutineLibrary
