"""The report of a comparison of architectures."""

import numpy as np
from matplotlib.axes import Axes

from priorscope.evidence.architectures import Architectures
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    ABOVE,
    MUTED,
    PALETTE,
    SINGLE,
    house_style,
    panel,
)


def page(result: Architectures) -> Page:
    rule = (
        "One architecture beats another if its best restart leads by more than 3 nats and by more "
        "than either's spread, both with and without the symmetric copies of each mode."
    )
    picture = Picture("architectures", plot(result), "Each dot is one restart.")
    table = Table("architectures", result.to_frame())
    return Page("Architectures by evidence", [Section("Evidence", [picture, rule, table])])


@house_style()
def plot(result: Architectures, ax: Axes | None = None) -> Axes:
    """Every restart's log evidence, and the best one's with its symmetric copies."""
    candidates = result.candidates
    axes = panel(ax, SINGLE, 0.9 + 0.22 * len(candidates))
    places = np.arange(len(candidates))
    rows = np.repeat(places, [len(candidate.restarts) for candidate in candidates])
    evidences = np.concatenate([candidate.restarts for candidate in candidates])
    copies = [candidate.log_evidence_with_copies for candidate in candidates]
    axes.scatter(evidences, rows, color=PALETTE[0], alpha=0.7, label="one mode")
    axes.scatter(copies, places, color=PALETTE[1], marker="|", label="with its copies, at most")
    axes.set_yticks(places, [candidate.name for candidate in candidates])
    axes.set(xlabel="Log evidence", ylim=(len(candidates) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color=MUTED, alpha=0.2)
    axes.legend(ncols=2, columnspacing=1, handletextpad=0.2, **ABOVE)
    return axes
