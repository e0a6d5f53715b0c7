"""The study's report: Table 1 and Figures 1 and 2 beside the paper's, and its claims judged."""

import math

import pandas as pd
from matplotlib.axes import Axes

from priorscope.numerics.statistics import Row
from priorscope.priors.table import GRAMMAR, family
from priorscope.report import study_figures as figures
from priorscope.report.bias import bias_sections
from priorscope.report.cells import to_csv
from priorscope.report.page import Page, Picture, Section, Table
from priorscope.report.style import (
    house_style,
)
from priorscope.study import paper
from priorscope.study.outcome import crossed_means
from priorscope.study.result import Study

_PROTOCOLS = {
    "published": "The published protocol has the settings that give the first two rows of the "
    "paper's Table 1. Its Wishart data have about a thousand times the variance of the others.",
    "as-written": "The as-written protocol follows the paper's text, which does not give the "
    "paper's table. Most of its grammars' draws have one cluster, so those priors nearly coincide.",
    "matched": "The matched protocol gives every prior the same expected variance, and measures "
    "distance by shape alone, so that scale explains nothing.",
}


@house_style()
def plot(result: Study, ax: Axes | None = None) -> Axes:
    if len(result.learners) > 1:
        return figures.learners_among_priors(result, ax)
    return figures.wishartiness_scatter(result, ax=ax)


def page(result: Study) -> Page:
    sections = [
        _learner_sections(result, name, place) for place, name in enumerate(result.learners)
    ]
    first, *others = sections
    bias = bias_sections({name: outcome.bias for name, outcome in result.learners.items()})
    first = [*first, *bias] if result.protocol == "published" else [*bias, *first]
    titles = {name: outcome.title for name, outcome in result.learners.items()}
    return Page(
        figures.whose_prior(titles),
        [*first, _among_priors(result), *(s for more in others for s in more), _method(result)],
        {"table_1.csv": to_csv(result.to_frame())},
    )


def _learner_sections(study: Study, learner: str, place: int) -> list[Section]:
    outcome = study.learners[learner]
    # Learners' names may hold any character, so files are numbered.
    suffix = f"_learner{place + 1}" if place else ""
    about = f": {outcome.title}" if len(study.learners) > 1 else ""
    if outcome.diverged.all():
        return [Section(f"No result{about}", ["Training diverged on every data set."])]
    distance, found = figures.distance_name(study), study.correlations(learner)
    claims = pd.DataFrame(
        [(claim.statement, claim.verdict, claim.evidence) for claim in study.claims(learner)],
        columns=["Claim", "Verdict", "Evidence"],
    )
    table_1 = Table(
        f"beside_the_paper{suffix}",
        _beside_the_paper(study, learner),
        f"Ours ± one standard error, and the paper's. Our distances are the least {distance} over "
        "training: from the truth on a prior's own data sets, and from its estimates on all data "
        "sets. Priors that share no letter differ (Bonferroni p < .05; Welch's tests for the "
        "truth, paired tests for estimates). table_1.csv has ours as plain numbers.",
    )
    curves = Picture(
        f"figure_1{suffix}",
        figures.learning_curves(study, outcome),
        "Figure 1. The learner's distance from the covariance that made its data.",
    )
    scatter = Picture(
        f"figure_2{suffix}",
        figures.wishartiness_scatter(study, learner),
        "Figure 2. The learner's distance from each prior's estimates, against that prior's "
        f"Wishartiness. The paper's correlations are {paper.PEARSON} and {paper.SPEARMAN}"
        + (
            f"; ours are {found['pearson']:.2f} and {found['spearman']:.2f}."
            if math.isfinite(found["pearson"])
            else "."
        ),
    )
    crossed = Table(
        f"data_by_inference{suffix}",
        study.crossed(learner),
        f"The learner's mean {distance} from the estimate of each inference prior (columns), on "
        "data from each prior (rows).",
    )
    verdicts = Table(
        f"claims{suffix}",
        claims,
        "A claim holds or fails only where the differences are significant, and is otherwise "
        "unclear. The claims about nearness are the paper's, and do not identify a learner's bias.",
    )
    return [
        Section(f"The paper's claims{about}", [verdicts]),
        Section(f"Table 1{about}", [table_1, curves, scatter]),
        Section(f"Data prior by inference prior{about}", [crossed]),
    ]


def _beside_the_paper(study: Study, learner: str) -> pd.DataFrame:
    outcome = study.learners[learner]
    rows = {
        "wishartiness": ("Wishartiness", study.wishartiness_row),
        "truth_distance": ("From the truth", outcome.truth_row),
        "estimate_distance": ("From the estimate", outcome.estimate_row),
    }
    columns = []
    for key, (heading, row) in rows.items():
        letters = paper.LETTERS.get(key, {})
        printed = {
            p: f"{v:.2f} {letters.get(p, '')}".strip() for p, v in paper.TABLE_1[key].items()
        }
        columns.append(pd.Series(_with_errors(row, lettered=bool(letters)), name=heading))
        columns.append(pd.Series(printed, name="Paper"))
    table = pd.concat(columns, axis=1).reindex(list(study.priors)).rename_axis("Prior")
    return table.replace(" ", "\N{NO-BREAK SPACE}", regex=True)


def _with_errors(row: Row, *, lettered: bool) -> dict[str, str]:
    """Each mean, to the second significant digit of its error."""
    cells, letters = {}, row.letters
    for name in row.measured:
        mean = row.means[name]
        digits = min(max(1 - math.floor(math.log10(mean.error)), 0), 4) if mean.error > 0 else 2
        error = f" ± {mean.error:.{digits}f}" if math.isfinite(mean.error) else ""
        cells[name] = f"{mean.value:.{digits}f}{error} {letters[name] if lettered else ''}".strip()
    return cells


def _among_priors(study: Study) -> Section:
    implied = pd.DataFrame(
        [
            (name, source or "all", outcome.wishart_dof(source), outcome.wishart_distance(source))
            for name, outcome in study.learners.items()
            for source in (None, *(study.priors if len(study.learners) == 1 else ()))
        ],
        columns=["Learner", "Data from", "Degrees of freedom", "Shape distance left"],
    ).astype({"Degrees of freedom": float})
    picture = Picture(
        "learners_among_priors",
        figures.learners_among_priors(study),
        "Each distance is a learner's least over training, so two may come from different epochs. "
        "Bars are one standard error for distances, and quartiles for degrees of freedom. The "
        "dashed line is M + N + 1, where a linear network trained from small weights ends on any "
        "data.",
    )
    table = Table(
        "implied_wishart",
        implied,
        "The Wishart prior whose mode is most like the learner's final covariance: medians over "
        "data sets. A dash marks a limit of the search. If much distance is left, no Wishart "
        "describes the learner.",
    )
    caution = (
        f"The Wishart that was fitted has {study.settings['dof']:,g} degrees of freedom. A learner "
        "that implies far fewer can lie nearer a graph prior's estimate only because both follow "
        "the data more closely, and not because it assumes any structure."
    )
    return Section("Where each learner stands among the priors", [picture, table, caution])


def _method(study: Study) -> Section:
    settings, count = study.settings, len(study.priors)
    blocks: list[str | Table] = [
        f"From each of {count} priors, {settings['sets']} sets of {settings['datasets']:,} "
        f"covariances over {settings['objects']} objects were drawn, and the set of median "
        f"Wishartiness kept. Each covariance gave {settings['features']:,} features. Every prior "
        f"was fitted to every data set: {count**2 * settings['datasets']:,} fits. "
        f"{_PROTOCOLS[study.protocol]} The settings in full are at the foot of this page.",
        "Training stops at the epoch nearest the target. That is an oracle: it shows the best that "
        "early stopping could do, and no learner could find that epoch from its data.",
        "Compare our distances with the paper's only for the linear network under the published "
        "protocol, at full size; Wishartiness also changes with the number of data sets. The "
        "paper's last row is not a target: ours is what exact or converged inference gives.",
    ]
    if any(family(name) == GRAMMAR for name in study.priors):
        blocks.append(
            "As in the paper, grammars are fitted with Kemp and Tenenbaum's prior over graphs, "
            "which favours smaller graphs than the published rule for drawing them does."
        )
    errors = pd.DataFrame.from_dict(crossed_means(study.priors, study.fit_distances), "index")
    caption = (
        f"How good the Bayesian estimates are: their mean {figures.distance_name(study)} from the "
        "true covariance, by data prior (rows) and inference prior (columns)."
    )
    blocks.append(Table("estimates_against_truth", errors.rename_axis("data prior"), caption))
    return Section("What was done", blocks)
