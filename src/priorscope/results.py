"""What every result can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

# The verdicts on forms, of covariances and of relations alike.
FITS, NO_STRUCTURE, NO_FORM_FITS = "a form fits", "no structure", "no form fits"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC):
    """A finished analysis. Subclasses are frozen dataclasses, saved as `storage/schema` declares.

    `kind` names the result in saved files, and the module of `priorscope.report` that draws it.
    `notes` say what was read, what was left out, and what should not be trusted.
    """

    kind: ClassVar[str]

    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        freeze_arrays(self)

    @abstractmethod
    def summary(self) -> str:
        """The finding, in a sentence or two."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The main table, labelled with the user's own names."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The keys that this result adds to `result.json`."""

    def overview(self) -> pd.DataFrame:
        """The table that is shown under the summary: by default, the main one."""
        return self.to_frame()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the main figure on the Matplotlib axes `ax`, or on new ones, and return them.

        Several panels divide the room that `ax` had, and `ax` becomes the first.
        """
        from priorscope.report.folder import drawing_module

        return drawing_module(self).plot(self, ax)

    def save(self, folder: str | PathLike[str]) -> Path:
        """Write the result, its report, figures and tables. `priorscope.load` opens it again.

        A different result that is already there is moved to a folder inside, such as
        `earlier-1-forms`.
        """
        from priorscope.report.folder import write_folder
        from priorscope.storage.lock import require_no_run

        require_no_run(Path(folder))
        write_folder(self, Path(folder))
        return Path(folder)

    def __repr__(self) -> str:
        return "\n".join([self.summary(), self.overview().to_string(max_rows=30), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        table = self.overview().to_html(max_rows=30)
        return f"<p><strong>{escape(self.summary())}</strong></p>{table}<ul>{notes}</ul>"


def freeze_arrays(record: Any) -> None:
    """Replace a frozen dataclass's arrays by read-only copies."""
    for entry in fields(record):
        value = getattr(record, entry.name)
        if isinstance(value, np.ndarray) and value.flags.writeable:
            frozen = value.copy()
            frozen.flags.writeable = False
            object.__setattr__(record, entry.name, frozen)
