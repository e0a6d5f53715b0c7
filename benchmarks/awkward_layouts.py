"""Random tables, saved in the ways that people save them, and whether they are read back.

A seed draws a clean table, lays it out, and then adds each of some habits by chance.
"""

import csv
from io import StringIO
from itertools import combinations

import numpy as np
import pandas as pd

import priorscope as ps

ANIMALS = ["ant", "bee", "cod", "doe", "eel", "fox", "gnu", "hen", "ibis", "jay", "koi", "lark"]
ANIMALS += ["mole", "newt", "owl", "pike", "sea cow", "Bär", "grey seal", "tit, blue"]
TRAITS = ["size", "speed", "fur", "swims", "flies", "bites", "sings", "digs", "hunts", "climbs"]
TRAITS += ["hides", "grazes"]
NUMBERS = {
    "bits": lambda rng, shape: rng.integers(2, size=shape),
    "ratings": lambda rng, shape: rng.integers(1, 8, shape),
    "measures": lambda rng, shape: rng.normal(20, 6, shape).round(2),
    "scores": lambda rng, shape: rng.normal(0, 1, shape).round(4),
}


class Draft:
    """A table on its way to a file: a header, rows, and the habits that it has taken on."""

    def __init__(self, seed):
        self.rng, self.habits = np.random.default_rng(seed), []
        self.header, self.rows = [], []

    def has(self, habit, chance):
        if self.rng.random() < chance:
            self.habits.append(habit)
        return habit in self.habits

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def names(self, least):
        return self.rng.permutation(ANIMALS)[: self.rng.integers(least, 17)].tolist()

    def add_column(self, title, cells, first=False):
        for row, cell in zip([self.header, *self.rows], [title, *cells], strict=True):
            row.insert(0 if first else len(row), cell)

    def shuffle(self):
        self.rows = [self.rows[at] for at in self.rng.permutation(len(self.rows))]


def features(draft):
    rng, names = draft.rng, draft.names(7)
    traits = TRAITS[: rng.integers(5, 13)]
    traits = traits[:-1] if len(traits) == len(names) else traits
    draft.habits.append(numbers := draft.pick(*NUMBERS))
    values = NUMBERS[numbers](rng, (len(names), len(traits))).astype(float)
    if draft.has("gaps", 0.3):
        values[rng.choice(len(names), 2, False), rng.choice(len(traits), 2, False)] = np.nan
    if draft.has("numbered header", 0.15):
        start, step = draft.pick((1, 1), (0, 1), (1990, 5), (400, 20))
        traits = [str(start + step * at) for at in range(len(traits))]
    elif draft.has("item numbers", 0.05):
        traits = list(map(str, rng.choice(np.arange(100, 400), len(traits), False)))
    clean = pd.DataFrame(values, names, traits)
    if not traits[0].isdecimal() and draft.has("long", 0.2):
        draft.header = list(draft.pick(("concept", "feature", "value"), ("animal", "trait", "x")))
        draft.rows = [[name, trait, clean.at[name, trait]] for name in names for trait in traits]
        draft.shuffle()
        return clean
    draft.header = [draft.pick("animal", "name", "", "object"), *traits]
    draft.rows = [[name, *row] for name, row in zip(names, values.tolist(), strict=True)]
    if draft.has("total column", 0.1):
        draft.add_column(
            draft.pick("Total", "Sum", "TOTAL"), np.nansum(values, 1).round(4).tolist()
        )
    if draft.has("total row", 0.15):
        block = np.array([row[1:] for row in draft.rows])
        label, statistic = draft.pick(("Total", np.nansum), ("Mean", np.nanmean), ("Σ", np.nansum))
        draft.rows.append([label, *statistic(block, axis=0).round(2 if label == "Mean" else 4)])
        return clean
    if not traits[0].isdecimal():
        if draft.has("not a feature", 0.1):
            title, least = draft.pick(("year", 1950), ("freq", 300), ("animal_id", 100), ("No", 0))
            numbers = rng.choice(70, len(names), False) if least else np.arange(1, len(names) + 1)
            draft.add_column(title, (least + numbers).tolist(), first=rng.random() < 0.5)
        if draft.has("category", 0.15):
            draft.add_column("habitat", rng.choice(["land", "sea", "air"], len(names)).tolist())
        if draft.has("index", 0.1) and draft.header[0]:
            draft.add_column("", range(len(names)), first=True)
    if draft.habits[-1] in (*NUMBERS, "gaps") and draft.has("no header", 0.15):
        draft.header = []
        return clean.set_axis(range(len(traits)), axis=1)
    return clean


def proximities(draft):
    rng, names = draft.rng, draft.names(9)
    points = rng.normal(size=(len(names), 2))
    values = np.hypot(*(points[:, None] - points).T).round(2)
    title = "distance" if draft.has("distances", 0.5) else "similarity"
    values = values if title == "distance" else np.exp(-values).round(2)
    if draft.has("numbered", 0.15):
        names = [str(434 + 11 * at) for at in range(len(names))]
    clean = pd.DataFrame(values, names, names)
    if "numbered" not in draft.habits and draft.has("pairs", 0.4):
        raters = ["p1", "p2", "p3"] if draft.has("raters", 0.5) else ["p1"]
        pairs = [
            (who, *rng.permutation(two).tolist())
            for who in raters
            for two in combinations(names, 2)
        ]
        draft.header = [*draft.pick(("word1", "word2"), ("left", "right"), ("a", "b")), title]
        draft.rows = [[first, second, clean.at[first, second]] for _, first, second in pairs]
        if draft.has("one cell", 0.25):
            joined = draft.pick('["{}", "{}"]', "{} vs {}", "{}|{}")
            draft.header[:2] = ["stimulus"]
            draft.rows = [[joined.format(*row[:2]), row[2]] for row in draft.rows]
        draft.add_column("subject", [who for who, *_ in pairs], first=True)
        if draft.has("export", 0.5):
            draft.add_column("rt", rng.integers(300, 990, len(pairs)).tolist())
            draft.add_column("trial_index", range(len(pairs)))
            draft.rows.insert(0, ["p1", *[""] * (len(draft.header) - 3), 512, 0])
        return clean
    draft.header = [draft.pick("", "name"), *names]
    draft.habits.append(shape := draft.pick("square", "square", "lower", "upper"))
    lower = np.tri(len(names), dtype=bool)
    shown = clean.where({"lower": lower, "upper": lower.T}.get(shape, lower | lower.T))
    draft.rows = [[name, *row] for name, row in zip(names, shown.to_numpy().tolist(), strict=True)]
    return clean


def contests(draft):
    rng, names = draft.rng, draft.names(6)
    wins = rng.poisson(1.5, (len(names), len(names))) * (1 - np.eye(len(names)))
    clean = pd.DataFrame(wins, names, names)
    events = [[a, b] for a in names for b in names for _ in range(int(clean.at[a, b]))]
    draft.habits.append(shape := draft.pick("square", "events", "counted", "winner", "each way"))
    if shape == "square":
        draft.header, draft.rows = ["", *names], [[name, *clean.loc[name]] for name in names]
        if draft.has("margins", 0.5):
            draft.add_column(draft.pick("Wins", "Total"), wins.sum(axis=1).tolist())
            draft.rows.append([draft.pick("Losses", "Total"), *wins.sum(axis=0), wins.sum()])
        return clean
    if shape == "events":
        draft.header, draft.rows = ["winner", "loser"], events
        if draft.has("draws", 0.5):
            title, no, yes = draft.pick(
                ("Draw", "FALSE", "TRUE"), ("tie", 0, 1), ("result", "win", "draw")
            )
            draft.add_column(title, [no] * len(events))
            draft.rows += [[*rng.choice(names, 2, False).tolist(), yes] for _ in range(9)]
    elif shape == "counted":
        draft.header = list(draft.pick(("from", "to", "n"), ("Source", "Target", "Weight")))
        draft.rows = [[a, b, clean.at[a, b]] for a in names for b in names if clean.at[a, b]]
    elif shape == "winner":
        draft.header = ["home", "away", "winner"]
        draft.rows = [[*rng.permutation(pair).tolist(), pair[0]] for pair in events]
    else:
        draft.header = ["player_a", "player_b", "wins_a", "wins_b"]
        draft.rows = [[a, b, clean.at[a, b], clean.at[b, a]] for a, b in combinations(names, 2)]
    draft.shuffle()
    if draft.has("dated", 0.3):
        days = rng.integers(10, 28, len(draft.rows))
        draft.add_column("date", [f"2024-03-{day}" for day in days], first=True)
    return clean


def cases(draft):
    rng, count = draft.rng, draft.rng.integers(15, 60)
    columns = {
        "age": rng.integers(18, 70, count),
        "dose": rng.lognormal(1, 0.5, count).round(2),
        "site": rng.choice(["north", "south", "east"], count),
        "score": rng.integers(1, 8, count),
    }
    clean = pd.DataFrame(columns)[rng.permutation(list(columns))[: rng.integers(2, 5)]]
    clean = clean.astype({name: float for name in clean if name != "site"})
    if "score" in clean and draft.has("gaps", 0.5):
        clean.loc[rng.choice(count, 3, False), "score"] = np.nan
    draft.header, draft.rows = list(clean), clean.to_numpy(object).tolist()
    if draft.has("identifier", 0.3):
        numbers = rng.choice(900, count, False).tolist()
        draft.add_column(draft.pick("id", "patient_id", ""), numbers, first=True)
    return clean


READERS = {
    features: ps.read_objects,
    proximities: ps.read_objects,
    contests: ps.read_relations,
    cases: ps.read_records,
}


def saved(draft, folder):
    """Spell the cells, surround the table, and write it in some dialect."""
    separator, decimal = draft.pick(",.", ",.", ";,", ";.", "\t.", "\t,", "|.")
    missing = draft.pick("", "", "NA", "n/a", "NaN", "?")
    if "gaps" in draft.habits and "scores" not in draft.habits and draft.has("code", 0.2):
        missing = draft.pick("999", "-99", "-1")
    draft.habits += [repr(separator + decimal), repr(missing)]

    def spelled(cell):
        if isinstance(cell, str):
            return cell
        return missing if np.isnan(cell) else f"{cell:.10g}".replace(".", decimal)

    rows, width = [list(map(spelled, row)) for row in draft.rows], len(draft.rows[0])
    if draft.has("empty row", 0.1):
        rows.insert(len(rows) // 2, [])
    if "measures" in draft.habits and draft.header and draft.has("units", 0.2):
        rows.insert(0, ["", *["(cm)"] * (width - 1)])
    rows = [draft.header, *rows] if draft.header else rows
    if draft.has("title", 0.25):
        titles = (
            [["Spring survey"]],
            [["Table 2"], []],
            [["Site:", "North"], ["Date:", "2024-03-01"], []],
        )
        rows = draft.pick(*titles, [["# saved by the lab"]]) + rows
    if draft.has("footer", 0.2):
        rows += draft.pick(
            [[], ["Source: our own counts"]], [["Note: checked twice"]], [[], ["N = 12"]]
        )
    if draft.has("padded", 0.4):
        rows = [row + [""] * (width - len(row)) for row in rows]
    if draft.has("workbook", 0.05):
        path, cells = folder / "table.xlsx", [dict(enumerate(row)) for row in rows]
        pd.DataFrame(cells).to_excel(path, header=False, index=False)
        return path
    text, quoting = StringIO(), csv.QUOTE_ALL if draft.has("quoted", 0.15) else csv.QUOTE_MINIMAL
    ending = draft.pick("\n", "\r\n")
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    encoding = draft.pick("utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252")
    (path := folder / "table.csv").write_bytes(text.getvalue().encode(encoding, "replace"))
    return path


def is_clean(table, clean, draft):
    if not hasattr(table, "objects"):
        return table.frame.astype(object).to_csv(index=False) == clean.astype(object).to_csv(
            index=False
        )
    frame = table.to_frame()
    frame = frame.set_axis(range(frame.shape[1]), axis=1) if not draft.header else frame
    if set(frame.index) != set(clean.index) or set(frame) != set(clean):
        return False
    found, expected = frame.loc[clean.index, clean.columns].to_numpy(), clean.to_numpy()
    if table.kind != "features":
        apart = ~np.eye(len(clean), dtype=bool)
        found, expected = found[apart], expected[apart]
    is_distance = table.kind == "distance"
    return is_distance == ("distances" in draft.habits) and np.allclose(
        found, expected, equal_nan=True
    )


def outcome(seed, folder):
    """Whether a seed's table is "read", "refused" or "misread", and the details."""
    draft = Draft(seed)
    lay_out = draft.pick(features, features, proximities, contests, cases)
    clean = lay_out(draft)
    try:
        table = READERS[lay_out](saved(draft, folder))
    except ps.InputError as error:
        return "refused", f"{draft.habits}: {error}"
    return "read" if is_clean(table, clean, draft) else "misread", f"{draft.habits}: {table.notes}"
