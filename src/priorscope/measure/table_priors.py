"""The priors as they are fitted to a user's standardised table."""

from priorscope.arrays import Floats
from priorscope.covariance.scatter import Scatter
from priorscope.forms.sparse.graph import GRAPH
from priorscope.priors.prior import Prior
from priorscope.priors.sparse_graph import SparseGraphPrior
from priorscope.priors.table import GRAMMAR, WISHART, family, make_prior
from priorscope.priors.wishart import WishartPrior
from priorscope.tasks.seeds import task_rng


def table_prior(name: str, dof: float, effort: str, num_objects: int) -> Prior:
    if family(name) == WISHART:
        prior = WishartPrior(dof=dof)
        prior.require_proper(num_objects)
        return prior
    if name == GRAPH:
        sparse = SparseGraphPrior(effort=effort)
        sparse.require_room(num_objects)
        return sparse
    return make_prior(name, effort=effort) if family(name) == GRAMMAR else make_prior(name)


def fit_prior(prior: Prior, data: Scatter, seed: int) -> Floats:
    return prior.estimate(data, task_rng(seed, "fit", prior.name))
