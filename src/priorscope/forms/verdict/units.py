"""What is held out of each kind of table, and the loss on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import ClassVar

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.forms.data import Prepared
from priorscope.forms.verdict import choices
from priorscope.numerics.spacing import evenly_spaced
from priorscope.tables.raters import mean_of
from priorscope.tables.triplets import Trials

LEAST_UNITS = 5
# Fewer people leave a test across them almost no power, so pairs of their mean are held out.
LEAST_RATERS = 8
_TRIALS_FOR_A_SCALE = 50_000


class Units(ABC):
    """Parts of the data. Those with the same number in `origins` are copies, and share a fold."""

    folds: ClassVar[int] = 5
    independent: ClassVar[bool] = True
    unrelated: ClassVar[float | None] = None
    # In weak data a form that is only a rough sketch predicts as well as the truth, which has more
    # to fit. The training loss errs the other way, so it makes up this much of a candidate's loss.
    training_share: ClassVar[float] = 1 / 3
    name: str
    size: int
    origins: Integers

    @property
    def every(self) -> Integers:
        return np.arange(len(self.origins))

    @abstractmethod
    def dissimilarities(self, chosen: Integers) -> Floats:
        """From the `chosen` units alone, (N, N), with NaN for a pair that they don't give."""

    @abstractmethod
    def losses(self, predicted: Floats, held_out: Integers) -> Floats:
        """The loss on each held-out unit of a matrix whose diagonal is 0."""

    def similarities(self, chosen: Integers) -> Floats:
        """The same, on the scale of the table's own values."""
        return -self.dissimilarities(chosen)

    def calibrated(self, predicted: Floats, training: Integers) -> Floats:
        """A least-squares fit to the `training` dissimilarities, made ready for `losses`."""
        return predicted

    def all_losses(
        self, predictions: Iterable[tuple[Floats, Floats]], held_out: Integers
    ) -> Floats:
        """(3, candidates, units): losses that choose, and those tested, plain and adjusted.

        A candidate gives a prediction to choose by, and one to test. The first has no structure.
        Across independent units, the others are adjusted for the error that fitting adds to their
        own predictions, so that a gain shows with far fewer units (Clark and West, 2007).
        """
        # One candidate at a time, since a large table's predictions would fill the memory.
        rows: list[tuple[Floats, Floats, Floats]] = []
        for chosen, tested in predictions:
            plain = adjusted = self.losses(tested, held_out)
            if not rows:
                null, null_losses = tested, plain
            if self.independent:
                adjusted = null_losses + (plain - self.losses(2 * null - tested, held_out)) / 2
            rows.append((self.losses(chosen, held_out), plain, adjusted))
        return np.stack(rows, axis=1)


class Features(Units):
    """Dissimilarity is half the mean squared difference of two objects' standard scores.

    That is one minus their correlation, in a form that missing cells disturb less.
    """

    name = "feature"
    unrelated = 1.0

    def __init__(self, values: Floats, origins: Integers) -> None:
        self.values, self.origins, self.size = values, origins, len(values)
        self.seen = 1.0 * ~np.isnan(values)

    def dissimilarities(self, chosen: Integers) -> Floats:
        scores, seen = self._scores(chosen)[:, chosen], self.seen[:, chosen]
        shared = seen @ seen.T
        squares = scores**2 @ seen.T
        sums = (squares + squares.T) / 2 - scores @ scores.T
        return sums / np.where(shared > 0, shared, np.nan)

    def losses(self, predicted: Floats, held_out: Integers) -> Floats:
        """The sum over pairs of (half the squared difference − prediction)², multiplied out."""
        # On the training scale, a sparse object's one large feature would swamp every loss.
        scores, seen = self._scores(self.every)[:, held_out], self.seen[:, held_out]
        counts = self.seen.sum(axis=0)
        sums = [(scores**power * seen).sum(axis=0) for power in range(5)]
        differences = (sums[0] * sums[4] - 4 * sums[1] * sums[3] + 3 * sums[2] ** 2) / 2
        cross = scores**2 * (predicted @ seen) - scores * (predicted @ scores)
        rest = seen * (predicted**2 @ seen) - 2 * cross
        return (differences + rest.sum(axis=0)) / (counts * (counts - 1)).mean()

    def _scores(self, chosen: Integers) -> Floats:
        """Each object standardised by the `chosen` features, with 0 for a missing cell."""
        cells = np.nan_to_num(self.values)
        counts = np.maximum(self.seen[:, chosen].sum(axis=1, keepdims=True), 1)
        deviations = (cells - cells[:, chosen].sum(axis=1, keepdims=True) / counts) * self.seen
        spreads = np.sqrt((deviations[:, chosen] ** 2).sum(axis=1, keepdims=True) / counts)
        return deviations / np.where(spreads > 1e-9, spreads, np.inf)


class Raters(Units):
    name = "rater"

    def __init__(self, ratings: Floats, origins: Integers) -> None:
        self.sheets, self.origins, self.size = -ratings, origins, ratings.shape[1]
        self.pairs_each = np.triu(~np.isnan(ratings), 1).sum() / len(ratings)

    def dissimilarities(self, chosen: Integers) -> Floats:
        return mean_of(self.sheets[chosen])

    def losses(self, predicted: Floats, held_out: Integers) -> Floats:
        errors = np.triu(self.sheets[held_out] - predicted, 1)
        return np.nansum(errors**2, axis=(1, 2)) / self.pairs_each


class Sorters(Raters):
    """A sort says so little that a simple form often predicts better than a true space does.

    So the training loss gets the share at which its optimism cancels the pessimism of five folds.
    That estimates the loss with unlimited sorters.
    """

    name = "sorter"
    training_share = 5 / 9


class Cells(Units):
    """The pairs of one matrix of similarities."""

    name = "pair"
    folds = 10
    independent = False
    training_share = 0.0  # A fit has too few pairs for each parameter.

    def __init__(self, similarities: Floats) -> None:
        self.first, self.second = np.nonzero(np.triu(~np.isnan(similarities), 1))
        self.cells = -similarities[self.first, self.second]
        self.origins, self.size = np.arange(len(self.cells)), len(similarities)

    def dissimilarities(self, chosen: Integers) -> Floats:
        first, second = self.first[chosen], self.second[chosen]
        matrix = np.full((self.size, self.size), np.nan)
        matrix[first, second] = matrix[second, first] = self.cells[chosen]
        return matrix

    def losses(self, predicted: Floats, held_out: Integers) -> Floats:
        return (predicted[self.first[held_out], self.second[held_out]] - self.cells[held_out]) ** 2


class Triplets(Units):
    """People, or with too few of them the different triplets. The loss is that of their choices."""

    def __init__(self, trials: Trials, resample: np.random.Generator | None) -> None:
        self.trials, self.size = trials, trials.size
        self.by_person = len(trials.names) >= LEAST_RATERS
        self.name = "rater" if self.by_person else "triplet"
        self.owners = trials.raters if self.by_person else trials.questions
        self.drawn, self.origins = _draw(int(self.owners.max(initial=-1)) + 1, resample)
        self.trials_each = np.bincount(self.owners)[self.drawn]

    def dissimilarities(self, chosen: Integers) -> Floats:
        cells, offered = choices.free_dissimilarities(*self._pairs_of(chosen), self.size)
        return self.trials.square(cells, offered)

    def similarities(self, chosen: Integers) -> Floats:
        return self.trials.shares(self._weights(chosen))

    def calibrated(self, predicted: Floats, training: Integers) -> Floats:
        return predicted * choices.best_scale(
            predicted, *self._pairs_of(training, _TRIALS_FOR_A_SCALE)
        )

    def losses(self, predicted: Floats, held_out: Integers) -> Floats:
        return self.scored(choices.log_losses, predicted, held_out)

    def scored(
        self, score: Callable[[Floats, Integers], Floats], predicted: Floats, held_out: Integers
    ) -> Floats:
        """Each unit's sum of its trials' `score`, such that their mean is that of one trial."""
        own = np.flatnonzero(self._weights(held_out))
        scores = score(predicted, self.trials.pairs.take(own, axis=1))
        sums = np.bincount(self.owners[own], scores, len(self.drawn))
        return sums[self.drawn[held_out]] / self.trials_each.mean()

    def _weights(self, chosen: Integers) -> Floats:
        counts = np.bincount(self.drawn[chosen], minlength=len(self.drawn))
        return counts[self.owners].astype(float)

    def _pairs_of(self, chosen: Integers, most: int | None = None) -> tuple[Integers, Floats]:
        weights = self._weights(chosen)
        own = np.flatnonzero(weights)
        own = own[evenly_spaced(len(own), most)] if most else own
        return self.trials.pairs.take(own, axis=1), weights[own]


def units_of(data: Prepared, resample: np.random.Generator | None = None) -> Units:
    """Over every object, since identical ones are a group. It can `resample` features or raters."""
    if data.trials is not None:
        return Triplets(data.trials, resample)
    if data.values is not None:
        values = data.values[data.rows]
        values = values[:, (~np.isnan(values)).sum(axis=0) > 1]
        drawn, origins = _draw(values.shape[1], resample)
        return Features(values[:, drawn], origins)
    ratings = data.ratings[:, data.rows[:, None], data.rows]
    ratings = ratings[np.triu(~np.isnan(ratings), 1).any(axis=(1, 2))]
    drawn, origins = _draw(len(ratings), resample)
    if data.has_raters and len(ratings) >= LEAST_RATERS:
        return (Sorters if data.table.task == "sorts" else Raters)(ratings[drawn], origins)
    return Cells(mean_of(ratings[drawn]))


def too_few(units: Units) -> list[str]:
    """A note, if there are not enough units to hold some out."""
    if len(units.origins) >= LEAST_UNITS:
        return []
    return [f"Structure was not checked: that takes {LEAST_UNITS} {units.name}s."]


def _draw(count: int, rng: np.random.Generator | None) -> tuple[Integers, Integers]:
    drawn = np.arange(count) if rng is None else rng.integers(count, size=count)
    return drawn, np.unique(drawn, return_inverse=True)[1]
