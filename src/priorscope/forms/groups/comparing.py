"""Dividing a table's raters into groups, and comparing those."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from priorscope.arrays import Floats
from priorscope.errors import InputError, Option
from priorscope.forms.data import prepare
from priorscope.forms.groups.difference import GroupTest
from priorscope.forms.groups.result import GroupComparison
from priorscope.forms.regions import aligned
from priorscope.forms.result import Discovery
from priorscope.forms.verdict.fitting import Dissimilarities, best_of
from priorscope.forms.verdict.spaces import fit_points, on_principal_axes
from priorscope.forms.verdict.units import units_of
from priorscope.names import counted, listing, locate
from priorscope.tables.objects import ObjectTable
from priorscope.tables.panel import MOST_GROUPS, columns_of, dividing_columns, members
from priorscope.tasks.batches import one_thread
from priorscope.tasks.seeds import task_rng


def compare_groups(
    table: ObjectTable, typed: str, discover: Callable[[ObjectTable], Discovery], seed: int
) -> GroupComparison:
    """By the column that was `typed`. `discover` gives one group's answer."""
    column, raters = _groups_of(table, typed)
    notes = [*table.notes]
    table = replace(_shared_objects(table, raters, notes), notes=(), choices=None)
    tables = {name: table.of_raters(own) for name, own in raters.items()}
    found = {}
    for name, own in tables.items():
        try:
            found[name] = discover(own)
        except InputError as error:
            raise InputError(f"In the group {name!r}: ", *error.args) from None
    with one_thread():
        difference = GroupTest(table, column, seed).difference()
        pooled = _plane(table, seed)
        maps = matched([_plane(own, seed, pooled) for own in tables.values()])
    if difference.within:
        notes.append(
            f"A rater's name in several groups is taken for one person: {difference.within:,} are."
        )
    notes += _notes_of(found)
    settings = next(iter(found.values())).settings
    return GroupComparison(
        column=column,
        groups=found,
        sizes={name: len(own) for name, own in raters.items()},
        difference=difference,
        maps=maps,
        seed=seed,
        notes=tuple(notes),
        settings={key: own for key, own in settings.items() if key != "num_features"}
        | {"group_by": column},
    )


def pooled_columns(table: ObjectTable, seed: int) -> dict[str, float]:
    """The p value of each column that divides the raters, corrected for how many there are."""
    columns = dividing_columns(table.panel or {})
    if table.raters is None and table.task != "triplets":
        return {}
    with one_thread():
        tests = {column: GroupTest(table, column, seed).p_values()[0] for column in columns}
    return {column: min(len(columns) * p_value, 1.0) for column, p_value in tests.items()}


def matched(maps: list[Floats]) -> Floats:
    """Each turned, mirrored and resized to lie nearest to their mean (Gower, 1975)."""
    mean = maps[0]
    for _ in range(5):
        turned = np.array([aligned(own, mean) for own in maps])
        turned /= np.sqrt((turned**2).mean(axis=(1, 2), keepdims=True)) + 1e-12
        mean = on_principal_axes(turned.mean(axis=0))
    return turned


def _groups_of(table: ObjectTable, typed: str) -> tuple[str, dict[str, list[str]]]:
    panel = table.panel or {}
    columns = columns_of(panel)
    if not columns:
        raise InputError(
            Option("group_by", typed),
            " takes a column of a list that says which group each rater is in, and this table "
            "has none. A folder of raters' files for each group will do too.",
        )
    column = columns[locate([typed], columns, "column of raters")[0]]
    raters = members(panel, column)
    blank = [rater for rater, described in panel.items() if not described.get(column)]
    if blank:
        raise InputError(
            f"Column {column!r} is blank for {listing(blank)}. Fill it in, or leave them out with ",
            Option("drop", blank[0]),
            ".",
        )
    if not 2 <= len(raters) <= MOST_GROUPS:
        raise InputError(
            f"Column {column!r} makes {counted(len(raters), 'group')}: {listing(raters)}. "
            f"Comparing takes from 2 to {MOST_GROUPS}."
        )
    return column, raters


def _shared_objects(
    table: ObjectTable, raters: dict[str, list[str]], notes: list[str]
) -> ObjectTable:
    """Only those that every group was asked about."""
    shared = np.ones(len(table.objects), np.bool_)
    for own in raters.values():
        given = ~np.isnan(table.of_raters(own).values)
        if table.kind != "features":
            np.fill_diagonal(given, False)
        shared &= given.any(axis=1)
    if shared.all():
        return table
    left_out = listing(np.array(table.objects)[~shared])
    if shared.sum() < 3:
        raise InputError(f"The groups share under three objects: some lack {left_out}.")
    notes.append(f"Left out objects that some group lacks: {left_out}.")
    return table.take(np.flatnonzero(shared))


def _plane(table: ObjectTable, seed: int, *starts: Floats) -> Floats:
    """From classical scaling, or from one of the `starts` if that ends better."""
    units = units_of(prepare(table))
    data = Dissimilarities(units.dissimilarities(units.every), task_rng(seed, "map"))
    fit = best_of(fit_points(data, start) for start in (*starts, data.principal[:, :2]))
    return on_principal_axes(fit.positions)


def _notes_of(found: dict[str, Discovery]) -> list[str]:
    """Each once, with its group unless all have it."""
    notes = (
        note if all(note in other.notes for other in found.values()) else f"In {name!r}: {note}"
        for name, own in found.items()
        for note in own.notes
    )
    return list(dict.fromkeys(notes))
