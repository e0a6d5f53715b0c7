"""A paragraph for a paper's methods, from what a run of `discover` did."""

from dataclasses import replace

from priorscope.forms.groups.result import GroupComparison
from priorscope.forms.result import Discovery
from priorscope.forms.table import FORMS
from priorscope.forms.verdict.folds import repeats_for
from priorscope.forms.verdict.permutation import SHUFFLES
from priorscope.forms.verdict.units import Cells, Sorters, Units
from priorscope.names import counted, with_and
from priorscope.report.page import Page, Section
from priorscope.selection.comparison import HeldOutComparison

# Each is listed if the paragraph cites it in these words.
REFERENCES = {
    "Clark & West, 2007": "Clark, T. E., & West, K. D. (2007). Approximately normal tests for "
    "equal predictive accuracy in nested models. Journal of Econometrics, 138(1), 291–311.",
    "Felsenstein, 1985": "Felsenstein, J. (1985). Confidence limits on phylogenies: An approach "
    "using the bootstrap. Evolution, 39(4), 783–791.",
    "Gower, 1975": "Gower, J. C. (1975). Generalized Procrustes analysis. Psychometrika, 40(1), "
    "33–51.",
    "Kemp & Tenenbaum, 2008": "Kemp, C., & Tenenbaum, J. B. (2008). The discovery of structural "
    "form. Proceedings of the National Academy of Sciences, 105(31), 10687–10692.",
    "Luce, 1959": "Luce, R. D. (1959). Individual choice behavior: A theoretical analysis. Wiley.",
    "Nili et al., 2014": "Nili, H., Wingfield, C., Walther, A., Su, L., Marslen-Wilson, W., & "
    "Kriegeskorte, N. (2014). A toolbox for representational similarity analysis. PLoS "
    "Computational Biology, 10(4), e1003553.",
    "Romney et al., 1986": "Romney, A. K., Weller, S. C., & Batchelder, W. H. (1986). Culture as "
    "consensus: A theory of culture and informant accuracy. American Anthropologist, 88(2), "
    "313–338.",
    "Shepard, 1987": "Shepard, R. N. (1987). Toward a universal law of generalization for "
    "psychological science. Science, 237(4820), 1317–1323.",
}

# What each kind of data is called, and how it became similarities.
_DATA = {
    "features": (
        "features",
        "The similarity of two objects was the correlation of their features.",
    ),
    "similarity": ("similarities", ""),
    "distance": ("dissimilarities", ""),
    "sorts": (
        "card sorts",
        "The similarity of two cards was the share of sorters who put them in one pile, among "
        "those who sorted both.",
    ),
    "triplets": (
        "triplet choices",
        "Each pair's dissimilarity was estimated from the choices, with Luce's choice rule (Luce, "
        "1959).",
    ),
}


def with_methods(page: Page, result: Discovery | GroupComparison) -> Page:
    """A result with no comparison, such as one that an earlier release saved, gets none."""
    text = paragraph(result)
    if not text:
        return page
    cited = [reference for citation, reference in REFERENCES.items() if citation in text]
    software = f"priorscope (Version {result.settings['version']}) [Computer software]."
    references = sorted([*cited, software], key=str.casefold)
    sections = [*page.sections, Section("Methods", [text]), Section("References", references)]
    files = page.files | {"methods.txt": "\n\n".join([text, *references]) + "\n"}
    return replace(page, sections=sections, files=files)


def paragraph(result: Discovery | GroupComparison) -> str:
    groups = result.groups if isinstance(result, GroupComparison) else {"": result}
    compared = {name: own.comparison for name, own in groups.items() if own.comparison}
    if len(compared) < len(groups):
        return ""
    first = next(iter(groups.values()))
    sentences = [
        *_data(result),
        _candidates(first),
        *_rule(first, compared),
        *_checks(list(groups.values())),
    ]
    if isinstance(result, GroupComparison):
        sentences += _difference(result)
    return " ".join(filter(None, sentences))


def _data(result: Discovery | GroupComparison) -> list[str]:
    settings = result.settings
    noun, conversion = _DATA[settings["kind"]]
    if isinstance(result, GroupComparison):
        sizes = with_and([f"“{name}” (n = {size:,})" for name, size in result.sizes.items()])
        source = f", separately for the groups {sizes},"
    else:
        source = _source(result)
    opening = (
        f"We analysed {noun} of {len(result.objects):,} objects{source} with priorscope "
        f"{settings['version']} (random seed {result.seed})."
    )
    scaled = "Each feature was first divided by its root mean square." * bool(settings["scale"])
    standardised = "Each feature was first standardised." * bool(settings.get("standardize"))
    return [opening, standardised, scaled, conversion]


def _source(result: Discovery) -> str:
    assert result.findings is not None
    raters, accuracy = result.findings.raters, result.findings.accuracy
    if accuracy:
        people = f" from {len(accuracy.by_rater):,} people" if accuracy.by_rater else ""
        return f" ({counted(accuracy.num_trials, 'trial')}{people})"
    return f" from {len(raters.with_all):,} people" if raters else ""


def _candidates(result: Discovery) -> str:
    assert result.comparison is not None
    names = [row.name.split()[-1] for row in result.comparison.rows]
    forms = with_and([form for form in FORMS if form in names])
    spaces = " and Euclidean spaces" * bool({"plane", "space"} & {*names})
    return (
        f"We compared structural forms ({forms}; Kemp & Tenenbaum, 2008){spaces} with a baseline "
        "in which objects differ only in how similar they are to all others. Each candidate was "
        "fitted by least squares, with similarity as a fitted exponential function of its "
        "distances (Shepard, 1987)."
    )


def _rule(first: Discovery, compared: dict[str, HeldOutComparison]) -> list[str]:
    loss = "log likelihood" if first.settings["kind"] == "triplets" else "squared error"
    designs = {name: _design(own, len(first.objects)) for name, own in compared.items()}
    margins = {name: f"at least {1 - own.margin:.0%}" for name, own in compared.items()}
    weights = {name: _training(own) for name, own in compared.items()}
    comparison = next(iter(compared.values()))
    adjusted = any(own.unit != Cells.name for own in compared.values())
    return [
        f"Candidates were scored by their held-out {loss}, in {_each(designs)}.",
        "Structure was accepted only if the best candidate predicted held-out data better than the "
        f"baseline (one-sided paired test at α = {comparison.alpha:g}, corrected for the number of "
        f"candidates{'; Clark & West, 2007' * adjusted}).",
        f"The score was then averaged with that of the fit to all of the data, at a weight of "
        f"{_each(weights)}." * ({*weights.values()} != {"0"}),
        "We chose the simplest candidate with nearly all of the best one's gain over the "
        f"baseline ({_each(margins)}), and refitted it to all of the data.",
    ]


def _design(comparison: HeldOutComparison, size: int) -> str:
    by_pair = comparison.unit == Cells.name
    folds = min(Cells.folds if by_pair else Units.folds, comparison.num_units)
    twice = "twice-repeated " * (repeats_for(size) == 2)
    units = counted(comparison.num_units, comparison.unit) + " of objects" * by_pair
    return f"{twice}{folds}-fold cross-validation over {units}"


def _training(comparison: HeldOutComparison) -> str:
    kinds: dict[str, type[Units]] = {own.name: own for own in (Cells, Sorters)}
    return f"{kinds.get(comparison.unit, Units).training_share:.2g}"


def _checks(found: list[Discovery]) -> list[str]:
    first, sentences = found[0], []
    if any(own.noise_ceiling for own in found):
        measure = "each rater's correlation with the mean of the others and of all"
        if first.accuracy is not None:
            measure = "each choice's agreement with the commonest, among the others and among all"
        sentences.append(f"The noise ceiling was bounded by {measure} (Nili et al., 2014).")
    if first.bootstrap:
        sentences.append(
            f"Support came from {first.bootstrap.resamples:,} bootstrap resamples of the "
            f"{first.bootstrap.unit} (Felsenstein, 1985)."
        )
    if first.tests:
        sentences.append(
            f"Each hypothesised structure was tested against {SHUFFLES:,} random placements of "
            "the objects in it."
        )
    return sentences


def _difference(result: GroupComparison) -> list[str]:
    test = result.difference
    ranked = result.settings["kind"] != "triplets"
    how = "within people" if test.within else "across people"
    return [
        "Each person's answers were ranked, and freed of any bend against the mean answer."
        * ranked,
        "We tested whether members of a group agreed more than one shared pattern explains (Romney "
        f"et al., 1986), with a studentised statistic and {test.permutations:,} permutations of "
        f"the group labels {how}.",
        "The groups' two-dimensional maps were aligned by Procrustes analysis (Gower, 1975).",
    ]


def _each(by_group: dict[str, str]) -> str:
    """The words, once if they are the same for every group."""
    if len(set(by_group.values())) == 1:
        return next(iter(by_group.values()))
    return with_and([f"{words} for “{name}”" for name, words in by_group.items()])
