"""What Griffiths, Austerweil and Berthiaume (2012) report, to be shown beside our results."""

from priorscope.priors.table import DEFAULT_PRIORS

_ROWS = {
    "wishartiness": (-567.87, -867.68, -884.95, -946.22, -1073.10, -2678.04, -2940.98, -2919.44),
    "truth_distance": (14.15, 33.31, 34.18, 32.36, 33.97, 33.93, 31.73, 33.35),
    "estimate_distance": (23.53, 36.04, 36.07, 36.03, 36.19, 50.21, 46.29, 53.23),
}
_LETTERS = {"truth_distance": "abbbbbbb", "estimate_distance": "abbbbcde"}

TABLE_1 = {row: dict(zip(DEFAULT_PRIORS, values, strict=True)) for row, values in _ROWS.items()}
LETTERS = {row: dict(zip(DEFAULT_PRIORS, text, strict=True)) for row, text in _LETTERS.items()}
PEARSON, SPEARMAN = -0.92, -0.83
