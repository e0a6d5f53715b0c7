"""The learners by name, and the ways of asking for one."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from os import PathLike
from typing import Any

from priorscope.covariance.checks import require_covariances
from priorscope.errors import InputError, choose
from priorscope.learners.cascade import CascadeCorrelation
from priorscope.learners.controls import CONTROLS
from priorscope.learners.custom import FixedLearner, FunctionLearner
from priorscope.learners.equivariant import SUFFIX, TrainedNetwork, load_network
from priorscope.learners.estimator import estimator_learner, is_estimator
from priorscope.learners.identity import learner_identity
from priorscope.learners.imported import Imported, Portable
from priorscope.learners.layered import LayeredNetwork
from priorscope.learners.learner import Learner
from priorscope.learners.linear import LinearNetwork, PaperNetwork
from priorscope.learners.relevance import RelevanceLearner
from priorscope.learners.rumelhart import RumelhartNetwork
from priorscope.learners.spec import parse_spec
from priorscope.learners.training import Network

__all__ = [
    "LEARNERS",
    "NAMED_LEARNERS",
    "for_objects",
    "learner_identity",
    "make_learner",
    "make_study_learner",
]

# The networks whose outputs are the objects.
LEARNERS: dict[str, Callable[..., Any]] = {
    "linear": LinearNetwork,
    "deep-linear": partial(LayeredNetwork, activation="linear", depth=2),
    "tanh": partial(LayeredNetwork, activation="tanh"),
    "sigmoid": partial(LayeredNetwork, activation="sigmoid"),
    "relu": partial(LayeredNetwork, activation="relu"),
    "cascade": CascadeCorrelation,
}

NAMED_LEARNERS: dict[str, Callable[..., Any]] = {
    **LEARNERS,
    "rumelhart": RumelhartNetwork,
    "relevance": RelevanceLearner,
    **{name: control.function for name, control in CONTROLS.items()},
}


def make_learner(spec: Any, **settings: Any) -> Learner:
    """The learner that `spec` describes.

    Parameters
    ----------
    spec : str, callable, array or Learner
        A name, a name with settings ("tanh,hidden=20"), "module:function", a function f(X, rng)
        that returns (N, N) or (steps, N, N), a scikit-learn covariance estimator as an object or
        as "module:Class,setting=value", a network from `train_network` or the path of its file,
        or a fixed covariance.
    **settings
        Defaults for a named network, which chooses any that are left from the data.

    Returns
    -------
    Learner

    Examples
    --------
    >>> import numpy as np
    >>> from priorscope.learners import make_learner
    >>> rng = np.random.default_rng(0)
    >>> make_learner("tanh,epochs=50").train(rng.normal(size=(4, 20)), rng).covariances.shape
    (50, 4, 4)
    """
    if isinstance(spec, Network | RelevanceLearner | FunctionLearner | FixedLearner):
        return spec  # type: ignore[return-value]
    if isinstance(spec, TrainedNetwork):
        return spec
    if _is_saved_network(spec):
        return load_network(spec)
    if not isinstance(spec, str):
        return _from_object(spec)
    head, own, name = parse_spec(spec)
    if ":" in head:
        return _from_module(head, own, name)
    build = choose("learner", head, NAMED_LEARNERS)
    if head in CONTROLS:
        _require_signature(build, own, name)
        return FunctionLearner(name=name, function=build, options=own)
    return _network(build, name, settings, own)


def make_study_learner(spec: Any, **settings: Any) -> Learner:
    """As `make_learner`, given a protocol's settings.

    A plain "linear" follows the paper. The step and initial weights that suit it would leave other
    networks untrained, so they choose their own. They still train for the protocol's epochs.
    """
    if isinstance(spec, str) and not _is_saved_network(spec):
        head, own, name = parse_spec(spec)
        if head == "linear" and _network(LinearNetwork, name, {}, own).plain:
            return _network(PaperNetwork, name, settings, own)
    return make_learner(spec, **settings | {"learning_rate": None, "initial_sd": None})


def for_objects(learner: Learner, objects: Sequence[str]) -> Learner:
    """The learner for a table of these objects: a labelled covariance is put in their order."""
    return learner.for_objects(objects) if isinstance(learner, FixedLearner) else learner


def _is_saved_network(spec: Any) -> bool:
    # A file may also be the value of a function's setting.
    named = isinstance(spec, str) and spec.endswith(SUFFIX) and "=" not in spec.partition(",")[2]
    return named or isinstance(spec, PathLike)


def _network(
    build: Callable[..., Any], name: str, defaults: dict[str, Any], own: dict[str, Any]
) -> Any:
    known = {part.name: part.name for part in fields(build()) if part.name != "name"}
    # A default that is meant for other networks is no mistake.
    foreign = {part.name for part in fields(Network)} - known.keys()
    defaults = {key: value for key, value in defaults.items() if key not in foreign}
    settings = {
        choose(f"setting of {name!r}:", key, known): value
        for key, value in (defaults | own).items()
        if value is not None
    }
    try:
        return build(name=name, **settings)
    except InputError as error:
        raise InputError(f"In the learner {name!r}, ", *error.args) from None


def _from_module(text: str, options: dict[str, Any], name: str) -> Learner:
    imported = Imported.find(text)
    target = imported.load()
    if is_estimator(target):
        return estimator_learner(imported, options, name)
    function = getattr(target, "train", target)
    if not callable(function):
        return _fixed(target, name)
    _require_signature(function, options, name)
    return FunctionLearner(name=name, function=imported, options=options)


def _from_object(spec: Any) -> Learner:
    if is_estimator(spec):
        return estimator_learner(Portable(spec), {}, getattr(spec, "__name__", type(spec).__name__))
    if isinstance(getattr(spec, "name", None), str) and hasattr(spec, "train"):
        name, function = spec.name, spec.train
    elif callable(spec):
        named = spec.func if isinstance(spec, partial) else spec
        name, function = getattr(named, "__name__", type(named).__name__).strip("<>"), spec
    else:
        return _fixed(spec, "fixed covariance")
    _require_signature(function, {}, name)
    return FunctionLearner(name=name, function=Portable(function))


def _fixed(matrix: Any, name: str) -> FixedLearner:
    covariances = require_covariances(matrix, f"The learner {name!r}")
    labels = list(getattr(matrix, "columns", ()))
    named = bool(labels) and all(isinstance(label, str) for label in labels)
    return FixedLearner(name=name, covariances=covariances, objects=(*labels,) if named else None)


def _require_signature(function: Any, options: dict[str, Any], name: str) -> None:
    try:
        inspect.signature(function).bind("X", "rng", **options)
    except TypeError as error:
        raise InputError(f"The learner {name!r} can't be called as f(X, rng): {error}.") from None
    except ValueError:
        pass  # Compiled functions may not say what they take.
