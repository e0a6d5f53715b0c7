"""A network from a sample covariance to a better one, whose layers treat the objects alike.

It keeps a vector of channels for each pair of objects, and no weight belongs to any object. So it
can learn a form, but not one structure, and it takes any number of objects.
"""

import io
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.errors import InputError
from priorscope.learners.learner import Trajectory

SUFFIX = ".npz"

LAYERS, CHANNELS, HEADS, INPUTS = 4, 32, 16, 6
# Each is (outputs, inputs), after the layer if it has one.
SHAPES = {
    "read": (CHANNELS, INPUTS),
    "attend": (LAYERS, HEADS, CHANNELS),
    "send": (LAYERS, HEADS, CHANNELS),
    "receive": (LAYERS, CHANNELS, HEADS),
    "keep": (LAYERS, CHANNELS, CHANNELS),
    "update": (LAYERS, CHANNELS, CHANNELS),
    "write": (1, CHANNELS),
}
_LEAST_VARIANCE = 0.01
_TINY = 1e-12


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainedNetwork:
    """What `train_network` returns: a learner that needs only NumPy.

    Attributes
    ----------
    name : str
    weights : dict of arrays
    """

    name: str
    weights: dict[str, Floats]

    def covariance(self, values: Floats) -> Floats:
        """Its estimate, (N, N), from objects by features, (N, M), with NaN for a missing cell."""
        moments = Scatter.of_features(np.asarray(values, dtype=np.float64)).raw_covariance()
        inputs, scaling = encode(moments[None])
        scaled = forward(self.weights, inputs, partial(softmax, axis=-1))[0]
        back = np.linalg.inv(scaling[0])
        covariance = back @ scaled @ back
        return (covariance + covariance.T) / 2

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        """That estimate, as one step. The weights don't change."""
        return Trajectory(covariances=self.covariance(values)[None], epochs=np.ones(1, np.int64))

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the weights as plain arrays. The path, ending in `.npz`, then names a learner."""
        from priorscope.storage.atomic import write_atomically

        path = Path(path)
        if path.suffix != SUFFIX:
            raise InputError(f"A network's file must end in {SUFFIX}, and {path} does not.")
        content = io.BytesIO()
        arrays: dict[str, Any] = {"name": np.array(self.name), **self.weights}
        np.savez(content, **arrays)
        write_atomically(path, content.getvalue())
        return path


def load_network(path: str | PathLike[str]) -> TrainedNetwork:
    try:
        with open(path, "rb") as stream, np.load(stream, allow_pickle=False) as saved:
            weights = {key: saved[key].astype(np.float64) for key in SHAPES}
            name = str(saved["name"])
        if not all(own.shape == SHAPES[k] and np.isfinite(own).all() for k, own in weights.items()):
            raise ValueError("Wrong weights")
    except OSError as error:
        raise InputError(f"Can't read the network {path}: {error.strerror or error}.") from error
    except (KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged, or is not a network that was saved here.") from error
    return TrainedNetwork(name=name, weights=weights)


def encode(moments: Floats) -> tuple[Floats, Floats]:
    """The inputs, (INPUTS, tables, N, N), for each table's XXᵀ/M, and the W that scaled it.

    The network works on W·moments·W, which has no units. W also damps what all objects share,
    which under some priors is many times their differences.
    """
    size = moments.shape[-1]
    identity = np.broadcast_to(np.eye(size), moments.shape)
    shared = moments.mean(axis=(1, 2), keepdims=True)
    total = np.trace(moments, axis1=1, axis2=2)[:, None, None] / size
    rest = np.maximum(total - shared, _TINY * np.where(total > 0, total, 1))
    damping = np.sqrt(rest / (rest + shared))
    scaling = (identity - (1 - damping) / size) / np.sqrt(rest)
    scaled = scaling @ moments @ scaling
    sd = np.sqrt(np.maximum(np.diagonal(scaled, axis1=1, axis2=2), _TINY))
    correlation = (scaled / sd[:, :, None] / sd[:, None]).clip(-1, 1)
    precision = np.linalg.inv(scaled + 0.2 * identity)
    nearness = np.log(1.05 - correlation)
    level = np.broadcast_to(damping, moments.shape)
    return np.stack([identity, level, scaled, correlation, precision / 2, nearness / 2]), scaling


def forward(weights: Mapping[str, Any], inputs: Any, row_softmax: Callable[[Any], Any]) -> Any:
    """Covariances, (tables, N, N). It uses only what NumPy's arrays and PyTorch's both have.

    In each layer a pair (i, j) takes a weighted mean over the pairs (k, j), by how much i attends
    to k, and the same from j's side.
    """
    state = _mix(weights["read"], inputs)
    for layer in range(LAYERS):
        normal = state * ((state * state).mean(0) + 1e-3) ** -0.5
        attention = row_softmax(_mix(2 * weights["attend"][layer], normal))
        messages = attention @ _mix(weights["send"][layer], normal)
        received = _mix(weights["receive"][layer], messages + messages.swapaxes(-1, -2))
        hidden = (received + _mix(weights["keep"][layer], normal)).clip(min=0)
        state = state + _mix(weights["update"][layer], hidden)
    # A square is positive semi-definite, whatever the weights.
    identity = inputs[0]
    root = _mix(weights["write"], state)[0] / 4 + 0.7 * identity
    return root @ root + _LEAST_VARIANCE * identity


def _mix(matrix: Any, channels: Any) -> Any:
    """The same linear map of the channels, for every pair."""
    return (matrix @ channels.reshape(len(channels), -1)).reshape(-1, *channels.shape[1:])
