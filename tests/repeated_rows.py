"""Kinds of table whose rows are independent draws, and ways in which rows get copied.

Each kind takes a generator and a number of rows, and gives inputs with the target last.
"""

import numpy as np
import pandas as pd
from scipy.special import expit


def _coin(rng, chances):
    return (rng.random(len(chances)) < chances).astype(float)


def measurements(rng, rows, columns=4):
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).assign(
        y=rng.integers(2, size=rows)
    )


def one_measurement(rng, rows):
    return pd.DataFrame({"x": rng.normal(size=rows), "y": rng.integers(2, size=rows)})


def mixed(rng, rows):
    return measurements(rng, rows, 2).assign(site=rng.choice(list("abcd"), rows))[
        [0, 1, "site", "y"]
    ]


def measured_target(rng, rows):
    table = pd.DataFrame({"a": rng.choice(list("abc"), rows), "b": rng.integers(2, size=rows)})
    return table.assign(y=rng.normal(size=rows))


def questionnaire(rng, rows, items=12):
    trait = rng.normal(size=(rows, 1))
    answers = np.clip(np.round(3 + 0.8 * trait + 0.7 * rng.normal(size=(rows, items))), 1, 5)
    return pd.DataFrame(answers).assign(y=_coin(rng, expit(trait[:, 0])))


def symptoms(rng, rows, columns=25):
    return pd.DataFrame(rng.integers(2, size=(rows, columns))).assign(y=rng.integers(2, size=rows))


def whole_numbers(rng, rows):
    height = rng.normal(170, 9, rows)
    body = {"height": height, "weight": height - 100 + rng.normal(0, 10, rows)}
    body |= {"age": rng.uniform(18, 80, rows), "pulse": rng.normal(70, 9, rows)}
    return pd.DataFrame(body).round().assign(y=rng.integers(2, size=rows))


def mostly_zero(rng, rows):
    amounts = _coin(rng, np.full(rows, 0.1)) * rng.lognormal(6, 1, rows).round(2)
    return measured_target(rng, rows).assign(y=amounts)


def counts(rng, rows):
    return measured_target(rng, rows).assign(y=rng.poisson(1.5, rows))


def short_questionnaire(rng, rows):
    return questionnaire(rng, rows, 4)


def latent_classes(rng, rows):
    kinds = rng.integers(3, size=rows)
    flips = rng.random((rows, 15)) < 0.08
    return pd.DataFrame((rng.random((3, 15)) < 0.5)[kinds] ^ flips).assign(y=kinds)


def dose_response(rng, rows):
    dose = rng.choice([0, 0.01, 0.1, 1, 10, 100], rows)
    return pd.DataFrame({"dose": dose, "y": _coin(rng, dose**2 / (1 + dose**2))})


def treatments(rng, rows):
    which, recipes = rng.integers(6, size=rows), rng.random((6, 3)).round(2)
    chances = np.array([0, 0.2, 0.4, 0.5, 0.7, 1])
    return pd.DataFrame(recipes[which]).assign(y=_coin(rng, chances[which]))


def rule(rng, rows):
    kinds = rng.integers(12, size=rows)
    return pd.DataFrame({"kind": kinds.astype(str), "y": kinds % 2})


def non_users(rng, rows):
    active = _coin(rng, np.full(rows, 0.5))[:, None]
    return pd.DataFrame(active * rng.lognormal(size=(rows, 8)).round(2))


def rounded(rng, rows):
    size = rng.normal(size=rows)
    return pd.DataFrame({"x": size, "y": size + rng.normal(0, 0.3, rows)}).round(1)


def logged_counts(rng, rows):
    return pd.DataFrame({"x": rng.integers(2, size=rows), "y": np.log1p(rng.poisson(40, rows))})


def age_and_its_square(rng, rows):
    age = rng.integers(18, 80, rows)
    table = pd.DataFrame({"age": age, "square": (age - 50) ** 2, "sex": rng.integers(2, size=rows)})
    return table.assign(y=_coin(rng, expit((age - 70) / 5)))


def people_in_regions(rng, rows):
    regions = rng.normal(size=(1 + rows // 40, 2)).round(3)
    table = pd.DataFrame(rng.choice(regions, rows)).assign(sex=rng.integers(2, size=rows))
    return table.assign(y=_coin(rng, expit(table[0] + table["sex"] - 2)))


# Rows of these hardly ever coincide, so copies can be told. Rows of the others often do.
DISTINCTIVE = (measurements, one_measurement, mixed, measured_target, symptoms, whole_numbers)
COINCIDING = (
    questionnaire,
    short_questionnaire,
    mostly_zero,
    counts,
    latent_classes,
    dose_response,
    treatments,
    rule,
    non_users,
    rounded,
    logged_counts,
    age_and_its_square,
    people_in_regions,
)

# Each gives the number of times that every row stands.
COPYING = {
    "whole table": lambda rng, rows: np.full(rows, 3),
    "uneven": lambda rng, rows: rng.geometric(0.2, rows),
    "a tenth twice": lambda rng, rows: 1 + (np.arange(rows) % 10 == 0),
    "one row": lambda rng, rows: 1 + rows // 2 * (np.arange(rows) == 0),
}


def copied(table, times):
    """The table with its rows repeated after it, so that first appearances keep their order."""
    extra = np.repeat(np.arange(len(table)), times - 1)
    return pd.concat([table, table.iloc[extra]], ignore_index=True)
