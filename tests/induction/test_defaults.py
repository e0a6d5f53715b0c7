"""The default model works on any table, and no form is used that the data don't support."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

import priorscope as ps
from priorscope.induction import score_arguments
from priorscope.induction.correlation import shrunk_correlations
from priorscope.tables.objects import ObjectTable, as_objects

NAMES = tuple("abcdefgh")
QUICK = {"effort": "quick", "jobs": 1}


def features(values):
    columns = tuple(f"f{number}" for number in range(values.shape[1]))
    return ObjectTable(values=values, objects=NAMES, features=columns)


def two_groups(width, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(2, width)).repeat(4, axis=0) + 0.5 * rng.normal(size=(8, width))


NOISE = features(np.random.default_rng(0).normal(size=(8, 60)))


@pytest.fixture(scope="module")
def forms_of_noise():
    found = ps.discover(NOISE, forms=["chain", "tree"], **QUICK)
    assert found.verdict == "no structure"
    return found


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from([0, 0.3]))
def test_any_table_gives_a_correlation_matrix_of_full_rank(seed, width, missing):
    rng = np.random.default_rng(seed)
    values = rng.integers(2, size=(8, width)).astype(float)
    values[:, 1:][rng.random((8, width - 1)) < missing] = np.nan
    values[1], values[2] = values[0], 0
    found, _ = shrunk_correlations(features(values))
    assert found.diagonal() == pytest.approx(1)
    assert np.linalg.eigvalsh(found)[0] > 0.05


@pytest.mark.parametrize("width", [4, 10, 100])
def test_planted_groups_are_found_and_noise_says_little(width):
    planted, noise = [], []
    for seed in range(10):
        nothing = np.random.default_rng(seed).normal(size=(8, width))
        for values, kept in ((two_groups(width, seed), planted), (nothing, noise)):
            kept.append(ps.induce(features(values), has="a", lacks="e").probability)
    assert np.mean(planted, axis=0)[1:4].min() > 0.52 > 0.48 > np.mean(planted, axis=0)[5:].max()
    assert np.abs(np.delete(noise, [0, 4], axis=1) - 0.5).mean() < 0.04


@pytest.mark.parametrize("kind", ["features", "similarity", "distance"])
def test_no_observations_are_ruled_out(kind):
    values = two_groups(5)
    values[1] = values[0]
    distances = squareform(pdist(values))
    matrix = {"features": values, "similarity": np.exp(-distances), "distance": distances}[kind]
    table = as_objects(matrix, kind=kind)
    found = ps.induce(table, has=table.objects[::2], lacks=table.objects[1:6:2])
    assert 0.01 < found.probability[7] < 0.99


def test_objects_that_share_no_features_leave_the_others_correlations_alone():
    values = two_groups(400)
    values[6, :200] = values[7, 200:] = np.nan
    values[2, :398] = np.nan
    assert ps.induce(features(values), has="a").probabilities["b"] > 0.7


def test_one_feature_in_large_units_does_not_decide_the_result():
    values = two_groups(50)
    clean = ps.induce(features(values), has="a").probability
    values[:, 0] = np.random.default_rng(0).uniform(100, 1000, 8)
    found = ps.induce(features(values), has="a").probability
    assert found == pytest.approx(clean, abs=0.1)
    assert found[1:4].min() > 0.6 > found[4:].max()


def test_a_constant_object_is_unrelated_to_the_rest():
    values = two_groups(50)
    values[7] = 0
    found = ps.induce(features(values), has="a")
    assert found.probabilities["h"] == pytest.approx(0.5)
    assert found.probabilities["b"] > 0.7


def test_the_default_predicts_the_leuven_ratings(reference_data):
    from priorscope.io.arguments import read_aliases

    folder = reference_data / "leuven"
    found = score_arguments(
        ps.read_objects(folder / "mammals.csv"),
        ps.read_records(folder / "mammal_arguments.csv"),
        aliases=read_aliases(folder / "mammal_aliases.csv"),
    )
    specific, general = found.groups
    assert specific.spearman > 0.75 and general.spearman > 0.55


def test_the_best_form_is_used_only_if_it_is_supported():
    planted = ps.induce(features(two_groups(60)), has="a", model="best", **QUICK)
    assert planted.model == "partition"
    found = ps.induce(NOISE, has="a", model="best", **QUICK)
    assert found.probabilities == ps.induce(NOISE, has="a").probabilities
    assert "no form was shown to fit" in found.summary()


def test_a_result_with_no_structure_is_refused_however_it_is_given(forms_of_noise, tmp_path, cli):
    reopened = ps.load(forms_of_noise.save(tmp_path))
    graph = ps.discover_graph(NOISE, path=False, **QUICK)
    for source in (forms_of_noise, forms_of_noise.best, reopened.best, graph):
        with pytest.raises(ps.InputError, match="don't support"):
            ps.induce(source, has="a")
    refused = cli("induce", tmp_path, "--has", "a")
    assert refused.code == 2 and "--model" in refused.err
    assert cli("bounds", tmp_path, "--has", "a", "b", "--lacks", "c").code == 0


def test_a_named_form_is_used_and_the_headline_says_if_it_is_unsupported(forms_of_noise):
    for source in (NOISE, forms_of_noise, forms_of_noise["tree"]):
        found = ps.induce(source, has="a", model="tree", **QUICK)
        assert found.model == "tree" and "the data don’t support" in found.summary()


def test_strengths_without_ratings_keep_the_kinds_apart():
    arguments = pd.DataFrame({"premises": [*"abab"], "conclusion": ["c", "h", "all", "all"]})
    found = score_arguments(features(two_groups(50)), arguments)
    assert "2 specific arguments runs" in found.summary()
    assert "2 general arguments runs" in found.summary()
    assert [axes.get_title("left") for axes in found.plot().figure.axes] == ["Specific", "General"]
