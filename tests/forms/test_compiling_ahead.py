from numba import typeof

import priorscope as ps
from priorscope.forms import compiling
from priorscope.tasks.runner import Runner


def test_the_examples_have_the_types_that_a_run_uses():
    """Otherwise a first run would compile a kernel twice."""
    ps.discover(ps.example_objects(), effort="quick", jobs=1)
    for group in compiling.GROUPS:
        for function, *examples in group:
            assert tuple(map(typeof, examples)) in function.signatures
    assert len(compiling.fit._climb.signatures) == 1


def test_there_is_no_such_stage_once_they_are_compiled():
    compiling.compile_kernels(Runner())
    stages = []
    compiling.compile_kernels(Runner(progress=lambda stage, *_: stages.append(stage)))
    assert stages == []
