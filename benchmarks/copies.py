"""How many cases are found in tables of independent rows, as they are and with rows copied."""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from priorscope.tables.cases import find_cases
from priorscope.tasks.seeds import task_rng

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from repeated_rows import COINCIDING, COPYING, DISTINCTIVE, copied


def share_found(table: pd.DataFrame, rows: int) -> float:
    return len(find_cases(table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float))) / rows


def main(seeds: range) -> None:
    lines = {}
    for kind in DISTINCTIVE + COINCIDING:
        shares = {name: [] for name in ("as drawn", *COPYING)}
        for seed in seeds:
            rng = task_rng(seed, kind.__name__)
            rows = int(rng.choice([40, 150, 600, 2000]))
            table = kind(rng, rows)
            shares["as drawn"].append(share_found(table, rows))
            for name, times in COPYING.items():
                shares[name].append(share_found(copied(table, times(rng, rows)), rows))
        lines[kind.__name__] = {
            name: f"{np.mean(np.equal(own, 1)):.0%} ({min(own):.2f}–{max(own):.2f})"
            for name, own in shares.items()
        }
    print("Tables with exactly the right number of cases (range of cases found / true cases)")
    print(pd.DataFrame(lines).T.to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--first", type=int, default=2000)
    options = parser.parse_args()
    main(range(options.first, options.first + options.seeds))
