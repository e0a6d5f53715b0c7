"""The study, as a real program: on workers, on a cluster, interrupted, killed and resumed."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from io import StringIO

import pytest

from priorscope.cli.app import main
from priorscope.errors import InputError
from priorscope.measure.probes import NUM_PROBES
from priorscope.tasks.cluster import connect
from priorscope.tasks.runner import Runner

psutil = pytest.importorskip("psutil")
pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses process groups")

STUDY = (
    "study --datasets 4 --objects 5 --features 20 --sets 3 --epochs 60 --anneal-steps 300 "
    "--prior wishart --prior chain --prior erdos-renyi-0.5 "
    "--learner linear --learner mine:learn --json"
)
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
NUM_DATASETS = 12
PROBE_CALLS = 3 * NUM_PROBES

# It notes each call. After six, it fails or waits if the test has left a file that says so.
LEARNER = """
import os, pathlib, time
import numpy as np

def learn(X, rng):
    signals = pathlib.Path({signals!r})
    print("chatter")
    with open(signals / "calls", "a") as calls:
        calls.write("x")
    if (signals / "calls").stat().st_size > 6:
        if (signals / "fail").exists():
            raise RuntimeError("out of cheese")
        while (signals / "hold").exists():
            (signals / f"held-{{os.getpid()}}").touch()
            time.sleep(0.05)
    return np.cov(X) + rng.random() * np.eye(len(X))
"""


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@contextmanager
def running(arguments, folder, output=subprocess.PIPE):
    """A Python module in a process group of its own, as a shell would start it."""
    command = [sys.executable, "-m", *map(str, arguments)]
    streams = {"stdout": output, "stderr": output, "text": True}
    with subprocess.Popen(command, cwd=folder, start_new_session=True, **streams) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


class Bench:
    """A folder with a user's learner in it."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "mine.py").write_text(LEARNER.format(signals=str(folder)))

    def start(self, *options):
        return running(["priorscope", *STUDY.split(), *options], self.folder)

    def run(self, *options):
        """In this process, which saves importing everything again."""
        with (
            chdir(self.folder),
            redirect_stdout(StringIO()) as out,
            pytest.raises(SystemExit) as end,
        ):
            main([*STUDY.split(), *map(str, options)])
        assert not end.value.code
        return json.loads(out.getvalue())

    def held_worker(self, process):
        def held():
            assert process.poll() is None, process.stderr.read()
            return [int(path.name[5:]) for path in self.folder.glob("held-*")]

        return until(held)[0]

    def calls(self):
        return (self.folder / "calls").stat().st_size


def numbers(process):
    out, err = process.communicate(timeout=600)
    assert process.returncode == 0, err
    return json.loads(out)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module", autouse=True)
def restore_import_path():
    before = list(sys.path)
    yield
    sys.path[:] = before


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    result = Bench(tmp_path_factory.mktemp("alone")).run("--jobs", 1)
    assert all(value > 0 for value in result["learners"]["mine:learn"]["truth_distance"].values())
    return result


@contextmanager
def dask_cluster(folder, workers):
    """A scheduler and workers on loopback, in a folder that has none of the user's code."""
    contact = folder / "scheduler.json"

    def address():
        with suppress(OSError, ValueError):
            return json.loads(contact.read_text())["address"]

    with ExitStack() as stack:

        def start(*arguments):
            return stack.enter_context(running(["dask", *arguments], folder, subprocess.DEVNULL))

        scheduler = start("scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", contact)
        for _ in range(workers):
            start("worker", until(address), *LOOPBACK, "--nthreads", 1, "--no-nanny")
        yield until(address), scheduler


def test_two_workers(bench, expected):
    assert bench.run("--jobs", 2) == expected


def test_a_killed_run_leaves_no_workers_and_goes_on_where_it_stopped(bench, expected):
    (bench.folder / "hold").touch()
    with bench.start("--jobs", 2, "--out", "out") as process:
        bench.held_worker(process)
        log = bench.folder / "out" / "tasks" / "finished.log"
        until(lambda: log.read_bytes().count(b'["train"') > NUM_DATASETS)
        workers = psutil.Process(process.pid).children()
        process.kill()
        until(lambda: all(map(gone, workers)), seconds=20)
    (bench.folder / "hold").unlink()
    before = bench.calls()
    assert bench.run("--jobs", 1, "--out", "out", "--resume") == expected
    assert 0 < bench.calls() - before - PROBE_CALLS < NUM_DATASETS


def test_ctrl_c_is_quiet_and_leaves_no_workers(bench):
    (bench.folder / "hold").touch()
    with bench.start("--jobs", 2) as process:
        bench.held_worker(process)
        workers = psutil.Process(process.pid).children()
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
        until(lambda: all(map(gone, workers)), seconds=20)
    assert (process.returncode, out) == (130, "")
    assert "Interrupted." in err
    assert "Traceback" not in err


def test_ctrl_c_ends_code_that_ignores_it(tmp_path):
    (tmp_path / "deaf.py").write_text("""
import hashlib
from priorscope.cli.interrupt import ending_on_interrupt
with ending_on_interrupt():
    print("ready", flush=True)
    hashlib.pbkdf2_hmac("sha512", b"", b"salt", 2**31 - 1)
""")
    with running(["deaf"], tmp_path) as process:
        process.stdout.readline()
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=30) == 130


def test_a_learner_that_fails_is_named_and_its_work_is_kept(bench, cli, monkeypatch, expected):
    monkeypatch.chdir(bench.folder)
    command = [*STUDY.split(), "--jobs", 1, "--out", "out"]
    (bench.folder / "fail").touch()
    failed = cli(*command)
    assert failed.code == 2
    assert "'mine:learn' raised RuntimeError: out of cheese" in failed.err
    (bench.folder / "fail").unlink()
    assert cli(*command, "--resume").json == expected
    # A trial, each data set once, the failure, and the probes.
    assert bench.calls() == 1 + NUM_DATASETS + 1 + PROBE_CALLS


def test_a_cluster_even_when_a_worker_is_killed(bench, expected, tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("cluster"), workers=2) as (address, scheduler):
        with connect(address, timeout=120, patience=120) as client:
            client.wait_for_workers(2, timeout=120)
            assert bench.run("--scheduler", address) == expected

            (bench.folder / "calls").unlink()
            (bench.folder / "hold").touch()
            with bench.start("--scheduler", address) as process:
                victim = bench.held_worker(process)
                assert victim in client.run(os.getpid).values()
                os.kill(victim, signal.SIGKILL)
                (bench.folder / "hold").unlink()
                assert numbers(process) == expected
            assert len(client.nthreads()) == 1

        (bench.folder / "hold").touch()
        for path in bench.folder.glob("held-*"):
            path.unlink()
        with bench.start("--scheduler", address) as process:
            bench.held_worker(process)
            scheduler.kill()
            _, err = process.communicate(timeout=120)
        assert process.returncode == 2
        assert "Dask scheduler" in err
        assert "Traceback" not in err, err


def test_a_scheduler_with_no_workers(tmp_path):
    with (
        dask_cluster(tmp_path, workers=0) as (address, _),
        pytest.raises(InputError, match="has no workers"),
        connect(address, timeout=120, patience=0.2),
    ):
        pass


def test_a_run_waits_for_the_first_worker(bench, expected, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with (
        dask_cluster(folder, workers=0) as (address, _),
        connect(address, timeout=120) as client,
        bench.start("--scheduler", address) as process,
    ):
        assert "Waiting for a Dask worker" in process.stderr.readline()
        # An adaptive cluster starts its first worker only once there are tasks.
        until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        worker = ["dask", "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
        with running(worker, folder, subprocess.DEVNULL):
            assert numbers(process) == expected


@pytest.mark.parametrize(
    ("source", "found"),
    [("__version__ = '0.0.1'", "priorscope 0.0.1"), ("raise ImportError", "no priorscope")],
)
def test_a_worker_that_joins_late_must_have_our_version(tmp_path, source, found):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "priorscope.py").write_text(source)
    with (
        ThreadPoolExecutor(1) as thread,
        dask_cluster(tmp_path, workers=0) as (address, _),
        connect(address, timeout=120) as client,
    ):
        run = thread.submit(Runner(client=client).map, "", abs, {(0,): (0,)})
        until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        worker = ["dask", "worker", address, *LOOPBACK, "--nthreads", 1, "--no-nanny"]
        with (
            running(worker, tmp_path / "other", subprocess.DEVNULL),
            pytest.raises(InputError, match=f"worker at .* has {found}. Install"),
        ):
            run.result(timeout=120)


def test_an_adaptive_cluster_grows(tmp_path):
    from distributed import Client, LocalCluster

    def wait_for_release(index):
        while not (tmp_path / "released").exists():
            time.sleep(0.05)
        return index

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    tasks = {(index,): (index,) for index in range(100)}
    with (
        ThreadPoolExecutor(1) as thread,
        LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **local) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=4, interval="100ms")
        run = thread.submit(Runner(client=client).map, "", wait_for_release, tasks)
        try:
            until(lambda: len(client.nthreads()) == 4, seconds=60)
        finally:
            (tmp_path / "released").touch()
        assert list(run.result(timeout=120).values()) == list(range(100))


def test_a_scheduler_that_is_not_there():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match="Can't reach"), connect(address, timeout=0.3):
            pass


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match="`cluster` extra"), connect(""):
        pass


def test_a_client_must_be_a_client():
    with pytest.raises(InputError, match=r"must be a dask\.distributed\.Client"):
        Runner(client="somewhere").map("", abs, {(0,): (0,)})
