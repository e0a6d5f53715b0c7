"""The verdict on learners whose bias is known: the named controls, and others built otherwise."""

import json

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.covariance import LedoitWolf

import priorscope as ps
from priorscope.learners import Trajectory
from priorscope.learners.controls import CONTROLS, noisy
from priorscope.storage.saved import to_json

QUICK = {"probes": 8, "jobs": 1}


def sample(x, rng=None):
    return x @ x.T / x.shape[1]


def components(x):
    u, s, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    return u * s


def half_a_tree(x, rng):
    heights = squareform(cophenet(linkage(pdist(x), "complete")))
    return sample(x) + 1.05 - heights / heights.max()


def cluster_means(x, rng):
    labels = fcluster(linkage(x, "ward"), 4, "maxclust")
    same = labels[:, None] == labels
    return sample(same / same.sum(axis=1) @ x) + 0.3 * np.eye(len(x))


def markov_line(x, rng):
    ranks = components(x)[:, 0].argsort().argsort()
    return 0.7 ** np.abs(ranks[:, None] - ranks)


def uneven_circle(x, rng):
    angles = np.arctan2(*components(x)[:, :2].T)
    return np.exp(2 * np.cos(angles[:, None] - angles)) + np.eye(len(x))


def kernel(points, metric="euclidean"):
    distances = pdist(points, metric)
    return np.exp(-squareform(distances / distances.mean())) + 0.1 * np.eye(len(points))


def scaled_plane(x, rng):
    return kernel(components(x)[:, :2], "sqeuclidean")


def square_grid(x, rng):
    cells = np.array([*np.ndindex(4, 4)]) - 1.5
    return kernel(cells[linear_sum_assignment(-components(x)[:, :2] @ cells.T)[1]], "cityblock")


def random_blocks(x, rng):
    labels = rng.integers(4, size=len(x))
    return (labels[:, None] == labels) + 0.2 * np.eye(len(x))


def nearest_of_random_centres(x, rng):
    labels = cdist(x, rng.permutation(x)[:4]).argmin(axis=1)
    return (labels[:, None] == labels) + 0.2 * np.eye(len(x))


def thresholded(x, rng):
    return (np.corrcoef(x) - 0.3).clip(0) + 2 * np.eye(len(x))


def five_components(x, rng):
    return kernel(components(x)[:, :5])


def toward_the_diagonal(x, rng):
    return sample(x) + np.diag(sample(x).diagonal())


def centred(x, rng):
    return sample(x - x.mean(axis=0))


def single_precision(x, rng):
    return sample(x[:, :5].astype(np.float32))


def binary_only(x, rng):
    if len(np.unique(x)) > 2:
        raise ValueError("values must be binary")
    return sample(x) + np.eye(len(x))


# The command's test has the Bayesian controls, which are slow.
@pytest.mark.parametrize("name", [name for name in CONTROLS if "bayes" not in name])
def test_each_control_gets_its_known_answer(name):
    control, result = CONTROLS[name], ps.measure_bias(name, **QUICK)
    assert result.structured is control.structured
    assert result.supported == ((control.form,) if control.form else ())
    assert result.answer == (control.form or ("other" if control.structured else "nothing"))
    assert result.to_dict()["comparison"][0]["name"] == result.answer


@pytest.mark.parametrize(
    ("learner", "forms"),
    [
        (half_a_tree, ("tree",)),
        (cluster_means, ("partition",)),
        (markov_line, ("chain",)),
        (uneven_circle, ("ring",)),
        (scaled_plane, ("plane",)),
        (square_grid, ("grid",)),
        (random_blocks, ("partition",)),
        (nearest_of_random_centres, ("partition",)),
        (toward_the_diagonal, ()),
        ("relevance,by=weight", ()),
        ("linear,nonnegative=true", ()),
    ],
)
def test_structure_is_found_however_it_is_built(learner, forms):
    result = ps.measure_bias(learner, **QUICK)
    assert result.structured and result.supported == forms
    assert "assumes structure among the objects" in result.summary()


@pytest.mark.parametrize("learner", [centred, single_precision, "tanh", "relevance", LedoitWolf()])
def test_centring_rounding_and_noise_are_not_structure(learner):
    result = ps.measure_bias(learner, **QUICK)
    assert result.structured is False and result.supported == ()
    assert "no sign of assuming structure" in result.summary()


def test_the_linear_network_is_a_square_root():
    result = ps.measure_bias("linear", **QUICK)
    assert result.structured is False
    assert result.bias().eigenvalue_power == pytest.approx(0.5, abs=0.01)
    assert result.bias().wishart_dof == pytest.approx(48 + 16 + 1, rel=0.02)
    assert "as any square root gives" in result.summary()
    assert max(map(abs, result.pull.values())) < 0.1


def test_noise_along_one_direction_is_no_pull_toward_a_chain():
    def offset(x, rng):
        return noisy(x, rng) + np.outer(*[rng.normal(size=len(x))] * 2)

    result = ps.measure_bias(offset, **QUICK)
    assert result.supported == () and max(result.pull.values()) < 0.4


def test_a_fixed_seed_is_named_as_a_possible_cause():
    def seeded(x, rng):
        return noisy(x, np.random.default_rng(0))

    result = ps.measure_bias([seeded, "control-tree"], **QUICK)
    assert result.bias().depends_on_order and not result.bias("control-tree").depends_on_order
    assert "fixes its own random seed" in result.summary()


def test_a_learner_too_noisy_to_judge_is_not_called_unstructured():
    def erratic(x, rng):
        return sample(x) + np.exp(4 * rng.normal()) * np.eye(len(x))

    result = ps.measure_bias(erratic, **QUICK)
    assert result.structured is False and result.bias().inconclusive
    assert result.summary().startswith("These probes can't tell")


def test_three_dimensions_are_a_space_and_no_form():
    result = ps.measure_bias(lambda x, rng: kernel(components(x)[:, :3]), **QUICK)
    assert (result.answer, result.supported) == ("space", ())
    assert "toward a space" in result.summary()


def test_noisy_blocks_are_structure_even_among_a_few_objects():
    assert ps.measure_bias(random_blocks, num_objects=6, jobs=1).structured


def test_probes_are_drawn_until_the_answer_is_clear_whatever_the_workers():
    def faint(x, rng):
        covariance = noisy(x, rng)
        evened = covariance.diagonal() ** -0.2
        return covariance * np.outer(evened, evened)

    one, two = (ps.measure_bias([faint, noisy], num_objects=6, jobs=jobs) for jobs in (1, 2))
    assert one.structured and len(one.bias().rotated) > 16
    assert one.bias("noisy").structured is False and len(one.bias("noisy").rotated) == 16
    assert to_json(one) == to_json(two)


@pytest.mark.parametrize("learner", [thresholded, five_components])
def test_a_learner_that_fades_or_exaggerates_gets_no_form_from_generations(learner, monkeypatch):
    monkeypatch.setattr("priorscope.measure.probing.may_be_blurred", lambda comparison: True)
    bias = ps.measure_bias(learner, probes=6, jobs=1).bias()
    assert (bias.generations, bias.supported) == (1, ())


def test_a_table_serves_as_probes_in_any_units_and_with_gaps():
    values = ps.example_objects().values.copy()
    values[3, ::7] = np.nan
    learners = ["control-tree", "control-low-rank"]
    result, scaled = (ps.measure_bias(learners, k * values + k, **QUICK) for k in (1, 1e6))
    assert "tree" in result.supported and result.bias("control-low-rank").structured is False
    assert scaled.excess == pytest.approx(result.excess)
    assert any("9 missing cells" in note for note in result.notes)


def test_no_form_is_named_among_a_few_objects():
    result = ps.measure_bias("control-tree", num_objects=6, **QUICK)
    assert result.structured and result.supported == ()
    assert set(json.loads(to_json(result))["pull"].values()) == {None}


def test_a_fixed_covariance_sets_the_size_of_the_probes():
    result = ps.measure_bias(np.kron(np.eye(3), np.ones((4, 4))) + np.eye(12), **QUICK)
    assert result.supported == ("partition",) and result.bias().num_objects == 12


def test_a_learner_that_cannot_take_rotations_is_refused_and_work_is_kept(tmp_path, monkeypatch):
    with pytest.raises(ps.InputError, match=r"must be binary.*must take any real values"):
        ps.measure_bias(["linear", binary_only], store=tmp_path, **QUICK)
    monkeypatch.setattr("priorscope.measure.probe_runs.random_rotation", None)
    assert ps.measure_bias("linear", store=tmp_path, **QUICK).structured is False


def test_such_a_learner_can_still_be_compared():
    result = ps.compare(ps.example_objects(), learner=binary_only, priors="wishart", jobs=1)
    assert result.bias().structured is None and np.isfinite(result.estimate_distance["wishart"])
    assert "could not be measured" in result.summary()
    assert any("must be binary" in note for note in result.notes)


def test_divergence_gives_no_verdict(tmp_path):
    def lost(x, rng):
        return Trajectory(covariances=sample(x)[None], epochs=[1], diverged=True)

    with pytest.warns(ps.PriorscopeWarning, match="diverged on 8 of 8"):
        result = ps.measure_bias(lost, **QUICK)
    assert result.structured is None and result.plot().has_data()
    assert to_json(ps.load(result.save(tmp_path))) == to_json(result)


def test_workers_change_nothing():
    one, two = (ps.measure_bias("control-noisy", probes=6, jobs=jobs) for jobs in (1, 2))
    assert to_json(one) == to_json(two)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probes": 2}, "probes must be"),
        ({"num_objects": 501}, "from 3 to 500"),
        ({"data": np.eye(5)[:, :4], "num_objects": 8}, "not both"),
        ({"learner": "control-tre"}, "Did you mean 'control-tree'"),
        ({"learner": "control-tree,depth=2"}, "depth"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.measure_bias(**options)


def test_the_command_checks_its_controls_and_writes_a_figure(cli, tmp_path):
    found = cli("bias", "--controls", "--probes=6", "--jobs=1", "--out", tmp_path, "--json").json
    assert (found["structured"], found["supported"]) == (False, [])
    assert list(found["pull"]) == ["partition", "chain", "ring", "tree", "grid", "plane", "space"]
    assert found["learners"]["control-circle"]["supported"] == ["ring"]
    for form in ("partition", "chain", "ring", "tree"):
        assert found["learners"][f"control-bayes-{form}"]["answer"] == form
    assert found["summary"].endswith("All 13 controls get their known answers.")
    assert (tmp_path / "bias.svg").exists()
    assert "no table was given" in cli("bias", "--transpose").err
