"""The forms, by name."""

from priorscope.forms.chain import Chain
from priorscope.forms.cylinder import Cylinder
from priorscope.forms.form import Form
from priorscope.forms.grid import Grid
from priorscope.forms.hierarchy import Hierarchy
from priorscope.forms.partition import Partition
from priorscope.forms.ring import Ring
from priorscope.forms.tree import Tree

FORMS: dict[str, Form] = {
    form.name: form
    for form in (Partition(), Chain(), Ring(), Hierarchy(), Tree(), Grid(), Cylinder())
}

# The form with no links, which every other has to beat.
PARTITION = Partition.name
# Its prior scores a user's graph that has none of the forms.
STAND_IN = Hierarchy.name
