"""Whether a relation has structure, and which forms it supports."""

from collections.abc import Mapping

import numpy as np

from priorscope.relations.likelihood import Relation
from priorscope.relations.structure import RelationalStructure
from priorscope.relations.table import FORMS
from priorscope.results import FITS, NO_FORM_FITS, NO_STRUCTURE

SIGNIFICANCE = 0.01
# Odds of 20 to 1.
DECISIVE_NATS = 3.0
# Random wirings of the clusters stay below this (`benchmarks/relations.py formless`).
LEAST_EXPLAINED = 0.6
# Choosing each object's cluster gains something even when activity is all there is.
LEAST_GAIN_PER_OBJECT = 0.5
_CLEARLY_BETTER_NATS = 10.0


def judge(
    ranked: Mapping[str, RelationalStructure],
    disagreement: Mapping[str, float],
    p_value: float,
    relation: Relation,
) -> tuple[str, tuple[str, ...]]:
    """The verdict, and the supported forms with the best first.

    Only a form whose wiring the data follow can be supported. Of those, it must score within a
    margin of the best, and not just repeat the wiring of a form that scores higher.
    """
    if p_value > SIGNIFICANCE:
        return NO_STRUCTURE, ()
    # The score counts each pair of a symmetric relation twice.
    copies = 1 + relation.symmetric
    pairs = relation.seen.sum() / copies
    fitting = [found for found in ranked.values() if fits(found)]
    fitting = [
        one for one in fitting if not any(_fits_far_better(other, one, pairs) for other in fitting)
    ]
    if not fitting:
        return NO_FORM_FITS, ()
    leader, decisive = fitting[0], DECISIVE_NATS * copies
    supported: list[RelationalStructure] = []
    for found in fitting:
        margin = max(decisive, disagreement[leader.form], disagreement[found.form])
        repeats = (np.array_equal(found.expected(), other.expected()) for other in supported)
        if leader.log_score - found.log_score < margin and not any(repeats):
            supported.append(found)
    return FITS, tuple(found.form for found in supported)


def fits(found: RelationalStructure) -> bool:
    """Whether the data follow the wiring, and not just because some objects are more active."""
    rule = FORMS[found.form].rule
    # Hubs that pick their partners at random pass for an undirected tree, chain or ring.
    if rule.both_ways and rule.has_choices and could_be_activity(found):
        return False
    enough = LEAST_GAIN_PER_OBJECT * len(found.objects)
    return found.explained >= LEAST_EXPLAINED and found.gain_over_activity >= enough


def could_be_activity(found: RelationalStructure) -> bool:
    """Whether the gain over activity is no more than a search of so many structures could find."""
    choices = FORMS[found.form].log_counts(len(found.objects))[found.size - 1]
    return bool(found.gain_over_activity < choices)


def _fits_far_better(
    one: RelationalStructure, other: RelationalStructure, num_cells: float
) -> bool:
    """Whether one wiring follows the cells so much better that it makes up for a lower score.

    Among hundreds of objects, the prior favours a form with few wirings by more nats than a few
    contradicted blocks cost it.
    """
    left, right = (max(1 - own.deviance_explained, 1e-6) for own in (other, one))
    gain = num_cells / 2 * np.log(left / right)
    needed = _CLEARLY_BETTER_NATS + max(other.log_score - one.log_score, 0)
    # More clusters alone would raise the gain, but not the share of their own ceiling.
    return bool(gain > needed and one.explained > other.explained)
