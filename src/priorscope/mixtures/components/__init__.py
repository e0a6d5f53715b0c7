"""The kinds of cluster. To add one, subclass `Component` in a new file and list it here."""

from priorscope.mixtures.components.base import Component
from priorscope.mixtures.components.binary import Binary
from priorscope.mixtures.components.count import Count
from priorscope.mixtures.components.diagonal import Diagonal
from priorscope.mixtures.components.gaussian import Gaussian
from priorscope.mixtures.components.mixed import Mixed

# What a cluster is: one kind of component for the whole table, or a kind for each column.
Family = type[Component] | Mixed

COMPONENTS: dict[str, type[Component]] = {
    "gaussian": Gaussian,
    "diagonal": Diagonal,
    "binary": Binary,
    "count": Count,
}
