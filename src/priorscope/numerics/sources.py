"""The source files that a kernel's machine code can depend on."""

import hashlib
import re
from functools import cache
from pathlib import Path

# A kernel sees only globals, so imports inside functions don't matter.
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)", re.MULTILINE)


@cache
def sources_digest(folder: Path) -> str:
    """A hash of the compiled modules in `folder`, and of all they import from their package."""
    package = folder
    while (package.parent / "__init__.py").exists():
        package = package.parent
    texts = {path: path.read_bytes() for path in _modules(folder)}
    # Where kernels call their arguments' methods, any module of the folder may supply one.
    whole = any(b"overload_method" in text for text in texts.values())
    waiting = [
        path
        for path, text in texts.items()
        if whole or (path.parent == folder and b"numerics.jit" in text)
    ]
    found: dict[Path, bytes] = {}
    while waiting:
        path = waiting.pop()
        if path not in found:
            found[path], imported = _read(path, package)
            waiting += imported
    return hashlib.sha256(b"".join(found[path] for path in sorted(found))).hexdigest()[:12]


@cache
def _read(path: Path, package: Path) -> tuple[bytes, list[Path]]:
    """A module's hash and imports. Read once, since an upgrade leaves loaded code as it was."""
    source = path.read_bytes()
    imported = []
    for name in _IMPORT.findall(source):
        first, *rest = name.decode().split(".")
        if first == package.name:
            imported += _modules(package.joinpath(*rest))
        elif not first:  # A relative import could lead anywhere in the package.
            imported += _modules(package)
    return hashlib.sha256(source).digest(), imported


def _modules(place: Path) -> list[Path]:
    """The files of the package, plain folder or module at `place`."""
    if place.is_dir():
        paths = list(place.glob("**/*.py" if (place / "__init__.py").exists() else "*.py"))
    else:
        paths = [place.with_suffix(".py")]
    return [path for path in paths if path.is_file()]
