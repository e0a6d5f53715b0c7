"""One look for every figure, at the size at which a journal prints it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
from fontTools import subset
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from priorscope.errors import InputError

SINGLE, DOUBLE = 3.4, 7.0  # A journal's columns, in inches.
FONT_SIZE, SMALL_PRINT = 7.0, 6.0  # In points. Journals take nothing under 5 or 6.
# Each format. Dates would differ from run to run, and harder compression gains little.
FORMATS: dict[str, dict[str, Any]] = {
    "png": {"pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
# Arguments that put a legend to the right of its axes, or above them.
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "borderaxespad": 0}
ABOVE: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0}

# Okabe and Ito's colours, which stay distinct under colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999933")
INK = "#222222"
GREY = "#4a4f57"
MUTED = "#8a8f98"

_DOTS_PER_INCH, _SCREEN_DOTS_PER_INCH = 300, 150
_MOST_DOTS = 6000  # Along a side, so that a figure far larger than a page still fits in memory.
_LONGEST_NAME = 48
_WIDE_COVERAGE_FONTS = (
    "Noto Sans CJK JP",
    "PingFang SC",
    "Microsoft YaHei",
    "Arial Unicode MS",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Nirmala UI",
    "Leelawadee UI",
)


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    wide = [name for name in _WIDE_COVERAGE_FONTS if name in installed]
    return {
        "font.family": ["DejaVu Sans", *wide, "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],  # For whoever opens an SVG.
        "font.size": FONT_SIZE,
        "text.hinting": "no_hinting",  # So that text is as wide in every format.
        "text.parse_math": False,  # A name such as $x$ stays as typed.
        "axes.formatter.use_mathtext": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.titlelocation": "left",
        "axes.titlesize": FONT_SIZE + 1,
        "axes.linewidth": 0.6,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "xtick.major.size": 2.5,
        "ytick.major.size": 2.5,
        "lines.linewidth": 1.1,
        "lines.markersize": 4.0,
        "figure.autolayout": False,
        "figure.constrained_layout.use": False,
        "figure.constrained_layout.w_pad": 0.06,
        "savefig.bbox": "standard",
        "savefig.dpi": _DOTS_PER_INCH,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # TrueType. Publishers refuse the default, Type 3.
        "legend.frameon": False,
        "svg.hashsalt": "priorscope",
    }


@contextmanager
def house_style() -> Iterator[None]:
    """Draw inside this. It also works as a decorator: `@house_style()`."""
    with mpl.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class _Figure(Figure):
    """Shows in a notebook without pyplot, and keeps the house style wherever it is saved."""

    def draw(self, renderer: Any) -> None:
        with house_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=_SCREEN_DOTS_PER_INCH)
        return image.getvalue()


class _Axes(Axes):
    """Shows its figure in a notebook."""

    def _repr_png_(self) -> bytes:
        assert isinstance(self.figure, _Figure)
        return self.figure._repr_png_()


def new_figure(width: float, height: float) -> Figure:
    """An empty figure, in inches, that pyplot's global state knows nothing of."""
    figure = _Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def panel(ax: Axes | None, width: float, height: float) -> Axes:
    """The caller's axes, or else those of a new figure of this size in inches."""
    if ax is None:
        return new_figure(width, height).add_subplot(axes_class=_Axes)
    if not isinstance(ax, Axes):
        raise InputError(f"Give one Matplotlib Axes to draw on, and not {type(ax).__name__}.")
    return ax


def panels(
    ax: Axes | None,
    width: float,
    height: float,
    *,
    rows: int = 1,
    columns: int = 1,
    sharey: bool = False,
    **ratios: Sequence[float],
) -> list[Axes]:
    """Axes, row by row, that divide the room of `panel(ax, width, height)`, which is the first."""
    first = panel(ax, width, height)
    if rows * columns == 1:
        return [first]
    figure, room = first.figure, first.get_subplotspec()
    if room is None:
        left, bottom, right, top = first.get_position().extents
        room = figure.add_gridspec(left=left, bottom=bottom, right=right, top=top)[0]
    grid = room.subgridspec(rows, columns, **ratios)
    first.set_subplotspec(grid[0])
    drawn = [first]
    for place in range(1, rows * columns):
        drawn.append(figure.add_subplot(grid[place], sharey=first if sharey else None))
        if sharey and place % columns:
            drawn[-1].tick_params(labelleft=False)
    return drawn


def below(axes: Axes) -> dict[str, Any]:
    """Arguments that put a legend under the axes, and under their ticks and label."""
    lowered = axes.transAxes + ScaledTranslation(0, -0.42, axes.figure.dpi_scale_trans)
    return {"loc": "upper left", "bbox_to_anchor": (0, 0), "bbox_transform": lowered}


class _Arranger(Artist):
    zorder = -np.inf

    def __init__(self, arrange: Callable[[], None]) -> None:
        super().__init__()
        self.arrange, self.view = arrange, np.zeros(6)
        self.set_in_layout(False)

    def draw(self, renderer: Any) -> None:
        axes = self.axes
        assert axes is not None
        view = np.r_[np.array(axes.bbox.size) / axes.figure.dpi, axes.viewLim.extents]
        if not np.allclose(view, self.view, rtol=1e-4, atol=0):
            self.view = view
            with house_style():
                self.arrange()


def before_drawing(axes: Axes, arrange: Callable[[], None]) -> None:
    """Call `arrange` when the axes are drawn with a new size or limits, which come only then."""
    axes.add_artist(_Arranger(arrange))


def shortened(name: str, most: int = 32) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def one_line(text: str) -> str:
    """`text` without line breaks, and without its middle if it is very long."""
    line, half = " ".join(text.split()), _LONGEST_NAME // 2
    return line if len(line) <= _LONGEST_NAME else f"{line[:half]}…{line[-half:]}"


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """In points, at `FONT_SIZE`, with a little to spare."""
    font = font_manager.FontProperties(family=_settings()["font.family"], size=FONT_SIZE)
    return 1 + 1.03 * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def log_scale(axes: Any, which: str) -> None:
    """Make the "x" or "y" axis logarithmic, with tick labels that need no mathematical text."""
    getattr(axes, f"set_{which}scale")("log")
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:g}")
    axis.set_minor_formatter(lambda value, _: "")


@house_style()
def render(figure: Figure, *, for_print: bool = True) -> dict[str, bytes]:
    """The figure's file in each format. It keeps its layout from then on.

    One that is not `for_print` has no PDF, and a PNG that is good enough for a screen.
    """
    # Laying out takes longer than drawing, so all formats share one layout.
    engine = figure.get_layout_engine()
    if engine:
        engine.execute(figure)
        figure.set_layout_engine(None)
    dpi = _DOTS_PER_INCH if for_print else _SCREEN_DOTS_PER_INCH
    dpi = min(dpi, _MOST_DOTS / figure.get_size_inches().max())
    files = {}
    for name, options in FORMATS.items():
        if for_print or name != "pdf":
            image = BytesIO()
            with _fonts_without_layout_tables():
                figure.savefig(image, format=name, dpi=dpi, **options)
            files[name] = image.getvalue()
    return files


@contextmanager
def _fonts_without_layout_tables() -> Iterator[None]:
    """A PDF places each glyph itself, and subsetting those tables would take most of its time."""
    usual = subset.Options._drop_tables_default
    subset.Options._drop_tables_default = [*usual, "GDEF", "GPOS", "GSUB", "MATH"]
    try:
        yield
    finally:
        subset.Options._drop_tables_default = usual
