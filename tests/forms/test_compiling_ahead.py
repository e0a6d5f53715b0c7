from numba import typeof

import priorscope as ps
from priorscope.forms import compiling, tree
from priorscope.forms.table import FORMS
from priorscope.tasks.runner import Runner


def test_the_examples_have_the_types_that_a_run_uses():
    """Otherwise a first run would compile a kernel twice."""
    ps.discover(ps.example_objects(), effort="quick", jobs=1)
    for group in compiling.kernel_groups(FORMS):
        for function, *examples in group:
            assert tuple(map(typeof, examples)) in function.signatures
    assert len(compiling.fit._climb.signatures) == 1


def test_there_is_no_such_stage_once_they_are_compiled():
    compiling.compile_kernels(FORMS, Runner())
    stages = []
    compiling.compile_kernels(FORMS, Runner(progress=lambda stage, *_: stages.append(stage)))
    assert stages == []


def test_only_the_forms_asked_for_have_their_moves_compiled():
    assert [kernel for kernel, *_ in compiling.kernel_groups(["tree"])[0]] == [tree._propose]


def test_a_group_that_another_process_claimed_is_left_to_it(tmp_path, monkeypatch):
    compiled = []
    monkeypatch.setattr(compiling, "compile_for", lambda kernel, *_: compiled.append(kernel))
    (tmp_path / "1").mkdir()
    compiling._compile_unclaimed(["tree"], [0, 1], tmp_path)
    assert compiled == [tree._propose]
