import os
import subprocess
import sys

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
    message = "Compiling the numerics code for this machine (first run only)...\n"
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
