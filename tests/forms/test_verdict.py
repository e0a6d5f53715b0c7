from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from verdict_cases import (
    distances_in,
    features_from,
    noise_raters,
    planted_covariance,
    raters_of,
    shuffled_cells,
    smooth_ring,
)

import priorscope as ps
from priorscope.covariance.standardize import has_uneven_scales
from priorscope.forms import discovery

SIMPLE = ["partition", "chain", "ring", "tree"]


def discover(data, forms=SIMPLE, **options):
    return ps.discover(data, forms=forms, effort="quick", jobs=1, **options)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def ring_raters():
    return raters_of(smooth_ring(10), 12, np.random.default_rng(0))


@pytest.mark.parametrize("null", ["embeddings", "centred", "raters", "shuffled"])
def test_nothing_is_claimed_of_noise(null, rng):
    noise = rng.normal(size=(8, 200))
    data, kind = {
        "embeddings": ((noise + 2 * rng.normal(size=200)) * rng.lognormal(size=200), None),
        "centred": (noise - noise.mean(axis=0), None),
        "raters": (noise_raters(10, 12, rng), "similarity"),
        "shuffled": (shuffled_cells(distances_in(2, 10, rng), rng), "distance"),
    }[null]
    result = discover(data, ["partition", "ring"], kind=kind)
    assert (result.verdict, result.supported, result.explained) == ("no structure", (), 0)
    assert "show no structure" in result.summary()


@pytest.mark.parametrize("source", ["features", "raters"])
@pytest.mark.parametrize("form", SIMPLE)
def test_a_planted_form_is_named_whatever_all_objects_share(form, source, rng):
    covariance = planted_covariance(form, 12, rng)
    if source == "features":
        result = discover(features_from(covariance + 2, 1000, rng))
    else:
        result = discover(raters_of(covariance, 12, rng, noise=0.7), kind="similarity")
    assert form in result.supported and len(result.supported) <= 2
    assert result.verdict == "a form fits" and result.explained > 0.85
    assert f"{result.supported_structure.size} " in result.summary()
    assert f"{result.explained:.0%}" in result.summary()


def test_a_smooth_ring_is_a_ring(rng):
    result = discover(features_from(smooth_ring(), 384, rng), ["chain", "ring"])
    assert (result.supported, result.findings.rival) == (("ring",), "circle")
    assignments = np.array(list(result.supported_structure.clusters.values()))
    assert set(np.diff(assignments) % 12) in ({1}, {11})


@pytest.mark.parametrize(("dimensions", "words"), [(2, "a plane"), (5, "dimensions")])
def test_points_in_a_space_get_no_form(dimensions, words, rng):
    result = discover(distances_in(dimensions, 14, rng), ["ring", "tree"], kind="distance")
    assert (result.verdict, result.supported) == ("no form fits", ())
    assert words in result.summary() and result.explained > 0.9
    assert "no form fits (only the ring and the tree were searched for)" in result.summary()


def test_a_structure_is_named_as_the_simplest_form_that_it_is(rng):
    halves = features_from(np.kron(np.eye(2), np.ones((4, 4))) + 0.3 * np.eye(8), 200, rng)
    assert discover(halves, ["ring"]).supported == ("partition",)
    walk = rng.normal(size=(4, 500)).cumsum(axis=0).repeat(2, axis=0)
    assert discover(walk + 0.5 * rng.normal(size=(8, 500)), ["hierarchy"]).supported == ("chain",)


def test_without_the_check_nothing_is_supported(rng):
    result = discover(features_from(smooth_ring(8), 100, rng), ["ring"], holdout=False)
    assert (result.verdict, result.supported, result.explained) == (None, (), None)
    assert result.summary().startswith("Fit was not checked")


def test_raters_set_their_own_weight_unless_the_user_does(ring_raters, rng):
    def weight(ratings, **options):
        return discover(ratings, ["partition"], kind="similarity", holdout=False, **options)

    noisier = raters_of(smooth_ring(10), 12, rng, noise=3.0)
    assert weight(noisier).num_features < weight(ring_raters).num_features / 2 < 500
    assert weight(ring_raters, num_features=77).num_features == 77
    assert weight(ring_raters.mean(axis=0)).num_features == 1000


def test_raters_get_a_ceiling_a_bootstrap_and_their_own_fits(ring_raters, rng, tmp_path):
    ratings = np.concatenate([ring_raters, noise_raters(10, 1, rng)])
    ratings[0, 1, 2] = ratings[0, 2, 1] = np.nan
    result = discover(ratings, ["partition", "ring"], kind="similarity", bootstrap=4)
    cells = pd.DataFrame(ratings[:, *np.triu_indices(10, 1)].T)
    lower = np.mean([cells[r].corr(cells.drop(columns=r).mean(axis=1)) for r in cells])
    upper = cells.corrwith(cells.mean(axis=1)).mean()
    assert result.noise_ceiling == pytest.approx({"lower": lower, "upper": upper})
    *attentive, random = (own["ring"] for own in result.findings.raters.with_models.values())
    assert min(attentive) > 0.7 > 0.4 > random
    assert (result.bootstrap.unit, result.bootstrap.forms["ring"]) == ("raters", 1)
    assert "noise ceiling" in (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")
    assert ps.load(tmp_path).summary() == result.summary()


def test_a_single_matrix_is_judged_at_three_weights(ring_raters):
    result = discover(ring_raters.mean(axis=0), ["chain", "ring"], kind="similarity")
    weights = result.findings.weights
    assert [(w.num_features, w.supported[0]) for w in weights] == [
        (count, "ring") for count in (100, 1000, 10_000)
    ]
    assert "That holds whether" in result.summary()
    changed = (replace(weights[0], supported=("chain",)), *weights[1:])
    other = replace(result, findings=replace(result.findings, weights=changed))
    assert "at 100 it is a chain" in other.summary()

    # Nothing is said to hold at another weight unless just the same was found there.
    wider = (replace(weights[0], supported=("ring", "chain")), *weights[1:])
    for findings in (
        replace(result.findings, weights=wider),
        replace(result.findings, weights=wider, supported=("ring", "chain")),
        replace(result.findings, verdict="no form fits", supported=()),
    ):
        assert "holds" not in replace(result, findings=findings).summary()


def test_a_large_table_is_judged_on_a_sample_and_says_so(monkeypatch, ring_raters):
    monkeypatch.setattr(discovery, "MOST_CHECKED", 9)
    result = discover(ring_raters, ["ring"], kind="similarity")
    assert result.summary().startswith("A random 9 of these 10 objects fit a ring")
    assert result.supported_structure is None and len(result.best.objects) == 10


def test_scaling_uncovers_what_a_dominant_unit_hides(rng):
    values = features_from(smooth_ring(8), 200, rng)
    values[:, 0] = 300 * rng.normal(size=8)
    hidden = discover(values, ["chain", "ring"], scale=False)
    assert hidden.supported != ("ring",) and hidden.settings["scale"] is False
    result = discover(values, ["chain", "ring"])
    assert result.supported == ("ring",) and result.settings["scale"] is True
    assert not any("Warning" in note for note in result.notes)
    with pytest.raises(ps.InputError, match="Only features"):
        discover(smooth_ring(), kind="similarity", scale=True)


@pytest.mark.parametrize("binary", [False, True])
def test_copies_of_features_are_no_evidence(binary, rng):
    noise = rng.normal(size=(12, 40))
    copied = np.tile(1.0 * (noise > 0) if binary else noise, 4)
    result = discover(copied, ["partition"])
    assert (result.verdict, result.num_features) == ("no structure", 40)


def test_features_that_coincide_by_chance_all_count(rng):
    values = 1.0 * (features_from(smooth_ring(8), 300, rng) > 0)
    assert discover(values, ["partition"], holdout=False).num_features == 300


@pytest.mark.parametrize("seed", range(5))
def test_features_are_scaled_only_if_their_units_differ(seed):
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=(15, 200))
    rare = 1.0 * (rng.random((60, 300)) < 1 / np.arange(2, 302))
    years = np.column_stack([normal, np.full(15, 2000)])
    for same in (normal, normal + 1e6, rare, rng.poisson(np.exp(normal) * 2.0)):
        assert not has_uneven_scales(same)
    for mixed in (normal * rng.lognormal(0, 1.5, 200), normal[:, :5] * [1, 1, 1, 50, 50], years):
        assert has_uneven_scales(mixed)


@pytest.mark.parametrize("kind", ["features", "similarity"])
def test_layers_and_forms_agree(kind, ring_raters, rng):
    data = features_from(smooth_ring(10), 100, rng) if kind == "features" else ring_raters
    own = {"hypotheses": {"round": {"cycle": list(range(10))}}, "kind": kind}
    alone = discover(data, ["ring"], **own).to_dict()
    layers = ps.measure_layers(
        {"only": data}, forms=["ring"], priors=["wishart"], effort="quick", jobs=1, **own
    )
    layer = layers.to_dict()["layers"]["only"]
    for key in ("verdict", "supported", "explained", "num_features", "noise_ceiling"):
        assert layer[key] == alone[key]
    assert layer["hypotheses"]["round"]["p_value"] == alone["hypotheses"]["round"]["p_value"] < 0.01


def test_a_layer_of_noise_is_given_no_form(rng):
    options = {"forms": ["ring"], "priors": ["wishart"], "effort": "quick", "jobs": 1}
    noise = rng.normal(size=(8, 100))
    assert "shows no structure" in ps.measure_layers(noise, **options).summary()
    assert "fit was not checked" in ps.measure_layers(noise, holdout=False, **options).summary()


@pytest.mark.parametrize("seed", [0, 5])
def test_weak_features_of_five_dimensions_are_not_called_a_grid(seed):
    rng = np.random.default_rng([seed, *b"five dimensions, features"])
    distances = distances_in(5, 20, rng)
    values = features_from(np.exp(-distances / distances.mean()), 200, rng)
    result = ps.discover(values, forms=["chain", "grid"], effort="quick", jobs=1)
    assert (result.verdict, result.supported) == ("no form fits", ())
