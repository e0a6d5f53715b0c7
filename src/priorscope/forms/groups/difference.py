"""Whether groups differ in which objects they find alike, by permuting people.

If all raters share one pattern, their agreement is the product of how closely each follows it
(Romney, Weller and Batchelder, 1986). Groups differ if their members agree more than that. The
statistic is studentised, so that a small group with noisier answers is no difference.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform

from priorscope.arrays import Floats, Integers
from priorscope.forms.groups.profiles import Profiles, profiles_of
from priorscope.tables.objects import ObjectTable
from priorscope.tables.panel import PERSON, members
from priorscope.tasks.seeds import task_rng

ALPHA = 0.05
_MOST_RATERS = 2000
_MOST_MOVED = 8
_NAMED_IF_SPREAD = 3


@dataclass(frozen=True, kw_only=True)
class Difference:
    """The test of whether groups differ.

    Attributes
    ----------
    p_value, least_p_value : float
        The second is the lowest that so many people allow.
    permutations : int
    within : int
        How many people are in several groups. Their answers were permuted among themselves.
    shifts : dict
        For each object, how far the groups' standardised similarities to it lie from their mean.
    moved : tuple of str
        If the groups differ, the objects that moved most, in order.
    confined : bool
        Whether no difference shows without those.
    """

    p_value: float
    least_p_value: float
    permutations: int
    within: int
    shifts: dict[str, float]
    moved: tuple[str, ...]
    confined: bool

    @property
    def significant(self) -> bool:
        return self.p_value <= ALPHA

    @property
    def is_possible(self) -> bool:
        """Whether there are enough people for any difference to be significant."""
        return self.least_p_value <= ALPHA


class GroupTest:
    """The test on the raters of a `table`, as its `column` divides them."""

    def __init__(self, table: ObjectTable, column: str, seed: int) -> None:
        panel = table.panel or {}
        self.seed, self.group, self.person = seed, dict[str, int](), dict[str, tuple]()
        groups = members(panel, column)
        for number, level in enumerate(sorted(groups)):
            named = sorted((panel[rater][PERSON], rater) for rater in groups[level])
            # A name that recurs within one group can't be one person's.
            uses = Counter[str]()
            for name, rater in named[: _MOST_RATERS // len(groups)]:
                self.group[rater], self.person[rater] = number, (name, uses[name])
                uses[name] += 1
        self.table = table.of_raters(list(self.group))
        self.profiles = profiles_of(self.table)
        self.permutations = 9999 if len(self.group) <= 100 else 999

    def p_values(self, profiles: Profiles | None = None) -> tuple[float, float]:
        """The p value, and the lowest possible."""
        profiles = profiles or self.profiles
        # In an order that the file's own does not affect.
        keys = [(self.person[rater], self.group[rater]) for rater in profiles.names]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        number = {person: place for place, person in enumerate(sorted({*self.person.values()}))}
        people, groups = np.array([(number[keys[at][0]], keys[at][1]) for at in order]).T
        sums, counts = profiles.sums[order], profiles.counts[order]
        parts = [excess_agreement(sums[:, own], counts[:, own], people) for own in profiles.parts]
        residuals = np.sum(parts, axis=0)
        shuffled = permuted(groups, people, self.permutations, task_rng(self.seed, "groups"))
        labels = np.vstack([groups, shuffled])
        found = statistics(residuals, labels)
        p_value, least = (float(np.mean(found >= own - 1e-9)) for own in (found[0], found.max()))
        return p_value, least

    def difference(self) -> Difference:
        p_value, least = self.p_values()
        shifts = dict(zip(self.table.objects, self._shifts(self.profiles).tolist(), strict=True))
        moved, confined = self._moved() if p_value <= ALPHA else ((), False)
        return Difference(
            p_value=p_value,
            least_p_value=least,
            permutations=self.permutations,
            within=sum(count > 1 for count in Counter(self.person.values()).values()),
            shifts=shifts,
            moved=moved,
            confined=confined,
        )

    def _moved(self) -> tuple[tuple[str, ...], bool]:
        """Leave out the object that moved most, and again, until no difference shows."""
        table, profiles, moved = self.table, self.profiles, []
        for _ in range(min(len(table.objects) // 3, _MOST_MOVED)):
            farthest = int(self._shifts(profiles).argmax())
            moved.append(table.objects[farthest])
            table = table.take(np.delete(np.arange(len(table.objects)), farthest))
            profiles = profiles_of(table)
            if self.p_values(profiles)[0] > ALPHA:
                return tuple(moved), True
        order = np.argsort(-self._shifts(self.profiles), kind="stable")[:_NAMED_IF_SPREAD]
        return tuple(self.table.objects[place] for place in order), False

    def _shifts(self, profiles: Profiles) -> Floats:
        groups = np.array([self.group[rater] for rater in profiles.names])
        member = 1.0 * (np.unique(groups)[:, None] == groups)
        sums, counts = member @ profiles.sums, member @ profiles.counts
        means = sums / np.maximum(counts, 1)
        for part in profiles.parts:
            spreads = np.sqrt((means[:, part] ** 2).mean(axis=1, keepdims=True))
            means[:, part] *= spreads.mean() / (spreads + 1e-12)
        overall = (counts * means).sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
        squares = squareform((counts * (means - overall) ** 2).sum(axis=0))
        weights = squareform(counts.sum(axis=0))
        return np.sqrt(squares.sum(axis=0) / np.maximum(weights.sum(axis=0), 1))


def excess_agreement(sums: Floats, counts: Floats, people: Integers) -> Floats:
    """Between each two raters who are not one person, beyond what one shared pattern explains."""
    others = people[:, None] != people
    products, overlaps = (_dense(own @ own.T) * others for own in (sums, counts))
    loadings = np.full(len(people), 0.5)
    for _ in range(50):
        loadings = (loadings + products @ loadings / (overlaps @ loadings**2 + 1e-9)) / 2
    return products - overlaps * np.outer(loadings, loadings)


def _dense(matrix: Floats | sparse.csr_array) -> Floats:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def permuted(groups: Integers, people: Integers, count: int, rng: np.random.Generator) -> Integers:
    """Someone in several groups keeps those groups. The others' are shuffled among them."""
    strata = np.where(np.bincount(people)[people] > 1, people, -1)
    orders = np.argsort(strata + rng.random((count, len(people))), axis=1)
    return groups[orders][:, np.argsort(np.argsort(strata, kind="stable"))]


def statistics(residuals: Floats, labels: Integers) -> Floats:
    """For each row of `labels`, Σ w r / √(Σ w² r²) over the `residuals` r of pairs of raters.

    The weight w is 1 / the group's size if the two share a group, less 1 / the number of raters.
    """
    count, squares = len(residuals), residuals**2
    total = np.full(len(labels), -residuals.sum() / count)
    variance = np.full(len(labels), squares.sum() / count**2)
    for group in np.unique(labels[0]):
        member = 1.0 * (labels == group)
        size = member[0].sum()
        total += ((member @ residuals) * member).sum(axis=1) / size
        variance += ((member @ squares) * member).sum(axis=1) * (1 / size - 2 / count) / size
    return total / np.sqrt(np.maximum(variance, 0) + 1e-9)
