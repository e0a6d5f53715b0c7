"""Giving each column of a long list its role, from the user's word, the titles and the names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from priorscope.errors import InputError, Option
from priorscope.names import fold, listing, split_lists, tidy
from priorscope.tables import titles
from priorscope.tables.cells import MISSING_ANYWHERE
from priorscope.tables.choices import ROLES, USE_RELATIONS, Choices, ask
from priorscope.tables.columns import type_columns
from priorscope.tables.naming import columns_named, mirrors_header
from priorscope.tables.sheet import Sheet, as_sheet, cell_column
from priorscope.tables.titles import is_bookkeeping, mentioning, titled

LINKS = ("links", "counts")
DRAWN = re.compile(r"draws?|drawn|tied?|undecided|unclear|neither|none|d", re.IGNORECASE)

_MOST_COLUMNS = 200
# What stands between the names in one cell: JSON, Python, HTML, and people's own marks.
_JOINTS: tuple[str, ...] = (
    r'", ?"|[\[\]"]',
    r"', ?'|[\[\]()']",
    r"<[^>]*>",
    r" (?:vs\.?|and|-) |[|;+&]",
)
_JOINTS += (r"[\[\](),]", "-", "/", "_", "[ ?]")
_NOT_A_LIST = {Option("kind", "features"): "if each row is an object"}


@dataclass(kw_only=True)
class Roles:
    """The columns of a list. `value` has two if each row counts both directions of a link."""

    objects: list[str] = field(default_factory=list)
    value: list[str] = field(default_factory=list)
    rater: str | None = None
    group: str | None = None
    feature: str | None = None
    pile: str | None = None
    choice: str | None = None
    draw: str | None = None
    direction: str | None = None

    def to_dict(self) -> dict[str, list[str]]:
        own = {role: getattr(self, role) for role in ROLES}
        return {role: [c] if isinstance(c, str) else c for role, c in own.items() if c}

    def unused(self, sheet: Sheet) -> list[str]:
        used = {column for columns in self.to_dict().values() for column in columns}
        return [column for column in sheet.columns if column not in used]


def find_roles(sheet: Sheet, choices: Choices) -> Roles | None:
    """The columns that say what each row is about, or None if the sheet is no list."""
    if not choices.roles and not _could_be_list(sheet, choices):
        return None
    roles = _given(sheet, choices)
    if not roles.objects and not (roles.feature or roles.pile or choices.kind == "sorts"):
        roles.objects = _compared(sheet, roles, choices) or _unpacked(sheet, roles, choices)
    if len(roles.objects) == 2 and roles.choice and choices.kind not in LINKS:
        # The odd one may have a column of its own, beside the two that were left together.
        chosen = sheet.text(roles.choice)
        if not any(chosen.eq(sheet.text(side)).any() for side in roles.objects):
            roles.objects.append(roles.choice)
    raters = [c for c in titled(roles.unused(sheet), titles.RATER) if _repeats(sheet, c)]
    if choices.kind not in LINKS:
        roles.rater = roles.rater or max(raters, key=lambda c: _levels(sheet, c) > 1, default=None)
    if not roles.objects and not choices.kind:
        _require_no_similarities(sheet)
    if len(roles.objects) < 2 and not _find_single_object(sheet, roles, choices):
        if choices.roles:
            raise ask(
                f"It is unclear what each row of {sheet.name} is about.",
                {
                    Option("roles", "objects=A,B"): "for pairs",
                    Option("roles", "objects=A feature=B"): "for features",
                },
            )
        return None
    if len(roles.objects) == 3:
        _find_choice(sheet, roles, choices)
    elif len(roles.objects) == 2:
        _find_outcome(sheet, roles)
    groups = titled(roles.unused(sheet), titles.GROUP)
    if roles.rater and not roles.group:
        roles.group = next((c for c in groups if determines(sheet, [roles.rater], c)), None)
    return roles


def with_raters_in_rows(sheet: Sheet, choices: Choices) -> Sheet:
    """Ratings of pairs that have a column for each rater, or for each pair, as a long list."""
    if choices.roles or choices.kind not in (None, "similarity", "distance"):
        return sheet
    texts, numeric = sheet.text_columns, sheet.numbers.columns.tolist()
    if len(titled(numeric[:5], titles.PERSON)) > 1 and texts and _could_be_list(sheet, choices):
        names = sheet.copy()
        names.drop_columns(numeric)
        if not (_compared(names, Roles(), Choices()) or _unpacked(names, Roles(), Choices())):
            return sheet
        rows = sheet.frame.melt(texts, titled(numeric, titles.PERSON), "rater", "rating")
    elif titled(sheet.columns[:1], titles.RATER):
        splits = (_split(numeric, joint) for joint in _JOINTS)
        # Titles such as "pixel_3_4" name no objects.
        pairs = next((own for own in splits if own), {})
        if not pairs or any(name.isdecimal() for pair in pairs.values() for name in pair):
            return sheet
        rows = sheet.frame.melt(sheet.columns[:1], [*pairs], "pair", "rating")
    else:
        return sheet
    listed = as_sheet(rows, sheet.name, first=1)
    listed.notes, listed.decimal, listed.separator = sheet.notes, sheet.decimal, sheet.separator
    type_columns(listed, choices)
    return listed


def find_value(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """The column of ratings or counts, if there is one, among the rows that are data."""
    if "value" in choices.roles or roles.pile or len(roles.objects) == 3:
        return roles.value
    numeric = [c for c in roles.unused(sheet) if c in sheet.numbers or c in sheet.unread]
    numeric = [c for c in numeric if c not in sheet.labels and sheet.frame[c].ne("").any()]
    likely = [c for c in numeric if not is_bookkeeping(c) and c not in sheet.untitled]
    if choices.kind in LINKS:
        likely = _each_way(roles, likely) or _link_counts(sheet, roles, likely)
        if likely == _each_way(roles, likely):
            return likely
    elif choices.kind == "confusion":
        likely = titles.counting(likely) or (likely if _is_unique(sheet, roles) else [])
    else:
        spare = numeric if len(roles.unused(sheet)) == 1 else []
        varied = [c for c in likely if not (roles.rater and determines(sheet, [roles.rater], c))]
        likely = mentioning(likely, *titles.RATING) or varied or likely or spare
    if len(likely) > 1 and choices.kind in LINKS:
        raise _which_count(sheet, likely)
    if len(likely) > 1:
        raise ask(
            f"{sheet.name} is a list, and any of {listing(likely)} could hold its values.",
            {Option("roles", f"value={likely[0]}"): "or the like to choose", **_NOT_A_LIST},
        )
    return likely


def determines(sheet: Sheet, keys: list[str], column: str) -> bool:
    """Whether rows that agree in the `keys` agree in `column` too."""
    return _levels(sheet, *keys, column) == _levels(sheet, *keys)


def _levels(sheet: Sheet, *columns: str) -> int:
    return int((~sheet.frame.duplicated(list(columns))).sum())


def _repeats(sheet: Sheet, column: str) -> bool:
    return _levels(sheet, column) <= len(sheet.frame) / 1.5


def _is_unique(sheet: Sheet, roles: Roles) -> bool:
    """Whether a pair has one row, or one for each rater. A stray repeat doesn't matter."""
    keys = [*roles.objects, *filter(None, [roles.rater])]
    return _levels(sheet, *keys) >= 0.9 * len(sheet.frame)


def _could_be_list(sheet: Sheet, choices: Choices) -> bool:
    if not 0 < len(sheet.columns) <= _MOST_COLUMNS or sheet.kind or sheet.is_network:
        return False
    if sheet.is_array and (choices.kind in (None, "features") or len(sheet.columns) > 3):
        return False
    plain = sheet.text_columns == sheet.columns[:1] and not titled(
        sheet.columns[1:2], titles.PERSON
    )
    if plain and not choices.kind and len(sheet.columns) > 12:
        # A name for each row, and then only numbers, is the plainest table of all.
        return not sheet.frame.iloc[:, 0].is_unique
    names = sheet.row_names() if sheet.names is not None else []
    sides = {sheet.columns[0], *sheet.text_columns}
    return not {*names[:3]} & {*sheet.columns} and not any(mirrors_header(sheet, c) for c in sides)


def _given(sheet: Sheet, choices: Choices) -> Roles:
    roles = Roles()
    for role, typed in choices.roles.items():
        names = [name for name in split_lists(typed, sheet.columns) if fold(name) != "none"]
        columns = columns_named(names, sheet.columns)
        most = {"objects": 3, "value": 2 if choices.kind in LINKS else 1}.get(role, 1)
        if len(columns) > most:
            raise InputError("In ", Option("roles"), f", {role} has too many columns.")
        setattr(roles, role, columns if role in ("objects", "value") else next(iter(columns), None))
    return roles


def _names_each_row(sheet: Sheet, roles: Roles, others: list[str]) -> bool:
    """Whether each row has a name of its own, as in a table of features."""
    if sheet.names is not None:
        return not sheet.names.str.isdecimal().all()
    first = sheet.columns[0]
    named = first not in sheet.numbers or titled([first], f"{titles.RATER}|{titles.OBJECT}")
    free = first in roles.unused(sheet) and first not in others and not is_bookkeeping(first)
    return bool(named and free and _levels(sheet, first) > 0.9 * len(sheet.frame))


# Lists of two or three objects.


def _compared(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """Two or three columns that name the objects which a row compares."""
    if choices.kind == "features":
        return []
    free = roles.unused(sheet)
    announced = titles.titled_ends(free) or titles.numbered_objects(free)
    found = _sharing_names(sheet, free, loosely=bool(choices.kind or announced))
    if len(found) > 2:
        answers = titled(found, titles.WINNER) or mentioning(found, *titles.CHOICE)
        if not titles.titled_ends(found):
            found = [column for column in found if column not in answers[:1]]
    if (
        len(found) == 4
        and sheet.frame[found[:3]].eq(sheet.frame[found[3]], axis=0).any(axis=1).all()
    ):
        roles.choice = roles.choice or found.pop()
    found = titles.titled_ends(found) or found or announced or _unannounced(sheet, roles, choices)
    if (
        found == announced
        and found[2:]
        and found[0] in sheet.numbers
        and not mentioning(free, *titles.CHOICE)
    ):
        # A questionnaire has item1 to item3 too.
        found = found if choices.kind == "triplets" else []
    rated = found and found[0] not in sheet.numbers and mentioning(free, titles.RATING[0])
    if not choices.kind and not rated and _names_each_row(sheet, roles, found):
        return []
    if len(found) > (2 if choices.kind not in (None, "triplets") else 3):
        raise ask(
            f"The columns {listing(found)} of {sheet.name} all name the objects.",
            {Option("roles", f"objects={found[0]},{found[1]}"): "or the like to choose"},
        )
    return found


def _sharing_names(sheet: Sheet, free: list[str], loosely: bool) -> list[str]:
    """The columns of text that draw on the largest stock of names."""
    texts = [column for column in free if column not in sheet.numbers]
    cells = (
        {column: set(sheet.text(column).unique()) - MISSING_ANYWHERE for column in texts}
        if texts[1:]
        else {}
    )
    names = {column: set(map(fold, own)) for column, own in cells.items()}

    def share(first: str, second: str) -> bool:
        both, either = names[first] & names[second], names[first] | names[second]
        repeats = max(len(names[first]), len(names[second])) < len(sheet.frame)
        plainly = repeats and len(either) > 2 and len(both) >= (len(either) - 2) / 2
        return bool(both) and (loosely or plainly)

    pairs = [pair for pair in combinations(names, 2) if share(*pair)]
    if not pairs:
        return []
    best = max(pairs, key=lambda pair: len(names[pair[0]] | names[pair[1]]))
    stock = names[best[0]] | names[best[1]]
    return [c for c in names if c in best or len(names[c] & stock) > 0.5 * len(names[c])]


def _unannounced(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """The first two of two or three columns, if the kind or the numbers show them to be pairs."""
    free = [c for c in roles.unused(sheet) if not is_bookkeeping(c) and c not in sheet.untitled]
    free = [c for c in free if not titled([c], titles.RATER)]
    counted = choices.kind in (*LINKS, "confusion")
    if len(free) not in ((2, 3) if counted or roles.choice else (3,)):
        return []
    if not any(column in sheet.numbers for column in free[:2]):
        return free[:2] if choices.kind in LINKS else []
    ends = np.sort(sheet.numbers.reindex(columns=free[:2]).to_numpy(), axis=1)
    if len(ends) < (4 if counted else 6) or not np.isfinite(ends).all() or (ends % 1).any():
        return []
    if choices.kind in (None, "triplets") and _never_tie(sheet, free):
        return free
    # Unless the user says so, the rows must be one triangle, which features are not by chance.
    count, pairs = len(np.unique(ends)), len(np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0))
    rated = bool(mentioning(free, titles.RATING[0]))
    triangle = pairs == count * (count - 1) // 2 > 3 and (rated or len(ends) <= pairs + count)
    return (
        free[:2] if triangle or (choices.kind and count > 2) or _never_tie(sheet, free[:2]) else []
    )


def _never_tie(sheet: Sheet, columns: list[str]) -> bool:
    """Whether columns draw on the same numbers and yet never agree, as features would by chance."""
    cells = sheet.numbers.reindex(columns=columns).to_numpy()
    if not np.isfinite(cells).all() or (cells % 1).any() or len(np.unique(cells)) < 6:
        return False
    for first, second in combinations(cells.T, 2):
        uses = Counter(second.tolist())
        expected = sum(uses[number] for number in first.tolist()) / len(cells)
        if (first == second).any() or expected < 4:
            return False
    return True


def _unpacked(sheet: Sheet, roles: Roles, choices: Choices) -> list[str]:
    """Split a column whose cells each name two or three objects, as in ["cat", "dog"]."""
    free = roles.unused(sheet)
    measures = [column for column in free if column in sheet.numbers and not is_bookkeeping(column)]
    valued = choices.kind or len(measures) < 2 or mentioning(measures, *titles.RATING)
    if choices.kind == "features" or not valued:
        return []
    for column in (c for c in free if c not in sheet.numbers and not is_bookkeeping(c)):
        cells = sheet.text(column)
        for joint in _JOINTS:
            parts = _split(cells.unique().tolist(), joint)
            if parts:
                sides = [f"{column} {side + 1}" for side in range(len(next(iter(parts.values()))))]
                for place, side in enumerate(sides):
                    names = (parts[cell][place] if cell in parts else "" for cell in cells)
                    sheet.frame = sheet.frame.assign(**{side: cell_column(names, cells.index)})
                sheet.drop_columns([column])
                return sides
    return []


def _split(cells: list[str], joint: str) -> dict[str, list[str]]:
    """The names in each cell, if splitting at `joint` gives a few names in many combinations."""
    if len(cells) < 6 or sum(bool(re.search(joint, cell)) for cell in cells[-50:]) < 6:
        return {}
    parts = {cell: [*filter(None, map(tidy, re.split(joint, cell)))] for cell in cells}
    [(usual, _)] = Counter(map(len, parts.values())).most_common(1)
    full = {cell: own for cell, own in parts.items() if len(own) == usual}
    stocks = [set(side) for side in zip(*full.values(), strict=True)]
    # What is the same in every cell is wording, as in "How alike are".
    places = [place for place, stock in enumerate(stocks) if len(stock) > 1]
    if len(places) not in (2, 3):
        return {}
    names, shared = (
        set().union(*(stocks[at] for at in places)),
        stocks[places[0]] & stocks[places[1]],
    )
    broken = any(names.intersection(own) for cell, own in parts.items() if cell not in full)
    if broken or len(full) < 1.5 * len(names) or len(shared) < (len(names) - 2) / 2:
        return {}
    return {cell: [own[place] for place in places] for cell, own in full.items()}


def _require_no_similarities(sheet: Sheet) -> None:
    """A table whose one measure is a similarity lists pairs, even if they can't be found."""
    measures = [column for column in sheet.numbers if not is_bookkeeping(column)]
    measures = [column for column in measures if not titled([column], titles.RATER)]
    if len(measures) == 1 and mentioning(measures, "(dis)?sim(ilarity)?") and sheet.text_columns:
        raise ask(
            f"{sheet.name} has a column {measures[0]!r}, but no two columns of objects.",
            {Option("roles", "objects=A,B"): "to name them", **_NOT_A_LIST},
        )


def _find_choice(sheet: Sheet, roles: Roles, choices: Choices) -> None:
    answers = mentioning([c for c in roles.unused(sheet) if not is_bookkeeping(c)], *titles.CHOICE)
    answers = answers or mentioning(roles.objects, titles.CHOICE[0])
    roles.choice = roles.choice or (answers[0] if len(answers) == 1 else None)
    if not roles.choice:
        raise ask(
            f"Each row of {sheet.name} names three objects, in {listing(roles.objects)}.",
            {Option("roles", "choice=COLUMN"): "to say which was the odd one out", **_NOT_A_LIST},
        )


def _find_outcome(sheet: Sheet, roles: Roles) -> None:
    """The columns that say who won, whether anyone did, and whether a link has a direction."""
    if not titles.titled_ends(roles.objects, titles.DIRECTED):
        roles.choice = roles.choice or next(iter(titled(roles.unused(sheet), titles.WINNER)), None)
    contest = roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS)
    for column in roles.unused(sheet):
        said = set() if column in sheet.numbers else set(map(fold, sheet.text(column).unique()))
        drawn = set(filter(DRAWN.fullmatch, said))
        outcome = mentioning([column], titles.OUTCOME) and drawn and len(said - drawn) == 1
        if contest and (titled([column], titles.DRAW) or outcome):
            roles.draw = roles.draw or column
        directions = said and said <= {"directed", "undirected", "mutual"}
        if directions or (column in sheet.numbers and titled([column], "(is)?directed")):
            roles.direction = roles.direction or column


def _each_way(roles: Roles, numeric: list[str]) -> list[str]:
    """Two columns such as "win1" and "win2", in the order of the two sides; or none."""
    wins = mentioning(numeric, titles.WINS)
    if len(wins) != 2 or roles.choice:
        return []
    sides = titles.own_words(roles.objects)
    for first, second in (wins, wins[::-1]):
        own = titles.own_words([first, second])
        lost = titled([first], "wins?|won") and titled([second], "loss(es)?|lost")
        if lost or (own[0] & sides[0] and own[1] & sides[1]):
            return [first, second]
    return []


def _link_counts(sheet: Sheet, roles: Roles, numeric: list[str]) -> list[str]:
    """Where pairs come up again, the rows are events, and another number may be no count."""
    contest = roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS)
    outcomes = [c for c in mentioning(roles.unused(sheet), titles.OUTCOME) if not is_bookkeeping(c)]
    counts, unique = titles.counting(numeric), _is_unique(sheet, roles)
    if outcomes and not contest and (outcomes != numeric or len(outcomes) > 1 or not unique):
        raise ask(
            f"{sheet.name} seems to list contests, with their outcome in {listing(outcomes)}.",
            {
                Option("roles", "choice=COLUMN"): "for a column that names the winner",
                Option("roles", "value=A,B"): "for two that count each side's wins",
                Option("weight"): "for one that counts links from the first name to the second",
            },
        )
    # A column of 0 and 1 with no telling title may mark the links, or only some kind of them.
    flags = [c for c in numeric if c in sheet.numbers and set(sheet.numbers[c]) == {0, 1}]
    if flags and sheet.headed and not counts and not contest:
        raise _which_count(sheet, numeric)
    if counts or not sheet.headed or (unique and not (contest and numeric[1:])):
        return counts or numeric
    if numeric and not contest:
        raise _which_count(sheet, numeric)
    return []


def _which_count(sheet: Sheet, columns: list[str]) -> InputError:
    answers = {
        Option("weight", columns[0]): "or the like",
        Option("weight", "none"): "to count rows",
    }
    if len(columns) == 2:
        both = Option("roles", f"value={','.join(columns)}")
        answers = {both: "if they count from the first name to the second and back", **answers}
    return ask(f"{sheet.name} lists links, and {listing(columns)} could be their count.", answers)


# Lists of one object, with a feature or a pile.


def _find_single_object(sheet: Sheet, roles: Roles, choices: Choices) -> bool:
    """Fill in the object, and its feature or pile. False if each row is an object of its own."""
    if choices.kind not in (None, "features", "sorts"):
        return False
    one_sort = choices.kind == "sorts" and len(sheet.columns) == 2
    if not (choices.roles or one_sort) and (choices.names or _names_each_row(sheet, Roles(), [])):
        return False
    free = [column for column in roles.unused(sheet) if column not in sheet.labels]
    piles = titled(free, titles.PILE)
    if roles.rater or choices.kind == "sorts":
        piles += titled(free, titles.GROUP)
    features = titled(free, titles.FEATURE)
    keys = [c for c in free if c not in sheet.numbers and not is_bookkeeping(c)]
    keys = [c for c in [*titled(free, titles.OBJECT), *keys] if c not in (*piles, *features)]
    keys = [column for column in dict.fromkeys(keys) if _levels(sheet, column) > 1]
    roles.objects = roles.objects or keys[:1]
    if not roles.objects:
        _require_unlisted(sheet, roles, choices)
        return False
    [name] = roles.objects
    if not roles.feature and not roles.pile and choices.kind != "features":
        sorted_into = [c for c in piles if titled([c], titles.PILE) or _is_pile(sheet, roles, c)]
        spare = [c for c in roles.unused(sheet) if not is_bookkeeping(c)]
        sorted_into += spare if choices.kind == "sorts" and len(spare) == 1 else []
        roles.pile = next(iter(sorted_into), None)
    if roles.pile or roles.feature or choices.kind == "sorts":
        return bool(roles.pile or roles.feature)
    rater = [roles.rater] if roles.rater else []
    crossed = [c for c in [*features, *keys, *rater] if c != name and _cross(sheet, name, c, rater)]
    measures = [c for c in free if c in sheet.numbers and not is_bookkeeping(c) and c != name]
    several = len(measures) > 1 and not mentioning(measures, *titles.RATING)
    # Stimuli may be described by two crossed factors, and measured in several ways.
    if several and not features and not choices.roles and (choices.kind or not rater):
        return False
    roles.feature = next(iter(crossed), None)
    if roles.feature == roles.rater:
        roles.rater = None
    if not roles.feature:
        _require_unlisted(sheet, Roles(rater=next(iter(rater), None)), choices)
    return bool(roles.feature)


def _is_pile(sheet: Sheet, roles: Roles, column: str) -> bool:
    """A "group" may as well be the rater's, or a category that was given to the object."""
    if not roles.rater:
        return True
    rated = mentioning(roles.unused(sheet), *titles.RATING)
    return not rated and not determines(sheet, [roles.rater], column)


def _cross(sheet: Sheet, first: str, second: str, rater: list[str]) -> bool:
    """Whether each of two columns recurs with several of the other, and a row is such a pair."""
    pairs, rows = _levels(sheet, first, second), len(sheet.frame)
    recur = pairs >= 1.5 * _levels(sheet, first) and pairs >= 1.1 * _levels(sheet, second)
    listed = _levels(sheet, first, second, *rater) >= 0.9 * rows or len(sheet.columns) <= 3
    return recur and (listed or bool(titled([second], f"{titles.FEATURE}|{titles.RATER}")))


def _require_unlisted(sheet: Sheet, roles: Roles, choices: Choices) -> None:
    """Refuse what is plainly a list, though its roles can't be told."""
    first, *others = sheet.columns
    numbered = False
    if len(others) == 2 and others[0] in sheet.numbers and len(sheet.frame) >= 12:
        in_runs = sheet.frame[first].ne(sheet.frame[first].shift()).sum() == _levels(sheet, first)
        once = _levels(sheet, first, others[0]) == len(sheet.frame)
        numbered = in_runs and once and _repeats(sheet, others[0]) and _repeats(sheet, first)
    several = roles.rater and _levels(sheet, roles.rater) > 1
    if not choices.kind and (several or numbered):
        raise ask(
            f"{sheet.name} seems to be a list, with rows for each {roles.rater or first!r}.",
            {
                Option("roles", "objects=A feature=B"): "for objects and their features",
                Option("roles", "objects=A,B"): "for pairs",
                **_NOT_A_LIST,
            },
            USE_RELATIONS,
        )
