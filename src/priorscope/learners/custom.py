"""Learners that users bring: a function of the data, or a covariance that is already known."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.covariance.checks import as_real_array, require_covariances
from priorscope.errors import InputError
from priorscope.learners.learner import Trajectory
from priorscope.names import locate


@dataclass(frozen=True, kw_only=True, eq=False)
class FunctionLearner:
    """`function(X, rng, **options)`, which returns (N, N), (steps, N, N) or a `Trajectory`."""

    name: str
    function: Callable[..., Any]
    options: dict[str, Any] = field(default_factory=dict)

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        try:
            with printing_to_stderr():
                answer = self.function(np.array(values, dtype=np.float64), rng, **self.options)
                if isinstance(answer, Iterator):
                    answer = [as_real_array(step) for step in answer]
        except (Exception, SystemExit) as error:
            hint = " The data have missing cells, as NaN." if np.isnan(values).any() else ""
            raise InputError(
                f"The learner {self.name!r} raised {describe(error)}.{hint}"
            ) from error
        subject = f"What the learner {self.name!r} returned"
        if not isinstance(answer, Trajectory):
            steps = require_covariances(answer, subject, len(values))
            return Trajectory(covariances=steps, epochs=np.arange(1, len(steps) + 1))
        steps = require_covariances(answer.covariances, subject, len(values))
        if np.shape(answer.epochs) != (len(steps),):
            raise InputError(f"{subject} must have one epoch for each of its covariances.")
        return replace(answer, covariances=steps, epochs=np.asarray(answer.epochs))


@dataclass(frozen=True, kw_only=True, eq=False)
class FixedLearner:
    """A model that is already trained: its `covariances`, (steps, N, N), ignore the data."""

    name: str
    covariances: Floats
    objects: tuple[str, ...] | None = None

    def for_objects(self, objects: Sequence[str]) -> "FixedLearner":
        """With its rows and columns in the order of `objects`, if it has names of its own."""
        if self.objects is None:
            return self
        rows = locate(objects, self.objects, f"object for {self.name!r}")
        return replace(self, covariances=self.covariances[:, rows][..., rows], objects=(*objects,))

    def train(self, values: Floats, rng: np.random.Generator) -> Trajectory:
        steps, size, _ = self.covariances.shape
        if size != len(values):
            raise InputError(
                f"The learner {self.name!r} is a covariance over {size} objects, "
                f"but the data have {len(values)}."
            )
        return Trajectory(covariances=self.covariances.copy(), epochs=np.arange(1, steps + 1))


def describe(error: BaseException) -> str:
    """An exception in one line, with the place that raised it."""
    text = " ".join(traceback.format_exception_only(error)[-1].split()).rstrip(".")
    ours = os.path.dirname(__file__)
    for frame in traceback.extract_tb(error.__traceback__):
        if os.path.dirname(frame.filename) != ours and not frame.filename.startswith("<frozen"):
            return f"{text} ({os.path.basename(frame.filename)}, line {frame.lineno})"
    return text


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """Keep standard output for results, even from compiled code and child processes."""
    with ExitStack() as undo:
        # The streams belong to the whole process, so threads would restore them out of order.
        if threading.current_thread() is threading.main_thread():
            with suppress(OSError, AttributeError, ValueError):
                sys.stdout.flush()
                original = os.dup(1)
                undo.callback(os.close, original)
                os.dup2(2, 1)
                undo.callback(os.dup2, original, 1)
                undo.callback(sys.stdout.flush)
            undo.enter_context(redirect_stdout(sys.stderr))
        yield
