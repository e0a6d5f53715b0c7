"""Deep calls under a roomy frame."""

import pytest

from priorscope.tasks.stack import roomy


def descend(depth):
    """Many calls at every depth, so that some cross the end of a chunk."""
    return 0 if depth == 0 else sum([descend(0) for _ in range(500)]) + 1 + descend(depth - 1)


def test_deep_calls_map_no_memory():
    resource = pytest.importorskip("resource")

    @roomy
    def faults():
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        assert descend(400) == 400
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    assert faults() < 500
