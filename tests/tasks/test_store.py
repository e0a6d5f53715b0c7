import errno
import subprocess
import sys

import numpy as np
import pytest

from priorscope.errors import InputError
from priorscope.storage.store import open_store


def fill(folder, count=5):
    with open_store(folder) as store:
        for index in range(count):
            store.put(("task", index), {"values": np.full(3, index), "score": np.nan})
    return folder / "tasks" / "finished.log"


def found(folder, count=5):
    with open_store(folder) as store:
        values = [store.get(("task", index)) for index in range(count)]
    return [None if value is None else int(value["values"][0]) for value in values]


def test_values_come_back_exactly(tmp_path):
    value = {"array": np.random.default_rng(0).normal(size=(2, 3)), "rest": [0.1, np.inf, "é\t\n"]}
    with open_store(tmp_path) as store:
        store.put(("a\tb", np.int64(1)), value)
        np.testing.assert_equal(store.get(("a\tb", 1)), value)
    with open_store(tmp_path) as store:
        np.testing.assert_equal(store.get(("a\tb", 1)), value)
        assert store.get(("a\tb", "1")) is None


def test_another_versions_work_is_not_reused(tmp_path, monkeypatch):
    fill(tmp_path)
    with monkeypatch.context() as upgraded:
        upgraded.setattr("priorscope.storage.store._source_checksum", lambda: 1)
        assert found(tmp_path) == [None] * 5
    assert found(tmp_path) == [0, 1, 2, 3, 4]


def test_a_line_that_is_not_where_it_was_is_never_taken_for_the_task(tmp_path):
    log = fill(tmp_path, 0)
    with open_store(tmp_path) as store:
        store.put(("task", 0), 0), store.put(("task", 1), 0)
        log.write_bytes(b"".join(log.read_bytes().splitlines(keepends=True)[::-1]))
        assert store.get(("task", 0)) is None


def test_damage_costs_only_the_tasks_that_it_touches(tmp_path):
    log = fill(tmp_path)
    lines = log.read_bytes().splitlines(keepends=True)
    lines[1] = lines[1][:50] + b"\0\0\0" + lines[1][53:]
    log.write_bytes(b"".join(lines)[:-20])
    assert found(tmp_path) == [0, None, 2, 3, None]
    with open_store(tmp_path) as store:
        store.put(("task", 4), {"values": [4]})
    assert found(tmp_path) == [0, None, 2, 3, 4]


def test_a_full_disk_is_explained_and_keeps_finished_work(tmp_path):
    resource = pytest.importorskip("resource")
    log = fill(tmp_path, 3)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(tmp_path) as store, pytest.raises(InputError, match="work is kept"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + 40, limits[1]))
        try:
            store.put(("task", 3), {"values": [3]})
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert found(tmp_path) == [0, 1, 2, None, None]
    fill(tmp_path)
    assert found(tmp_path) == [0, 1, 2, 3, 4]


def test_one_run_at_a_time_and_the_lock_dies_with_it(tmp_path):
    script = f"""
from priorscope.storage.store import open_store
with open_store({str(tmp_path)!r}) as store:
    store.put(("task", 0), {{"values": [0]}})
    input("ready\\n")
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
        assert other.stdout.readline().strip() == b"ready"
        with pytest.raises(InputError, match="Another run is using"):
            found(tmp_path)
        other.kill()
    assert found(tmp_path, 1) == [0]


WITHOUT_FLOCK = """
import errno, fcntl, socket, sys

def flock(*_):
    raise OSError(getattr(errno, sys.argv[2]), "no flock here")

fcntl.flock, socket.gethostname = flock, lambda: "another-machine"
from priorscope.storage import lock
lock._LEASE_SECONDS = 1.0
with lock.running_in(lock.Path(sys.argv[1])):
    input("ready\\n")
"""


@pytest.mark.parametrize("code", ["ENOSYS", "ENOLCK"])
def test_without_flock_a_lock_still_holds_and_dies_with_its_run(tmp_path, monkeypatch, code):
    def flock(*_):
        raise OSError(getattr(errno, code), "no flock here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    monkeypatch.setattr("priorscope.storage.lock._LEASE_SECONDS", 1.0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WITHOUT_FLOCK, tmp_path, code], **pipes) as other:
        assert other.stdout.readline().strip() == b"ready"
        with pytest.raises(InputError, match="Another run is using"):
            found(tmp_path)
        other.kill()
    fill(tmp_path)
    assert found(tmp_path) == [0, 1, 2, 3, 4]


def test_a_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Can't store work"):
        fill(tmp_path / "file")
