"""One sheet of a workbook: .xlsx, .xls or .ods."""

import re
from io import BytesIO
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from priorscope.errors import InputError, Option
from priorscope.io.header import Rows
from priorscope.io.layout import find_layout, rows_of
from priorscope.io.text import File
from priorscope.names import listing, locate, matches
from priorscope.tables.cells import cell_type
from priorscope.tables.choices import Choices, ask
from priorscope.tables.sheet import Sheet, require_cells

MAX_WORKBOOK_CELLS = 20_000_000

# calamine tells nothing of formulas or hidden rows, and allocates a sheet's whole rectangle.
_FILLED = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA = re.compile(rb'<c r="([A-Z]+\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?')
_HIDDEN = re.compile(rb'<(?:row|col) [^>]*\bhidden="(?:1|true)"')


def recognises(file: File) -> bool:
    is_xls = file.content.startswith(b"\xd0\xcf\x11\xe0")
    is_ods = bool(file.members) and b"opendocument.spreadsheet" in file.content[:200]
    return is_xls or is_ods or "xl/workbook.xml" in file.members


def parse(file: File, choices: Choices) -> Sheet:
    rows, notes = read_rows(file, choices)
    return find_layout(rows, file.name, choices, notes).sheet()


def read_rows(file: File, choices: Choices) -> tuple[Rows, list[str]]:
    """The sheet asked for, or else the first with a table. Formulas give their saved values."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(BytesIO(file.content))
    except CalamineError as error:
        raise InputError(
            f"{file.name} is damaged, has a password, or is no Excel workbook ({error}). Save the "
            "table as CSV."
        ) from None
    sheets = [own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet]
    titles = [own.name for own in sheets]
    wanted = choices.sheet_among(titles)
    if wanted is None:
        shown = [own.name for own in sheets if own.visible == SheetVisibleEnum.Visible] or titles
    elif wanted.isdecimal() and 0 < int(wanted) <= len(titles) and not matches([wanted], titles)[0]:
        shown = [titles[int(wanted) - 1]]
    else:
        shown = [titles[locate([wanted], titles, "sheet")[0]]]
    title = _first_table(book, shown, file) if shown[1:] else shown[0]
    worksheet, markup = _load(book, title, file)
    rows = rows_of(worksheet.to_python(skip_empty_area=False))
    if not rows:
        raise InputError(f"Sheet {title!r} of {file.name} is empty.")
    notes = _check_formulas(markup, file)
    if wanted is None and titles[1:]:
        notes.append(f"Read sheet {title!r}, not {listing(t for t in titles if t != title)}.")
    if b"hidden=" in markup and _HIDDEN.search(markup):
        notes.append("The sheet's hidden rows and columns were read like the others.")
    if "mimetype" not in file.members:
        _fill_merged(rows, worksheet.merged_cell_ranges)
    return rows, notes


def _load(book: Any, title: str, file: File) -> tuple[Any, bytes]:
    """A sheet that is within the limit, and its XML if it has any."""
    markup = _markup(file, title) if "xl/workbook.xml" in file.members else b""
    require_cells(markup.count(b"</c>"), file.name, MAX_WORKBOOK_CELLS)
    cells = _FILLED.findall(markup)
    width = max(map(_column, {letters for letters, _ in cells}), default=0)
    height = max(map(int, {number for _, number in cells}), default=0)
    require_cells(width * height, file.name, MAX_WORKBOOK_CELLS)
    return book.get_sheet_by_name(title, load_merged_cells="mimetype" not in file.members), markup


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _markup(file: File, title: str) -> bytes:
    with ZipFile(BytesIO(file.content)) as archive:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        [sheet] = (own for own in book.iterfind(".//{*}sheet") if own.get("name") == title)
        [key] = (value for name, value in sheet.items() if name.endswith("}id"))
        [path] = (link.attrib["Target"] for link in links if link.get("Id") == key)
        return archive.read(path[1:] if path.startswith("/") else f"xl/{path}")


def _first_table(book: Any, titles: list[str], file: File) -> str:
    """The first sheet with a fair share of numbers, unless another is laid out just as it is."""
    tops = {title: _load(book, title, file)[0].to_python(nrows=40) for title in titles}
    tops = {title: [*rows_of(top).values()] for title, top in tops.items()}
    # Numbers count for far more than words, which a sheet of notes has too.
    weights = {"blank": 0.0, "word": 0.02}
    sizes = {
        title: sum(weights.get(cell_type(cell), 1) for row in top for cell in row[:20])
        for title, top in tops.items()
    }
    tables = [title for title in titles if sizes[title] >= max(sizes.values()) / 4]
    twins = [title for title in tables if tops[title][:1] == tops[tables[0]][:1]]
    if twins[1:] and sizes[twins[0]]:
        raise ask(
            f"The sheets {listing(twins)} of {file.name} hold like tables.",
            {Option("sheet", twins[0]): "or the like to choose"},
            "To average raters, save each as a file in one folder.",
        )
    return tables[0]


def _check_formulas(markup: bytes, file: File) -> list[str]:
    """A program that can't compute a formula saves it with no value, or saves 0 for every one."""
    formulas = _FORMULA.findall(markup) if b"<f" in markup else []
    cure = "Open the workbook in a spreadsheet program, recalculate it and save it."
    if {value for *_, value in formulas} == {b"0"}:
        with ZipFile(BytesIO(file.content)) as archive:
            if re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")):
                raise InputError(f"The formulas in {file.name} were never computed. {cure}")
    empty = [
        place.decode() for place, own, value in formulas if not value and b't="str"' not in own
    ]
    return [
        f"Formulas such as the one in {place} have no saved value, and are missing. {cure}"
        for place in empty[:1]
    ]


def _fill_merged(rows: Rows, ranges: Any) -> None:
    """A merged cell's value holds for every row that it covers; a number also for every column."""
    for (top, left), (bottom, right) in ranges:
        if left < len(rows.get(top + 1, ())):
            value = rows[top + 1][left]
            is_number = cell_type(value) == "number" and left > 0
            stop = min(right + 1, len(rows[top + 1])) if is_number else left + 1
            for line in filter(rows.__contains__, range(top + 1, bottom + 2)):
                rows[line][left:stop] = [value] * (stop - left)
