import numpy as np
import pandas as pd
import pytest

import priorscope as ps
from priorscope.covariance.distances import shape_distance
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.standardize import standardize
from priorscope.priors.wishart import wishart_mode

NAMES = ["<b>ant", "$x$", "=1+1", "dog", "eel", "fox"]
QUICK = {"forms": ["partition", "chain"], "priors": ["wishart", "chain"], "jobs": 1}
FLAGS = "--form partition --form chain --prior wishart,chain --jobs 1 --json"


def embeddings(seed=0):
    noise = np.random.default_rng(seed).normal(size=(4, 6, 400))
    return {
        "clusters": noise[0, :3].repeat(2, axis=0) + 0.4 * noise[1],
        "walk": noise[2].cumsum(axis=0) + 0.3 * noise[3],
    }


def frames():
    return {name: pd.DataFrame(e, NAMES).add_prefix("unit") for name, e in embeddings().items()}


@pytest.fixture(scope="module")
def result():
    return ps.measure_layers(frames(), name="<i>Net", **QUICK)


def same(found, result):
    assert list(found["layers"]) == list(result.layers)
    for name, layer in found["layers"].items():
        assert layer["log_score"] == pytest.approx(result[name].log_scores, abs=0.01)
        assert layer["estimate_distance"] == pytest.approx(result[name].distances, abs=0.01)


def test_each_layer_has_its_own_form(result):
    assert result.to_frame()["best_form"].to_dict() == {"clusters": "partition", "walk": "chain"}
    assert result.summary().startswith("The prior of <i>Net has the form of a partition")
    alone = ps.discover(frames()["walk"], forms=["chain"], holdout=False, jobs=1)
    assert result["WALK"].best.log_score == pytest.approx(alone.best.log_score)


def test_rows_are_matched_by_name_or_position_in_any_units(result):
    clusters, walk = frames().values()
    for other in (walk.iloc[::-1] * 1e6, walk.to_numpy() * 1e-6):
        same(ps.measure_layers({"clusters": clusters, "walk": other}, **QUICK).to_dict(), result)


def test_a_covariance_is_set_against_estimates_from_the_data():
    data = frames()["walk"]
    scatter = Scatter.of_features(standardize(data.to_numpy()))
    mean = scatter.pairwise_moments().diagonal().mean()
    model = wishart_mode(scatter, 600, mean)
    layers = ps.measure_layers([model, 1e-6 * model], data=data, **QUICK)
    first, second = layers.layers.values()
    assert layers.objects == tuple(NAMES)
    assert first.implied.dof == pytest.approx(600, rel=0.01)
    expected = shape_distance(wishart_mode(scatter, 1000, mean), model)
    assert first.distances["wishart"] == pytest.approx(expected, rel=1e-3)
    assert second.log_scores == pytest.approx(first.log_scores)


def test_a_narrow_layer_gives_every_layer_a_ridge():
    walk = embeddings()["walk"]
    layers = ps.measure_layers([walk[:, :3], walk], objects=["0", "1", "2", "4", "5"], **QUICK)
    assert layers.ridge > 0
    assert len(layers.objects) == 5
    assert any("least rank of a layer is 3" in note for note in layers.notes)
    assert np.isfinite(layers.to_frame()[["wishart", "chain"]]).all(axis=None)


@pytest.mark.parametrize(
    ("layers", "options", "message"),
    [
        ({}, {}, "from 1 to 500 layers"),
        ({"a": frames()["walk"], "b": frames()["walk"][:5]}, {}, "Layer 'b'.*fox"),
        ([embeddings()["walk"], embeddings()["walk"][:5]], {}, "5 unnamed rows"),
        ({"dead": np.zeros((4, 9))}, {}, "Layer 'dead'.*same value"),
        (np.ones((3, 3)) - 0.5 * np.eye(3), {"kind": "covariance"}, "negative eigenvalue"),
        (embeddings(), {"kind": "weights"}, "Unknown kind"),
        (embeddings(), {"dof": 2}, "at least the number of objects"),
        (np.arange(1002.0).reshape(501, 2), {}, "the limit is 500"),
    ],
)
def test_bad_input_is_refused(layers, options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.measure_layers(layers, **options)


def test_files_and_archives_give_the_same_result(cli, tmp_path, result):
    for name, frame in frames().items():
        frame.to_csv(tmp_path / f"{name}.csv")
    np.savez(tmp_path / "net.npz", names=NAMES, **embeddings())
    np.save(tmp_path / "stack.npy", [*embeddings().values()])
    same(
        cli("layers", tmp_path / "clusters.csv", tmp_path / "walk.csv", *FLAGS.split()).json, result
    )
    archive = cli("layers", tmp_path / "net.npz", *FLAGS.split()).json
    same(archive, result)
    assert (archive["model"], archive["objects"]) == ("the model in net.npz", NAMES)
    stack = cli("layers", tmp_path / "stack.npy", "--data", tmp_path / "walk.csv", *FLAGS.split())
    assert stack.json["priors_fitted_to"] == "data"
    assert stack.json["layers"]["layer 2"]["closest_prior"] == "chain"


def test_unusable_archives_are_explained(cli, tmp_path):
    np.savez(tmp_path / "conv.npz", conv1=np.ones((6, 2, 2, 2)))
    (tmp_path / "torn.npz").write_bytes((tmp_path / "conv.npz").read_bytes()[:90])
    for file, message in {"conv.npz": "Flatten", "torn.npz": "damaged", "no.npy": "no.npy"}.items():
        outcome = cli("layers", tmp_path / file)
        assert outcome.code == 2
        assert message in outcome.err


def test_it_is_saved_drawn_and_loaded(result, tmp_path):
    html = (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")
    assert "The prior of &lt;i&gt;Net</h1>" in html
    assert "<i>Net" not in html
    assert ps.load(tmp_path).to_dict() == result.to_dict()
