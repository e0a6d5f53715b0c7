"""Do nonlinearity, depth, growth or choices in training make a network assume structure?

Usage: python benchmarks/open_question.py [--probes P] [--jobs N] [--out DIR]
"""

import argparse
from pathlib import Path

import priorscope as ps

LEARNERS = (
    "linear",
    "deep-linear",
    "deep-linear,depth=3",
    "tanh",
    "tanh,depth=2",
    "sigmoid",
    "relu",
    "cascade",
    "relevance",
    "linear,optimizer=adam",
    "linear,nonnegative=true",
    "linear,l1=0.5",
    "rumelhart",
    "relevance,by=weight",
    "control-tree",
)


def show(result):
    print("| Learner | Excess | Structured | Greatest pull | Eigenvalue power |")
    for name, verdict in result.to_frame()["structured"].items():
        bias = result.bias(name)
        power = "" if bias.eigenvalue_power is None else f"{bias.eigenvalue_power:.2f}"
        excess = f"{bias.excess:.3f} ± {bias.excess_se:.3f}"
        print(f"| `{name}` | {excess} | {verdict} | {max(bias.pull.values()):.2f} | {power} |")
    print("", *result.notes, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--probes", type=int, default=100)
    parser.add_argument("--jobs", type=int, help="worker processes; all cores by default")
    parser.add_argument("--out", type=Path, help="keep the work and the report in this folder")
    options = parser.parse_args()
    found = ps.measure_bias(LEARNERS, probes=options.probes, jobs=options.jobs, store=options.out)
    show(found)
    if options.out:
        found.save(options.out)
