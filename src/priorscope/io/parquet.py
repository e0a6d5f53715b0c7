"""Parquet files, if pyarrow is installed."""

from io import BytesIO

from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet, as_sheet, require_cells


def recognises(file: File) -> bool:
    # A table may begin with the gene PAR1.
    return file.content.startswith(b"PAR1") and (
        file.content.endswith(b"PAR1") or b"\0" in file.content[:100]
    )


def parse(file: File, choices: Choices) -> Sheet:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InputError(
            f'{file.name} is a Parquet file. To read it, pip install "priorscope[parquet]".'
        ) from None
    stored = ParquetFile(BytesIO(file.content))
    require_cells(stored.metadata.num_rows * stored.metadata.num_columns, file.name)
    return as_sheet(stored.read(), file.name, first=1)
