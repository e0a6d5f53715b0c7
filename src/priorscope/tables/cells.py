"""What one cell says: a number, yes or no, nothing, or a word."""

import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import date, datetime
from numbers import Real
from typing import NamedTuple

from priorscope.names import fold, tidy

_SPREADSHEET_ERRORS = "#N/A #NA #NV #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! #WERT! #ZAHL! #BEZUG!"
_NOT_AVAILABLE = r"? . NA N/A n/a n.a. N.A. NaN nan NAN NaT NULL null <NA> \N <missing> <undefined>"
# These could be categories, so they mean missing only among numbers.
_NO_NUMBER = "- -- --- .. ... none nil missing unknown n.a n.d. nd n/d (null) (blank) k.a. -nan"
_YES = "yes true present ja wahr oui vrai sí si sim verdadero vero да 是"
_NO = "no false absent nein falsch non faux não falso nee нет 否"

MISSING_ANYWHERE = frozenset(["", *_NOT_AVAILABLE.split(), *_SPREADSHEET_ERRORS.split()])
MISSING = frozenset([*map(str.casefold, MISSING_ANYWHERE), *_NO_NUMBER.split()])
YES, NO = frozenset(_YES.split()), frozenset(_NO.split())
# One letter is an answer only if its whole column uses the same pair, or the same tick.
LETTER_PAIRS = (("n", "y"), ("f", "t"))
TICKS = frozenset("x✓✔")

_DASHES = str.maketrans("−–—‐’", "----'")
_DIGITS = r"\d[\d.,]*(?:[ ']\d{3}(?!\d)[\d.,]*)*|[.,]\d+"
_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?(?P<inner_sign>-?)(?P<digits>{_DIGITS})"
    r"(?P<power>[eEdD][-+]?\d+)?(?P<last_sign>-?)"
    r" ?(?P<unit>[%$€£¥]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?[23]?|°)?"
)
_WITH_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
_LONGEST_NUMBER = 60


class Exact(str):
    """A cell that was stored as a number, so that a point in it is surely a decimal point."""


class Quantity(NamedTuple):
    """A number as read with a decimal point and with a decimal comma; NaN where it can't be."""

    point: float
    comma: float
    unit: str = ""


def written(value: object) -> str:
    """A value from a workbook, array or DataFrame as the text of a cell."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Real) and not isinstance(value, bool):
        return "" if math.isnan(value) else Exact(str(value).removesuffix(".0"))
    if isinstance(value, datetime | date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def plain(cell: str) -> str:
    """A cell without stray spaces, full-width forms or typographic dashes."""
    text = tidy(cell)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_DASHES)


def quantity(cell: str) -> Quantity | None:
    """The number in a cell, allowing for thousands marks, accountants' negatives and a unit."""
    if len(cell) > _LONGEST_NUMBER:
        return None
    if isinstance(cell, Exact):
        return Quantity(float(cell), float(cell))
    text = plain(cell).removeprefix("'")
    if text.lstrip("+-").casefold() in ("inf", "infinity", "∞"):
        return Quantity(math.inf, math.inf)
    bracketed = text[:1] == "(" and text[-1:] == ")"
    parts = _QUANTITY.fullmatch(text[1:-1] if bracketed else text)
    if parts is None:
        return None
    signs = parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    scale = "e" + (parts["power"] or "e0")[1:]
    digits = parts["digits"].replace(" ", "").replace("'", "")
    point, comma = (
        float(digits.replace(other, "").replace(mark, ".") + scale)
        if _WITH_MARK[mark].fullmatch(digits)
        else math.nan
        for mark, other in (".,", ",.")
    )
    if math.isnan(point) and math.isnan(comma):
        return None
    unit = parts["currency"] + (parts["unit"] or "")
    divisor = (-1 if bracketed or "-" in signs else 1) * (100 if unit == "%" else 1)
    return Quantity(point / divisor, comma / divisor, unit)


def value_of(cell: str) -> float:
    """The number in a cell that has no column to say which its decimal mark is; NaN if none."""
    number = quantity(cell) or Quantity(math.nan, math.nan)
    return number.comma if math.isnan(number.point) else number.point


def keyword(cell: str) -> str:
    """A short cell in the form in which it is looked up among the words above."""
    text = plain(cell).casefold() if len(cell) <= _LONGEST_NUMBER else cell
    return text if text in MISSING else text.removesuffix(".")


def usual_spellings(texts: Sequence[str], counts: Sequence[int]) -> list[str]:
    """Give "Red", "red" and "red." their commonest spelling. Short codes, as Aa and AA, differ."""

    def oddity(index: int) -> tuple[int, bool]:
        text = texts[index]
        return -counts[index], text.isupper() or text != plain(text).removesuffix(".")

    keys = [fold(keyword(text)) if 2 < len(text) <= _LONGEST_NUMBER else text for text in texts]
    usual: dict[str, str] = {}
    for index in sorted(range(len(texts)), key=oddity):
        usual.setdefault(keys[index], texts[index])
    return [usual[key] for key in keys]


def sort_of(cell: str) -> str:
    """A cell's sort: blank, number, answer, letter, measure (with a unit, or a date) or word."""
    key = keyword(cell)
    if key in MISSING:
        return "blank"
    if key in YES or key in NO:
        return "answer"
    if key in TICKS or any(key in pair for pair in LETTER_PAIRS):
        return "letter"
    if number := quantity(cell):
        return "measure" if number.unit else "number"
    return "measure" if re.match(r"\d+[-/.:]\d+[-/.:]\d", key) else "word"
