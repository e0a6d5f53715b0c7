"""Triplet trials, each as a choice among pairs of objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers

SIDES = ("first", "second", "third")


@dataclass(frozen=True, eq=False)
class Trials:
    """Each trial put `one` with `other`, and not with `odd`. All three number `size` objects.

    An odd-one-out trial offers three pairs. In an `anchored` one, `one` is the reference, so only
    its two pairs are on offer. `raters` numbers who chose, and `names` names them.
    """

    size: int
    one: Integers
    other: Integers
    odd: Integers
    anchored: Flags
    raters: Integers
    names: tuple[str, ...]

    @classmethod
    def of_numbers(cls, answers: Mapping[str, Any], size: int) -> "Trials":
        """From a list's columns by role. A trial that shows an object twice is left out."""
        sides, odd = np.array([answers[side] for side in SIDES]), answers["odd"]
        reference = answers.get("reference", np.full(len(odd), -1))
        one = np.where(reference >= 0, reference, np.where(sides[0] == odd, sides[1], sides[0]))
        kept = (sides != np.roll(sides, 1, axis=0)).all(axis=0)
        other = sides.sum(axis=0) - one - odd
        raters, names = pd.factorize(answers["rater"][kept])
        return cls(size, one[kept], other[kept], odd[kept], reference[kept] >= 0, raters, (*names,))

    @classmethod
    def of_names(cls, answers: pd.DataFrame, objects: Sequence[str]) -> "Trials":
        named, index = answers.filter([*SIDES, "odd", "reference"]), pd.Index(objects)
        numbers = {role: index.get_indexer(named[role]) for role in named}
        return cls.of_numbers(numbers | {"rater": answers["rater"].to_numpy()}, len(objects))

    def __len__(self) -> int:
        return len(self.odd)

    @cached_property
    def pairs(self) -> Integers:
        """The pair that was chosen and its two rivals, (3, trials), as cells of the upper triangle.

        Cell 0 is no pair, and stands for one that was not on offer.
        """
        first = np.array([self.one, self.one, self.other])
        second = np.array([self.other, self.odd, self.odd])
        cells = np.minimum(first, second) * self.size + np.maximum(first, second)
        cells[2, self.anchored] = 0
        return cells

    @cached_property
    def questions(self) -> Integers:
        """The same number for trials that offer the same pairs."""
        low, middle, high = np.sort([self.one, self.other, self.odd], axis=0)
        triple = (low * self.size + middle) * self.size + high
        return pd.factorize(triple * (self.size + 1) + self.anchored * (1 + self.one))[0]

    def square(self, cells: Floats, offered: Floats) -> Floats:
        """A symmetric matrix from the upper triangle's `cells`, NaN where none was `offered`."""
        upper = np.where(offered > 0, cells, np.nan).reshape(self.size, self.size)
        upper[0, 0] = np.nan
        return np.fmax(upper, upper.T)

    def shares(self, weights: Floats | None = None) -> Floats:
        """How often each pair was chosen when it was on offer, (N, N)."""
        counts = [np.bincount(own, weights, self.size**2) for own in self.pairs]
        offered = np.sum(counts, axis=0)
        shares = self.square(counts[0] / np.maximum(offered, 1), offered)
        np.fill_diagonal(shares, 1)
        return shares
