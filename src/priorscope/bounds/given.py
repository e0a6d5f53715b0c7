"""Bounds from numbers that the user has worked out."""

import math

from priorscope.bounds.formulas import MAX_ERRORS, MAX_ROWS, require_amount
from priorscope.bounds.result import Bounds
from priorscope.errors import InputError, Option, require_count, require_positive

_COMPLEXITY = (Option("nats"), " or ", Option("bits"))


def from_numbers(
    *,
    rows: int,
    nats: float | None = None,
    bits: float | None = None,
    kl: float | None = None,
    errors: int | None = None,
    sample_error: float | None = None,
    test_rows: int | None = None,
    delta: float = 0.05,
) -> Bounds:
    """Every bound that these numbers allow.

    Parameters
    ----------
    rows : int
        The number of labelled training cases.
    nats, bits : float, optional
        ln(1/p) or log₂(1/p), for the prior mass p of the hypotheses or the description. With no
        errors it gives McAllester's bound, and with `test_rows` PAC-MDL.
    kl : float, optional
        KL(Q‖P) in nats, for the Seeger–Maurer bound.
    errors, sample_error : optional
        The number of training errors, or else their share.
    test_rows : int, optional
    delta : float
        The chance that the bound fails.

    Returns
    -------
    Bounds

    Examples
    --------
    >>> from priorscope.bounds import from_numbers
    >>> round(from_numbers(rows=1000, nats=50).mcallester, 3)
    0.068
    """
    settings = {"rows": rows, "nats": nats, "bits": bits, "kl": kl, "errors": errors}
    settings |= {"sample_error": sample_error, "test_rows": test_rows, "delta": delta}
    rows = require_count("rows", rows, most=MAX_ROWS)
    if nats is not None and bits is not None:
        raise InputError("Give the complexity in nats or in bits, not both.")
    if errors is not None and sample_error is not None:
        raise InputError("Give the number of errors or the sample error, not both.")
    if kl is not None and errors is None and sample_error is None:
        raise InputError(
            "The Seeger–Maurer bound needs ",
            Option("errors"),
            " or ",
            Option("sample_error"),
            " too.",
        )
    if bits is not None:
        nats = require_amount("bits", bits) * math.log(2)
    if errors is not None:
        sample_error = require_count("errors", errors, 0, rows) / rows
    share = require_amount("sample_error", sample_error or 0, most=1)

    if test_rows is not None:
        test_rows = require_count("test_rows", test_rows, most=MAX_ROWS)
        if nats is None or abs(share * rows - round(share * rows)) > 1e-6:
            raise InputError(
                "PAC-MDL needs ", *_COMPLEXITY, ", and a whole number of ", Option("errors"), "."
            )
        require_count("errors", round(share * rows), 0, MAX_ERRORS)
    elif kl is None and (nats is None or share > 0):
        raise InputError(
            "These numbers give no bound. McAllester's needs ",
            *_COMPLEXITY,
            ", and no errors; PAC-MDL needs ",
            Option("test_rows"),
            " as well, and allows errors; Seeger–Maurer needs ",
            Option("kl"),
            ".",
        )
    return Bounds(
        subject="the classifier",
        rows=rows,
        delta=require_positive("delta", delta, below=1),
        sample_error=share,
        nats=None if nats is None else require_amount("nats", nats),
        kl=None if kl is None else require_amount("kl", kl),
        test_rows=test_rows,
        settings=settings,
        notes=("These hold only if the prior was fixed before the labels were seen.",),
    )
