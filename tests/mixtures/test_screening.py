"""Columns that have nothing to do with the groups."""

import numpy as np
import pytest
from scipy import integrate
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import adjusted_rand_score

from priorscope import read_records
from priorscope.mixtures import InfiniteMixture
from priorscope.mixtures.background import fit_marginals
from priorscope.mixtures.screening import unrelated_columns

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

EXTRAS = {
    "category": lambda rng, n: rng.choice(list("abc"), n, p=[0.6, 0.3, 0.1]),
    "lognormal": lambda rng, n: rng.lognormal(0, 1.5, n),
    "count": lambda rng, n: rng.poisson(1.2, n),
}


def quick():
    return InfiniteMixture(n_sweeps=120, n_chains=2)


def aside(cells):
    return np.flatnonzero(unrelated_columns(cells, np.zeros(cells.shape[1], int))).tolist()


@pytest.mark.parametrize("extra", EXTRAS)
def test_one_is_named_and_leaves_the_groups_alone(extra):
    frame, truth = load_iris(return_X_y=True, as_frame=True)
    frame.insert(1, "extra", EXTRAS[extra](np.random.default_rng(1), 150))
    result = quick().fit(frame).result_
    assert adjusted_rand_score(truth, result.labels) > 0.85
    assert result.to_dict()["unrelated_columns"] == ["extra"]
    assert result.to_dict()["columns"] == list(frame)
    assert any(note.startswith("Unrelated") and "'extra'" in note for note in result.notes)


def test_a_mostly_zero_column_leaves_the_groups_alone():
    frame, truth = load_iris(return_X_y=True, as_frame=True)
    rng = np.random.default_rng(1)
    frame.insert(1, "extra", rng.exponential(size=150) * (rng.random(150) < 0.4))
    assert adjusted_rand_score(truth, quick().fit(frame).labels_) > 0.85


def test_groups_in_a_few_of_many_columns():
    rng, truth = np.random.default_rng(0), np.arange(240) % 3
    values = rng.normal(size=(240, 120))
    values[:, :6] += 4 * np.tile(np.eye(3), 2)[truth]
    result = quick().fit(values).result_
    assert adjusted_rand_score(truth, result.labels) > 0.95
    assert len(result.data.background) > 100


@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_is_never_searched_for_its_best_columns(seed):
    assert aside(np.random.default_rng(seed).lognormal(size=(200, 30))) == []


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_real_measurements_all_stay(load):
    assert aside(load().data) == []


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("share", "apart"), [(0.5, 4.5), (0.2, 6.5)])
def test_a_column_with_groups_of_its_own_stays(share, apart, seed):
    rng = np.random.default_rng(seed)
    own = rng.normal(apart * (rng.random(150) < share))
    assert aside(np.column_stack([load_iris().data, own, rng.lognormal(size=150)])) == [5]


def test_naming_a_component_keeps_every_column():
    frame = load_iris(as_frame=True).data.assign(extra=np.random.default_rng(1).lognormal(size=150))
    model = InfiniteMixture(component="gaussian", n_sweeps=8, n_chains=1).fit(frame)
    assert (model.result_.data.background, model.result_.data.transform) == ((), None)


def test_each_background_distribution_sums_to_one():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.lognormal(size=99), rng.poisson(2, 99), rng.integers(3, size=99)])
    number, count, category = fit_marginals(table, np.arange(3), np.array([0, 1, 3]))

    def density(marginal, cells):
        return np.exp(marginal.log_density(table, np.tile(cells, (3, 1)).T))

    grid = np.sinh(np.linspace(-12, 12, 200_001))
    assert integrate.trapezoid(density(number, grid), grid) == pytest.approx(1, abs=1e-3)
    assert density(count, np.arange(200.0)).sum() == pytest.approx(1)
    assert density(category, np.arange(3.0)).sum() == pytest.approx(1)


def test_it_counts_in_a_new_rows_density_but_not_in_its_label(tmp_path):
    frame = load_iris(as_frame=True).data.assign(extra=np.random.default_rng(1).lognormal(size=150))
    model, new = quick().fit(frame), frame[::30]
    far, blank = new.assign(extra=1e4), new.assign(extra=np.nan)
    assert np.array_equal(model.predict_proba(far), model.predict_proba(new))
    assert (model.score_samples(far) < model.score_samples(new) - 10).all()

    new.drop(columns="extra").to_csv(tmp_path / "new.csv", index=False)
    absent = model.score_samples(read_records(tmp_path / "new.csv"))
    assert absent == pytest.approx(model.score_samples(blank))

    model.save(tmp_path / "model")
    loaded = InfiniteMixture.load(tmp_path / "model")
    assert np.array_equal(loaded.score_samples(new), model.score_samples(new))
