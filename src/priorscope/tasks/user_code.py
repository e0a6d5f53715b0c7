"""Telling a user's own code from ours and from installed libraries."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class UserCode(str):
    """The part of a task's key that names a user's learner or prior.

    Such code can read files and call anything, so an equal name doesn't prove equal behaviour.
    """


def is_ours(module_name: str) -> bool:
    return module_name.partition(".")[0] == "priorscope"


def users_file(module: object) -> str | None:
    """The source file of a module that is neither ours nor installed."""
    # Not getattr, which would make a lazy module load.
    variables = getattr(module, "__dict__", {})
    file = str(variables.get("__file__"))
    installed = "site-packages" in file or "dist-packages" in file
    if installed or file.startswith(_STANDARD_LIBRARY) or is_ours(str(variables.get("__name__"))):
        return None
    return file if file.endswith(".py") else None


def users_modules() -> list[Path]:
    """The files of the user's modules that have been imported, other than the main script."""
    main = users_file(sys.modules.get("__main__"))
    files = {users_file(module) for module in list(sys.modules.values())}
    return [Path(file).absolute() for file in files if file and file != main]


def files_digest(paths: Iterable[Path]) -> str:
    """A hash of these files' contents, which also changes if one can't be read."""
    digest = hashlib.sha256()
    for path in sorted(paths):
        with suppress(OSError):
            digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
