"""The reader: its speed, awkward layouts, honest tables, and input past its limits.

python benchmarks/reading.py speed|layouts|honest|limits
"""

import argparse
import gzip
import subprocess
import sys
import time
from collections import Counter
from functools import partial
from io import StringIO
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from awkward_layouts import outcome
from scipy.io import loadmat, savemat

from priorscope import InputError, read_objects, read_records, read_relations

# The reader, rows, columns of numbers, separator, decimal mark, share of cells missing, line end.
CASES = {
    "tall": (read_records, 1_000_000, 10, ",", ".", 0, "\n"),
    "tall-gaps": (read_records, 1_000_000, 10, ",", ".", 0.05, "\n"),
    "tall-european": (read_records, 1_000_000, 10, ";", ",", 0, "\r\n"),
    "typical": (read_objects, 40, 2_000, ",", ".", 0, "\n"),
    "wide": (read_objects, 200, 50_000, ",", ".", 0, "\n"),
    "wide-gaps": (read_objects, 200, 50_000, ",", ".", 0.05, "\n"),
}


def write_table(path, rows, columns, separator, decimal, missing, ending, named):
    """Some numbers, and perhaps a name, on each row. The numbers recur, to keep writing quick."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(min(rows, 500_000 // columns), columns))
    cells = np.where(rng.random(values.shape) < missing, "", np.char.mod("%.7g", values))
    pool = [separator.join(row).replace(".", decimal) for row in cells.tolist()]
    header = ["name"] * named + [f"f{column}" for column in range(columns)]
    with path.open("w", newline=ending) as file:
        print(*header, sep=separator, file=file)
        for row in range(rows):
            file.write(f"o{row}{separator}" * named + f"{pool[row % len(pool)]}\n")


def small_files(folder):
    """Each file's name, with our reader and the plain one for its format."""
    rng, names = np.random.default_rng(0), [f"o{row}" for row in range(30)]
    features = pd.DataFrame(rng.normal(size=(30, 100)).round(4), names).add_prefix("f")
    pairs = list(combinations(names, 2))
    ratings = [(f"p{who}", *pair, rng.integers(1, 8)) for who in range(20) for pair in pairs]
    lists = {
        "ratings.csv": pd.DataFrame(ratings, columns=["rater", "a", "b", "similarity"]),
        "contests.csv": pd.DataFrame(pairs, columns=["winner", "loser"]),
        "records.csv": pd.DataFrame(rng.normal(size=(1_000, 9)).round(2)).add_prefix("x"),
    }
    for name, rows in lists.items():
        rows.to_csv(folder / name, index=False)
    features.to_csv(folder / "features.csv")
    features.T.corr().round(3).to_csv(folder / "square.csv")
    features.to_excel(folder / "features.xlsx")
    np.save(folder / "features.npy", features)
    savemat(
        folder / "features.mat", {"data": features.to_numpy(), "names": np.array(names, object)}
    )
    return {
        "features.csv": (read_objects, pd.read_csv),
        "square.csv": (read_objects, pd.read_csv),
        "ratings.csv": (read_objects, pd.read_csv),
        "contests.csv": (read_relations, pd.read_csv),
        "records.csv": (read_records, pd.read_csv),
        "features.xlsx": (read_objects, partial(pd.read_excel, engine="calamine")),
        "features.npy": (read_objects, np.load),
        "features.mat": (read_objects, loadmat),
    }


def cpu_seconds(read, *arguments, **options):
    start = time.process_time()
    read(*arguments, **options)
    return time.process_time() - start


def speed(arguments, folder):
    def report(name, path, read, plain):
        times = [
            (cpu_seconds(read, path), cpu_seconds(plain, path)) for _ in range(arguments.repeats)
        ]
        ours, theirs = 1_000 * np.median(times, axis=0)
        print(f"{name}: {ours:.1f} CPU-ms, and {theirs:.1f} for the format's plain reader")

    if "small" in arguments.only:
        for name, readers in small_files(folder).items():
            report(name, folder / name, *readers)
    path = folder / "table.csv"
    for name in filter(CASES.__contains__, arguments.only):
        read, rows, columns, separator, decimal, *rest = CASES[name]
        write_table(path, rows, columns, separator, decimal, *rest, not arguments.no_names)
        plain = partial(pd.read_csv, sep=separator, decimal=decimal)
        report(f"{name}, {rows:,} × {columns:,}", path, read, plain)


def layouts(arguments, folder):
    tally = Counter()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        verdict, details = outcome(seed, folder)
        tally[verdict] += 1
        if verdict == "misread" or (verdict == "refused" and arguments.verbose):
            print(seed, verdict, details)
    print(dict(tally))


# Each draws a table of honest numbers, given a generator and a shape.
HONEST = {
    "normal": lambda rng, shape: rng.normal(size=shape).round(1),
    "skewed": lambda rng, shape: rng.lognormal(2, 1, shape).round(),
    "zero-inflated": lambda rng, shape: rng.poisson(6, shape) * (rng.random(shape) < 0.3),
    "counts": lambda rng, shape: rng.negative_binomial(1, 0.2, shape),
    "sparse counts": lambda rng, shape: rng.zipf(2.2, shape) - 1,
    "±1": lambda rng, shape: rng.choice([-1, 1], shape),
    "−1, 0 and 1": lambda rng, shape: rng.integers(-1, 2, shape),
    "ratings": lambda rng, shape: np.clip(clustered(rng, shape) + 3, 1, 5).round(),
    "percentages": lambda rng, shape: rng.integers(0, 101, shape),
}


def clustered(rng, shape):
    means = rng.normal(size=(4, shape[1]))
    return means[rng.integers(4, size=shape[0])] + rng.normal(0, 0.5, shape)


def is_refused(read, frame):
    try:
        read(StringIO(frame.to_csv()))
    except InputError:
        return True
    return False


def honest(arguments, folder):
    from sklearn import datasets

    for name, draw in HONEST.items():
        refused = Counter()
        for seed in range(arguments.first, arguments.first + arguments.seeds // 15):
            rng = np.random.default_rng(seed)
            for read, shape in ((read_objects, (8, 40)), (read_records, (60, 5))):
                shape = tuple(rng.integers(size, 4 * size) for size in shape)
                frame = pd.DataFrame(draw(rng, shape)).rename("o{}".format).add_prefix("f")
                refused[read.__name__] += is_refused(read, frame)
        print(f"{name}: of {arguments.seeds // 15} each, refused by", dict(refused))
    for name in ("iris", "wine", "breast_cancer", "diabetes", "digits", "linnerud"):
        frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
        refusing = [
            read.__name__ for read in (read_objects, read_records) if is_refused(read, frame)
        ]
        print(f"{name}: refused by", refusing or "neither")


MEASURED = """
import resource
from priorscope.cli.app import main
try:
    main({})
finally:
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(round(used.ru_utime + used.ru_stime, 1), "CPU-s,", used.ru_maxrss // 1024, "MiB")
"""


def limits(arguments, folder):
    block = "".join(
        f"{a},{b},{c},{d}\n"
        for a, b, c, d in np.random.default_rng(0).integers(1000, size=(10**6, 4))
    )
    packed = gzip.compress(block.encode(), 1)
    for millions in (25, 60):
        (folder / f"{millions}m.csv.gz").write_bytes(packed * millions)
    (folder / "rows.mtx").write_text(
        "%%MatrixMarket matrix coordinate integer general\n2000000000 5 1\n1 1 1\n"
    )
    (folder / "deep.nwk").write_text(
        "(" * 10_000 + "Dog" + "".join(f",t{n})" for n in range(10_000))
    )
    for words in (
        "cluster 25m.csv.gz",
        "forms 60m.csv.gz",
        "topics rows.mtx",
        "forms --hypothesis deep.nwk --jobs 1",
    ):
        script = MEASURED.format(words.split())
        ran = subprocess.run(
            [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
        )
        print(f"{words}: {ran.stdout.strip()}. {ran.stderr.splitlines()[-1]}")


def main():
    parts = {part.__name__: part for part in (speed, layouts, honest, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts, nargs="?", default="speed")
    parser.add_argument("--only", nargs="+", choices=["small", *CASES], default=["small", *CASES])
    parser.add_argument("--repeats", type=int, default=5, help="The median is reported.")
    parser.add_argument("--no-names", action="store_true", help="Write only the numbers.")
    parser.add_argument("--seeds", type=int, default=1_500)
    parser.add_argument("--first", type=int, default=0, help="The first seed.")
    parser.add_argument("--verbose", action="store_true", help="Show each refusal.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        parts[arguments.part](arguments, Path(folder))


if __name__ == "__main__":
    main()
