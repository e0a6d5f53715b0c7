"""Memory that is kept is not faulted in again."""

import platform
import subprocess
import sys

import pytest

from priorscope.tasks.memory import roomy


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


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It is a setting of glibc.")
def test_freed_memory_is_used_again():
    program = """
from resource import RUSAGE_SELF, getrusage
from priorscope.tasks.memory import keep_heap
keep_heap()
before = getrusage(RUSAGE_SELF).ru_minflt
for _ in range(100):
    len([bytearray(100_000) for _ in range(40)])
print(getrusage(RUSAGE_SELF).ru_minflt - before)
"""
    # Each round touches 1,000 pages.
    assert int(subprocess.check_output([sys.executable, "-c", program])) < 5000
