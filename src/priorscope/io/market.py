"""Matrix Market files."""

from io import BytesIO

from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.io.variables import Variables
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import require_cells


def recognises(file: File) -> bool:
    return file.opening[:14].casefold() == "%%matrixmarket" or file.suffix == ".mtx"


def read(file: File, choices: Choices) -> Variables:
    from scipy.io import mminfo, mmread

    content = file.text.encode() + b"\n"
    try:
        require_cells(mminfo(BytesIO(content))[2], file.name)
        return {"data": mmread(BytesIO(content))}
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file.name} is not a readable sparse matrix: {error}") from None
