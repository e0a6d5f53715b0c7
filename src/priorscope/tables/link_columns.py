"""Which columns of a list say who links to whom, and how often."""

import re
from collections.abc import Iterable

import numpy as np

from priorscope.errors import InputError
from priorscope.names import fold, listing, locate
from priorscope.tables.sheet import Sheet

_END_TITLES = (
    ("winner|winning|win|won", "loser|losing|lose|loss|lost"),
    ("source|src", "target|dst|dest|destination"),
    ("from", "to"),
    ("sender|actor|initiator|giver|donor|aggressor", "receiver|recipient|reactor|victim|target"),
    ("dominant", "subordinate"),
    ("exporter", "importer"),
    ("origin", "destination|dest"),
    ("citing", "cited"),
    ("predator", "prey"),
    ("parent", "child"),
    ("ego", "alter"),
)
_WHO = re.compile(r"(node|team|player)?(id|name)?$")
_COUNT_TITLES = re.compile(r"(weight|count|value|link|tie|event)s?|wins|times|freq\w*|n|total")
# In a longer title most of those mean something else, as in "event_id" and "winner_weight".
_COUNT_WORDS = re.compile(r"counts?|times|freq\w*|n")
_BOOKKEEPING = re.compile(
    r"time(stamp)?|date|year|month|week|day|hour|season|round|trial|session|order|seq\w*|unnamed"
    r"|id|no|index"
)
_OUTCOMES = re.compile(r"win|won|winner|result|outcome|score|goals|points|pts")


def end_columns(sheet: Sheet) -> tuple[str, str] | None:
    """The columns that links run from and to, or None if the sheet is no list of them."""
    if _is_labelled_square(sheet):
        return None
    if titled := titled_ends(sheet):
        return titled
    if len(sheet.columns) > max(len(sheet.frame) - 2, 3) and len(sheet.text_columns) != 2:
        return None
    texts = [column for column in sheet.text_columns if column != winner_column(sheet)]
    names = {column: set(map(fold, set(sheet.text(column)))) for column in texts}
    sharing = [c for c in names if any(names[c] & names[d] - {""} for d in names if d != c)]
    if len(sharing) > 2:
        raise InputError(
            f"The columns {listing(sharing)} of {sheet.name} all name the objects. Keep two with "
            "--drop, or title the two 'from' and 'to'."
        )
    if sharing or len(names) == len(sheet.columns) == 2:
        first, second = sharing or names
        return first, second
    numbers = [c for c in sheet.numbers if c not in sheet.untitled]
    # Numbered objects, in a table too long to be a square.
    if len(numbers) in (2, 3) and len(sheet.frame) > 3 and not names:
        ends = sheet.numbers[numbers[:2]].to_numpy()
        if not (ends % 1).any() and len(np.unique(ends)) > 2:
            return numbers[0], numbers[1]
    return None


def titled_ends(sheet: Sheet) -> tuple[str, str] | None:
    """Columns whose titles say which end they are, as "Loser" and "winner_id" do."""
    titles = {_WHO.sub("", fold(column), count=1): column for column in reversed(sheet.columns)}
    for pair in _END_TITLES:
        first, second = ([titles[w] for w in words.split("|") if w in titles] for words in pair)
        if first and second:
            return first[0], second[0]
    return None


def winner_column(sheet: Sheet) -> str | None:
    """In a list of contests, the column that says which of two others won."""
    titled = (column for column in sheet.columns if fold(column) == "winner")
    return next(titled, None) if len(sheet.columns) > 2 and not titled_ends(sheet) else None


def count_column(sheet: Sheet, others: list[str], weight: str | None, repeats: bool) -> str | None:
    """Which of the `others` counts each row, if any does. `weight` is the user's choice.

    Where pairs come up again, the rows are events, and a number such as a duration is no count.
    """
    numeric = [column for column in others if column in sheet.numbers]
    if weight is not None:
        if fold(weight) == "none":
            return None
        return numeric[locate([weight], numeric, "column of numbers in --weight")[0]]
    if not titled_ends(sheet) and (outcomes := _titled(others, _OUTCOMES)) and repeats:
        raise InputError(
            f"{sheet.name} seems to list contests, with their outcome in {listing(outcomes)}. Add "
            "a column 'winner' that names who won, and --drop those. If links just run from the "
            "first name to the second, say what counts them with --weight, or use --weight none."
        )
    likely = counting(numeric)
    if not likely and not (repeats and sheet.headed):
        unlikely = {*sheet.untitled, *_titled(numeric, _BOOKKEEPING)}
        likely = [column for column in numeric if column not in unlikely]
    if len(likely) > 1:
        raise InputError(
            f"{sheet.name} lists links, and any of {listing(likely)} could be their count. Choose "
            "with --weight, or use --weight none to count each row once."
        )
    return next(iter(likely), None)


def counting(titles: Iterable[str]) -> list[str]:
    """The titles that announce a count: plain ones such as "n", or else such as "n_fights"."""
    titles = list(titles)
    plain = [title for title in titles if _COUNT_TITLES.fullmatch(fold(title))]
    return plain or _titled(titles, _COUNT_WORDS)


def _titled(titles: Iterable[str], pattern: re.Pattern[str]) -> list[str]:
    """The titles of which some word matches."""
    words = {title: re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", title) for title in titles}
    return [own for own in words if any(pattern.fullmatch(word.lower()) for word in words[own])]


def _is_labelled_square(sheet: Sheet) -> bool:
    """Whether the rows are named as the columns are. Objects may be called "parent" and "child"."""
    if len(sheet.frame) > len(sheet.columns) or not sheet.headed:
        return False
    names = sheet.text(sheet.columns[0]) if sheet.names is None else sheet.names
    return len(set(names)) == len(names) > 2 and set(names) <= set(sheet.columns)
