"""What one cell says: a number, yes or no, nothing, or a word."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import NamedTuple

from priorscope.names import fold, tidy
from priorscope.tables.dates import DATE

# A cell that was stored as a number stays one, so that a point in it is surely a decimal point.
Cell = str | float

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
CLOCK_UNIT = "h:m:s"

_DASHES = str.maketrans("−–—‐’", "----'")
# Most numbers are written so, and then a point can't be a mark between thousands.
_SIMPLE = re.compile(r"-?[0-9]+(?P<fraction>\.(?:[0-9]{1,2}|[0-9]{4,}))?")
# jsPsych saves the answer to a survey's one question as {"Q0":3}.
_SURVEY = re.compile(r'\{"\w+": ?"?(-?[\d.]+)"?\}')
# A point of a rating scale with its label: "7 - Very similar", "7 Identical" or "Identical (7)".
_NUMBER_FIRST = re.compile(r"(?P<number>[-+]?\d{1,3})(?: ?[-=:.)(] ?| )[^\W\d]\D*")
_NUMBER_LAST = re.compile(r"[^\W\d]\D*\((?P<number>[-+]?\d{1,3})\)")
_CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_QUANTITY = re.compile(
    r"(?P<sign>[-+]?) ?(?P<currency>[$€£¥]?) ?(?P<inner_sign>-?)"
    r"(?P<digits>\d[\d.,]*(?:[ ']\d{3}(?!\d)[\d.,]*)*|[.,]\d+)"
    r"(?P<power>[eEdD][-+]?\d+)?(?P<last_sign>-?)"
    r"(?P<space> ?)(?P<unit>[%$€£¥]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?[23]?|°)?"
)
_KNOWN_UNIT = re.compile(
    r"[%$€£¥°].*|.+/.+|[kKcdmμnM]?(?:[mgls]|Hz|Pa|Wh|cal|mol)[23]?|[kKMGT]B|[km][VWJAL]|h|y|px|dB"
    r"|(?i:kg|km|cm|min|sec|hr|yr|year|day|week|month|lb|oz|ft|in|mi|mph|kph|bpm|ppm|deg|eur|usd)s?"
)
_WITH_MARK = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}
# Letter case is the meaning in genotypes, as AABB, aabb and A/a, and in symbols, as BRCA1.
_CODE = re.compile(r".{0,2}|(?:(.)/?\1\W?)+|.*[^\W\d]\d.*", re.IGNORECASE)
_LONGEST_NUMBER = 60


class Quantity(NamedTuple):
    """A number as read with a decimal point and with a decimal comma; NaN where it can't be."""

    point: float
    comma: float
    unit: str = ""


def as_cell(value: object) -> Cell:
    """A value from a workbook, array or DataFrame as a number or text. A time is in seconds."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float) and not math.isnan(value):
        return float(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        # A long identifier would lose digits as a float.
        return float(value) if abs(float(value)) < 2**53 else written(value)
    if isinstance(value, time):
        return value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    if isinstance(value, timedelta):
        return value.total_seconds()
    return written(value)


def written(value: object) -> str:
    """A value as the text of a cell."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float | Real) and not isinstance(value, bool):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def plain(cell: str) -> str:
    """A cell without stray spaces, full-width forms or typographic dashes."""
    text = tidy(cell)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_DASHES)


def is_filled(cell: Cell) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else not math.isnan(cell)


def keyword(cell: Cell) -> str:
    """A short cell in the form in which it is looked up among the words above."""
    text = cell if isinstance(cell, str) else written(cell)
    text = plain(text).casefold() if len(text) <= _LONGEST_NUMBER else text
    return text if text in MISSING else text.removesuffix(".")


def quantity(cell: Cell) -> Quantity | None:
    """The number in a cell, allowing for thousands marks, accountants' negatives and a unit."""
    if not isinstance(cell, str):
        return Quantity(cell, cell)
    # No number but infinity starts with a letter.
    if len(cell) > _LONGEST_NUMBER or (cell[:1].isalpha() and cell[0] not in "iI"):
        return None
    simple = _SIMPLE.fullmatch(cell)
    if simple:
        return Quantity(float(cell), math.nan if simple["fraction"] else float(cell))
    text = plain(cell).removeprefix("'")
    text = _SURVEY.sub(r"\1", text) if text[:1] == "{" else text
    if text.lstrip("+-").casefold() in ("inf", "infinity", "∞"):
        return Quantity(math.inf, math.inf)
    clock = _CLOCK.fullmatch(text)
    if clock:
        seconds = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
        return Quantity(seconds, seconds, CLOCK_UNIT)
    bracketed = text[:1] == "(" and text[-1:] == ")"
    parts = _QUANTITY.fullmatch(text[1:-1] if bracketed else text)
    if parts is None or (parts["digits"].isdecimal() and _is_code(parts)):
        return None
    digits = parts["digits"].replace(" ", "").replace("'", "")
    power = "e" + (parts["power"] or "e0")[1:]
    point, comma = (
        float(digits.replace(other, "").replace(mark, ".") + power)
        if _WITH_MARK[mark].fullmatch(digits)
        else math.nan
        for mark, other in (".,", ",.")
    )
    if math.isnan(point) and math.isnan(comma):
        return None
    unit = parts["currency"] + (parts["unit"] or "")
    negative = bracketed or "-" in parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    divisor = (-1 if negative else 1) * (100 if unit == "%" else 1)
    return Quantity(point / divisor, comma / divisor, unit)


def _is_code(parts: re.Match[str]) -> bool:
    """Whether what follows a whole number makes it a label, as in 2D4, 5- and 2a."""
    letters = parts["unit"] and not parts["space"] and not _KNOWN_UNIT.fullmatch(parts["unit"])
    return bool(letters or parts["last_sign"] or (parts["power"] or "e")[0] in "dD")


def value_of(cell: Cell) -> float:
    """The number in a cell that has no column to say which its decimal mark is; NaN if none."""
    number = quantity(cell) or Quantity(math.nan, math.nan)
    return number.comma if math.isnan(number.point) else number.point


def scale_point(cell: Cell) -> float | None:
    """The number in a cell that also has a label."""
    text = plain(cell) if isinstance(cell, str) and len(cell) <= _LONGEST_NUMBER else ""
    labelled = _NUMBER_FIRST.fullmatch(text) or _NUMBER_LAST.fullmatch(text)
    return float(labelled["number"]) if labelled else None


def proven_marks(cells: Iterable[Cell]) -> str:
    """The decimal marks without which some of these cells are no numbers: "", ".", "," or ".,"."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    pointed = (quantity(text) for text in texts if "." in text or text.count(",") > 1)
    commas = (quantity(text) for text in texts if "," in text or text.count(".") > 1)
    point = any(number and math.isnan(number.comma) for number in pointed)
    return "." * point + "," * any(number and math.isnan(number.point) for number in commas)


@lru_cache(maxsize=2**12)
def cell_type(cell: Cell) -> str:
    """One of blank, number, answer, letter, measure (with a unit, or a date) or word."""
    key = keyword(cell)
    if key in MISSING:
        return "blank"
    if key in YES or key in NO:
        return "answer"
    if key in TICKS or any(key in pair for pair in LETTER_PAIRS):
        return "letter"
    number = quantity(cell)
    if number:
        return "measure" if number.unit else "number"
    return "measure" if DATE.fullmatch(key) else "word"


def usual_spellings(
    texts: Sequence[str], counts: Sequence[int], known: Sequence[str] = ()
) -> list[str]:
    """Give "Red", "red" and "red." one spelling: the `known` one, or else the commonest."""
    uses = dict(zip(texts, counts, strict=True)) | dict.fromkeys(known, math.inf)
    groups = defaultdict(list)
    for text in uses:
        groups[fold(keyword(text))].append(text)
    usual: dict[str, str] = {}
    for key, group in groups.items():
        cased = all(t in (t.lower(), t.upper(), t.title(), t.capitalize()) for t in group)
        # Were they the column's only categories, case would be all that it records.
        if len(group) > 1 and len(groups) > 1 and cased and not _is_symbol(key, group):
            best = min(group, key=lambda t: (-uses[t], t.isupper() or t != plain(t).rstrip(".")))
            usual |= {text: best for text in group if text not in known}
    return [usual.get(text, text) for text in texts]


def _is_symbol(key: str, spellings: list[str]) -> bool:
    coded = key not in YES | NO and all(_CODE.fullmatch(text) for text in spellings)
    return coded or len(key) > _LONGEST_NUMBER
