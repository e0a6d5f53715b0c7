"""Whether a relation is judged on who wins or on its links, and the comparison that follows.

A pair's two cells say how often the two meet, and who wins when they do. Directed data are
contests if that is where their structure lies.
"""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError
from priorscope.relations.candidates import BLOCKS, activity_alone
from priorscope.relations.cells import Cells
from priorscope.relations.held_out import ENOUGH_PAIRS, HeldOut, candidates, predict_pairs
from priorscope.relations.likelihood import Relation
from priorscope.relations.table import FORMS
from priorscope.selection.comparison import (
    ALPHA,
    NOTHING,
    HeldOutComparison,
    compare_candidates,
    paired_p_value,
)

# These buy precision where it matters: which candidates are fitted again, and how often in all.
_CLOSE, _REPEATS = 0.8, 3


class Question:
    """Who wins, or who links to whom. Its candidates are fitted when it is first asked."""

    def __init__(
        self, relation: Relation, contests: bool, forms: Collection[str], seed: int
    ) -> None:
        self.relation, self.contests, self.forms, self.seed = relation, contests, forms, seed
        self.candidates = candidates(relation, contests, forms)

    @cached_property
    def held_out(self) -> HeldOut:
        return predict_pairs(self.relation, self.contests, self.candidates, self.forms, self.seed)

    @cached_property
    def comparison(self) -> HeldOutComparison:
        """If the answer is in doubt, the leaders' losses are averaged over more folds."""
        losses = self.held_out.losses
        first = compare_candidates(losses, self.candidates, unit="pair")
        close = [name for name in losses if first[name].share >= _CLOSE]
        in_doubt = len(close) > 1 if first.structured else first.p_value < 1
        if not in_doubt or first.num_units >= ENOUGH_PAIRS:
            return first
        names = [name for name in losses if name in (NOTHING, BLOCKS, *close)]
        runs = [losses] + [
            predict_pairs(self.relation, self.contests, names, self.forms, self.seed, repeat).losses
            for repeat in range(1, _REPEATS)
        ]
        averaged = {name: np.mean([run[name] for run in runs], axis=0) for name in names}
        return compare_candidates(losses | averaged, self.candidates, unit="pair")


def judge(relation: Relation, forms: Collection[str], contests: bool | None, seed: int) -> Question:
    """The question that suits the data, unless `contests` settles it."""
    wins, links = (Question(relation, own, forms, seed) for own in (True, False))
    any_met = bool((relation.values + relation.values.T > 0).any())
    if contests and not any_met:
        raise InputError("Contests need both directions of a pair, and no pair that met has both.")
    if contests is None:
        contests = any_met and not relation.symmetric and _are_contests(wins, links)
    return wins if contests else links


def _are_contests(wins: Question, links: Question) -> bool:
    """Yes if one direction rules out the other, or if who wins holds most of the structure."""
    relation, answer = links.relation, links.comparison.answer
    has_direction = answer in FORMS and FORMS[answer].rule.directed
    if not has_direction and _directions_exclude(links):
        return True
    # Two can't each dominate the other.
    if not relation.counts and (relation.values * relation.values.T > 0).any():
        return False
    if not wins.comparison.structured:
        return False
    if answer == "order":
        return True
    gain = wins.comparison[NOTHING].loss - wins.comparison.rows[0].loss
    on_meeting = _gain_on_who_meets(links)
    return on_meeting <= 0 or gain > max(on_meeting, _gain_on_who_wins(links))


def _directions_exclude(links: Question) -> bool:
    """Whether pairs run one way more often than the answer for links can account for."""
    rows, columns = links.held_out.pairs
    cells = links.relation.values[[rows, columns], [columns, rows]]
    surprises = np.sign(cells) - links.held_out.any_chances[links.comparison.answer]
    products = surprises.prod(axis=0)
    products = products[np.isfinite(products)]
    return paired_p_value(products, np.zeros_like(products)) < ALPHA


def _gain_on_who_meets(links: Question) -> float:
    """Of the answer for links, over activity that takes no account of direction."""
    relation, held_out = links.relation, links.held_out
    totals = relation.values + relation.values.T
    meetings = Relation(totals if relation.counts else np.sign(totals), relation.counts)
    cells, means = activity_alone(meetings).cells, held_out.means[links.comparison.answer]
    plain = predict_pairs(meetings, False, [NOTHING], (), links.seed)
    expected = means.sum(axis=0) if relation.counts else 1 - (1 - means).prod(axis=0)
    theirs = cells.chances(plain.means[NOTHING][0])
    ours = cells.chances(expected)
    return _mean_loss(cells, plain, theirs, theirs) - _mean_loss(cells, held_out, ours, ours)


def _gain_on_who_wins(links: Question) -> float:
    """Of the answer for links, over a coin."""
    cells, means = (
        Cells.of_contests(links.relation),
        links.held_out.means[links.comparison.answer],
    )
    odds = means if links.relation.counts else means / (1 - means)
    coin = _mean_loss(cells, links.held_out, 0.5, 0.5)
    return coin - _mean_loss(cells, links.held_out, *(odds / odds.sum(axis=0)))


def _mean_loss(
    cells: Cells, held_out: HeldOut, there: Floats | float, back: Floats | float
) -> float:
    """Of these chances for each held-out pair's two cells, over the pairs that `cells` has."""
    rows, columns = held_out.pairs
    chances = np.full(cells.trials.shape, 0.5)
    chances[rows, columns], chances[columns, rows] = there, back
    count = np.count_nonzero(cells.trials[rows, columns])
    return float(cells.losses(chances)[rows, columns].sum() / max(count, 1))
