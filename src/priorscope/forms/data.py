"""A user's table, made ready for the graph model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.covariance.folds import in_canonical_order
from priorscope.covariance.replicates import equivalent_features
from priorscope.covariance.scatter import Scatter
from priorscope.covariance.similarity import as_moments, rating_stack
from priorscope.covariance.standardize import (
    has_uneven_scales,
    is_centred,
    scale_features,
    standardize,
    with_shared_level,
)
from priorscope.errors import InputError, Option, require_positive
from priorscope.forms.duplicates import merge_duplicates
from priorscope.forms.form import MOST_OBJECTS
from priorscope.forms.scoring import Scored, Scorer
from priorscope.forms.search import FINE_TOLERANCE
from priorscope.forms.structure import Structure
from priorscope.forms.table import FORMS, STAND_IN
from priorscope.graphs.graph import GraphModel
from priorscope.graphs.skeleton import Skeleton
from priorscope.names import listing
from priorscope.tables.cases import find_cases
from priorscope.tables.coincidences import patterns
from priorscope.tables.objects import ObjectTable
from priorscope.tables.triplets import Trials

SIMILARITY_FEATURES = 1000


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    """Standardised data, in which identical objects count once.

    Object i is row `rows[i]` of `distinct` and of `values`. Similarities have no `values`.
    `table` has the distinct objects as they were given. `trials` are triplets, of every object.
    """

    objects: tuple[str, ...]
    table: ObjectTable
    rows: Integers
    distinct: Scatter
    values: Floats | None
    trials: Trials | None
    scaled: bool
    notes: tuple[str, ...]

    @property
    def scatter(self) -> Scatter:
        """The data of every object, identical ones included."""
        if self.values is not None:
            return Scatter.of_features(self.values[self.rows])
        moments = self.distinct.pairwise_moments()[np.ix_(self.rows, self.rows)]
        return Scatter.of_moments(moments, self.distinct.count)

    @cached_property
    def ratings(self) -> Floats:
        """Each rater's matrix, or else the only one, (R, N, N), on the scale of `distinct`."""
        return rating_stack(self.table, self.distinct.pairwise_moments())

    @property
    def has_raters(self) -> bool:
        return _has_raters(self.table)

    @property
    def firsts(self) -> Integers:
        """The first object of each row of `distinct`."""
        return np.unique(self.rows, return_index=True)[1]

    @property
    def identical(self) -> tuple[tuple[int, ...], ...]:
        return _repeats(self.rows)

    def scored(self, form: str, skeleton: Skeleton) -> Scored:
        """A graph of the distinct objects, with its lengths fitted and its score."""
        scorer = Scorer(FORMS[form], self.distinct, GraphModel())
        return scorer.score(skeleton, tolerance=FINE_TOLERANCE)

    def structure(self, form: str, skeleton: Skeleton) -> Structure:
        """A graph that no search found. It may be a tree with wide forks, or of no known form."""
        state = self.scored(form if form in FORMS else STAND_IN, skeleton)
        structure = replace(self.describe(state), form=form)
        if not state.scorer.form.at_leaves:
            return structure
        # Wider forks leave a tree fewer nodes than a binary one with as many leaves.
        leaves = len(set(skeleton.assignments))
        log_prior = FORMS[form].log_prior(
            len(skeleton.assignments), 2 * leaves - 2, GraphModel().size_cost
        )
        return replace(structure, size=leaves, log_score=state.fit.log_evidence + log_prior)

    def describe(self, state: Scored) -> Structure:
        """A fitted structure of the distinct objects, as a structure of them all."""
        fit, form = state.fit, state.scorer.form
        if not np.isfinite(state.log_score):
            raise InputError(f"This {form.name} has no score: its Hessian is not definite.")
        distinct, count = self.distinct.num_objects, len(self.rows)
        order, shape = form.tidy(state.skeleton)
        number = np.zeros(fit.num_nodes, np.int64)
        number[order] = count + np.arange(len(order))
        links = np.sort(number[fit.edges[distinct:]], axis=1)
        by_node = np.lexsort(links.T[::-1])
        hanging = np.column_stack([np.arange(count), number[fit.edges[self.rows, 1]]])
        return Structure(
            form=form.name,
            objects=self.objects,
            edges=np.concatenate([hanging, links[by_node]]),
            lengths=fit.lengths[np.concatenate([self.rows, distinct + by_node])],
            sigma=fit.sigma,
            covariance=fit.covariance()[np.ix_(self.rows, self.rows)],
            size=form.size(len(order)),
            log_score=state.log_score,
            log_evidence=float(fit.log_evidence),
            shape=shape,
            identical=self.identical,
        )


def prepare(
    table: ObjectTable,
    *,
    num_features: float | None = None,
    scale: bool | None = False,
    for_search: bool = False,
    most_objects: float = MOST_OBJECTS,
) -> Prepared:
    """Check and standardise a table.

    Parameters
    ----------
    table : ObjectTable
    num_features : float, optional
        The weight given to similarities. By default raters' disagreement sets it, and a single
        matrix has 1,000.
    scale : bool or None
        First divide each feature by its root mean square. None does so if a few would dominate.
    for_search : bool
        Also mend features that would mislead a search for a graph, though that changes XXᵀ.
    most_objects : float
        The size past which a table is refused.
    """
    _require_workable_size(table, most_objects)
    notes: list[str] = []
    values = None
    if scale is None and table.kind == "features" and has_uneven_scales(table.values):
        notes.append("A few features are far larger than the rest, and would decide the result.")
        scale = True
    if scale:
        if table.kind != "features":
            raise InputError(
                f"Only features can be scaled, and this is a {table.kind} matrix. Leave out ",
                Option("scale"),
                ".",
            )
        table = replace(table, values=scale_features(table.values))
        notes.append("Each feature was divided by its root mean square, and not centred.")
    if table.kind == "features":
        if num_features is not None:
            raise InputError(
                Option("num_features"), " can be set only for similarities or distances."
            )
        _, rows = merge_duplicates(Scatter.of_features(standardize(table.values)))
        once = _once_each(table, rows)
        values = standardize(in_canonical_order(once.values))
        if for_search:
            values = _mended(values, notes)
        distinct = Scatter.of_features(values)
    else:
        moments, conversion = as_moments(table)
        distinct, rows = merge_duplicates(Scatter.of_moments(moments, 1))
        once, moments = _once_each(table, rows), distinct.pairwise_moments()
        count, why = _weight(once, moments, num_features)
        distinct = Scatter.of_moments(moments, count)
        notes += [*conversion, f"The matrix is given the weight of {count:,g} features{why}."]

    if distinct.num_objects == 1:
        raise InputError("All the objects are identical, so there is no structure to look for.")
    repeats = _repeats(rows)
    if repeats:
        groups = (" = ".join(table.objects[member] for member in group) for group in repeats)
        notes.append(
            f"Identical objects were fitted as one, which leaves {distinct.num_objects} of "
            f"{len(rows)}: {listing(groups)}."
        )
    notes += _negative_covariance(distinct)
    return Prepared(
        objects=table.objects,
        table=once,
        rows=rows,
        distinct=distinct,
        values=values,
        trials=table.trials(),
        scaled=bool(scale),
        notes=tuple(notes),
    )


def _mended(values: Floats, notes: list[str]) -> Floats:
    """Standardised features, without what would mislead the graph model."""
    kept = _without_copies(values)
    if not kept.all():
        notes.append(
            f"The {len(kept):,} features repeat each other more often than chance allows. Copies "
            f"count once, which leaves {kept.sum():,}."
        )
        values = standardize(values[:, kept])
    if is_centred(values):
        notes.append(
            "Every feature has the same mean, as if centred, which no graph can express. A level "
            "that all objects share was added back."
        )
        values = standardize(with_shared_level(values))
    return values


def _without_copies(values: Floats) -> Flags:
    """The features to keep. A copy would be predicted from its twin, as if objects were related."""
    kept = np.ones(values.shape[1], np.bool_)
    # Features that no object has, or all do, are alike for a plainer reason.
    varying = np.flatnonzero(np.fmin.reduce(values) < np.fmax.reduce(values))
    features = values.T[varying]
    if len(set(patterns(features))) < len(features):
        kept[varying] = False
        kept[varying[find_cases(pd.DataFrame(features)).kept]] = True
    return kept


def _once_each(table: ObjectTable, rows: Integers) -> ObjectTable:
    kept = np.unique(rows, return_index=True)[1]
    return table if len(kept) == len(rows) else table.take(kept)


def _has_raters(table: ObjectTable) -> bool:
    """Whether some pair was rated twice, so that disagreement can be measured."""
    if table.kind == "features" or not table.raters:
        return False
    counts = sum((~np.isnan(own)).astype(int) for own in table.raters.values())
    return bool(np.triu(counts, 1).max() > 1)


def _weight(table: ObjectTable, moments: Floats, given: float | None) -> tuple[float, str]:
    """How many features a matrix is worth, and the reason if it isn't plain."""
    if given is not None:
        return require_positive("The number of features", given), ""
    if not _has_raters(table):
        return SIMILARITY_FEATURES, ""
    count = equivalent_features(rating_stack(table, moments), moments)
    return max(round(count), 1), ", from how far its raters disagree"


def _require_workable_size(table: ObjectTable, most: float) -> None:
    count = len(table.objects)
    if count < 3:
        raise InputError(f"Finding structure takes at least three objects, and there are {count}.")
    if count > most:
        raise InputError(
            f"The table has {count:,} objects, and the limit is {most:,}. Keep fewer with ",
            Option("objects"),
            ", or use ",
            Option("transpose", True),
            " if the objects are in columns.",
        )


def _repeats(rows: Integers) -> tuple[tuple[int, ...], ...]:
    shared = np.flatnonzero(np.bincount(rows) > 1)
    return tuple(tuple(np.flatnonzero(rows == row).tolist()) for row in shared)


def _negative_covariance(data: Scatter) -> list[str]:
    """Warn if correlations that are clearly negative hold much of the squared correlation."""
    moments = data.pairwise_moments()
    spread = np.sqrt(np.maximum(moments.diagonal(), 1e-300))
    pairs = (moments / spread / spread[:, None])[np.triu_indices(len(moments), 1)]
    negative = pairs < -max(2 / np.sqrt(data.count), 0.05)
    if negative.mean() < 0.15 or (pairs[negative] ** 2).sum() < 0.15 * (pairs**2).sum():
        return []
    return [
        f"Warning: {negative.mean():.0%} of the pairs of objects have clearly negative covariance, "
        "which no graph can express."
    ]
