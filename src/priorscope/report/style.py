"""One look for every figure."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which stay distinct under colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999933")
INK = "#222222"
MUTED = "#8a8f98"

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
    return {
        "font.family": ["DejaVu Sans", *(f for f in _WIDE_COVERAGE_FONTS if f in installed)],
        "font.size": 9.5,
        "text.parse_math": False,  # A name such as $x$ stays as typed.
        "axes.formatter.use_mathtext": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.titlelocation": "left",
        "axes.titlesize": 10.5,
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

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def new_figure(width: float = 7.0, height: float = 4.0) -> Figure:
    """An empty figure, in inches, that pyplot's global state knows nothing of."""
    figure = _Figure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def shortened(name: str, most: int = 32) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def log_scale(axes: Any, which: str) -> None:
    """Make the "x" or "y" axis logarithmic, with tick labels that need no mathematical text."""
    getattr(axes, f"set_{which}scale")("log")
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter(lambda value, _: f"{value:g}")
    axis.set_minor_formatter(lambda value, _: "")


@house_style()
def render(figure: Figure, file_format: str) -> bytes:
    image = BytesIO()
    undated = {"Date": None} if file_format == "svg" else None
    figure.savefig(image, format=file_format, dpi=150, metadata=undated)
    return image.getvalue()
