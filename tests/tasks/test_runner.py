import multiprocessing
import os
import threading
import time
from collections import UserDict
from concurrent.futures import Future

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from priorscope.errors import InputError
from priorscope.storage.store import open_store
from priorscope.tasks.batches import Outcome
from priorscope.tasks.cluster import Cluster
from priorscope.tasks.runner import Runner
from priorscope.tasks.seeds import task_rng


def numbered(count):
    return {("task", index): (index,) for index in range(count)}


@pytest.mark.parametrize("jobs", [1, 2])
def test_values_come_in_order_with_progress(jobs):
    def draw(index):
        time.sleep(0.06 if 300 <= index < 304 else 0)  # Makes a batch run out of time.
        return task_rng(0, index).random()

    seen = []
    runner = Runner(jobs=jobs, progress=lambda *report: seen.append(report))
    values = runner.map("Drawing", draw, numbered(600))
    assert list(values.items()) == [(("task", i), task_rng(0, i).random()) for i in range(600)]
    assert seen == [("Drawing", done, 600) for done in range(601)]
    assert runner.map("Nothing", draw, {}) == {}


@pytest.mark.parametrize("jobs", [1, 2])
def test_tasks_have_one_blas_thread(jobs):
    def threads(_):
        return max(library["num_threads"] for library in threadpool_info())

    with threadpool_limits(2):
        assert set(Runner(jobs=jobs).map("", threads, numbered(4)).values()) == {1}


def test_workers_start_only_when_they_can_help():
    def pids(count):
        return set(Runner(jobs=2).map("", os.getpid, {(i,): () for i in range(count)}).values())

    assert pids(1) == {os.getpid()}
    assert os.getpid() not in pids(4)
    nested = Runner(jobs=2).map("", lambda _: pids(4) == {os.getpid()}, {(0,): (0,), (1,): (1,)})
    assert all(nested.values())


@pytest.mark.parametrize("jobs", [None, 2])
def test_a_daemon_process_does_the_work_itself(jobs):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pids = pool.apply(Runner(jobs=jobs).map, ("", os.getpid, {(0,): (), (1,): ()}))
        assert set(pids.values()) == {pool.apply(os.getpid)}


def test_arguments_are_fetched_as_workers_need_them():
    class Counting(UserDict):
        fetched = 0

        def __getitem__(self, key):
            self.fetched += 1
            return super().__getitem__(key)

    tasks, ahead = Counting(numbered(12)), []
    runner = Runner(jobs=2, progress=lambda stage, done, total: ahead.append(tasks.fetched - done))
    runner.map("", lambda _: time.sleep(0.06), tasks)
    assert max(ahead) <= 4


def test_quick_tasks_do_not_fill_a_clusters_backlog_one_by_one(monkeypatch):
    sizes = []

    def submit(self, batch):
        sizes.append(len(batch.arguments))
        future = Future()
        future.set_result(Outcome([0] * sizes[-1], seconds=1e-3 * sizes[-1], compiled=0))
        return future

    monkeypatch.setattr(Cluster, "__init__", lambda self, client: None)
    monkeypatch.setattr(Cluster, "count", lambda self: 8)
    monkeypatch.setattr(Cluster, "submit", submit)
    Runner(client="eight threads").map("", abs, numbered(20_000))
    assert sum(sizes) == 20_000
    assert len(sizes) < 600  # About 400 would do, at 50 tasks each.


def test_slow_tasks_after_quick_ones_are_not_held_back_in_a_batch(tmp_path):
    def work(index):
        if index >= 2000:
            time.sleep(0.15)
            (tmp_path / str(index)).touch()

    class Watching:
        """Counts the slow tasks that have ended, but that a kill would lose."""

        stored = most_at_risk = 0

        def get(self, key):
            return None

        def put(self, key, value):
            ended = len(os.listdir(tmp_path))
            self.most_at_risk = max(self.most_at_risk, ended - self.stored)
            self.stored += key[1] >= 2000

    store = Watching()
    Runner(jobs=2, store=store).map("", work, numbered(2016))
    assert 1 <= store.most_at_risk <= 4


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_keeps_finished_work(tmp_path, jobs):
    with open_store(tmp_path) as store:
        with pytest.raises(ZeroDivisionError):
            Runner(jobs=jobs, store=store).map("", lambda i: 0 * (1 // (i - 19)), numbered(20))
        values = Runner(store=store).map("", lambda i: "again", numbered(20))
    assert values["task", 19] == "again"
    assert list(values.values()).count(0) >= (19 if jobs == 1 else 10)


def test_trouble_with_workers_is_explained():
    lock = threading.Lock()
    with pytest.raises(InputError, match="can't be sent"):
        Runner(jobs=2).map("", lambda _: lock.locked(), numbered(4))
    with pytest.raises(InputError, match="A worker died"):
        Runner(jobs=2).map("", lambda _: os._exit(1), numbered(4))


@pytest.mark.parametrize("jobs", [0, -2, 1.5, "2", True, 10**6])
def test_jobs_are_checked(jobs):
    with pytest.raises(InputError, match="jobs must be"):
        Runner(jobs=jobs)


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_process_that_joins_takes_the_place_of_one_worker(count):
    done = Runner(jobs=2, joins=True).map("", lambda index: (index, os.getpid()), numbered(count))
    indices, processes = zip(*done.values(), strict=True)
    assert indices == tuple(range(count))
    assert os.getpid() in processes
    assert len(set(processes)) == min(count, 2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_other_cores_work_alongside_and_their_failure_is_no_loss(jobs, tmp_path):
    def sign_and_fail(folder):
        (folder / str(os.getpid())).touch()
        raise ValueError

    with Runner(jobs=jobs).alongside(5, sign_and_fail, tmp_path):
        (tmp_path / str(os.getpid())).touch()
    assert len(list(tmp_path.iterdir())) == jobs
