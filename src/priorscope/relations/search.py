"""The best structure of each form, by iterated local search. Forms lend each other structures."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from priorscope.arrays import Floats, Integers
from priorscope.numerics.local_search import iterated_local_search
from priorscope.relations.annealing import anneal
from priorscope.relations.likelihood import MEANS, STRENGTHS, Relation
from priorscope.relations.moves import COUNT, new_state
from priorscope.relations.running import Grid, new_grid
from priorscope.relations.starts import describe_objects, first_clusters, first_wiring
from priorscope.relations.table import FORMS, Form
from priorscope.relations.wiring import numbered, wiring

# Work is counted in moves of a small structure, never in seconds, so that a seed fixes the result.
_WORK = 3.3e6
_CALL_WORK = 300
_CLIMBS_IN_A_RUN = 2
_MOVES_PER_OBJECT = 100
# Shares of a climb, and their temperatures in nats. Most of it is warm enough to change clusters.
_COOLING = (0, 0.7, 0.85, 1), (0.6, 0.35, 0.1, 0.03)
_PERTURBING_MOVES, _REWIRING_MOVES = 6, 300
# Past this many objects, too few blocks recur for moves on the whole grid to be cheap.
_MOST_EXACT_OBJECTS = 60

_score = itemgetter(0)


class Found(NamedTuple):
    """Clusters are numbered along the line, or down the tree."""

    log_score: float
    labels: Integers
    parent: Integers


class _Track(NamedTuple):
    """A form, searched from wirings that join its clusters' strongest links, or their weakest."""

    form: Form
    weakest: bool = False


def search(
    relation: Relation, names: Sequence[str], effort: float, rng: np.random.Generator
) -> dict[str, Found]:
    """Give every form a run, and the rest of the work to the least settled."""
    size, forms = len(relation), [FORMS[name] for name in names]
    work = effort * _WORK * min((size / 15) ** 3, max(1, size / 100) ** 0.2)
    work *= (len(forms) / len(FORMS)) ** 0.3
    runs = _Runs(relation, work / len(forms) / 3, rng)
    tracks = [_Track(form) for form in forms]
    # Counts are always higher where they are wired, and a large table can't afford more tracks.
    if runs.small and not relation.counts:
        tracks += [_Track(form, True) for form in forms if form.rule.reach == 1]
    best: dict[_Track, Found] = {}
    spent, repeats = dict.fromkeys(tracks, 0.0), dict.fromkeys(tracks, 0)
    for track in tracks:
        options = runs.starts + [found.labels for found in best.values()]
        start = max((runs.wired(track, labels) for labels in options), key=_score)
        best[track], spent[track] = runs.run(track.form, start, start)

    while sum(spent.values()) < work:
        track = min(tracks, key=lambda each: spent[each] * (1 + repeats[each]))
        start, guide = runs.next_start(track, best)
        found, used = runs.run(track.form, start, guide)
        spent[track] += used
        if found.log_score > best[track].log_score + 1e-3:
            best[track], repeats[track] = found, 0
        elif found.log_score > best[track].log_score - 1e-3 > start.log_score:
            repeats[track] += 1

    for form in forms:
        lent = (runs.scored(form, found.labels, found.parent) for found in best.values())
        best[_Track(form)] = runs.polished(form, max(lent, key=_score), effort)
    return {form.name: best[_Track(form)] for form in forms}


class _Runs:
    """Searches of one relation, each given at most `most` work."""

    def __init__(self, relation: Relation, most: float, rng: np.random.Generator) -> None:
        self.relation, self.most, self.rng = relation, most, rng
        self.objects = describe_objects(relation, rng)
        self.starts = first_clusters(relation, self.objects.profiles)
        # Other forms' clusters, as each form would wire them. A used offer scores −inf.
        self.offers: dict[_Track, dict[bytes, Found]] = defaultdict(dict)
        self.wirings: dict[tuple, tuple[Integers, Integers]] = {}
        self.axes: dict[tuple[Form, float], tuple] = {}
        self.small = len(relation) <= _MOST_EXACT_OBJECTS
        self.priors = {form: form.log_prior(len(relation)) for form in FORMS.values()}
        self.whole_grid = new_grid(relation, MEANS, STRENGTHS)
        self.grid = lru_cache(32)(lambda *axes: new_grid(relation, *map(np.array, axes)))

    def scored(self, form: Form, labels: Integers, parent: Integers) -> Found:
        score, state = self._anneal(form, new_state(labels, parent), self.whole_grid, np.empty(0))
        return Found(score, *numbered(form.rule, state))

    def wired(self, track: _Track, labels: Integers) -> Found:
        form, weakest = track
        rule = form.rule
        # Twins share a first wiring, as do a chain and a ring, and the forms with no neighbours.
        key = rule.reach == 1 and (rule.both_ways, rule.branching, weakest), labels.tobytes()
        if key not in self.wirings:
            self.wirings[key] = first_wiring(self.relation, rule, labels, weakest)
        return self.scored(form, *self.wirings[key])

    def next_start(self, track: _Track, best: dict[_Track, Found]) -> tuple[Found, Found]:
        """The best clusters that the track has not yet borrowed, a fresh start, or its best.

        With it comes a guide for `run`. A fresh start is too poor to be its own.
        """
        offers, own = self.offers[track], best[track]
        for other, found in best.items():
            key = found.labels.tobytes()
            if other is not track and key not in offers:
                offers[key] = self.wired(track, found.labels)
                if other.weakest == track.weakest:
                    offers[key] = max(self.scored(track.form, *found[1:]), offers[key], key=_score)
        way = self.rng.random()
        key, offer = max(offers.items(), key=lambda item: item[1][0], default=(b"", own))
        if offer.log_score > own.log_score + 1e-3 or (way < 0.3 and offer.log_score > -np.inf):
            offers[key] = offer._replace(log_score=-np.inf)
            return offer, offer
        if self.small and way > 0.5:
            return self.wired(track, self.starts[self.rng.integers(len(self.starts))]), own
        return own, own

    def run(self, form: Form, start: Found, guide: Found) -> tuple[Found, float]:
        """Perturb and climb, again and again. Returns the best structure met, and the work done.

        Climbs see only the `guide`'s likeliest means and strengths, which is much quicker.
        Where each climb ends is judged on the whole grid.
        """
        size, key = len(self.relation), (form, guide.log_score)
        if key not in self.axes:
            axes = self.relation.likeliest_grid(guide.labels, wiring(form.rule, guide.parent))
            self.axes[key] = tuple(map(tuple, axes))
        grid = self.grid(*self.axes[key])
        costs: list[float] = []

        def perturb_and_climb(current: tuple[float, Integers]) -> tuple[float, Integers]:
            _, state = current
            count = state[COUNT, 0]
            cost = 0.4 + size / 100 + count / 25 + count**2 / 300
            moves = int(min(_MOVES_PER_OBJECT * size, max(self.most / cost, 2 * size)))
            temperatures = np.interp(np.arange(moves) / moves, *_COOLING)
            if costs:  # The first climb is from the start as it stands.
                temperatures[:_PERTURBING_MOVES] = np.inf
            costs.append(moves * cost + _CALL_WORK)
            _, state = self._anneal(form, state, grid, temperatures)
            return self._anneal(form, state, self.whole_grid, np.zeros(3 * size * self.small))

        score, state = iterated_local_search(
            [(start.log_score, new_state(start.labels, start.parent))],
            perturb_and_climb,
            _score,
            self.rng,
            has_budget=lambda: len(costs) < _CLIMBS_IN_A_RUN and sum(costs) < self.most,
            temperature=0.5,
        )
        if self.small and form.rule.has_choices:
            # Wherever it is warm enough to find another wiring, the clusters would melt.
            warm = np.ones(_REWIRING_MOVES)
            score, state = self._anneal(form, state, self.whole_grid, warm, wiring_only=True)
            costs.append(_CALL_WORK + 3 * _REWIRING_MOVES)
        return Found(score, *numbered(form.rule, state)), sum(costs)

    def polished(self, form: Form, start: Found, effort: float) -> Found:
        """Anneal on the whole grid, where near ties can fall the other way."""
        moves = int(150 * min(effort, 1) ** 0.5 * len(self.relation)) if self.small else 300
        state, temperatures = new_state(start.labels, start.parent), np.geomspace(0.5, 0.05, moves)
        score, state = self._anneal(form, state, self.whole_grid, temperatures)
        return Found(score, *numbered(form.rule, state))

    def _anneal(
        self, form: Form, state: Integers, grid: Grid, temperatures: Floats, **options: bool
    ) -> tuple[float, Integers]:
        rule, prior = form.rule, self.priors[form]
        return anneal(self.objects, grid, rule, prior, state, temperatures, self.rng, **options)
