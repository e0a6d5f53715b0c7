"""Fitting each candidate answer to some pairs, by stochastic EM.

A round samples the structure given the regression, and then refits the regression. Predictions are
averaged over the later rounds, so that they allow for what the pairs leave open.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import pdist
from scipy.special import expit, gammaln

from priorscope.arrays import Floats, Integers
from priorscope.relations import spaces
from priorscope.relations.annealing import Objects
from priorscope.relations.cells import Cells
from priorscope.relations.likelihood import Relation
from priorscope.relations.moves import COUNT, LABEL, ORDER, new_state
from priorscope.relations.regression import STANDING, Regression
from priorscope.relations.rewiring import (
    ANY_BLOCK,
    NOT_WITHIN,
    WITHIN,
    WITHIN_IF_BETTER,
    rewire,
    with_gains,
)
from priorscope.relations.spaces import SPACES
from priorscope.relations.starts import describe_objects, first_wiring
from priorscope.relations.table import FORMS, SIZE_COST, Rule
from priorscope.relations.wiring import line_of, numbered, wiring
from priorscope.selection.comparison import NOTHING

BLOCKS = "blocks"

_SHAPES = 2.0 ** np.arange(-3, 5)
_ROUNDS, _BURN_IN = 10, 3
_MOVES_PER_OBJECT = 20
_SWEEPS = 10
# At 1, an object's position wanders so far that a circle's average passes for a plane.
_SPACE_TEMPERATURE = 0.5
# A search needs some contrast to start from, and to keep going on. That between a pair's two
# directions is twice the slope, so contests take half of each.
_FIRST_SLOPE, _LEAST_SLOPE = 4.0, 2.0
# In nats. A single pair can set two ranks apart, so a tier of an order costs little.
_TIER_COST = 0.1
# The weight of no structure in every prediction.
_HEDGE = 0.2


@dataclass(frozen=True)
class Fit:
    """Each cell's chance of success, and the clusters or the coordinates that it ended with."""

    chances: Floats
    labels: Integers | None = None
    parent: Integers | None = None
    within: bool = True
    coordinates: Floats | None = None


def activity_alone(relation: Relation) -> Regression:
    if not relation.counts:
        return Regression.of(Cells.of_links(relation))
    first = Regression.of(Cells.of_links(relation, 1.0))
    return Regression.of(
        Cells.of_links(relation, likeliest_shape(relation, np.exp(first.log_odds())))
    )


def likeliest_shape(relation: Relation, means: Floats) -> float:
    """Of negative binomial counts around these means."""
    means, counts = means[relation.seen], relation.values[relation.seen]

    def log_likelihood(shape: float) -> float:
        ways = gammaln(counts + shape) - gammaln(shape)
        return (ways - counts * np.log1p(shape / means) - shape * np.log1p(means / shape)).sum()

    return float(max(_SHAPES, key=log_likelihood))


class Fitter:
    """Fits candidates to one relation, as contests or as links. Later ones borrow from earlier."""

    def __init__(
        self, relation: Relation, contests: bool, forms: Collection[str], rng: np.random.Generator
    ) -> None:
        self.relation, self.contests, self.forms, self.rng = relation, contests, forms, rng
        if contests:
            self.null = Regression.of(Cells.of_contests(relation), standing=False)
        else:
            self.null = activity_alone(relation)
        self.states: list[Integers] = []
        self.orders: list[np.ndarray] = []
        self.maps: list[Floats] = []
        if self.cells.shape is not None:
            # Around activity alone, any structure passes for bursts. Free blocks follow dense
            # structure, and a tree sparse.
            pilots = BLOCKS, "hierarchy" if relation.symmetric else "directed-hierarchy"
            means = [self.cells.means(self._wiring(name, final=False).chances) for name in pilots]
            shape = max(likeliest_shape(relation, own) for own in means)
            self.null = Regression.of(Cells.of_links(relation, shape))
        self.null_chances = expit(self.null.log_odds())

    @property
    def cells(self) -> Cells:
        return self.null.cells

    def fit(self, name: str, *, final: bool = False) -> Fit:
        """A `final` fit searches for longer, and ends at its likeliest structure."""
        if name == NOTHING:
            return Fit(self.null_chances)
        fit = self._space(name, final) if name in SPACES else self._wiring(name, final)
        chances = fit.chances
        if self.contests and name == "order":
            # Tiers suit a steep order, and Bradley and Terry's strengths a shallow one.
            chances = (chances + expit(self._strengths.log_odds())) / 2
        # No single surprise may decide a comparison.
        return replace(fit, chances=(1 - _HEDGE) * chances + _HEDGE * self.null_chances)

    def _wiring(self, name: str, final: bool) -> Fit:
        rule, freedom = self._rule(name)
        tiers = self.contests and name == "order"
        model, size = self.null.copy(), len(self.relation)
        model.level_and_slope += _FIRST_SLOPE * np.array([0, 0.5] if self.contests else [-0.6, 1])
        objects = self._objects_under(model)

        def score(state: Integers) -> float:
            return rewire(objects, rule, freedom, SIZE_COST, state, np.empty(0), self.rng)[0]

        state = max(self._starts(name, rule), key=score)
        chances = []
        for temperature in self._temperatures(final):
            # A move of many clusters is slow, so there are fewer of them.
            moves = int(min(_MOVES_PER_OBJECT * size, 1.5e6 / (size + state[COUNT, 0] ** 2 / 4)))
            temperatures = np.full(moves, temperature)
            # Merging is proposed more readily than its reverse, which itself costs clusters.
            cost = _TIER_COST if tiers else SIZE_COST - 2 * temperature
            _, state, gains = rewire(objects, rule, freedom, cost, state, temperatures, self.rng)
            labels, parent = numbered(rule, state)
            within = freedom == WITHIN or (freedom == WITHIN_IF_BETTER and gains.trace() >= 0)
            if freedom == ANY_BLOCK:
                used = state[ORDER, : state[COUNT, 0]]
                noise = temperature * self.rng.logistic(size=(len(used), len(used)))
                noise = np.triu(noise) + np.triu(noise, 1).T
                wired = gains[used][:, used] > noise
            else:
                wired = wiring(rule._replace(within=within), parent)
            closeness = wired[labels][:, labels].astype(float)
            closeness = closeness - closeness.T if self.contests else closeness
            chances.append(expit(model.refit(closeness).log_odds(closeness)))
            objects = self._objects_under(model)
        self.states.append(new_state(labels, parent))
        if rule.reach == 1 and not rule.branching:
            self.orders.append(labels + self.rng.random(size))
        return Fit(np.mean(chances[_BURN_IN:], axis=0), labels, parent, bool(within))

    def _space(self, name: str, final: bool) -> Fit:
        space, model = SPACES[name], self.null.copy()
        model.level_and_slope += -0.3 * _FIRST_SLOPE, _FIRST_SLOPE

        def score(start: tuple[Floats, float]) -> float:
            return self.cells.log_likelihoods(model.log_odds(spaces.closeness(*start))).sum()

        starts = spaces.first_coordinates(space, self._axes, self.orders, self.maps)
        coordinates, reach = max(
            ((own, np.quantile(pdist(own), 0.25)) for own in starts), key=score
        )
        sweeps = int(np.clip(_SWEEPS * 60 / len(coordinates), 2, _SWEEPS))
        chances = []
        for temperature in self._temperatures(final):
            given = self.cells, model.log_odds(), max(model.slope, _LEAST_SLOPE), reach
            temperatures = np.full(sweeps, temperature * _SPACE_TEMPERATURE)
            coordinates = spaces.move(space, coordinates, *given, temperatures, self.rng)
            closeness = spaces.closeness(coordinates, reach)
            chances.append(expit(model.refit(closeness).log_odds(closeness)))
            reach = spaces.better_reach(reach, closeness, model.slope, self.cells, chances[-1])
        coordinates = spaces.principal_axes(coordinates)
        if space.circular:
            self.orders.append(spaces.places_along(space, coordinates))
        else:
            self.maps.append(coordinates)
        return Fit(np.mean(chances[_BURN_IN:], axis=0), coordinates=coordinates / reach)

    def _temperatures(self, final: bool) -> Floats:
        sampling = np.ones(_ROUNDS)
        return np.r_[sampling, np.geomspace(1, 0.02, 2 * _ROUNDS)] if final else sampling

    def _rule(self, name: str) -> tuple[Rule, int]:
        if name == BLOCKS:
            return FORMS["partition"].rule, ANY_BLOCK
        with_self, without = name in self.forms, f"{name}-noself" in self.forms
        if self.contests or not with_self:
            return FORMS[name].rule, NOT_WITHIN
        return FORMS[name].rule, WITHIN_IF_BETTER if without else WITHIN

    def _objects_under(self, model: Regression) -> Objects:
        """With what each cell would gain by being wired."""
        offsets, slope = model.log_odds(), max(model.slope, _LEAST_SLOPE / (1 + self.contests))
        if not self.contests:
            offsets = offsets - (slope - model.slope) / 2
        gains = self.cells.log_likelihoods(offsets + slope) - self.cells.log_likelihoods(offsets)
        # Wiring one cell of a contest also settles the other.
        return with_gains(self._objects, gains * (1 + self.contests))

    def _starts(self, name: str, rule: Rule) -> list[Integers]:
        if self.contests and name == "order":
            ranks = (-self._strengths.effects[STANDING]).argsort().argsort()
            return [new_state(ranks, line_of(len(ranks)))]
        first_and_last = self.states[:1] + self.states[1:][-1:]
        clusterings = self._clusterings + [state[LABEL] for state in first_and_last]
        wired = [first_wiring(self._guide, rule, labels) for labels in clusterings]
        return [new_state(*own) for own in wired] + self.states

    @cached_property
    def _guide(self) -> Relation:
        """What the starts are drawn from. For contests it is who usually wins, and no more."""
        if not self.contests:
            return self.relation
        shares = np.where(self.cells.trials > 0, 2 * self.cells.successes, 0.5)
        return Relation(np.rint(4 * shares), True)

    @cached_property
    def _objects(self) -> Objects:
        return describe_objects(self._guide, self.rng)

    @cached_property
    def _clusterings(self) -> list[Integers]:
        size, tree = len(self.relation), ward(pdist(self._objects.profiles))
        counts = {round(1.5 * size**0.5), min(size, 40)}
        found = (fcluster(tree, count, "maxclust") for count in sorted(counts))
        return [np.unique(labels, return_inverse=True)[1] for labels in found]

    @cached_property
    def _axes(self) -> Floats:
        return spaces.correspondence_axes(self.relation.values)

    @cached_property
    def _strengths(self) -> Regression:
        return Regression.of(self.cells).refit(np.zeros_like(self.cells.trials), sweeps=15)
