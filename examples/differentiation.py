"""Draw how Rumelhart's network tells broad groups apart before finer ones.

Usage: python examples/differentiation.py [TABLE]

It writes differentiation.png. TABLE may be any objects by features, such as the eight plants and
animals of Rogers and McClelland (2004). Without it, the bundled living things are used.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram, linkage, to_tree
from scipy.spatial.distance import squareform

import priorscope as ps
from priorscope.learners import make_learner

table = ps.read_objects(sys.argv[1]) if len(sys.argv) > 1 else ps.example_objects()
names = np.array(table.objects)
trajectory = make_learner("rumelhart").train(table.values, np.random.default_rng(0))

# Distances between the objects' hidden representations, (epochs, N, N).
shapes = trajectory.covariances / np.einsum("tii->t", trajectory.covariances)[:, None, None]
own = np.einsum("tii->ti", shapes)
distances = np.sqrt((own[:, :, None] + own[:, None] - 2 * shapes).clip(0))

# The groups are those of the data. Each is followed until it is half as divided as it will be.
tree = linkage(np.nan_to_num(table.values), "average")
splits = to_tree(tree, rd=True)[1][: -min(6, len(names)) : -1]
figure = Figure(figsize=(11, 4.2), layout="constrained")
left, right = figure.subplots(1, 2, width_ratios=[3, 1])
for split in splits:
    one, other = split.left.pre_order(), split.right.pre_order()
    apart = distances[:, one][:, :, other].mean(axis=(1, 2))
    sides = (", ".join(names[side[:2]]) + ", …" * (len(side) > 2) for side in (one, other))
    label = " | ".join(sides)
    left.plot(trajectory.epochs, apart / apart[-1], label=label)
    print(f"Epoch {trajectory.epochs[np.argmax(apart > apart[-1] / 2)]:5}: {label}")
left.set(xlabel="Epoch", ylabel="Distance between groups ÷ its last value")
left.set_title("Rumelhart's network learns broad distinctions first", loc="left")
left.legend(frameon=False, loc="upper left")
last = linkage(squareform(distances[-1], checks=False), "average")
dendrogram(last, labels=names, orientation="left", ax=right, link_color_func=lambda _: "0.3")
right.set(title="After training", xticks=[])
right.spines[:].set_visible(False)
figure.savefig("differentiation.png", dpi=150)
