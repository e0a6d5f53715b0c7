"""Learners that answer questions: a user's function, or a scikit-learn regressor or classifier."""

import inspect
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Floats, Integers
from priorscope.covariance.checks import as_real_array
from priorscope.errors import InputError
from priorscope.implied.questions import Question
from priorscope.learners.custom import printing_to_stderr
from priorscope.learners.estimator import predicts
from priorscope.learners.imported import Imported, Portable, with_settings
from priorscope.learners.spec import parse_spec
from priorscope.names import locate


@dataclass(frozen=True, eq=False)
class Predictor:
    """A function or an estimator, in a form that can be sent to workers."""

    name: str
    source: Imported | Portable
    settings: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, spec: Any) -> "Predictor":
        """From the object itself, or from "module:name,setting=value"."""
        if isinstance(spec, str):
            head, settings, name = parse_spec(spec)
            return cls(name, Imported.find(head), settings)
        named = spec.func if isinstance(spec, partial) else spec
        return cls(getattr(named, "__name__", type(named).__name__).strip("<>"), Portable(spec))

    def load(self) -> Any:
        return with_settings(self.source.load(), self.settings, self.name)

    @property
    def is_estimator(self) -> bool:
        return predicts(self.load())

    @property
    def is_classifier(self) -> bool:
        from sklearn.base import is_classifier

        target = self.load()
        if hasattr(target, "__sklearn_tags__") or hasattr(target, "_estimator_type"):
            return bool(is_classifier(target))
        return hasattr(target, "predict_proba")

    def require_callable(self) -> None:
        try:
            function = self.load()
            inspect.signature(function).bind("shown", **dict.fromkeys(_extras(function)))
        except TypeError as error:
            raise InputError(
                f"The learner {self.name!r} is no regressor or classifier, and can't be called as "
                f"f(shown): {error}."
            ) from None

    def answer(
        self, question: Question, objects: tuple[str, ...], inputs: Any, rng: np.random.Generator
    ) -> Floats:
        """For each object that is not shown. An estimator takes its features from `inputs`."""
        target, others = self.load(), np.delete(np.arange(len(objects)), question.shown)
        with printing_to_stderr(), warnings.catch_warnings(action="ignore"):
            if predicts(target):
                return self._estimate(target, question, inputs, inputs[others], rng)
            names = [objects[index] for index in others]
            extras = {"others": list(names), "rng": rng}
            shown = {objects[i]: value for i, value in zip(*question, strict=True)}
            answer = target(shown, **{name: extras[name] for name in _extras(target)})
        return _in_order(answer, objects, others)

    def _estimate(
        self, target: Any, question: Question, inputs: Floats, new: Floats, rng: np.random.Generator
    ) -> Floats:
        from sklearn.base import clone

        estimator, values = clone(target, safe=False), np.array(question.values)
        settings = estimator.get_params() if hasattr(estimator, "get_params") else {}
        for name, value in settings.items():
            if name.endswith("random_state") and value is None:
                estimator.set_params(**{name: int(rng.integers(2**32))})
        classifies = self.is_classifier
        estimator.fit(inputs[list(question.shown)], values.astype(int) if classifies else values)
        if classifies and hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(new)[:, 1]
        if classifies and hasattr(estimator, "decision_function"):
            return estimator.decision_function(new)
        return np.reshape(estimator.predict(new), len(new))


def is_predictor(spec: Any) -> bool:
    """Whether this makes predictions, and learns no covariance. A function says so by taking
    `shown` first."""
    if isinstance(spec, str) and ":" not in parse_spec(spec).head:
        return False
    target = Predictor.of(spec).source.load()
    if predicts(target):
        return True
    try:
        return next(iter(inspect.signature(target).parameters), None) == "shown"
    except (TypeError, ValueError):
        return False


def _extras(function: Any) -> list[str]:
    return [name for name in ("others", "rng") if name in inspect.signature(function).parameters]


def _in_order(answer: Any, objects: tuple[str, ...], others: Integers) -> Floats:
    """A function's answers for the `others`: by name, or in order for them or for every object."""
    if isinstance(answer, pd.Series) and not isinstance(answer.index, pd.RangeIndex):
        answer = answer.to_dict()
    if isinstance(answer, Mapping):
        every = np.full(len(objects), np.nan)
        every[locate(map(str, answer), objects)] = np.array([*answer.values()], float)
        return every[others]
    values = np.ravel(as_real_array(answer))
    if len(values) not in (len(objects), len(others)):
        raise ValueError(
            f"it must return a number for each of the {len(others)} other objects, or for all "
            f"{len(objects)}, and it gave {len(values)}"
        )
    return values[others] if len(values) == len(objects) else values
