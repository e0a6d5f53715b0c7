"""The paper's claims, each judged from a study's own numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from priorscope.numerics.statistics import ALPHA, Mean, Row, correlations
from priorscope.priors.table import GRAMMAR, RANDOM_GRAPH, WISHART, family
from priorscope.study.outcome import Outcome

HOLDS, FAILS, UNCLEAR, UNTESTED = "holds", "fails", "unclear", "not tested"

_EXACT = 1e-8

# The claims that make up the ordering of each row of Table 1.
_ROWS = {
    "1": ("wishart_most_wishart", "grammars_more_wishart"),
    "2": ("learns_wishart_best",),
    "3": ("nearest_wishart_estimate", "nearer_grammars"),
}


@dataclass(frozen=True)
class Claim:
    """`verdict` is "holds" or "fails" only where the evidence is significant, else "unclear"."""

    name: str
    statement: str
    verdict: str
    evidence: str


def judge(wishartiness: Row, outcome: Outcome, emulation_error: float) -> tuple[Claim, ...]:
    """The verdicts, with `outcome`'s learner in the place of the paper's network."""
    wishart, grammars, random = (
        [name for name in outcome.priors if family(name) == wanted]
        for wanted in (WISHART, GRAMMAR, RANDOM_GRAPH)
    )
    graphs = grammars + random
    return (
        Claim(
            "emulation",
            "A linear network can be built to generalise exactly as any graph does.",
            *_emulation(emulation_error),
        ),
        Claim(
            "wishart_most_wishart",
            "Draws from the Wishart prior have the greatest Wishartiness.",
            *_below(wishartiness, graphs, wishart),
        ),
        Claim(
            "grammars_more_wishart",
            "Graph grammars have greater Wishartiness than Erdős–Rényi graphs.",
            *_below(wishartiness, random, grammars),
        ),
        Claim(
            "overfitting",
            "In training, the distance from the true covariance falls and then rises.",
            *_overfitting(outcome),
        ),
        Claim(
            "learns_wishart_best",
            "The learner comes nearest the true covariance when that is Wishart.",
            *_below(outcome.truth_row, wishart, graphs),
        ),
        Claim(
            "acts_as_a_wishart",
            "The learner ends nearer the estimate of some Wishart prior than of any graph prior.",
            *_acts_as_a_wishart(outcome, graphs),
        ),
        Claim(
            "nearest_wishart_estimate",
            "Of the priors fitted, the learner comes nearest the Wishart's estimates.",
            *_below(outcome.estimate_row, wishart, graphs),
        ),
        Claim(
            "nearer_grammars",
            "It comes nearer the graph grammars' estimates than the Erdős–Rényi priors'.",
            *_below(outcome.estimate_row, grammars, random),
        ),
        Claim(
            "wishartiness_predicts",
            "The greater a prior's Wishartiness, the nearer the learner comes to its estimates.",
            *_negative_correlation(wishartiness, outcome.estimate_row),
        ),
    )


def rows_reproduced(claims: Sequence[Claim]) -> str:
    """A sentence on which rows of Table 1 order the priors as the paper's do, if any is clear."""
    verdicts = {claim.name: claim.verdict for claim in claims}
    found = {row: {verdicts[name] for name in names} for row, names in _ROWS.items()}
    groups = {
        "reproduces": [row for row in found if found[row] == {HOLDS}],
        "does not reproduce": [row for row in found if FAILS in found[row]],
    }
    parts = [
        f"{verb} in row{'s' * (len(rows) > 1)} {' and '.join(rows)}"
        for verb, rows in groups.items()
        if rows
    ]
    return f"The ordering of Table 1 {', and '.join(parts)}." if parts else ""


def _emulation(error: float) -> tuple[str, str]:
    if math.isnan(error):
        return UNTESTED, "No graph was drawn."
    evidence = f"Networks built from eigenvectors match every graph drawn to {error:.0e}."
    return HOLDS if error < _EXACT else FAILS, evidence


def _below(row: Row, lower: Sequence[str], higher: Sequence[str]) -> tuple[str, str]:
    """Whether every prior in `lower` is significantly below every one in `higher`."""
    lower, higher = ([name for name in group if name in row.measured] for group in (lower, higher))
    if not lower or not higher:
        return UNTESTED, "It needs priors that this study did not measure."
    value = row.values
    pairs = [(low, high) for low in lower for high in higher]
    significant = [(low, high) for low, high in pairs if row.differ(low, high)]
    contrary = [(low, high) for low, high in significant if value[low] > value[high]]
    low, high = max(contrary or pairs, key=lambda pair: value[pair[0]] - value[pair[1]])
    evidence = (
        f"Of {len(pairs)} pairs, {len(significant) - len(contrary)} agree and {len(contrary)} "
        f"disagree. Least favourable: {low} {value[low]:.4g}, {high} {value[high]:.4g}."
    )
    return FAILS if contrary else HOLDS if significant == pairs else UNCLEAR, evidence


def _overfitting(outcome: Outcome) -> tuple[str, str]:
    curves = outcome.curves
    means = curves[~outcome.diverged].mean(axis=0) if not outcome.diverged.all() else np.empty(0)
    points = np.flatnonzero(np.isfinite(means))
    if len(points) < 3:
        return UNTESTED, "The learner has no course of training to follow."
    first, best, last = points[0], points[means[points].argmin()], points[-1]
    evidence = (
        f"The mean starts at {means[first]:.4g}, is least at epoch {outcome.epochs[best]} "
        f"({means[best]:.4g}), and ends at {means[last]:.4g}."
    )
    if best in (first, last):
        return FAILS, evidence
    # The best epoch was picked from all of them, and the tests allow for that.
    changes = (Mean.of(curves[..., end] - curves[..., best]) for end in (first, last))
    return HOLDS if all(c.p_value < ALPHA / len(points) for c in changes) else UNCLEAR, evidence


def _acts_as_a_wishart(outcome: Outcome, graphs: Sequence[str]) -> tuple[str, str]:
    final = outcome.by_inference_prior(outcome.final_distances)
    implied = "implied Wishart"
    row = Row.paired({implied: outcome.implied_distance} | {name: final[name] for name in graphs})
    return _below(row, [implied], graphs)


def _negative_correlation(wishartiness: Row, estimates: Row) -> tuple[str, str]:
    found = correlations(*(np.array([*row.values.values()]) for row in (wishartiness, estimates)))
    if math.isnan(found["pearson"]):
        return UNTESTED, "A correlation needs three priors that differ."
    evidence = (
        f"Pearson {found['pearson']:.2f} (p = {found['pearson_p']:.2g}), "
        f"Spearman {found['spearman']:.2f} (p = {found['spearman_p']:.2g})."
    )
    signs = [np.sign(found[name]) for name in ("pearson", "spearman") if found[f"{name}_p"] < ALPHA]
    return HOLDS if signs == [-1, -1] else FAILS if 1 in signs else UNCLEAR, evidence
