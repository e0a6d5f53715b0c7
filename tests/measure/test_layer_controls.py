import numpy as np
import pandas as pd
import pytest

import priorscope as ps
from priorscope.covariance.distances import shape_distance

NAMES = ["<b>ant", "$x$", "=1+1", "dog", "eel", "fox", "gnu", "hen"]
QUICK = {"forms": ["partition", "chain"], "priors": ["wishart"], "effort": "quick", "jobs": 1}
FLAGS = "--form partition --form chain --prior wishart --effort quick --jobs 1 --json"


def network(seed, trained):
    """Both have pairs of objects that share an input. Only training adds a chain."""
    noise = np.random.default_rng(seed).normal(size=(4, 8, 300))
    pairs = noise[0, :4].repeat(2, axis=0) + 0.4 * noise[1]
    late = noise[2].cumsum(axis=0) + 0.3 * noise[3] if trained else noise[2]
    layers = {"=input": pairs, "late": late}
    return {name: pd.DataFrame(e, NAMES).add_prefix("unit") for name, e in layers.items()}


@pytest.fixture(scope="module")
def result():
    backwards = {name: layer[::-1] for name, layer in reversed(network(1, False).items())}
    return ps.measure_layers(network(0, True), control=backwards, control_name="<i>Raw", **QUICK)


def test_what_the_control_shares_is_told_from_what_it_lacks(result):
    assert result.same_form_as_control == ("=input",)
    shared, learned = (layer.counterpart for layer in result.layers.values())
    assert shared.cka > 0.95 and shared.p_value < 0.05
    assert abs(learned.cka) < 0.4 and learned.p_value > 0.05
    assert shared.distance < learned.distance
    assert "<i>Raw, can be given the same form in '=input'" in result.summary()
    assert "last layers are not clearly more alike than chance" in result.summary()


def test_a_model_drawn_again_is_not_told_from_its_control():
    again = ps.measure_layers(network(0, True)["late"], control=network(1, True)["late"], **QUICK)
    assert "The control can be given the same form, so" in again.summary()
    assert "The two are more alike than chance" in again.summary()


def test_each_model_is_measured_as_it_is_alone(result):
    for found, layers in ((result, network(0, True)), (result.control, network(1, False))):
        alone = ps.measure_layers(layers, **QUICK)
        assert alone.control is None and alone.same_form_as_control == ()
        pd.testing.assert_frame_equal(found.to_frame()[alone.to_frame().columns], alone.to_frame())


def test_layers_are_set_against_each_other(result):
    first, second = (layer.covariance for layer in result.layers.values())
    assert result.shape_distance.loc["late", "=input"] == pytest.approx(
        shape_distance(first, second)
    )
    walks = [network(seed, True)["late"] for seed in (0, 1)]
    cka = ps.measure_layers([*walks, network(2, False)["late"]], **QUICK).cka
    assert cka.loc["layer 1", "layer 2"] > 0.95
    assert abs(cka.loc["layer 1", "layer 3"]) < 0.4


def test_a_narrow_control_gives_both_models_the_ridge():
    walk = network(0, True)["late"]
    both = ps.measure_layers({"control a": walk}, control={"a": walk.iloc[:, :3]}, **QUICK)
    assert both.ridge == both.control.ridge > 0
    assert (list(both.layers), list(both.control.layers)) == (["control a"], ["a"])
    assert np.isfinite(both["control a"].counterpart.distance)


@pytest.mark.parametrize(
    ("control", "message"),
    [
        (network(1, False)["late"], "has 2 layers, but the control has 1"),
        ({name: layer[:7] for name, layer in network(1, False).items()}, "control =input.*hen"),
    ],
)
def test_a_control_that_does_not_match_is_refused(control, message):
    with pytest.raises(ps.InputError, match=message):
        ps.measure_layers(network(0, True), control=control, **QUICK)


def test_the_command_reports_saves_and_loads_the_control(cli, tmp_path, result):
    np.savez(tmp_path / "net.npz", names=NAMES, **network(0, True))
    controls = []
    for name, layer in zip("ab", network(1, False).values(), strict=True):
        layer.to_csv(tmp_path / f"{name}.csv")
        controls += ["--control", tmp_path / f"{name}.csv"]
    out, named = tmp_path / "out", [tmp_path / "net.npz", "--control-name", "<i>Raw"]
    found = cli("layers", *named, *controls, *FLAGS.split(), "--out", out).json
    expected = {**result.to_dict()["layers"]["late"]["control"], "layer": "b"}
    assert found["layers"]["late"]["control"] == pytest.approx(expected)
    assert found["control"]["layers"]["a"]["best"] == "partition"
    assert found["cka"]["late"] == pytest.approx(result.cka["late"].to_dict())
    assert ps.load(out).summary() == found["summary"]
    assert "<i>Raw" not in (out / "report.html").read_text(encoding="utf-8")
    assert (out / "cka.csv").read_text().startswith("layer,'=input,late")
    assert "needs a control" in cli("layers", *named).err
