from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_structures import planted

import priorscope as ps
from priorscope.priors import make_prior

TREE = planted("tree", 6, 4, names=list("abcdef"))


@pytest.fixture(scope="module")
def example():
    return ps.example_objects()


def test_one_premise_follows_the_arcsine_law():
    spread = np.sqrt(TREE.covariance.diagonal())
    correlations = np.minimum(TREE.covariance[0] / spread[0] / spread, 1)
    expected = 0.5 + np.arcsin(correlations) / np.pi
    assert ps.induce(TREE, has="A").probability == pytest.approx(expected, abs=1e-3)


@given(st.permutations("abcdef"), st.integers(0, 4), st.floats(1e-6, 1e6))
def test_having_mirrors_lacking_at_any_scale(names, cut, scale):
    scaled = replace(TREE, covariance=TREE.covariance * scale)
    one = ps.induce(TREE, has=names[:cut], lacks=names[cut:4])
    other = ps.induce(scaled, lacks=names[:cut], has=names[cut:4])
    assert one.probability + other.probability == pytest.approx(1, abs=0.005)


def test_values_are_gaussian_conditioning():
    covariance = TREE.covariance
    slopes = covariance[:, :2] @ np.linalg.inv(covariance[:2, :2])
    found = ps.induce(TREE, values={"a": 1.0, "b": -0.5})
    assert found.mean == pytest.approx(slopes @ [1, -0.5])
    assert found.sd**2 == pytest.approx((covariance - slopes @ covariance[:2]).diagonal(), abs=1e-9)
    assert found.probability[:2].tolist() == [1, 0]
    assert not found.notes


def test_values_and_signs_together_match_simulation():
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(6), TREE.covariance, 600_000)
    draws += np.outer(0.4 - draws[:, 0], TREE.covariance[0] / TREE.covariance[0, 0])
    expected = (draws[(draws[:, 1] > 0) & (draws[:, 2] < 0)] > 0).mean(axis=0)
    found = ps.induce(TREE, values={"a": 0.4}, has=["b"], lacks=["c"])
    assert found.probability == pytest.approx(expected, abs=0.005)


def test_values_off_the_scale_are_refused():
    with pytest.raises(ps.InputError, match="Centre and scale"):
        ps.induce(TREE, values={"a": 600})


def test_a_covariance_is_taken_as_it_stands():
    expected = ps.induce(TREE, has=["a", "c"]).probability
    frame = pd.DataFrame(TREE.covariance, TREE.objects, TREE.objects)
    assert ps.induce(frame, has=["c", "a"]).probability == pytest.approx(expected)
    assert ps.induce(TREE.covariance, has=[0, 2]).probability == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "least", "most"),
    [
        # These keep the table's strong likeness within a category.
        *((name, 0.8, 0.9) for name in ("tree", "prior:partition", "raw", "correlation")),
        (None, 0.75, 0.85),
        (lambda X, rng: X @ X.T, 0.8, 0.9),
        (make_prior("wishart", dof=20), 0.7, 0.9),
        # A linear network's covariance is the square root of the data's, and so is flatter.
        ("linear", 0.65, 0.75),
        # A thousand degrees of freedom outweigh a few dozen features, and must keep it near ½.
        ("wishart", 0.51, 0.55),
    ],
)
def test_every_kind_of_model_generalises_within_a_category(example, model, least, most):
    found = ps.induce(example, has=["cow"], lacks=["oak"], model=model, effort="quick", jobs=1)
    assert least < found.probabilities["Horse"] < most
    assert least < 1 - found.probabilities["Pine"] < most
    category = pd.Series(example.text["category"], example.objects)
    ranked = category[found.to_frame().index].tolist()
    assert (ranked[:4], ranked[-4:]) == (["mammal"] * 4, ["plant"] * 4)
    assert sum("model-labelled" in note for note in found.notes) == 1


def test_several_models_each_predict_as_they_do_alone(cli, example, tmp_path):
    flags = ("--has", "cow", "--model", "raw", "--model", "correlation", "--out", tmp_path)
    found = cli("induce", *flags, "--json").json
    assert found["probabilities"] == found["models"]["raw"]["probabilities"]
    for model in ("raw", "correlation"):
        alone = ps.induce(example, has=["cow"], model=model).probabilities
        assert found["models"][model]["probabilities"] == alone
    assert ps.load(tmp_path).to_frame()["correlation"].to_dict() == alone


def test_a_forms_result_offers_each_of_its_structures(example):
    forms = ps.discover(example, forms=["tree", "partition"], effort="quick", holdout=False, jobs=1)
    assert ps.induce(forms, has=["cow"]).model == forms.best.form == "tree"
    assert ps.induce(forms, has=["cow"], model="partition").model == "partition"
    with pytest.raises(ps.InputError, match="ring"):
        ps.induce(forms, has=["cow"], model="ring")
    with pytest.raises(ps.InputError, match="needs the table itself"):
        ps.induce(forms, has=["cow"], model="correlation")


def test_identical_objects_go_together_unless_there_is_noise(example):
    table = example.to_frame()
    table.loc["Calf"] = table.loc["Cow"]
    assert ps.induce(table, has=["cow"], model="raw").probabilities["Calf"] == pytest.approx(1)
    with pytest.raises(ps.InputError, match=r"'Cow' and 'Calf' are identical.*noise"):
        ps.induce(table, has=["cow"], lacks=["calf"], model="raw")
    with pytest.raises(ps.InputError, match="noise"):
        ps.induce(table, values={"cow": 1, "calf": 2}, model="raw")
    noisy = ps.induce(table, has=["cow"], lacks=["calf"], model="raw", noise=0.01)
    assert noisy.probabilities["Horse"] == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "at least one object"),
        ({"has": ["hors"], "lacks": ["yeti"]}, "'hors' .did you mean 'Horse'.*'yeti'"),
        ({"has": ["cow"], "lacks": ["COW"]}, "More than one"),
        ({"values": {"cow": np.nan}}, "finite number"),
        ({"values": [1]}, "by name"),
        ({"has": ["cow"], "model": "tre"}, "Did you mean 'tree'"),
        ({"has": ["cow"], "noise": -1}, "noise"),
        ({"has": ["cow"], "model": []}, "at least one model"),
        ({"has": ["cow"], "model": "similarity-coverage"}, "no probabilities"),
    ],
)
def test_bad_input_is_refused(example, options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.induce(example, **options)


def test_an_indefinite_matrix_is_no_covariance():
    with pytest.raises(ps.InputError, match="not a covariance"):
        ps.induce(1 - np.eye(3), has=[0])


@pytest.mark.parametrize("observed", [{"has": ["a"], "lacks": ["b"]}, {"values": {"a": 1}}])
def test_saving_and_loading(tmp_path, observed):
    found = ps.induce(TREE, **observed)
    loaded = ps.load(found.save(tmp_path))
    assert loaded.summary() == found.summary()
    pd.testing.assert_frame_equal(loaded.to_frame(), found.to_frame())
    assert (tmp_path / "structure.svg").exists()


def test_the_command_needs_no_file(cli):
    run = cli("induce", "--has", "dog", "cow", "--lacks", "salmon", "--model", "raw", "--json")
    probabilities = run.json["probabilities"]
    assert (probabilities["Dog"], probabilities["Salmon"]) == (1, 0)
    assert probabilities["Horse"] > 0.8 > 0.3 > probabilities["Trout"]
    assert "model-labelled" in run.err


def test_the_command_takes_a_saved_forms_folder(cli, tmp_path):
    cli(
        "forms",
        "--form",
        "chain",
        "--effort",
        "quick",
        "--no-holdout",
        "--jobs",
        1,
        "--out",
        tmp_path,
    )
    found = cli("induce", tmp_path, "--value", "cow=1", "--value", "oak = -1", "--json").json
    expected = ps.induce(ps.load(tmp_path), values={"cow": 1, "oak": -1})
    assert found["model"] == "chain"
    assert list(found["means"].values()) == pytest.approx(expected.mean)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ((), "--has"),
        (("--has", "cow", "--arguments", "x.csv"), "either"),
        (("--has", "cow", "--rating", "x"), "need --arguments"),
        (("--has", "cow", "--general", "share"), "need --arguments"),
        (("--has", "cow", "--transpose"), "--transpose"),
        (("--value", "cow"), "NAME="),
        (("--value", "cow=big"), "finite number"),
    ],
)
def test_the_command_refuses_what_makes_no_sense(cli, flags, message):
    run = cli("induce", *flags)
    assert run.code == 2
    assert message in run.err
