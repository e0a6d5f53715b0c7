"""One account of the data, as the verdict weighs it."""

from dataclasses import dataclass

from priorscope.covariance.objectives import Fit
from priorscope.graphs.skeleton import Skeleton

# About what Laplace's method charges for a well-determined parameter.
NATS_PER_PARAMETER = 2.0


@dataclass(frozen=True, eq=False)
class Candidate:
    """A fitted covariance with a free baseline, and the form and graph that it supports, if any.

    `name` is the form that was searched, or the rival. `parameters` leaves out the baseline and
    the objects' own variances, which every candidate has. It has `extra` parameters beyond those
    that the graph's log score pays for.
    """

    name: str
    fit: Fit
    parameters: int
    form: str | None = None
    skeleton: Skeleton | None = None
    extra: int = 1
