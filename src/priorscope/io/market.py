"""Matrix Market files."""

import re
from io import BytesIO

from priorscope.errors import InputError
from priorscope.io.arrays import Arrays
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells

_NUMBERS = {"pattern": 0, "complex": 2}


def recognises(file: File) -> bool:
    return file.opening[:14].casefold() == "%%matrixmarket" or file.suffix == ".mtx"


def parse(file: File, choices: Choices) -> Arrays:
    from scipy.io import mminfo, mmread

    start = re.match(rb"(\s*%.*\n)*", file.utf8)
    head = start[0] if start else b""
    # Fortran writes an exponent with D.
    body = file.utf8[len(head) :].translate(bytes.maketrans(b"dD", b"ee")) + b"\n"
    try:
        _, _, entries, layout, field, _ = mminfo(BytesIO(head + body[:1_000]))
        require_cells(entries, file.name)
        # SciPy reads a number only as far as it can, and then skips the rest of the line.
        letters = b"" if field == "integer" else b".eEnaNAifIF"
        stray = body.translate(None, b"0123456789+- \t\r\n" + letters)
        width = 2 * (layout == "coordinate") + _NUMBERS.get(field, 1)
        if stray or any(
            len(line.split()) not in (0, width) for line in body[:2_000].strip().split(b"\n")[1:-1]
        ):
            raise ValueError(f"its entries are not the plain {field} numbers that it declares")
        return {"data": mmread(BytesIO(head + body))}
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file.name} is not a readable sparse matrix: {error}.") from None
