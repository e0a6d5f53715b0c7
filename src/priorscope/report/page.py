"""What a report holds. Each result's module describes a `Page`; `folder` writes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure


@dataclass(frozen=True)
class Table:
    """Shown in the page, up to `max_rows`, and written whole to `name`.csv."""

    name: str
    frame: pd.DataFrame
    caption: str = ""
    max_rows: int = 60


@dataclass(frozen=True)
class Picture:
    """The figure of these axes. It is shown in the page, and written to `name`.png, .svg and .pdf.

    Whatever explains it belongs in `caption`, and not in the image. One that is only `aside` from
    the answer gets no PDF and a coarser PNG, which halves its time.
    """

    name: str
    axes: Axes
    caption: str = ""
    aside: bool = False

    @property
    def figure(self) -> Figure:
        assert isinstance(self.axes.figure, Figure)
        return self.axes.figure


@dataclass(frozen=True)
class Outline:
    """A tree that readers can fold and unfold."""

    title: str
    lines: Sequence[str] = ()
    children: Sequence["Outline"] = ()
    unfolded: bool = False
    searchable: bool = False


@dataclass(frozen=True)
class Section:
    """A heading and its content. Strings are paragraphs of plain text, never markup."""

    title: str
    blocks: Sequence[str | Table | Picture | Outline]


@dataclass(frozen=True)
class Page:
    """The result's summary, notes and settings are added for you. `files` are written beside it."""

    title: str
    sections: Sequence[Section]
    files: dict[str, str] = field(default_factory=dict)
