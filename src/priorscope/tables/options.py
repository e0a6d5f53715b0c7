"""What a user may say about a table, to settle what it leaves unclear."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from priorscope.errors import InputError, choose, require_count
from priorscope.tables.cells import written

KINDS = ("features", "similarity", "distance")
_KIND_NAMES = {kind: kind for kind in KINDS} | {"dissimilarity": "distance"}


@dataclass(kw_only=True)
class Options:
    """The keywords of `read_objects`, checked. One name may stand for a list of one."""

    kind: str | None = None
    transpose: bool = False
    sheet: str | None = None
    names: str | None = None
    objects: Sequence[str] = ()
    drop: Sequence[str] = ()
    labels: Sequence[str] = ()
    missing: Sequence[str] = ()
    standardize: bool = False
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.kind is not None:
            self.kind = choose("--kind", self.kind, _KIND_NAMES)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.header is not None:
            self.header = require_count("--header", self.header, least=0)
        self.sheet = None if self.sheet is None else str(self.sheet)
        self.names = None if self.names is None else str(self.names)
        self.objects, self.drop = _listed(self.objects), _listed(self.drop)
        self.labels, self.missing = _listed(self.labels), _listed(self.missing)


def _listed(given: object) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(written, given))
    return () if given is None else (written(given),)
