"""Tables with one group, and tables with planted groups, for `benchmarks/mixtures.py`.

Each entry draws a table from a generator. A planted one also gives each row's group.
"""

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.special import expit


def rows(rng):
    return int(rng.choice([40, 100, 200, 400]))


def shape(rng):
    return rows(rng), int(rng.choice([1, 2, 2, 3, 5, 8]))


def rotated(points, rng):
    columns = points.shape[1]
    return points @ np.linalg.qr(rng.normal(size=(columns, columns)))[0]


def one_factor(rng, count, columns, loading=1.0):
    return loading * rng.normal(size=(count, 1)) + rng.normal(size=(count, columns))


def with_factors(rng, count, columns, factors):
    shared = rng.normal(size=(count, factors)) @ rng.normal(size=(factors, columns))
    return shared + rng.normal(size=(count, columns))


def arc(rng, count, turns, radius=1.0, noise=0.07):
    angle = rng.uniform(0, 2 * np.pi * turns, count)
    return radius * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, noise, (count, 2))


def banana(rng):
    x, y = rng.normal(size=(2, rows(rng)))
    return np.c_[x, x**2 + 0.4 * y]


def letters(codes):
    return pd.DataFrame(np.array(list("abcdef"))[codes]).add_prefix("q")


def unrelated_mixed(rng):
    count = rows(rng)
    return letters(rng.integers(3, size=(count, 1))).assign(
        coin=rng.integers(2, size=count),
        visits=rng.negative_binomial(1, 0.2, count),
        income=rng.lognormal(size=count),
        age=rng.normal(40, 10, count).round(),
    )


def near_copy(rng):
    """One normal cloud, and a category that was recorded twice with a few slips."""
    count, levels = rows(rng), rng.integers(2, 5)
    first, slips = rng.integers(levels, size=(2, count))
    second = np.where(rng.random(count) < rng.choice([0.03, 0.1, 0.2]), slips, first)
    return letters(np.c_[first, second]).assign(x=rng.normal(size=count), y=rng.normal(size=count))


def with_wild_rows(points, rng):
    wild = rng.random(len(points)) < 0.03
    points[wild] += rng.normal(0, 12, points[wild].shape)
    return points


def zero_inflated(rng):
    scores = one_factor(rng, rows(rng), 4)
    return np.where(scores[:, :2] < -0.7, 0, np.exp(scores[:, :2] / 2)) * [1, 10]


NULLS = {
    "normal": lambda rng: rng.normal(size=shape(rng)),
    "lognormal": lambda rng: rng.lognormal(size=shape(rng)),
    "exponential": lambda rng: rotated(rng.exponential(size=shape(rng)), rng),
    "heavy-tailed": lambda rng: rng.standard_t(2.5, shape(rng)),
    "flat": lambda rng: rng.random(shape(rng)),
    "flat strip": lambda rng: rotated(rng.random((rows(rng), 2)) * [8, 1], rng),
    "banana": banana,
    "crescent": lambda rng: arc(rng, rows(rng), 0.5),
    "ring": lambda rng: arc(rng, rows(rng), 1),
    "unrelated mixed": unrelated_mixed,
    "unrelated categories": lambda rng: letters(rng.integers(3, size=(rows(rng), 6))),
    "near copy": near_copy,
    "items of one trait": lambda rng: 1 * (one_factor(rng, rows(rng), 10, 0.8) > 0),
    "counts": lambda rng: rng.poisson(np.exp(0.5 + 0.5 * one_factor(rng, rows(rng), 4))),
    "ratings": lambda rng: np.clip((3 + 0.8 * one_factor(rng, rows(rng), 5)).round(), 1, 5),
    "floor": lambda rng: np.maximum(0.5 + one_factor(rng, rows(rng), 3), 0),
    "zero-inflated": zero_inflated,
    "skewed trait": lambda rng: np.exp(0.6 * one_factor(rng, rows(rng), 8)),
    "bounded counts": lambda rng: rng.binomial(5, expit(0.5 * one_factor(rng, rows(rng), 4) - 1)),
    "wild rows": lambda rng: with_wild_rows(one_factor(rng, rows(rng), 3), rng),
    "few skewed rows": lambda rng: rng.lognormal(size=(rng.integers(10, 30), 3)),
    "wide": lambda rng: with_factors(rng, 100, 80, rng.choice([0, 3])),
}


def centres(rng, groups, columns, apart):
    """Random places, the nearest two of which are this far `apart`."""
    places = max(rng.normal(size=(20, groups, columns)), key=lambda p: pdist(p).min() / p.std())
    return places * apart / pdist(places).min()


def blobs(rng, sizes, columns, apart, noise=None, spreads=None):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    offsets = (noise or rng.normal)(size=(len(truth), columns))
    if spreads:
        offsets *= np.array(spreads)[truth, None]
    return centres(rng, len(sizes), columns, apart)[truth] + offsets, truth


def few(rng):
    return int(rng.choice([2, 3, 5]))


def crescents(rng):
    each, noise = rng.choice([100, 150, 250]), rng.uniform(0.04, 0.09)
    upper, lower = (arc(rng, each, 0.5, noise=noise) for _ in range(2))
    return np.r_[upper, [1, 0.5] - lower], np.repeat([0, 1], each)


def rings(rng):
    each = rng.choice([150, 250])
    inner, outer = (arc(rng, each, 1, radius, 0.05) for radius in (rng.uniform(0.3, 0.5), 1))
    return np.r_[inner, outer], np.repeat([0, 1], each)


def stripes(rng):
    truth = np.arange(240) % rng.choice([2, 3])
    return rotated(np.c_[rng.normal(0, 8, 240), rng.normal(6 * truth)], rng), truth


def lognormal_groups(rng):
    points, truth = blobs(rng, [80] * 3, few(rng), 6)
    return np.exp(0.6 * points), truth


def many_lognormal_columns(rng):
    points, truth = blobs(rng, [80] * 3, 12, 7)
    return np.exp(rng.uniform(0.4, 1) * points), truth


def beside_unrelated(rng):
    points, truth = blobs(rng, [rng.choice([25, 60])] * 3, few(rng), 5.5)
    count = len(truth)
    extras = rng.lognormal(size=count), rng.integers(2, size=count), rng.geometric(0.1, count)
    return np.c_[points, rng.permutation(extras)[: rng.integers(1, 4)].T], truth


def rounded_groups(rng):
    points, truth = blobs(rng, [70] * 3, few(rng), 6.5)
    return (points / rng.uniform(0.5, 2)).round(), truth


def diffuse_group(rng):
    spread = rng.uniform(3, 10)
    return blobs(rng, [140, 60], rng.choice([12, 24, 40]), 8 * spread, spreads=[1, spread])


def with_strays(rng):
    points, truth = blobs(rng, [70] * 3, few(rng), 7)
    return with_wild_rows(points, rng), truth


def along_one_column(rng):
    """Beside columns that are related to each other, and not to the groups."""
    points, truth = blobs(rng, [rng.choice([20, 50, 120])] * 2, 1, rng.uniform(4.5, 7))
    return np.c_[points, one_factor(rng, len(truth), 2)], truth


def minority_in_one_column(rng):
    points, truth = blobs(rng, [160, 40], 1, rng.uniform(4.5, 5.5))
    return np.c_[points, one_factor(rng, len(truth), 2)], truth


def beside_mostly_zero(rng):
    points, truth = blobs(rng, [50] * 3, few(rng), 5.5)
    return np.c_[points, rng.exponential(size=(150, 2)) * (rng.random((150, 2)) < 0.4)], truth


def few_rows_beside_noise(rng):
    points, truth = blobs(rng, [rng.integers(8, 15)] * 3, few(rng), 8)
    return np.c_[points, rng.lognormal(size=(len(truth), 2))], truth


def changed(change, columns, apart, noise=None):
    """Three groups whose cells then go through `change`."""

    def draw(rng):
        drawn = noise and (lambda size: noise(rng, size))
        points, truth = blobs(rng, [70] * 3, columns or few(rng), apart, drawn)
        return change(points - points.mean(axis=0), rng), truth

    return draw


def tight_and_scattered(rng):
    """From −1 to 1: rows near a few smooth curves, and rows that are mostly −1, 0 or 1."""
    lags = np.arange(34) // 2
    turns, decays = rng.normal(0, 0.2, (225, 1)), rng.exponential(0.03, (225, 1))
    curves = 1.1 * np.exp(-decays * lags) * np.cos(turns * lags - np.pi / 2 * (np.arange(34) % 2))
    curves += rng.normal(size=curves.shape) * rng.lognormal(-2.8, 0.7, (225, 1))
    scattered = rng.normal(0.2, 1.2, (126, 34)) * (rng.random((126, 34)) < 0.7)
    return np.clip(rng.permutation(np.r_[curves, scattered]), -1, 1).round(5)


def faint_in_wide(rng):
    truth = np.arange(200) % 2
    return np.outer(truth, np.full(120, 0.5)) + rng.normal(size=(200, 120)), truth


def yes_or_no_classes(rng):
    truth = np.arange(240) % rng.choice([2, 3])
    chances = expit(2 * np.where(np.arange(15) % 3 == truth[:, None], 1, -1))
    return 1 * (rng.random(chances.shape) < chances), truth


def category_classes(rng):
    truth = np.arange(240) % rng.choice([2, 3, 4])
    usual = np.array([rng.permutation(4) for _ in range(8)]).T[truth]
    chance = rng.integers(4, size=usual.shape)
    return letters(np.where(rng.random(usual.shape) < 0.7, usual, chance)), truth


def few_items(rng):
    truth = np.arange(240) % 2
    return 1 * ((rng.random((240, rng.integers(4, 7))) < 0.07) ^ (truth[:, None] == 1)), truth


def mixed_groups(rng):
    points, truth = blobs(rng, [100, 80, 60], 2, 4)
    colour = np.where(rng.random(240) < 0.8, truth, rng.integers(3, size=240))
    table = letters(colour[:, None]).assign(
        x=points[:, 0],
        y=points[:, 1],
        visits=rng.poisson(np.array([1, 8, 3])[truth]),
        coin=rng.integers(2, size=240),
    )
    return table, truth


def wide_groups(rng):
    truth = np.arange(120) % 3
    means = 0.9 * rng.normal(size=(3, 80))
    return means[truth] + with_factors(rng, 120, 80, rng.choice([0, 3])), truth


def few_of_many_columns(rng):
    points, truth = blobs(rng, [50] * 3, 6, 9)
    return np.c_[points, rng.normal(size=(150, 74))], truth


PLANTED = {
    "round": lambda rng: blobs(rng, [60] * rng.integers(2, 6), few(rng), 6),
    "close": lambda rng: blobs(rng, [120] * rng.integers(2, 4), few(rng), 4.2),
    "many": lambda rng: blobs(rng, [30] * 12, few(rng), 7),
    "unequal sizes": lambda rng: blobs(rng, [250, 50, 15], few(rng), 7),
    "a small group": lambda rng: blobs(rng, [200, 12], few(rng), 8),
    "unequal spreads": lambda rng: blobs(rng, [100] * 3, few(rng), 9, spreads=[0.4, 1, 2.5]),
    "one diffuse group": diffuse_group,
    "skewed": lambda rng: blobs(rng, [100] * 3, few(rng), 7, rng.exponential),
    "lognormal": lognormal_groups,
    "many lognormal columns": many_lognormal_columns,
    "beside unrelated columns": beside_unrelated,
    "rounded": rounded_groups,
    "with strays": with_strays,
    "heavy-tailed": lambda rng: blobs(
        rng, [100] * 3, few(rng), 9, lambda size: rng.standard_t(3, size)
    ),
    "flat": lambda rng: blobs(rng, [100] * 3, 2, 1.7, rng.random),
    "stripes": stripes,
    "crescents": crescents,
    "rings": rings,
    "yes-or-no classes": yes_or_no_classes,
    "few items": few_items,
    "category classes": category_classes,
    "mixed": mixed_groups,
    "wide": wide_groups,
    "few of many columns": few_of_many_columns,
    "faint in many columns": faint_in_wide,
    "along one column": along_one_column,
    "a minority in one column": minority_in_one_column,
    "beside mostly zero columns": beside_mostly_zero,
    "few rows beside noise": few_rows_beside_noise,
    "slight skew in many columns": changed(lambda x, _: np.exp(0.2 * x), 24, 7),
    "heavy tails in many columns": changed(lambda x, _: x, 12, 11, lambda r, n: r.standard_t(2, n)),
    "at a floor": changed(lambda x, _: np.maximum(x, np.quantile(x, 0.2, axis=0)), None, 8),
    "skewed at a floor": changed(lambda x, _: np.maximum(np.exp(x / 3) - 0.4, 0), None, 8),
    "counts": changed(
        lambda x, rng: rng.poisson(np.exp(1 + x / 4)), 8, 11, lambda _, n: np.zeros(n)
    ),
    "ratings": changed(lambda x, _: np.clip((2 + x / 2).round(), 0, 6), 6, 9),
    "12 to 24 rows": lambda rng: blobs(rng, [rng.integers(4, 9)] * 3, few(rng), 15),
    "30 rows": lambda rng: blobs(rng, [15, 15], few(rng), 7),
    "45 to 60 rows": lambda rng: blobs(rng, [rng.integers(15, 21)] * 3, few(rng), 6.5),
}
