"""How long the reader takes on large tables, beside `pandas.read_csv`."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from priorscope import read_objects, read_records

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


def cpu_seconds(read, *arguments, **options):
    start = time.process_time()
    read(*arguments, **options)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=5, help="The median is reported.")
    parser.add_argument("--no-names", action="store_true", help="Write only the numbers.")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name in arguments.only:
            read, rows, columns, separator, decimal, *rest = CASES[name]
            write_table(path, rows, columns, separator, decimal, *rest, not arguments.no_names)
            dialect = {"sep": separator, "decimal": decimal}
            times = [
                (cpu_seconds(read, path), cpu_seconds(pd.read_csv, path, **dialect))
                for _ in range(arguments.repeats)
            ]
            ours, theirs = np.median(times, axis=0)
            print(
                f"{name}, {rows:,} × {columns:,}: {ours:.2f} CPU-s, which is {ours / theirs:.1f} "
                f"times pandas' {theirs:.2f}"
            )


if __name__ == "__main__":
    main()
