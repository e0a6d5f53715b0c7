"""One sheet of an Excel workbook."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from priorscope.errors import InputError
from priorscope.io.header import Rows, extent
from priorscope.io.layout import find_layout
from priorscope.io.text import File
from priorscope.names import listing, locate, matches
from priorscope.tables.cells import as_cell, sort_of
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet, require_cells

MAX_WORKBOOK_CELLS = 20_000_000

# openpyxl gives merged cells, hidden rows and formulas only by loading every cell as an object.
_MERGED = re.compile(r'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(r'<(row|col) ([^>]*\bhidden="(?:1|true)"[^>]*)>')
_FORMULA = re.compile(r'<c r="([A-Z]+\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?')


def recognises(file: File) -> bool:
    return "xl/workbook.xml" in file.members


def read(file: File, choices: Choices) -> Sheet:
    rows, notes = read_rows(file, choices)
    return find_layout(rows, file.name, choices, notes).sheet()


def read_rows(file: File, choices: Choices | None = None) -> tuple[Rows, list[str]]:
    """The sheet asked for, or else the first with a table. Formulas give their saved values."""
    from openpyxl import load_workbook

    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions, which don't bear on values.
        warnings.simplefilter("ignore")
        book = load_workbook(BytesIO(file.content), read_only=True, data_only=True)
        wanted = (choices or Choices()).sheet_among(book.sheetnames)
        chosen, notes = _choose(book.worksheets, wanted, file.name)
        markup = _markup(file, chosen.title)
        require_cells(markup.count("<c "), file.name, MAX_WORKBOOK_CELLS)
        rows = _rows(chosen, file.name)
    if not rows:
        raise InputError(f"Sheet {chosen.title!r} of {file.name} is empty.")
    width = max(map(len, rows.values()))
    require_cells(len(rows) * width, file.name, MAX_WORKBOOK_CELLS)
    rows = {number: row + [""] * (width - len(row)) for number, row in rows.items()}
    notes += _blank_uncomputed(
        rows, markup, bool(book.calculation and book.calculation.fullCalcOnLoad)
    )
    _fill_merged(rows, markup)
    return rows, [*notes, *_hidden_notes(markup, rows, width)]


def _markup(file: File, title: str) -> str:
    """The XML of the sheet with this title."""
    with ZipFile(BytesIO(file.content)) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(f"xl/{part}"))
            for part in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        [sheet] = (own for own in book.iterfind(".//{*}sheet") if own.get("name") == title)
        [key] = (value for name, value in sheet.items() if name.endswith("}id"))
        [path] = (link.attrib["Target"] for link in links if link.get("Id") == key)
        return archive.read(path[1:] if path.startswith("/") else f"xl/{path}").decode(
            errors="replace"
        )


def _rows(worksheet: Any, name: str, most: int | None = None) -> Rows:
    # The size that a sheet declares is often wrong.
    worksheet.reset_dimensions()
    rows, count = {}, 0
    for number, values in enumerate(islice(worksheet.iter_rows(values_only=True), most), 1):
        cells = list(map(as_cell, values))
        if length := extent(cells):
            rows[number] = cells[:length]
            require_cells(count := count + length, name, MAX_WORKBOOK_CELLS)
    return rows


def _choose(worksheets: list[Any], wanted: str | None, name: str) -> tuple[Any, list[str]]:
    titles = [worksheet.title for worksheet in worksheets]
    if wanted is not None:
        numbered = wanted.isdecimal() and 0 < int(wanted) <= len(titles)
        if numbered and not matches([wanted], titles)[0]:
            return worksheets[int(wanted) - 1], []
        return worksheets[locate([wanted], titles, "sheet")[0]], []
    if len(worksheets) == 1:
        return worksheets[0], []
    visible = [sheet for sheet in worksheets if sheet.sheet_state == "visible"] or worksheets
    # Numbers count for far more than words, which a sheet of notes has too.
    weights = {"blank": 0.0, "word": 0.02}
    sizes = [
        sum(weights.get(sort_of(c), 1) for row in _rows(own, name, 40).values() for c in row[:20])
        for own in visible
    ]
    chosen = next(own for own, size in zip(visible, sizes, strict=True) if size >= max(sizes) / 4)
    others = listing(title for title in titles if title != chosen.title)
    return chosen, [f"Read sheet {chosen.title!r}, not {others}; --sheet chooses another."]


def _blank_uncomputed(rows: Rows, markup: str, computed_on_opening: bool) -> list[str]:
    """A program that can't compute a formula saves it with no value, or saves 0 for every one."""
    from openpyxl.utils import coordinate_to_tuple

    formulas = _FORMULA.findall(markup) if "<f" in markup else []
    zeroed = computed_on_opening and all(value in ("", "0") for *_, value in formulas)
    places = [at for at, own, value in formulas if zeroed or not (value or 't="str"' in own)]
    for row, column in map(coordinate_to_tuple, places):
        if column <= len(rows.get(row, ())):
            rows[row][column - 1] = ""
    return [
        f"Formulas such as the one in {place} have no saved value, and were read as missing. "
        "Open the workbook in a spreadsheet program, recalculate it and save it."
        for place in places[:1]
    ]


def _fill_merged(rows: Rows, markup: str) -> None:
    """A merged cell's value holds for every row that it covers; a number also for every column."""
    from openpyxl.utils import range_boundaries

    for left, top, right, bottom in map(range_boundaries, _MERGED.findall(markup)):
        if left <= len(rows.get(top, ())):
            value = rows[top][left - 1]
            right = min(right, len(rows[top])) if sort_of(value) == "number" and left > 1 else left
            for number in filter(rows.__contains__, range(top, bottom + 1)):
                rows[number][left - 1 : right] = [value] * (right - left + 1)


def _hidden_notes(markup: str, rows: Rows, width: int) -> Iterator[str]:
    from openpyxl.utils import get_column_letter

    hidden: dict[str, list[str]] = {"row": [], "column": []}
    for tag, attributes in _HIDDEN.findall(markup) if "hidden=" in markup else ():
        places = [int(place) for place in re.findall(r'\b(?:r|min|max)="(\d+)"', attributes)]
        if tag == "row":
            hidden["row"] += [str(place) for place in places if place in rows]
        else:
            hidden["column"] += map(
                get_column_letter, range(min(places), min(max(places), width) + 1)
            )
    for side, names in hidden.items():
        if names:
            yield f"The sheet's hidden {side}s were read like the others: {listing(names)}."
