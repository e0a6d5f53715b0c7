"""How a table is read: what its user says, and what the reader then settles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from priorscope.errors import InputError, choose, require_count
from priorscope.names import matches
from priorscope.tables.cells import written

# In these, a pair's two orders are different facts.
DIRECTED = ("counts", "links", "confusion")
KINDS = ("features", "similarity", "distance", *DIRECTED)
USE_RELATIONS = "For links or counts from one object to another, use `priorscope relations`."
# No text holds this, so a line that is split by it is one cell.
NO_SEPARATOR = "\0"

_KIND_NAMES = {kind: kind for kind in KINDS} | {"dissimilarity": "distance"}
_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEPARATORS["none"] = NO_SEPARATOR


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
    """The keywords of `read_objects`, checked. One name may stand for a list of one.

    A table that has been read gives them back with `separator`, `decimal`, `names` and `columns`
    settled. Those are given as `like` when new rows are read.
    """

    kind: str | None = None
    transpose: bool = False
    sheet: str | None = None
    names: str | None = None
    objects: Sequence[str] = ()
    drop: Sequence[str] = ()
    labels: Sequence[str] = ()
    missing: Sequence[str] = ()
    standardize: bool = False
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None
    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    like: "Choices | None" = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            self.kind = choose("--kind", self.kind, _KIND_NAMES)
        if self.separator is not None and len(self.separator) != 1:
            self.separator = choose("--separator", self.separator, _SEPARATORS)
        if self.separator and (self.separator in '"\r\n' or self.separator.isalnum()):
            raise InputError(f"--separator can't be {self.separator!r}. Try ',', ';' or tab.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.header is not None:
            self.header = require_count("--header", self.header, least=0)
        self.sheet = None if self.sheet is None else str(self.sheet)
        self.names = None if self.names is None else str(self.names)
        self.objects, self.drop = _listed(self.objects), _listed(self.drop)
        self.labels, self.missing = _listed(self.labels), _listed(self.missing)
        if self.like is not None:
            self.like = _restored(self.like)
            self.missing = tuple(dict.fromkeys([*self.like.missing, *self.missing]))
            if self.header is None and self.like.header == 0:
                self.header = 0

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
        return _changed(self) | {"columns": columns}


def _changed(record: Any) -> dict[str, Any]:
    usual = asdict(type(record)())
    return {name: value for name, value in vars(record).items() if value != usual[name]}


def _restored(like: Any) -> Choices:
    if isinstance(like, Choices):
        return like
    try:
        columns = {name: ColumnType(**own) for name, own in like["columns"].items()}
        return Choices(**{**like, "columns": columns})
    except (TypeError, KeyError):
        raise InputError(
            "like= takes the .choices of a table that was read, or a model's settings['reading']."
        ) from None


def _listed(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(written, given))
    return () if given is None else (written(given),)
