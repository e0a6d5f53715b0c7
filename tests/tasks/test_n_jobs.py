"""Every estimator counts its workers as scikit-learn does."""

import numpy as np
import pytest
from joblib import cpu_count, parallel_config

from priorscope.errors import InputError
from priorscope.evidence import EvidenceClassifier, EvidenceRegressor
from priorscope.mixtures import FiniteMixture, InfiniteMixture
from priorscope.tasks.runner import Runner
from priorscope.topics import TopicHierarchy

X = np.random.default_rng(0).normal(size=(30, 2))
DATA = {
    EvidenceRegressor: (X, X.sum(axis=1)),
    EvidenceClassifier: (X, X[:, 0] > 0),
    FiniteMixture: (X,),
    InfiniteMixture: (X,),
    TopicHierarchy: (np.random.default_rng(0).poisson(2, (12, 20)),),
}
pytestmark = pytest.mark.parametrize("estimator", DATA)


class Started(Exception):
    pass


def test_workers_are_counted_as_in_scikit_learn(estimator, monkeypatch):
    def stop(runner, *arguments):
        raise Started(runner.jobs)

    def workers(n_jobs):
        with pytest.raises(Started) as started:
            estimator(n_jobs=n_jobs).fit(*DATA[estimator])
        return started.value.args[0]

    monkeypatch.setattr(Runner, "map", stop)
    for module in ("finite", "posterior"):  # They keep small tables from the workers.
        monkeypatch.setattr(f"priorscope.mixtures.{module}._WORTH_WORKERS", 0)
    cores = cpu_count()
    assert [workers(n) for n in (None, 3, -1, -2, -9999)] == [1, 3, cores, max(cores - 1, 1), 1]
    with parallel_config(n_jobs=5):
        assert (workers(None), workers(2)) == (5, 2)


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2", True, 10**6])
def test_n_jobs_is_checked(estimator, n_jobs):
    with pytest.raises(InputError, match="jobs must be"):
        estimator(n_jobs=n_jobs).fit(*DATA[estimator])
