"""A network that is trained on tables drawn from a prior."""

import sys
from functools import partial

import numpy as np
import pytest
from scipy.special import softmax

import priorscope as ps
from priorscope.learners import make_learner
from priorscope.learners.equivariant import TrainedNetwork, encode, forward
from priorscope.learners.meta_learning import first_weights
from priorscope.learners.table import learner_identity
from priorscope.priors import make_prior

X = np.random.default_rng(0).normal(size=(7, 20)).cumsum(axis=0)


def untrained(seed=0):
    return TrainedNetwork(name="untrained", weights=first_weights(np.random.default_rng(seed)))


def divergence(truth, estimate):
    ratios = np.linalg.eigvals(np.linalg.solve(estimate, truth)).real
    return (ratios - np.log(ratios) - 1).sum() / 2


def test_it_treats_the_objects_alike_in_any_units():
    network, order = untrained(), np.random.default_rng(1).permutation(len(X))
    expected = 1e8 * network.covariance(X)[np.ix_(order, order)]
    np.testing.assert_allclose(network.covariance(1e4 * X[order]), expected, rtol=1e-8)


@pytest.mark.parametrize(
    "values",
    [X[:, :2], np.where(X > 2, np.nan, X), X[[0, 0, 1]], X[[0, 0, 0]], X * (X[:, :1] > 0), 0 * X],
)
def test_awkward_tables_give_a_covariance(values):
    variances = np.linalg.eigvalsh(untrained().covariance(values))
    assert variances[0] > -1e-9 * variances[-1] and np.isfinite(variances[-1])


def test_numpy_gives_what_pytorch_gives():
    torch = pytest.importorskip("torch")
    weights, (inputs, _) = untrained().weights, encode((X @ X.T)[None])
    tensors = {key: torch.tensor(own) for key, own in weights.items()}
    expected = forward(tensors, torch.tensor(inputs), partial(torch.softmax, dim=-1))
    np.testing.assert_allclose(forward(weights, inputs, partial(softmax, axis=-1)), expected)


def test_training_gives_it_the_prior():
    pytest.importorskip("torch")
    network = ps.train_network("random-partition", num_objects=12, steps=500)
    rng, errors = np.random.default_rng(0), []
    for truth in make_prior("random-partition").sample(12, 30, rng):
        table = np.linalg.cholesky(truth) @ rng.normal(size=(12, 36))
        estimates = (network.covariance(table), table @ table.T / 36)
        errors.append([divergence(truth, own) for own in estimates])
    own, plain = np.mean(errors, axis=0)
    assert own < plain / 5
    found = ps.measure_bias([network, untrained()], num_objects=12, probes=8, jobs=1)
    assert found.supported == ("partition",) and found.bias("untrained").supported == ()


def test_the_seed_decides_the_weights_for_any_prior():
    pytest.importorskip("torch")
    train = partial(ps.train_network, num_objects=5, steps=2)
    first, again, other = (learner_identity(train("tree", seed=seed)) for seed in (0, 0, 1))
    assert first == again != other
    assert train(make_prior("wishart", dof=9)).name == "wishart-network"


def test_a_saved_network_is_a_learner_that_needs_no_pytorch(tmp_path, monkeypatch, cli):
    monkeypatch.setitem(sys.modules, "torch", None)
    path = untrained().save(tmp_path / "Mine.npz")
    np.testing.assert_array_equal(make_learner(path).covariance(X), untrained().covariance(X))
    with pytest.raises(ps.InputError, match="needs PyTorch"):
        ps.train_network("random-tree")
    monkeypatch.undo()
    ran = cli("bias", "--learner", path, "--num-objects=6", "--probes=6", "--jobs=1", "--json")
    assert ran.json["learner"] == "untrained"
    size = {"datasets": 2, "objects": 5, "features": 20}
    study = ps.run_study("matched", learner=str(path), priors=["random-ring"], jobs=1, **size)
    assert study.bias().structured is not None


def test_other_files_are_refused(tmp_path):
    whole = untrained().save(tmp_path / "whole.npz").read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[:5000])
    (tmp_path / "empty.npz").touch()
    np.savez(tmp_path / "pickled.npz", read=np.array([{}], dtype=object))
    np.savez(tmp_path / "resized.npz", name="x", **untrained().weights | {"read": np.ones(3)})
    for name in ("cut", "empty", "pickled", "resized"):
        with pytest.raises(ps.InputError, match=f"{name}.npz is damaged"):
            make_learner(str(tmp_path / f"{name}.npz"))
    with pytest.raises(ps.InputError, match="Can't read the network"):
        make_learner("absent.npz")
    with pytest.raises(ps.InputError, match="must end in"):
        untrained().save(tmp_path / "network.pt")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": "random-tre"}, "Did you mean 'random-tree'"),
        ({"prior": "tree,ring"}, "one prior"),
        ({"prior": "tree", "steps": 0}, "steps must be"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ps.InputError, match=message):
        ps.train_network(**options)
