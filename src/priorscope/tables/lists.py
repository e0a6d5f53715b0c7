"""From a list with roles to each rater's matrix. Each kind of list is one function."""

import re
from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from priorscope.arrays import Flags, Floats, Integers
from priorscope.errors import InputError, Option
from priorscope.names import counted, fold, listing
from priorscope.tables import titles
from priorscope.tables.cells import MISSING, MISSING_ANYWHERE, keyword, usual_spellings
from priorscope.tables.choices import USE_RELATIONS, Choices, ask
from priorscope.tables.codes import require_no_codes
from priorscope.tables.columns import drop_rows, not_numbers, require_numbers
from priorscope.tables.naming import to_drop
from priorscope.tables.raters import Matrix, to_one_scale
from priorscope.tables.roles import DRAWN, LINKS, Roles, determines, find_value
from priorscope.tables.sheet import MAX_CELLS, Sheet, require_cells
from priorscope.tables.squares import require_pairable

# The columns of `answers` that number the objects which a row names.
SIDES = ("first", "second", "third")

_MOST_CATEGORIES = 12
_NOT_COUNTED = re.compile(r"practi[cs]e|training|warm.?up|catch|attention|filler|exclu", re.I)
_UNLISTED = {"zero": 0.0, "missing": np.nan}

Shape = tuple[int, int]


def of_list(sheet: Sheet, roles: Roles, choices: Choices, drop: list[str]) -> list[Matrix]:
    """A matrix for each rater. `drop` may name a rater, or any other cell of the rows to go."""
    drop = _keep_rows_of_data(sheet, roles, choices, drop)
    _require_no_meaning_left(sheet, roles, choices)
    answers, objects = _answers(sheet, roles, choices)
    if roles.feature:
        answers["feature"], columns = numbered(sheet.text(roles.feature))
        require_cells(len(objects) * len(columns), sheet.name)
    else:
        columns = objects
        require_pairable(len(objects), sheet.name)
    what, gather = _kind_of_list(sheet, roles, choices, answers)
    sheet.notes.append(f"Read {counted(len(answers), 'row')} as {what}: {_described(roles)}.")
    if roles.unused(sheet):
        sheet.notes.append(f"Left out of the list: {listing(roles.unused(sheet))}.")
    sheet.drop_columns([column for column in sheet.columns if column not in roles.value])
    require_numbers(sheet, choices)
    require_no_codes(sheet.numbers.to_numpy(), roles.value, choices, alike=False)

    shape, raters = (len(objects), len(columns)), dict(list(answers.groupby("rater", sort=False)))
    if len(raters) * np.prod(shape) > MAX_CELLS / 2:
        # There is no room for each rater's own matrix.
        if roles.value and choices.kind != "confusion":
            ratings = [own["value"].to_numpy() for own in raters.values()]
            maps = to_one_scale(ratings, [*raters], choices, sheet.notes)
            for at, (slope, shift) in maps.items():
                answers.loc[[*raters.values()][at].index, "value"] = ratings[at] * slope + shift
        raters = {"": answers}
    named = _with_names(answers, objects, columns)
    return [
        Matrix(
            frame=pd.DataFrame(gather(own, shape), objects, columns),
            sheet=sheet,
            paired=not roles.feature,
            rater=str(rater) if len(raters) > 1 else "",
            drop=drop,
            roles=roles.to_dict(),
            answers=named.loc[own.index],
        )
        for rater, own in raters.items()
    ]


def numbered(names: pd.Series) -> tuple[Integers, list[str]]:
    """A number for each name, however it is spelled, and the name for each number."""
    codes, spellings = pd.factorize(np.array(names, object))
    usual = usual_spellings(spellings.tolist(), np.bincount(codes).tolist())
    merged, kept = pd.factorize(np.array(usual, object))
    return merged[codes], kept.tolist()


def _described(roles: Roles) -> str:
    return "; ".join(f"{role} in {listing(own)}" for role, own in roles.to_dict().items())


def _with_names(answers: pd.DataFrame, objects: list[str], features: list[str]) -> pd.DataFrame:
    sides = dict.fromkeys([*SIDES, "odd"], objects) | {"feature": features}
    names = {c: np.array(own, object)[answers[c]] for c, own in sides.items() if c in answers}
    named = answers.assign(**names)
    return named if "second" in named else named.rename(columns={"first": "object"})


# Which rows and columns count.


def _keep_rows_of_data(sheet: Sheet, roles: Roles, choices: Choices, drop: list[str]) -> list[str]:
    """Leave out the rows that the user drops, and those with no question or no answer."""
    gone = np.zeros(len(sheet.frame), bool)
    for column in [*roles.unused(sheet), roles.rater, roles.group] if drop else ():
        if column:
            cells = sheet.text(column)
            levels = cells.unique().tolist()
            # A bare number may as well be an object's name.
            bare = column not in sheet.numbers or column == roles.rater
            for names in ([f"{column}={level}" for level in levels], levels * bare):
                places, drop = to_drop(drop, names, sheet.notes)
                gone |= cells.isin([levels[place] for place in places]).to_numpy()
    blank = [sheet.text(c).isin(MISSING_ANYWHERE).to_numpy() for c in roles.objects]
    idle = (
        np.all(blank, axis=0) if len(blank) > 1 else sheet.text(roles.objects[0]).eq("").to_numpy()
    )
    drop_rows(sheet, sheet.frame.index[gone | idle], choices)

    roles.value = find_value(sheet, roles, choices)
    for column in roles.value:
        if column not in sheet.numbers:
            raise not_numbers(
                sheet, {column: sheet.unread.get(column, sheet.frame[column])}, choices
            )
    asked = roles.pile or (roles.choice if len(roles.objects) == 3 else None)
    unanswered = pd.Series(False, sheet.frame.index)
    if asked:
        unanswered = (
            sheet.text(asked).str.casefold().isin(MISSING.union(map(keyword, choices.missing)))
        )
    elif roles.value and not roles.feature and choices.kind not in LINKS:
        unread = sheet.frame.index.isin(sheet.unread.get(roles.value[0], pd.Series()).index)
        unanswered = sheet.numbers[roles.value[0]].isna() & ~unread
    drop_rows(sheet, sheet.frame.index[unanswered], choices)
    skipped = int(idle.sum() + unanswered.sum())
    if skipped:
        sheet.notes.append(f"Skipped {counted(skipped, 'row')} with no object or no answer.")
    return drop


def _require_no_meaning_left(sheet: Sheet, roles: Roles, choices: Choices) -> None:
    """Refuse a column with no role if it sorts the rows into kinds that may not belong together."""
    doubtful = [c for c in roles.unused(sheet) if _could_matter(sheet, roles, c, choices)]
    if doubtful:
        levels = sheet.text(doubtful[0]).value_counts().index
        raise ask(
            f"{sheet.name} is a list, and {listing(doubtful, 20)} could change what a row means: "
            f"{doubtful[0]!r} holds {listing(levels, most=4)}.",
            {
                Option("drop", tuple(doubtful)): "to count all rows alike",
                Option("drop", f"{doubtful[0]}={levels[-1]}"): "to leave out such rows",
                Option("roles", "ROLE=COLUMN"): "if one is the rater, choice, draw or direction",
            },
        )


def _could_matter(sheet: Sheet, roles: Roles, column: str, choices: Choices) -> bool:
    levels = set(map(keyword, sheet.frame[column].unique()[: _MOST_CATEGORIES + 1]))
    if not 1 < len(levels) <= _MOST_CATEGORIES:
        return False
    if any(_NOT_COUNTED.match(level) for level in levels):
        return True
    if titles.is_bookkeeping(column) or column in sheet.untitled or column in sheet.labels:
        return False
    # A column may describe the rater, an object or the feature.
    keys = [key for key in (roles.rater, roles.feature, *roles.objects) if key]
    keys = [key for key in keys if sheet.frame[key].nunique() <= len(sheet.frame) / 2]
    if any(determines(sheet, [key], column) for key in keys):
        return False
    numbers = sheet.numbers.get(column)
    is_flag = numbers is not None and numbers.dropna().isin([-1, 0, 1]).all()
    if choices.kind not in LINKS:
        cell = [key for key in (roles.rater, roles.feature, *roles.objects) if key]
        splits = (
            not determines(sheet, cell, column)
            and not sheet.frame.duplicated([*cell, column]).any()
        )
        return bool(
            is_flag
            or splits
            or (numbers is None and titles.mentioning([column], "scale|measure|task"))
        )
    if roles.choice or titles.titled_ends(roles.objects, titles.CONTESTS):
        # Whatever kind of contest it was, somebody won.
        outcome = titles.titled([column], titles.OUTCOME) or any(map(DRAWN.fullmatch, levels))
        return not titles.titled([column], titles.DRAW) and bool(
            is_flag or (numbers is None and outcome)
        )
    return bool(is_flag or numbers is None) and not titles.titled([column], titles.RATER)


def _answers(sheet: Sheet, roles: Roles, choices: Choices) -> tuple[pd.DataFrame, list[str]]:
    """The list with its objects as numbers, and their names."""
    names = pd.DataFrame({column: sheet.text(column) for column in roles.objects})
    for column in [*roles.objects, *filter(None, [roles.feature])]:
        lacking = sheet.text(column).eq("")
        if lacking.any():
            raise InputError(f"A row lacks a name in {sheet.place(lacking.idxmax(), column)}.")
    if choices.kind in LINKS or names.shape[1] != 2:
        codes, objects = numbered(pd.Series(names.to_numpy(object).ravel(), dtype=object))
        places = codes.reshape(names.shape)
    else:
        places, objects = _in_triangle_order(names)
    answers = pd.DataFrame(places, columns=SIDES[: len(roles.objects)])
    answers.insert(0, "rater", sheet.text(roles.rater).tolist() if roles.rater else "")
    for role in ("group", "pile"):
        if getattr(roles, role):
            answers[role] = sheet.text(getattr(roles, role)).tolist()
    if roles.value:
        answers["value"] = sheet.numbers[roles.value[0]].to_numpy()
    return answers, objects


def _in_triangle_order(names: pd.DataFrame) -> tuple[Integers, list[str]]:
    """Number objects down the first column, or down the second if that gives a lower triangle."""
    codes, objects = numbered(pd.Series(names.to_numpy(object).T.ravel(), dtype=object))
    places = codes.reshape(2, -1).T
    order = pd.unique(places.T[::-1].ravel())
    options = [(places, objects), (np.argsort(order)[places], [objects[code] for code in order])]
    triangles = (own for own in options if np.ptp(np.sign(np.diff(own[0]))) < 2)
    return next(triangles, options[0])


# The kinds of list.


def _kind_of_list(
    sheet: Sheet, roles: Roles, choices: Choices, answers: pd.DataFrame
) -> tuple[str, Callable[[pd.DataFrame, Shape], Floats]]:
    """What the list is, and the function that gives a rater's matrix. Completes the `answers`."""
    if roles.feature:
        unlisted = _unlisted_features(sheet, roles, choices, answers)
        return "objects and features", lambda own, shape: _norms(own, shape, unlisted)
    if roles.pile:
        _require_one_pile(sheet, answers)
        sheet.title = "similarity"
        return "card sorts", _sorts
    if len(roles.objects) == 3:
        answers["odd"], sheet.title = _odd_ones(sheet, roles, choices, answers), "similarity"
        return "odd-one-out choices", _triplets
    if choices.kind in LINKS:
        answers["value"], answers["back"] = _link_counts(sheet, roles, choices)
        unlisted = _UNLISTED[choices.absent or "zero"]
        return "links", lambda own, shape: _links(own, shape, unlisted)
    if choices.kind == "confusion":
        answers["value"] = answers.get("value", 1.0)
        return "responses to stimuli", lambda own, shape: _totals(own, "second", shape)[0]
    if not roles.value or roles.choice or choices.kind in ("sorts", "triplets"):
        raise ask(
            f"{sheet.name} lists pairs, in {listing(roles.objects)}, but no ratings of them.",
            {
                Option("roles", "value=COLUMN"): "if a column has them",
                Option("kind", "confusion"): "for responses to stimuli",
            },
            USE_RELATIONS,
        )
    sheet.title = roles.value[0]
    unlisted = _UNLISTED[choices.absent or "missing"]
    return "pairs", lambda own, shape: _ratings(own, shape, unlisted)


def _totals(answers: pd.DataFrame, across: str, shape: Shape) -> tuple[Floats, Integers]:
    """For each cell, the sum of its values and their number."""
    values = answers["value"].to_numpy(float)
    seen = np.isfinite(values)
    cells = (answers["first"].to_numpy() * shape[1] + answers[across].to_numpy())[seen]
    sums = np.bincount(cells, values[seen], minlength=shape[0] * shape[1]).astype(float)
    return sums.reshape(shape), np.bincount(cells, minlength=len(sums)).reshape(shape)


def _ratings(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    sums, counts = _totals(answers, "second", shape)
    means = sums / np.where(counts, counts, np.nan)
    return np.where(counts + counts.T + np.eye(len(sums)) > 0, means, unlisted)


def _norms(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    sums, counts = _totals(answers, "feature", shape)
    values = np.full(shape, np.nan)
    values[answers["first"].unique()] = unlisted
    values[answers["first"], answers["feature"]] = np.nan
    return np.where(counts > 0, sums / np.maximum(counts, 1), values)


def _unlisted_features(
    sheet: Sheet, roles: Roles, choices: Choices, answers: pd.DataFrame
) -> float:
    """Norms list only what an object has, whereas a list of ratings has gaps."""
    answers["value"] = values = answers.get("value", pd.Series(1.0, answers.index))
    listed = len(answers[["first", "feature"]].drop_duplicates())
    complete = listed == answers["first"].nunique() * answers["feature"].nunique()
    rated = titles.mentioning(roles.value, "rating|response|score|judge?ment")
    if choices.absent:
        meaning = choices.absent
    elif (values == 1).all() or (titles.mentioning(roles.value, titles.COUNT[0]) and values.all()):
        meaning = "zero"
    elif (
        complete
        or rated
        or not (values > 0).all()
        or titles.titled([str(roles.feature)], titles.RATER)
    ):
        meaning = "missing"
    else:
        raise ask(
            f"{sheet.name} lists only some features of each object, and none as 0.",
            {
                Option("absent", "zero"): "if the others are 0",
                Option("absent", "missing"): "if they are unknown",
            },
        )
    if not complete:
        sheet.notes.append(f"A feature that is not listed for an object is {meaning}.")
    return _UNLISTED[meaning]


def _require_one_pile(sheet: Sheet, answers: pd.DataFrame) -> None:
    placed = answers.drop_duplicates(["rater", "first", "pile"])
    again = placed.duplicated(["rater", "first"])
    if again.any():
        raise ask(
            f"The card in {sheet.row_word} {sheet.frame.index[again.idxmax()]} of {sheet.name} is "
            "already in another pile.",
            {Option("roles", "rater=COLUMN"): "to say whose sort each row belongs to"},
        )
    if answers["pile"].groupby(answers["rater"]).nunique().sum() == len(answers):
        raise InputError(f"Each pile in {sheet.name} has one row. Give each card a row of its own.")


def _sorts(answers: pd.DataFrame, shape: Shape) -> Floats:
    """The share of sorts that put two cards in one pile, of those that have both."""
    together, both = np.zeros(shape), np.zeros(shape)
    for _, sort in answers.groupby("rater"):
        cells, piles = np.ix_(sort["first"], sort["first"]), pd.factorize(sort["pile"])[0]
        together[cells] += piles[:, None] == piles
        both[cells] += 1
    return together / np.where(both, both, np.nan)


def _triplets(answers: pd.DataFrame, shape: Shape) -> Floats:
    """The share of the triplets with two objects in which the third was the odd one."""
    together, both = np.eye(shape[0]), np.eye(shape[0])
    for one, other in combinations(SIDES, 2):
        left = (answers["odd"] != answers[one]) & (answers["odd"] != answers[other])
        for cells in ((answers[one], answers[other]), (answers[other], answers[one])):
            np.add.at(together, cells, left)
            np.add.at(both, cells, 1)
    return together / np.where(both, both, np.nan)


def _odd_ones(sheet: Sheet, roles: Roles, choices: Choices, answers: pd.DataFrame) -> Integers:
    """If the choice is of the closer to a reference, the odd one is the one that was not chosen."""
    chosen = _chosen_sides(sheet, roles, choices)
    anchors = titles.mentioning(roles.objects, titles.ANCHOR)
    never = [side for side in range(3) if side not in chosen]
    if never and not titles.mentioning([str(roles.choice)], titles.CHOICE[0]):
        if [roles.objects[side] for side in never] == anchors:
            chosen = 3 - never[0] - chosen
        elif len(chosen) >= 20 and len(never) == 1:
            raise InputError(
                f"No one chose from column {roles.objects[never[0]]!r} of {sheet.name}. If the "
                "choice is of the object closer to it, title that column 'reference'."
            )
    return answers[list(SIDES)].to_numpy()[np.arange(len(chosen)), chosen]


def _chosen_sides(sheet: Sheet, roles: Roles, choices: Choices) -> Integers:
    """Which object each row chose, by its name, its column's title or its position; or −1."""
    column, count = str(roles.choice), len(roles.objects)
    said = sheet.text(column).map(fold)
    sides = zip(roles.objects, titles.own_words(roles.objects), strict=True)
    by_name = np.array([said == sheet.text(side).map(fold) for side in roles.objects])
    by_title = np.array([said.isin({fold(side), *words}) for side, words in sides])
    readings = [by_name, by_title, np.where(by_name.any(axis=0), by_name, by_title)]
    # Between two sides, 0 and 1 may be no and yes.
    for positions in ("012", "123") if count == 3 else ("12",):
        if set(said) == set(positions):
            readings.insert(0, np.array([said == position for position in positions]))
    best = max(readings, key=lambda own: own.any(axis=0).sum())
    chosen = np.where(best.any(axis=0), best.argmax(axis=0), -1)
    drawn = said.isin(MISSING.union(map(fold, choices.missing))) | said.str.fullmatch(DRAWN)
    stray = (chosen < 0) & ~(drawn & (count == 2))
    if stray.any():
        line = stray.idxmax()
        word = sheet.text(column)[line]
        raise ask(
            f"{word!r} in {sheet.place(line, column)} is neither side. Give an object's name, or "
            f"the title of its column: {listing(roles.objects)}.",
            {Option("missing", word): "if it means that none was chosen"},
        )
    return chosen


def _link_counts(sheet: Sheet, roles: Roles, choices: Choices) -> tuple[Floats, Floats]:
    """What each row counts from its first object to its second, and back; −1 where it is silent."""
    for column in roles.value:
        odd = is_no_count(sheet.numbers[column])
        if odd.any():
            line = sheet.frame.index[odd.argmax()]
            raise not_a_count(sheet.numbers[column][line], sheet.place(line, column), listed=True)
    silent = np.full(len(sheet.frame), -1.0)
    counts = [sheet.numbers[column].to_numpy() for column in roles.value] or [-silent]
    forth, back = counts[0], counts[1] if counts[1:] else silent
    drawn = np.zeros(len(forth), bool)
    if roles.choice:
        winners = _chosen_sides(sheet, roles, choices)
        forth, back = np.where(winners == 1, (back, forth), (forth, back))
        drawn = winners < 0
    if roles.draw and not counts[1:]:
        drawn |= _flags(sheet, roles.draw, DRAWN.pattern)
    if drawn.any():
        sheet.notes.append(
            f"Left out {counted(int(drawn.sum()), 'contest')} that neither side won."
        )
    if roles.direction:
        back = np.where(_flags(sheet, roles.direction, "directed"), back, forth)
    return np.where(drawn, silent, forth), np.where(drawn, silent, back)


def _flags(sheet: Sheet, column: str, yes: str) -> Flags:
    """The rows that say yes, 1 or the word `yes`."""
    if column not in sheet.numbers:
        return sheet.text(column).str.fullmatch(yes, case=False).to_numpy(bool)
    numbers = sheet.numbers[column].fillna(0)
    if column in sheet.unread or not numbers.isin([0, 1]).all():
        raise ask(
            f"Column {column!r} of {sheet.name} is not yes or no.",
            {Option("drop", column): "to ignore it"},
        )
    return numbers.to_numpy() == 1


def _links(answers: pd.DataFrame, shape: Shape, unlisted: float) -> Floats:
    """Each pair's rows are summed. A row with no value is a missing cell."""
    turned = {"first": answers["second"], "second": answers["first"], "value": answers["back"]}
    links = pd.concat([answers, answers.assign(**turned)]).query("value != -1")
    sums, counts = _totals(links, "second", shape)
    values = np.full(shape, unlisted)
    values[links["first"], links["second"]] = np.nan
    return np.where(counts > 0, sums, values)


def is_no_count(values: Floats) -> Flags:
    """Which values are negative, fractional or infinite."""
    return (values < 0) | (np.ceil(values) > values) | np.isinf(values)


def not_a_count(value: float, place: str, listed: bool = False) -> InputError:
    fault = (
        f"{place[0].upper()}{place[1:]} is {value:g}, but links and counts can't be negative or "
        "fractional."
    )
    if value < 0:
        return ask(fault, {Option("missing", f"{value:g}"): "if it marks a missing cell"})
    if listed:
        return ask(fault, {Option("weight", "none"): "to count each row once"})
    return InputError(f"{fault} For similarities or distances, use `forms`.")
