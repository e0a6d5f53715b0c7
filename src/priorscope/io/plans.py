"""Reading a sweep's plan."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

from priorscope.errors import InputError
from priorscope.io.text import read_text


def read_plan(path: str | PathLike[str]) -> dict[str, Any]:
    """The settings in a TOML file, in any text encoding."""
    try:
        plan = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{Path(path).name} is not valid TOML: {error}. Write one setting to a line, with "
            'words in quotes, as in protocol = "matched" or objects = [5, 10].'
        ) from None
    if not plan:
        raise InputError(
            f"{Path(path).name} has no settings. Add a line such as objects = [5, 10]."
        )
    return plan
