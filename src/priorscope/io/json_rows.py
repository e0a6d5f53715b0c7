"""JSON: a list of rows, an object of columns, or one object on each line."""

import json
import re
from typing import Any

import pandas as pd

from priorscope.errors import InputError
from priorscope.io.text import File
from priorscope.tables.choices import Choices
from priorscope.tables.sheet import Sheet, as_sheet


def recognises(file: File) -> bool:
    opens = re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*[-\d]', file.opening)
    return bool(opens) or file.suffix in (".json", ".jsonl", ".ndjson")


def parse(file: File, choices: Choices) -> Sheet:
    values = _values(file)
    content: Any = values[0] if len(values) == 1 else values
    if isinstance(content, dict) and not any(isinstance(v, list | dict) for v in content.values()):
        content = [content]
    try:
        # This is what pandas writes with orient="split".
        split = isinstance(content, dict) and content.keys() - {"index"} == {"columns", "data"}
        frame = pd.DataFrame(**content) if split else pd.DataFrame(content)
    except (ValueError, TypeError) as error:
        raise InputError(f"{file.name} does not hold a list of rows ({error}).") from None
    return as_sheet(frame, file.name, first=1)


def _values(file: File) -> list[Any]:
    """The one value in a file, or the one on each line."""
    by_line = re.match(r"\s*(\{.*\}|\[.*\])[ \t]*\n", file.opening)
    values = []
    for before, text in enumerate(file.text.split("\n") if by_line else [file.text]):
        try:
            values += [json.loads(text)] if text.strip() else []
        except json.JSONDecodeError as error:
            place = f"Line {before + error.lineno} of {file.name}"
            raise InputError(f"{place} is not valid JSON: {error.msg}.") from None
    return values
