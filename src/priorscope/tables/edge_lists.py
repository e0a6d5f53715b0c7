"""Tables with a link or an event on each row: who, to whom, and perhaps how often."""

import numpy as np
import pandas as pd

from priorscope.arrays import Flags
from priorscope.errors import InputError
from priorscope.names import counted, fold, listing
from priorscope.tables.cells import usual_spellings
from priorscope.tables.link_columns import count_column, winner_column
from priorscope.tables.matrix import MAX_PAIRED_OBJECTS
from priorscope.tables.sheet import Sheet

MOST_OBJECTS = 1_000


def of_edges(
    sheet: Sheet, ends: tuple[str, str], weight: str | None, unlisted: float
) -> pd.DataFrame:
    """The square in which each pair's rows are summed. A row with no value is a missing cell."""
    given = [sheet.text(column).tolist() for column in ends]
    for column, own in zip(ends, given, strict=True):
        if "" in own:
            place = sheet.place(sheet.frame.index[own.index("")], column)
            raise InputError(f"A link lacks a name in {place}.")
    codes, spellings = pd.factorize(np.array(given, object).T.ravel())
    usual = usual_spellings(spellings.tolist(), np.bincount(codes).tolist())
    merged, names = pd.factorize(np.array(usual, object))
    require_few_objects(len(names), sheet.name, MAX_PAIRED_OBJECTS)
    pairs, decided = merged[codes].reshape(-1, 2), np.ones(len(sheet.frame), bool)
    way = f"from column {ends[0]!r} to column {ends[1]!r}"
    if winner := winner_column(sheet):
        second_won, decided = _outcomes(sheet, ends, winner)
        pairs[second_won] = pairs[second_won, ::-1]
        way = f"from the {winner!r} to the other of {ends[0]!r} and {ends[1]!r}"
    cells = pairs @ [len(names), 1]

    others = [column for column in sheet.columns if column not in (*ends, winner)]
    # A stray repeat does not make a list of counts into one of events.
    value = count_column(sheet, others, weight, repeats=len(np.unique(cells)) < 0.9 * len(cells))
    values = np.ones(len(sheet.frame)) if value is None else sheet.numbers[value].to_numpy()
    if value is not None and (odd := is_no_count(values)).any():
        place = sheet.place(sheet.frame.index[odd.argmax()], value)
        raise not_a_count(values[odd][0], place, "To count each row once, use --weight none.")
    seen = ~np.isnan(values) & decided
    square = np.full(len(names) ** 2, unlisted)
    square[cells[decided]] = np.nan
    square[cells[seen]] = 0
    np.add.at(square, cells[seen], values[seen])

    counts = "each counted once" if value is None else f"counted by {value!r}"
    sheet.notes.append(
        f"Read {counted(int(decided.sum()), 'row')} as links {way}, {counts}. A pair that is not "
        f"listed is {'missing' if unlisted else 0}."
    )
    if unused := [column for column in others if column != value]:
        hint = " If one counts the links, use --weight." * any(c in sheet.numbers for c in unused)
        sheet.notes.append(f"Left out of the list of links: {listing(unused)}.{hint}")
    sheet.drop_columns([column for column in sheet.columns if column != value])
    return pd.DataFrame(square.reshape(len(names), -1), list(names), list(names))


def _outcomes(sheet: Sheet, ends: tuple[str, str], winner: str) -> tuple[Flags, Flags]:
    """Whether the second side won, and whether either did. `winner` has a name or a title."""
    said = sheet.text(winner).map(fold)
    first, second = ((said == sheet.text(end).map(fold)) | (said == fold(end)) for end in ends)
    decided = (first | second).to_numpy()
    if not (first.any() and second.any()) and not decided.all():
        place = sheet.place(sheet.frame.index[decided.argmin()], winner)
        raise InputError(
            f"The winner in {place} is neither side. Give the winner's name, or the title of its "
            f"column: {ends[0]!r} or {ends[1]!r}."
        )
    if not decided.all():
        drawn = sheet.text(winner)[~decided]
        sheet.notes.append(
            f"Left out {counted(len(drawn), 'contest')} that neither side won: "
            f"{listing(dict.fromkeys(drawn))}."
        )
    return second.to_numpy(), decided


def is_no_count(values: np.ndarray) -> np.ndarray:
    """Which values are negative, fractional or infinite."""
    return (values < 0) | (np.ceil(values) > values) | np.isinf(values)


def not_a_count(value: float, place: str, cure: str = "") -> InputError:
    cure = "If it marks a missing cell, use --missing." if value < 0 else cure
    return InputError(
        f"{place[0].upper()}{place[1:]} is {value:g}, but links and counts can't be negative or "
        f"fractional. {cure}".strip()
    )


def require_few_objects(count: int, name: str, most: int = MOST_OBJECTS) -> None:
    """While reading, `most` is higher, since --objects may yet keep a part."""
    if count > most:
        raise InputError(
            f"There are {count:,} objects in {name}, and the limit for relations is "
            f"{MOST_OBJECTS:,}. Save a part of it."
        )
