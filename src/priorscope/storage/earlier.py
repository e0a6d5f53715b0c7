"""Results that a later one displaced, each kept whole in a folder such as `earlier-1-forms`."""

import re
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from priorscope.errors import InputError

_NAME = re.compile(r"earlier-(\d+)-(\w+)", re.ASCII)
_DRAFT = ".priorscope-earlier"


def copy_aside(folder: Path, kind: str, names: Iterable[str]) -> Path:
    """Copy these files to a new folder inside `folder`, which appears whole or not at all."""
    number = max((number for number, _, _ in _earlier(folder)), default=0) + 1
    draft, place = folder / _DRAFT, folder / f"earlier-{number}-{kind}"
    try:
        shutil.rmtree(draft, ignore_errors=True)  # A killed run may have left one.
        draft.mkdir()
        for name in names:
            if (folder / name).is_file():
                shutil.copyfile(folder / name, draft / name)
        draft.rename(place)
    except OSError as error:
        shutil.rmtree(draft, ignore_errors=True)
        raise InputError(
            f"Can't move the earlier result in {folder} aside: {error.strerror or error}. "
            "It was left as it is, and the new one was not saved."
        ) from error
    return place


def latest_earlier(folder: Path, kinds: Collection[str]) -> Path | None:
    """Where the last result of one of these kinds went, if `folder` has held any."""
    places = [place for _, kind, place in sorted(_earlier(folder)) if kind in kinds]
    return places[-1] if places else None


def _earlier(folder: Path) -> list[tuple[int, str, Path]]:
    matches = (_NAME.fullmatch(path.name) for path in folder.glob("earlier-*"))
    return [(int(match[1]), match[2], folder / match[0]) for match in matches if match]
