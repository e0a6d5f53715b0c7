"""The sparse graph as a rival to the forms."""

from collections.abc import Mapping

import numpy as np

from priorscope.covariance import objectives
from priorscope.covariance.likelihood import Likelihood
from priorscope.covariance.scatter import Scatter
from priorscope.forms.sparse.graph import EDGE_COST
from priorscope.forms.sparse.local_search import LocalSearch
from priorscope.forms.sparse.search import MOST_OBJECTS
from priorscope.forms.sparse.starts import first_graph
from priorscope.forms.verdict.candidate import Candidate
from priorscope.graphs.baseline_fit import fit_graph, free_lengths
from priorscope.graphs.skeleton import Skeleton

_WORK_PER_OBJECT = 2.5e7
# With this many features for each object, the graph may be far finer than any form, and merging
# clusters is quicker than splitting them.
_AMPLE_FEATURES = 20


def rival_graph(
    name: str, data: objectives.Objective, found: Mapping[str, Skeleton]
) -> Candidate | None:
    """One short climb from a fine clustering, refitted with a baseline.

    A matrix gets none: only held-out features can charge a graph for the choice of its links.
    """
    if not isinstance(data, objectives.Likelihood) or data.size > MOST_OBJECTS:
        return None
    assignments = max(
        (skeleton.assignments for skeleton in found.values()), key=lambda own: len(set(own))
    )
    if data.count >= _AMPLE_FEATURES * data.size:
        assignments = tuple(range(data.size))
    likelihood = Likelihood(Scatter.of_moments(data.moments, data.count))
    local = LocalSearch(likelihood, EDGE_COST, _WORK_PER_OBJECT * data.size)
    skeleton = local.climb(first_graph(data.moments, np.array(assignments))).graph.skeleton
    return Candidate(name, fit_graph(data, skeleton), free_lengths(skeleton))
