"""How long the reader takes on large tables, beside `pandas.read_csv`."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from priorscope import read_objects, read_records

# The reader, rows, columns of numbers, separator, decimal mark and share of missing cells.
CASES = {
    "tall": (read_records, 1_000_000, 10, ",", ".", 0),
    "tall-gaps": (read_records, 1_000_000, 10, ",", ".", 0.05),
    "tall-european": (read_records, 1_000_000, 10, ";", ",", 0),
    "typical": (read_objects, 40, 2_000, ",", ".", 0),
    "wide": (read_objects, 200, 50_000, ",", ".", 0),
    "wide-gaps": (read_objects, 200, 50_000, ",", ".", 0.05),
}


def write_table(path, rows, columns, separator, decimal, missing):
    """A name and some numbers on each row. The numbers recur, to keep writing quick."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(min(rows, 500_000 // columns), columns))
    cells = np.where(rng.random(values.shape) < missing, "", np.char.mod("%.7g", values))
    pool = [separator.join(row).replace(".", decimal) for row in cells.tolist()]
    with path.open("w") as file:
        print("name", *(f"f{column}" for column in range(columns)), sep=separator, file=file)
        file.writelines(f"o{row}{separator}{pool[row % len(pool)]}\n" for row in range(rows))


def cpu_seconds(read, *arguments, **options):
    start = time.process_time()
    read(*arguments, **options)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name in parser.parse_args().only:
            read, rows, columns, separator, decimal, missing = CASES[name]
            write_table(path, rows, columns, separator, decimal, missing)
            ours = cpu_seconds(read, path)
            theirs = cpu_seconds(pd.read_csv, path, sep=separator, decimal=decimal)
            print(f"{name}, {rows:,} × {columns:,}: {ours:.2f} CPU-s (pandas {theirs:.2f})")


if __name__ == "__main__":
    main()
