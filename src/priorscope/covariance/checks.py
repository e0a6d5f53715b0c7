"""The one check that a user's matrix is a covariance."""

from typing import Any

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError

# Relative to the largest entry or eigenvalue; loose enough for single precision.
_ROUNDING = 1e-5


def require_covariances(answer: Any, subject: str, size: int | None = None) -> Floats:
    """`answer` as (steps, N, N), exactly symmetric and with no negative eigenvalue."""

    def refuse(reason: str) -> InputError:
        return InputError(f"{subject} is not a covariance: {reason}.")

    try:
        steps = as_real_array(answer)
    except (TypeError, ValueError, RuntimeError):
        found = "None" if answer is None else f"of type {type(answer).__name__}"
        raise refuse(f"it is {found}, not an array of real numbers") from None
    side = size or (steps.shape[-1] if steps.ndim else 0)
    if steps.ndim not in (2, 3) or steps.shape[-2:] != (side, side) or steps.size == 0:
        wanted = f"({size or 'N'}, {size or 'N'})"
        raise refuse(
            f"its shape is {steps.shape}, but it must be objects by objects, {wanted}, "
            f"or (steps, {wanted[1:]}"
        )
    steps = steps.reshape(-1, side, side)
    if not np.isfinite(steps).all():
        raise refuse("it holds NaN or infinity")
    if not steps[-1].any():
        raise refuse("it is all zeros")
    for step in steps:
        if np.abs(step - step.T).max() > _ROUNDING * np.abs(step).max():
            raise refuse("it is not symmetric")
        step[:] = step / 2 + step.T / 2
        least, *_, most = np.linalg.eigvalsh(step)[[0, -1]]
        if least < -_ROUNDING * most:
            raise refuse(f"it has a negative eigenvalue, {least:.3g}, so it is not semi-definite")
        if least < 0:
            step -= least * np.eye(side)
    return steps


def as_real_array(answer: Any) -> Floats:
    if isinstance(answer, list | tuple):
        return np.array([as_real_array(item) for item in answer])
    if hasattr(answer, "detach"):  # A PyTorch tensor, which may track gradients or be on a GPU.
        answer = answer.detach().cpu().numpy()
    if answer is None or isinstance(answer, str) or np.iscomplexobj(answer):
        raise TypeError
    return np.array(answer, dtype=np.float64)
