"""Giving a network a prior, by training it on tables drawn from that prior."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, require_count
from priorscope.learners.equivariant import SHAPES, TrainedNetwork, encode, forward
from priorscope.priors.prior import Prior
from priorscope.priors.table import gather_priors, make_prior
from priorscope.tasks.progress import Progress, silent
from priorscope.tasks.seeds import task_rng

_TABLES_PER_STEP = 8
_LEARNING_RATE = 0.005
_WARM_UP_STEPS = 30
_MOST_OBJECTS = 100
# These start small, so that the untrained network gives nearly a multiple of the identity.
_FIRST_SCALES = {"update": 0.3, "write": 0.1}


def train_network(
    prior: Any,
    *,
    num_objects: int = 16,
    num_features: int | None = None,
    steps: int = 4000,
    seed: int = 0,
    progress: Progress = silent,
) -> TrainedNetwork:
    """Train a small network to recover covariances drawn from a prior, given a table from each.

    The loss is the Kullback–Leibler divergence from the true Gaussian to the network's, which is
    least for the posterior mean. It needs PyTorch.

    Parameters
    ----------
    prior : str or Prior
        A name, such as "random-tree", or any prior with `sample`.
    num_objects, num_features : int
        The size of its tables, by default with three features for each object. The network takes
        other sizes too, but is best at this one.
    steps : int
        Of Adam, each on eight new tables.
    seed, progress
        As in `run_study`.

    Returns
    -------
    TrainedNetwork
        A learner for `measure_bias`, `compare` and `run_study`, with `covariance(X)` and `save`.
    """
    size = require_count("num_objects", num_objects, 3, _MOST_OBJECTS)
    features = require_count("num_features", 3 * size if num_features is None else num_features, 2)
    steps = require_count("steps", steps)
    rng = task_rng(require_count("seed", seed, 0), "network")
    (name, own), *others = gather_priors(prior).items()
    if others:
        raise InputError("A network is trained on one prior.")
    source = own or make_prior(name)

    with _pytorch() as torch:
        tensor = partial(torch.tensor, dtype=torch.float32)
        weights = {key: tensor(own, requires_grad=True) for key, own in first_weights(rng).items()}
        optimizer = torch.optim.Adam(weights.values(), betas=(0.9, 0.98))
        for step in range(steps):
            inputs, truths = map(tensor, _draw_tables(source, size, features, rng))
            estimates = forward(weights, inputs, partial(torch.softmax, dim=-1))
            # The divergence, less the terms that the weights don't change.
            loss = (estimates.inverse() * truths).sum((1, 2)) + estimates.logdet()
            optimizer.zero_grad()
            (loss.mean() / 2).backward()
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            pace = min((step + 1) / _WARM_UP_STEPS, 1, 1.5 * (1 - step / steps))
            optimizer.param_groups[0]["lr"] = pace * _LEARNING_RATE
            optimizer.step()
            progress(f"Training on {name}", step + 1, steps)
    learned = {key: own.detach().double().numpy() for key, own in weights.items()}
    if not all(np.isfinite(own).all() for own in learned.values()):
        raise InputError(f"Training on the prior {name!r} diverged.")
    return TrainedNetwork(name=f"{name}-network", weights=learned)


def first_weights(rng: np.random.Generator) -> dict[str, Floats]:
    return {
        key: rng.normal(0, _FIRST_SCALES.get(key, 1) / np.sqrt(shape[-1]), shape)
        for key, shape in SHAPES.items()
    }


def _draw_tables(
    prior: Prior, size: int, features: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The network's inputs, and the true covariances on the scale that it works at."""
    truths = prior.sample(size, _TABLES_PER_STEP, rng)
    tables = np.linalg.cholesky(truths) @ rng.standard_normal((len(truths), size, features))
    inputs, scaling = encode(tables @ tables.swapaxes(1, 2) / features)
    return inputs, scaling @ truths @ scaling


@contextmanager
def _pytorch() -> Iterator[Any]:
    """On one thread, so that the weights don't depend on the number of cores."""
    try:
        import torch
    except ImportError as error:
        raise InputError(
            "Training a network needs PyTorch: pip install 'priorscope[torch]'."
        ) from error
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.enable_grad():
            yield torch
    finally:
        torch.set_num_threads(threads)
