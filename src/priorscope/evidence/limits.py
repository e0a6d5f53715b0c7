"""The largest problems that the networks take."""

from priorscope.errors import InputError

MAX_ROWS = 100_000
MAX_INPUTS = 2_000
MAX_LAYERS = 5
MAX_WEIGHTS = 20_000
MAX_WORK = 5e10  # multiplications in one Hessian


def require_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are past the limit of {MAX_ROWS:,}. Fit a random sample.")
    if columns > MAX_INPUTS:
        raise InputError(
            f"{columns:,} inputs are past the limit of {MAX_INPUTS:,}. Leave out some columns."
        )
