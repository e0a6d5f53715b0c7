"""How a table is read: what its user says, and what the reader then settles."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from priorscope.errors import InputError, Option, choose, require_count
from priorscope.names import matches
from priorscope.tables.cells import written

# In these, a pair's two orders are different facts.
DIRECTED = ("counts", "links", "confusion")
# These are answers that people gave, from which similarities are worked out.
TASKS = ("sorts", "triplets")
KINDS = ("features", "similarity", "distance", *DIRECTED, *TASKS)
ROLES = ("objects", "rater", "group", "feature", "pile", "value", "choice", "draw", "direction")
# As a name in `keep`, this takes every value and column as data.
KEEP_ALL = "all"
USE_RELATIONS = "For links or counts from one object to another, use `priorscope relations`."
# No text holds this, so a line that is split by it is one cell.
NO_SEPARATOR = "\0"
# Any run of spaces and tabs.
SPACES = " "

_KIND_NAMES = {kind: kind for kind in KINDS} | {"dissimilarity": "distance"}
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEPARATORS["none"] = NO_SEPARATOR
_ROLE_NAMES = {role: role for role in ROLES} | {"object": "objects", "winner": "choice"}


def ask(doubt: str, answers: Mapping[Option, str], remark: str = "") -> InputError:
    """The refusal for what the data don't settle. `answers` says when each option is right."""
    parts: list[Any] = [doubt]
    for place, (option, when) in enumerate(answers.items()):
        joint = " Use " if not place else ", or " if place == len(answers) - 1 else ", "
        parts += [joint, option, f" {when}"]
    return InputError(*parts, f". {remark}".rstrip())


def ask_absent(doubt: str) -> InputError:
    return ask(
        doubt,
        {Option("absent", "zero"): "if the rest are 0", Option("absent", "missing"): "if not"},
    )


@dataclass(frozen=True)
class ColumnType:
    """What a column holds: "number", "text", "date", "answer" (yes or no) or "tick".

    `words` are the words for no and yes, or a text column's categories if it has few.
    """

    kind: str = "number"
    unit: str = ""
    decimal: str = ""
    thousands: bool = False
    day_first: bool | None = None
    words: Sequence[str] = ()

    def __str__(self) -> str:
        order = {True: " with the day first", False: " with the month first", None: ""}
        return {
            "number": f"numbers in {self.unit}" if self.unit else "numbers with no unit",
            "date": f"dates{order[self.day_first]}",
            "answer": "yes or no",
            "tick": "ticks and blanks",
        }.get(self.kind, self.kind)


@dataclass(kw_only=True)
class Choices:
    """The readers' keywords, checked. One name may stand for a list of one.

    A table that has been read gives them back with `separator`, `decimal`, `names`, `roles` and
    `columns` settled. Those are saved with a model, and given as `like` when new rows are read.
    """

    kind: str | None = None
    transpose: bool = False
    sheet: str | None = None
    names: str | None = None
    roles: Any = None
    group_by: str | None = None
    objects: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    labels: Sequence[str] = ()
    missing: Sequence[str] = ()
    absent: str | None = None
    standardize: bool = False
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None
    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    like: "Choices | None" = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            self.kind = choose(Option("kind"), self.kind, _KIND_NAMES)
        if self.absent is not None:
            self.absent = choose(Option("absent"), self.absent, {m: m for m in ("zero", "missing")})
        if self.separator is not None and len(self.separator) != 1:
            self.separator = choose(Option("separator"), self.separator, _SEPARATORS)
        if self.separator and (self.separator in '"\r\n' or self.separator.isalnum()):
            raise InputError(Option("separator"), f" can't be {self.separator!r}. Try ';' or tab.")
        if self.decimal not in (None, ".", ","):
            raise InputError(Option("decimal"), f" must be '.' or ',', not {self.decimal!r}.")
        if self.header is not None:
            self.header = require_count(Option("header"), self.header, least=0)
        self.sheet = None if self.sheet is None else str(self.sheet)
        self.names = None if self.names is None else str(self.names)
        self.roles = _by_role(self.roles)
        named = [self.group_by, *self.roles.pop("group", ())]
        self.group_by = next((str(column) for column in named if column is not None), None)
        for name in ("objects", "drop", "keep", "labels", "missing"):
            setattr(self, name, _listed(getattr(self, name)))
        if self.like is not None:
            self.like = _restored(self.like)
            self.missing = tuple(dict.fromkeys([*self.like.missing, *self.missing]))
            self.keep = tuple(dict.fromkeys([*self.like.keep, *self.keep]))
            if self.header is None and self.like.header == 0:
                self.header = 0

    def keeps(self, name: str) -> bool:
        """Whether the user says that this value, column, row or rater is data as it stands."""
        kept = [*self.keep, *(part for names in self.keep for part in names.split(","))]
        return KEEP_ALL in kept or any(matches(kept, [name]))

    def trained(self, columns: Sequence[str]) -> dict[str, ColumnType]:
        """The types that these columns had in the table that this one is `like`."""
        known = self.like.columns if self.like else {}
        pairs = zip(known.values(), matches(list(known), columns), strict=True)
        return {columns[places[0]]: own for own, places in pairs if places}

    def heads(self, cells: Sequence[str]) -> bool:
        """Whether a row has most of the names of the columns of the table that this is `like`."""
        if self.like is None or ("".join(self.like.columns).isdecimal() and not self.like.header):
            return False
        return len(self.trained(cells)) > len(self.like.columns) / 2

    def sheet_among(self, titles: Sequence[str]) -> str | None:
        """The sheet asked for, or else the training file's if there is one of that name."""
        trained = self.like and self.like.sheet
        return self.sheet or (trained if trained and matches([trained], titles)[0] else None)

    def to_dict(self) -> dict[str, Any]:
        """What differs from the defaults, as plain data to save with a model."""
        columns = {name: _changed(own) for name, own in self.columns.items()}
        return _changed(self) | {"columns": columns, "keep": list(self.keep)}


def _changed(record: Any) -> dict[str, Any]:
    usual = asdict(type(record)())
    return {name: value for name, value in vars(record).items() if value != usual[name]}


def _restored(like: Any) -> Choices:
    if isinstance(like, Choices):
        return like
    try:
        columns = {name: ColumnType(**own) for name, own in like["columns"].items()}
        # With no `keep`, the training table was never screened, so new rows are not either.
        return Choices(**{"keep": KEEP_ALL, **like, "columns": columns})
    except (TypeError, KeyError):
        raise InputError(
            "like= takes the .choices of a table that was read, or a model's settings['reading']."
        ) from None


def _listed(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(written, given))
    return () if given is None else (written(given),)


def _by_role(given: Any) -> dict[str, tuple[str, ...]]:
    """The columns of each role, from a mapping or from texts such as "objects=left,right"."""
    if not isinstance(given, Mapping):
        texts = [part for text in _listed(given) for part in re.split(r"[,; ]+(?=\w+=)", text)]
        if not all("=" in text for text in texts):
            raise InputError("Write ", Option("roles"), " as ROLE=COLUMN, as in rater=subject.")
        given = dict(text.split("=", 1) for text in texts)
    return {choose("role", role, _ROLE_NAMES): _listed(own) for role, own in given.items()}
