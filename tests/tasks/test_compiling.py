import os
import subprocess
import sys

import pytest

# Passes for a module of the package, without touching the package's own cache.
MODULE = """
from priorscope.numerics.jit import kernel
def double(x):
    return 2 * x
double.__module__ = "priorscope.numerics.jit"
print(kernel(double)(21))
"""


def start(folder, **variables):
    if not (folder / "doubling.py").exists():
        (folder / "doubling.py").write_text(MODULE)
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    return subprocess.Popen(
        [sys.executable, "doubling.py"],
        cwd=folder,
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_one_process_compiles_and_says_so(tmp_path):
    outputs = [process.communicate() for process in (start(tmp_path), start(tmp_path))]
    message = "Compiling for this machine (first run only)...\n"
    assert sorted(outputs) == [("42\n", ""), ("42\n", message)]


def test_a_read_only_install_caches_where_it_can(tmp_path):
    # A file in a folder's place stops even a superuser from writing there.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    assert start(tmp_path, XDG_CACHE_HOME=str(tmp_path / "cache")).communicate()[0] == "42\n"
    if sys.platform == "linux":
        assert list((tmp_path / "cache").rglob("*.nbi"))
        out, err = start(tmp_path, XDG_CACHE_HOME=str(blocked)).communicate()
        assert out == "42\n"
        assert "NUMBA_CACHE_DIR" in err


# The caller reaches a kernel in another folder, and through it a constant in a third.
PACKAGE = {
    "outer/caller.py": """
from priorscope.numerics.jit import kernel
from toy.inner.callee import scale
@kernel
def answer(x):
    return scale(x) + 1
""",
    "inner/callee.py": """
from priorscope.numerics.jit import kernel
from toy.constants import FACTOR
@kernel
def scale(x):
    return FACTOR * x
""",
    "constants.py": "FACTOR = 2",
    "unrelated.py": "FACTOR = 2",
    "__init__.py": "",
    "inner/__init__.py": "",
    "outer/__init__.py": "",
}
ASK = "from toy.outer.caller import answer; print(answer(10), len(answer.stats.cache_hits))"


class Toy:
    """An installed package with kernels."""

    def __init__(self, folder):
        self.folder = folder
        for name, text in PACKAGE.items():
            (folder / "toy" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "toy" / name).write_text(text)

    def edit(self, name, old, new):
        (self.folder / "toy" / name).write_text(PACKAGE[name].replace(old, new))

    def run(self, script=ASK, **variables):
        """The answer, and whether it came from the cache."""
        (self.folder / "doubling.py").write_text(script)
        out, err = start(self.folder, PYTHONDONTWRITEBYTECODE="1", **variables).communicate()
        assert not err
        return tuple(map(int, out.split()))

    def cached(self, pattern="*.nb[ic]"):
        return list(self.folder.rglob(pattern))


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.mark.parametrize("variables", [{}, {"NUMBA_CACHE_DIR": "elsewhere"}])
def test_an_upgrade_of_a_callee_gives_the_new_number_and_replaces_the_cache(toy, variables):
    assert toy.run(**variables) == (21, False)
    toy.edit("unrelated.py", "2", "3")
    assert toy.run(**variables) == (21, True)
    toy.edit("inner/callee.py", "* x", "* x * x")
    assert toy.run(**variables) == (201, False)
    toy.edit("constants.py", "2", "3")
    assert toy.run(**variables) == (301, False)
    assert len(toy.cached()) == 4  # An index and the code, for each of two kernels.


@pytest.mark.parametrize(("pattern", "share"), [("*.nbi", 0), ("*.nbc", 0.5)])
def test_truncated_cache_files_are_replaced(toy, pattern, share):
    toy.run()
    assert len(toy.cached(pattern)) == 2
    for path in toy.cached(pattern):
        os.truncate(path, int(share * path.stat().st_size))
    assert toy.run() == (21, False)
    assert toy.run() == (21, True)


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_full_disk_costs_only_the_cache(toy):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert toy.run(full + ASK) == (21, False)
    assert not toy.cached()


def test_a_users_own_cache_is_left_alone(toy):
    script = """
import numba
from priorscope.numerics.jit import kernel
@kernel
def ours(x):
    return x + 1
@numba.njit(cache=True)
def theirs(x):
    return x + 2
print(ours(1), len(ours.stats.cache_hits), theirs(1), len(theirs.stats.cache_hits))
"""
    (toy.folder / "both.py").write_text(script)
    assert toy.run("import both") == (2, False, 3, False)
    (toy.folder / "neighbour.py").write_text("from priorscope.numerics.jit import kernel")
    assert toy.run("import both") == (2, False, 3, True)
